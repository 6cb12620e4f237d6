//! Policy on a real device, behind a host that can spoil shaders, lose devices and skew the clock.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::task::{Context, Waker};
use std::thread;
use std::time::Duration;

use pollster::block_on;

use super::*;
use crate::api::{background::Background, host::WgpuHost};
use crate::gpu::{Adapter, Lent, Piece, Slices, Task};
use crate::plan::tests::{layouts, operations};
use crate::request::{Algorithm, Arguments, Array, Call, DType, Encoding, Input, Order, Output};

const IDLE_KERNEL: &str = "@compute @workgroup_size(1) fn main() {}";

/// Returns the source to compile in place of a kernel's.
type Spoil = fn(&str) -> Option<String>;

#[derive(Default)]
struct Rigging {
    spoil: Mutex<Option<Spoil>>,
    /// Added to the clock. Each call on the CPU adds a minute, which any GPU beats.
    minutes: AtomicU32,
    nvidia: AtomicBool,
    opens: AtomicU32,
    compiles: AtomicU32,
}

struct RiggedHost(WgpuHost, Arc<Rigging>);

impl Host for RiggedHost {
    fn now(&self) -> f64 {
        self.0.now() + 60_000.0 * f64::from(self.1.minutes.load(Relaxed))
    }

    fn sleep(&self, milliseconds: u32, awaited: bool) -> Task<'static, ()> {
        self.0.sleep(milliseconds.min(200), awaited)
    }

    fn spawn(&self, task: Task<'static, ()>) {
        self.0.spawn(task);
    }

    fn owns_device(&self) -> bool {
        true
    }

    fn open(&self) -> Task<'static, Result<(wgpu::Device, Adapter)>> {
        self.1.opens.fetch_add(1, Relaxed);
        let (opened, nvidia) = (self.0.open(), self.1.nvidia.load(Relaxed));
        Box::pin(async move {
            opened.await.map(|(device, it)| (device, Adapter { software: false, nvidia, ..it }))
        })
    }

    fn watch_loss(&self, device: &wgpu::Device, on_loss: Box<dyn Fn(&str) + Send>) -> bool {
        self.0.watch_loss(device, on_loss)
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::PipelineLayout,
        label: &'static str,
        source: String,
    ) -> Task<'static, Result<wgpu::ComputePipeline>> {
        self.1.compiles.fetch_add(1, Relaxed);
        let spoiled = lock(&self.1.spoil).and_then(|spoil| spoil(&source));
        self.0.compile(device, layout, label, spoiled.unwrap_or(source))
    }

    fn poll(&self, device: &wgpu::Device) {
        self.0.poll(device);
    }

    fn read_mapped(&self, mapped: wgpu::BufferSlice<'_>, into: &mut [u8]) -> Result<()> {
        self.0.read_mapped(mapped, into)
    }
}

struct SlowOnCpu<'a>(Slices<'a>, &'a Rigging);

impl Arrays for SlowOnCpu<'_> {
    fn read(&mut self, input: Input, at: usize, into: &mut [u8]) -> Result<()> {
        self.0.read(input, at, into)
    }

    fn upload(&mut self, input: Input, device: &wgpu::Device, target: &wgpu::Buffer) -> Result<()> {
        self.0.upload(input, device, target)
    }

    fn outputs_are_fresh(&self) -> bool {
        true
    }

    fn open_outputs(&mut self) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, output: Output, at: usize, from: &[u8]) -> Result<()> {
        self.0.write(output, at, from)
    }

    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()> {
        self.0.download(pieces)
    }

    fn lend(&mut self) -> Option<Lent<'_>> {
        self.1.minutes.fetch_add(1, Relaxed);
        self.0.lend()
    }
}

struct Rig {
    engine: Engine,
    rigging: Arc<Rigging>,
    background: Background,
}

impl Rig {
    fn new() -> Self {
        let (background, rigging) = (Background::default(), Arc::<Rigging>::default());
        let host = RiggedHost(WgpuHost::new(None, background.clone()), rigging.clone());
        let settings = Settings { backend: Backend::Auto, subgroups: true };
        Self { engine: Engine::new(Box::new(host), settings), rigging, background }
    }

    fn spoiled(spoil: Spoil) -> Self {
        let rig = Self::new();
        *lock(&rig.rigging.spoil) = Some(spoil);
        rig
    }

    /// Panics if a call succeeds with a wrong result.
    async fn sort(&self, length: u32, algorithm: Algorithm, backend: Backend) -> Result<()> {
        let mut keys: Vec<u32> = (0..length).map(|at| at.wrapping_mul(2_654_435_761)).collect();
        let mut sorted = vec![0u32; keys.len()];
        let arguments = Arguments { algorithm: Some(algorithm), ..Arguments::default() };
        let array = Array { dtype: DType::U32, length: length.into() };
        let request = arguments.for_arrays(Call::Sort, array, None)?;
        let inputs = vec![(Input::Keys, bytemuck::cast_slice(&keys))];
        let outputs = vec![(Output::Keys, bytemuck::cast_slice_mut(&mut sorted))];
        let mut arrays = SlowOnCpu(Slices::new(self.engine.host(), inputs, outputs), &self.rigging);
        self.engine.run(&request, Some(backend), &mut arrays).await?;
        keys.sort_unstable();
        assert!(keys == sorted, "{length} keys came out wrong");
        Ok(())
    }

    fn sort_on(&self, backend: Backend) -> Result<()> {
        block_on(self.sort(100, Algorithm::Auto, backend))
    }

    fn lose_device(&self) {
        let device = self.engine.device().expect("a device");
        device.destroy();
        device.poll(wgpu::PollType::wait_indefinitely()).ok();
    }

    /// Makes automatic calls, each after the last one's background work, until `done`.
    fn learn_until(&self, done: impl Fn(&Engine) -> bool) {
        for _ in 0..10 {
            self.sort_on(Backend::Auto).unwrap();
            eventually(|| !lock(&self.engine.state).activity.learning);
            if done(&self.engine) {
                return;
            }
        }
        panic!("not after ten calls: {:?}", self.engine.info());
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.engine.destroy();
        self.background.join();
    }
}

/// The bound only keeps a failure from hanging.
fn eventually(holds: impl Fn() -> bool) {
    let waits =
        (0..20_000).take_while(|_| !holds()).map(|_| thread::sleep(Duration::from_millis(5)));
    assert!(waits.count() < 20_000, "it never happened");
}

#[test]
fn auto_starts_on_the_cpu_moves_to_a_faster_gpu_and_survives_its_loss() {
    let rig = Rig::new();
    rig.sort_on(Backend::Auto).unwrap();
    assert_eq!(rig.engine.stats().cpu_calls, 1);
    rig.learn_until(|engine| engine.stats().gpu_calls == 1);
    rig.lose_device();
    rig.learn_until(|engine| engine.stats().gpu_calls == 2);
    assert_eq!(rig.rigging.opens.load(Relaxed), 2);
    assert_eq!(rig.engine.info().fallback_reason, None);
}

/// Elsewhere an earlier call may have vouched for the kernels, and this call's probe never runs.
#[test]
fn sound_kernels_pass_whichever_call_comes_first() {
    let rig = Rig::new();
    let opened = block_on(rig.engine.gpu()).unwrap();
    let encoding = Encoding::new(DType::F32, Order::default());
    let mut seen = Vec::new();
    for rows in layouts().into_iter().filter(|rows| rows.total().max(rows.count()) <= 1 << 18) {
        for op in operations(rows, encoding) {
            let request = Request { op, encoding, rows };
            let probe = crate::plan::probe(&request, &opened.profile());
            let kind = (probe.request, self_check::kernels_of(&probe.plan));
            if request.output_length() > 1 << 20 || seen.contains(&kind) {
                continue;
            }
            seen.push(kind);
            let fresh = CheckedGpu::new(opened.gpu.clone(), true);
            assert_eq!(block_on(fresh.program(&request)).err(), None, "{request:?}");
            assert_eq!(fresh.profile(), opened.profile(), "{request:?}");
        }
    }
    assert!(seen.len() > 100, "only {} probes ran", seen.len());
}

#[test]
fn a_kernel_that_misorders_is_caught_once_and_never_trusted() {
    let rig = Rig::spoiled(|source| {
        let flipped = |source: &str, word| source.replace(word, &format!("({word} ^ 1u)"));
        Some(flipped(&flipped(source, "params.flip_high"), "params.flip_low"))
    });
    rig.learn_until(|engine| engine.info().fallback_reason.is_some());
    assert!(rig.engine.info().fallback_reason.unwrap().contains("self-check"));
    let compiles = rig.rigging.compiles.load(Relaxed);
    assert!(matches!(rig.sort_on(Backend::Gpu), Err(Error::GpuFault(_))));
    assert_eq!((rig.rigging.compiles.load(Relaxed), rig.engine.stats().gpu_calls), (compiles, 0));
}

#[test]
fn a_first_call_that_any_kernel_gets_right_does_not_vouch_for_it() {
    let rig = Rig::spoiled(|source| Some(source.replace("params.flip_high", "~params.flip_high")));
    let outcome = block_on(rig.sort(1, Algorithm::Auto, Backend::Gpu));
    assert!(matches!(outcome, Err(Error::GpuFault(_))), "{outcome:?}");
}

#[test]
fn subgroup_kernels_that_are_wrong_or_do_not_compile_give_way_to_portable_ones() {
    for spoil in [
        |source: &str| source.contains("subgroupBallot").then(|| IDLE_KERNEL.into()),
        |source: &str| source.contains("subgroupBallot").then(|| "not a shader".into()),
    ] {
        let rig = Rig::spoiled(spoil);
        block_on(rig.engine.connect()).unwrap();
        assert!(rig.engine.info().subgroups, "this test needs an adapter with subgroups");
        block_on(rig.sort(9000, Algorithm::Radix, Backend::Gpu)).unwrap();
        let info = rig.engine.info();
        assert_eq!((info.subgroups, info.fallback_reason), (false, None));
    }
}

#[test]
fn a_failed_compile_is_tried_again() {
    let rig = Rig::spoiled(|_| Some("not a shader".into()));
    assert!(matches!(rig.sort_on(Backend::Gpu), Err(Error::GpuFault(_))));
    *lock(&rig.rigging.spoil) = None;
    rig.sort_on(Backend::Gpu).unwrap();
}

#[test]
fn devices_that_serve_no_call_are_replaced_only_a_few_times() {
    let rig = Rig::new();
    while block_on(rig.engine.gpu()).is_ok() {
        assert!(rig.rigging.opens.load(Relaxed) <= 4);
        rig.lose_device();
    }
    assert!(rig.rigging.opens.load(Relaxed) > 1);
    assert!(matches!(rig.sort_on(Backend::Gpu), Err(Error::DeviceLost(_))));
    rig.sort_on(Backend::Auto).unwrap();
}

#[test]
fn idle_memory_goes_by_itself_and_a_dropped_call_keeps_none() {
    let rig = Rig::new();
    rig.sort_on(Backend::Gpu).unwrap();
    eventually(|| rig.engine.stats().gpu_bytes == 0);
    // More than may be in flight, so a ticket that outlived its call would block the last one.
    for _ in 0..100 {
        let call = pin!(rig.sort(100, Algorithm::Auto, Backend::Gpu));
        drop(call.poll(&mut Context::from_waker(Waker::noop())));
    }
    rig.sort_on(Backend::Gpu).unwrap();
    rig.engine.trim();
    assert_eq!(rig.engine.stats().gpu_bytes, 0);
}

#[test]
fn calls_from_many_threads_settle_through_trims_losses_and_destroy() {
    let rig = Rig::new();
    let served = || rig.engine.stats().gpu_calls;
    thread::scope(|scope| {
        for length in 100..180 {
            let rig = &rig;
            scope.spawn(move || {
                loop {
                    match block_on(rig.sort(length, Algorithm::Auto, Backend::Gpu)) {
                        Ok(()) | Err(Error::DeviceLost(_)) => {}
                        Err(error) => {
                            return assert!(matches!(error, Error::Destroyed(_)), "{error}");
                        }
                    }
                }
            });
        }
        for _ in 0..3 {
            let before = served();
            eventually(|| served() > before + 200);
            rig.engine.trim();
            let checked = rig.engine.current().expect("a device");
            checked.gpu.end(Error::DeviceLost("by the test".into()));
        }
        let before = served();
        eventually(|| served() > before + 200);
        rig.engine.destroy();
    });
    assert_eq!((rig.rigging.opens.load(Relaxed), rig.engine.stats().gpu_bytes), (4, 0));
}

#[test]
fn ranking_by_arrival_repairs_any_order_of_atomics() {
    // Lanes count backwards here, so that the order is wrong on every device.
    fn backwards(source: &str) -> Option<String> {
        let entry = "sort_tiles(place, thread, 32u);";
        let by_arrival = source.contains("fn tags_rise") && source.contains(entry);
        by_arrival.then(|| source.replace(entry, "sort_tiles(place, thread ^ 31u, 32u);"))
    }
    fn unrepaired(source: &str) -> Option<String> {
        backwards(source).map(|source| source.replace("\nsettle_tags(thread);", "\n"))
    }
    for (spoil, trusted) in [(backwards as Spoil, true), (unrepaired, false)] {
        let rig = Rig::spoiled(spoil);
        rig.rigging.nvidia.store(true, Relaxed);
        for length in [300, 10_000] {
            block_on(rig.sort(length, Algorithm::Radix, Backend::Gpu)).unwrap();
        }
        let profile = rig.engine.current().unwrap().profile();
        assert_eq!(profile.ordered_atomics, trusted);
    }
}
