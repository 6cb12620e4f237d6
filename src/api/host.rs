//! The host of a Rust caller: wgpu's own backends, natively or in a browser.

use std::sync::{Arc, Mutex};

use super::background::Background;
use crate::error::{Error, Result, refuse};
use crate::gpu::{Adapter, Host, Mapped, Scopes};
use crate::plan::{Platform, Vendor};
use crate::task::{Task, lock};

const NVIDIA: u32 = 0x10DE;
/// Apple, Arm, Qualcomm and Imagination.
const MOBILE: [u32; 4] = [0x106B, 0x13B5, 0x5143, 0x1010];

type OnLoss = Box<dyn Fn(&str) + Send>;

pub(crate) struct WgpuHost {
    given: Option<wgpu::Device>,
    /// A device does not keep its queue alive, and `Device::queue` panics once that is gone.
    queue: Arc<Mutex<Option<wgpu::Queue>>>,
    background: Background,
    /// That of the latest device.
    on_loss: Mutex<Option<Arc<Mutex<OnLoss>>>>,
}

impl WgpuHost {
    pub fn new(given: Option<(wgpu::Device, wgpu::Queue)>, background: Background) -> Self {
        let (given, queue) = given.unzip();
        Self { given, queue: Arc::new(Mutex::new(queue)), background, on_loss: Mutex::default() }
    }
}

async fn request_device() -> Result<(wgpu::Device, wgpu::Queue)> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        refuse!(NoGpu, "wgpu has no backend for this target: enable one, such as its `webgpu`");
    }
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = instance.request_adapter(&wanted).await;
    let adapter = adapter.map_err(|error| Error::NoGpu(format!("there is no GPU: {error}")))?;
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("wgsort"),
        required_features: adapter.features() & wgpu::Features::SUBGROUP,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let opened = adapter.request_device(&descriptor).await;
    opened.map_err(|error| Error::NoGpu(format!("the GPU gave no device: {error}")))
}

impl Host for WgpuHost {
    fn now(&self) -> f64 {
        self.background.now()
    }

    fn sleep(&self, milliseconds: u32, _awaited: bool) -> Task<'static, ()> {
        self.background.sleep(milliseconds)
    }

    fn spawn(&self, task: Task<'static, ()>) {
        self.background.spawn(task);
    }

    fn owns_device(&self) -> bool {
        self.given.is_none()
    }

    fn open(&self) -> Task<'static, Result<(wgpu::Device, Adapter)>> {
        let (given, kept_queue) = (self.given.clone(), self.queue.clone());
        Box::pin(async move {
            let device = match given {
                Some(device) => device,
                None => {
                    let (device, queue) = request_device().await?;
                    *lock(&kept_queue) = Some(queue);
                    device
                }
            };
            let info = device.adapter_info();
            let lanes = info.subgroup_max_size;
            let adapter = Adapter {
                name: info.name,
                software: info.device_type == wgpu::DeviceType::Cpu,
                vendor: match info.vendor {
                    0 => Vendor::Unknown,
                    NVIDIA => Vendor::Nvidia,
                    vendor if MOBILE.contains(&vendor) => Vendor::Mobile,
                    _ => Vendor::Other,
                },
                platform: match info.backend {
                    wgpu::Backend::Dx12 => Platform::Direct3d,
                    wgpu::Backend::Metal => Platform::Metal,
                    _ => Platform::Other,
                },
                max_lanes: if (4..=128).contains(&lanes) { lanes } else { 128 },
                browser: info.backend == wgpu::Backend::BrowserWebGpu,
            };
            Ok((device, adapter))
        })
    }

    fn watch_loss(&self, device: &wgpu::Device, on_loss: OnLoss) -> bool {
        let on_loss = Arc::new(Mutex::new(on_loss));
        *lock(&self.on_loss) = Some(on_loss.clone());
        // A device has one such callback, and on the app's device it is the app's.
        if self.owns_device() {
            device.set_device_lost_callback(move |_, message| lock(&on_loss)(&message));
        }
        self.owns_device()
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::PipelineLayout,
        label: &'static str,
        source: String,
    ) -> Task<'static, Result<wgpu::ComputePipeline>> {
        let scopes = Scopes::push(device);
        let (label, source) = (Some(label), wgpu::ShaderSource::Wgsl(source.into()));
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(layout),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        let verdict = scopes.pop();
        Box::pin(async move { verdict.await.map(|()| pipeline) })
    }

    #[cfg(not(target_family = "wasm"))]
    fn poll(&self, device: &wgpu::Device) {
        let (device, on_loss) = (device.clone(), lock(&self.on_loss).clone());
        self.spawn(Box::pin(async move {
            // wgpu panics when the driver reports a lost device during a wait.
            let wait =
                std::panic::AssertUnwindSafe(|| device.poll(wgpu::PollType::wait_indefinitely()));
            if let (Err(_), Some(on_loss)) = (std::panic::catch_unwind(wait), on_loss) {
                lock(&on_loss)("the driver failed while we waited for it");
            }
        }));
    }

    fn open_mapped(&self, mapped: wgpu::BufferSlice<'_>, bytes: usize) -> Result<Mapped> {
        match mapped.get_mapped_range() {
            Ok(view) => Ok(Box::new(move |into| into.copy_from_slice(&view[..bytes]))),
            Err(error) => refuse!(GpuFault, "the GPU's result could not be read: {error}"),
        }
    }
}
