//! A host that can spoil shaders, lose devices, pose as another vendor and skew the clock.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use pollster::block_on;

use crate::api::{background::Background, host::WgpuHost};
use crate::data::{DType, Rows};
use crate::gpu::{Adapter, Mapped, Slices};
use crate::ops::arguments::Value;
use crate::ops::tests::request;
use crate::plan::Vendor;
use crate::primitives::sort::Algorithm;
use crate::sorter::*;
use crate::task::Resumable;
use crate::task::Task;

pub const IDLE_KERNEL: &str = "@compute @workgroup_size(1) fn main() {}";

/// Returns the source to compile in place of a kernel's.
pub type Spoil = fn(&str) -> Option<String>;

type OnLoss = Box<dyn Fn(&str) + Send>;

#[derive(Default)]
pub struct Rigging {
    pub spoil: Mutex<Option<Spoil>>,
    /// Added to the clock. Each call on the CPU adds a minute, which any GPU beats.
    minutes: AtomicU32,
    /// Added at each reading of the clock, in milliseconds.
    pub tick: AtomicU32,
    ticked: AtomicU32,
    pub turns: AtomicU32,
    pub minutes_a_turn: AtomicU32,
    pub vendor: Mutex<Vendor>,
    pub opens: AtomicU32,
    /// The source of every kernel compiled.
    pub compiled: Mutex<Vec<String>>,
    /// The device is lost when this many more mapped ranges have been asked for.
    pub reads_until_loss: AtomicU32,
    on_loss: Mutex<Option<OnLoss>>,
}

struct RiggedHost(WgpuHost, Arc<Rigging>);

impl Host for RiggedHost {
    fn now(&self) -> f64 {
        let ticked = self.1.ticked.fetch_add(self.1.tick.load(Relaxed), Relaxed);
        self.0.now() + f64::from(ticked) + 60_000.0 * f64::from(self.1.minutes.load(Relaxed))
    }

    fn sleep(&self, milliseconds: u32, awaited: bool) -> Task<'static, ()> {
        self.0.sleep(milliseconds.min(200), awaited)
    }

    fn turn(&self) -> Option<Task<'static, ()>> {
        self.1.turns.fetch_add(1, Relaxed);
        self.1.minutes.fetch_add(self.1.minutes_a_turn.load(Relaxed), Relaxed);
        Some(Box::pin(async {}))
    }

    fn spawn(&self, task: Task<'static, ()>) {
        self.0.spawn(task);
    }

    fn owns_device(&self) -> bool {
        true
    }

    fn open(&self) -> Task<'static, Result<(wgpu::Device, Adapter)>> {
        self.1.opens.fetch_add(1, Relaxed);
        let (opened, vendor) = (self.0.open(), *lock(&self.1.vendor));
        Box::pin(async move {
            opened.await.map(|(device, it)| (device, Adapter { software: false, vendor, ..it }))
        })
    }

    fn watch_loss(&self, device: &wgpu::Device, on_loss: OnLoss) -> bool {
        let on_loss = Arc::new(Mutex::new(on_loss));
        let planted = on_loss.clone();
        *lock(&self.1.on_loss) = Some(Box::new(move |reason| lock(&planted)(reason)));
        self.0.watch_loss(device, Box::new(move |reason| lock(&on_loss)(reason)))
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::PipelineLayout,
        label: &'static str,
        source: String,
    ) -> Task<'static, Result<wgpu::ComputePipeline>> {
        lock(&self.1.compiled).push(source.clone());
        let spoiled = lock(&self.1.spoil).and_then(|spoil| spoil(&source));
        self.0.compile(device, layout, label, spoiled.unwrap_or(source))
    }

    fn poll(&self, device: &wgpu::Device) {
        self.0.poll(device);
    }

    fn open_mapped(&self, mapped: wgpu::BufferSlice<'_>, bytes: usize) -> Result<Mapped> {
        if self.1.reads_until_loss.fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1)) == Ok(1) {
            lock(&self.1.on_loss).as_ref().unwrap()("by the test");
            return Err(Error::GpuFault("the range is gone".into()));
        }
        self.0.open_mapped(mapped, bytes)
    }
}

struct SlowOnCpu<'a>(Slices<'a>, &'a Rigging);

impl Caller for SlowOnCpu<'_> {
    fn arrays(&mut self) -> &mut dyn Transfers {
        &mut self.0
    }

    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Resumable<'a>> {
        let work: Resumable = Box::pin(async move {
            self.1.minutes.fetch_add(1, Relaxed);
            request.run_on_cpu(&mut self.0).await
        });
        Box::pin(std::future::ready(work))
    }
}

pub struct Rig {
    pub engine: Engine,
    pub rigging: Arc<Rigging>,
    background: Background,
}

impl Rig {
    pub fn new() -> Self {
        Self::with_subgroups(true)
    }

    pub fn with_subgroups(subgroups: bool) -> Self {
        let (background, rigging) = (Background::default(), Arc::<Rigging>::default());
        let host = RiggedHost(WgpuHost::new(None, background.clone()), rigging.clone());
        let settings = Settings { backend: Backend::Auto, subgroups };
        Self { engine: Engine::new(Box::new(host), settings), rigging, background }
    }

    pub fn spoiled(spoil: Spoil) -> Self {
        let rig = Self::new();
        *lock(&rig.rigging.spoil) = Some(spoil);
        rig
    }

    /// Panics if a call succeeds with a wrong result.
    pub async fn sort(&self, length: u32, algorithm: Algorithm, backend: Backend) -> Result<()> {
        let mut keys: Vec<u32> = (0..length).map(|at| at.wrapping_mul(2_654_435_761)).collect();
        let mut sorted = vec![0u32; keys.len()];
        let algorithm = [("algorithm", Value::choice(algorithm))];
        let request = request("sort", DType::U32, Rows::flat(length), &algorithm);
        let (inputs, outputs) =
            (vec![bytemuck::cast_slice(&keys)], vec![bytemuck::cast_slice_mut(&mut sorted)]);
        let mut arrays = SlowOnCpu(Slices::new(self.engine.host(), inputs, outputs), &self.rigging);
        self.engine
            .run(
                &request,
                Some(backend),
                &mut arrays,
                &mut crate::gpu::Turns::new(self.engine.host()),
            )
            .await?;
        keys.sort_unstable();
        assert!(keys == sorted, "{length} keys came out wrong");
        Ok(())
    }

    pub fn sort_on(&self, backend: Backend) -> Result<()> {
        block_on(self.sort(100, Algorithm::Auto, backend))
    }

    pub fn lose_device(&self) {
        let device = self.engine.device().expect("a device");
        device.destroy();
        device.poll(wgpu::PollType::wait_indefinitely()).ok();
    }

    /// Makes an automatic call, and waits for its background work. True if it ran on the GPU.
    pub fn sort_and_learn(&self, length: u32) -> bool {
        let before = self.engine.stats().gpu_calls;
        block_on(self.sort(length, Algorithm::Auto, Backend::Auto)).unwrap();
        eventually(|| !lock(&self.engine.state).activity.learning);
        self.engine.stats().gpu_calls > before
    }

    pub fn learn_until(&self, done: impl Fn(&Engine) -> bool) {
        let learned = (0..10).any(|_| {
            self.sort_and_learn(100);
            done(&self.engine)
        });
        assert!(learned, "not after ten calls: {:?}", self.engine.info());
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.engine.destroy();
        self.background.join();
    }
}

/// The bound only keeps a failure from hanging.
pub fn eventually(holds: impl Fn() -> bool) {
    let waits =
        (0..20_000).take_while(|_| !holds()).map(|_| thread::sleep(Duration::from_millis(5)));
    assert!(waits.count() < 20_000, "it never happened");
}
