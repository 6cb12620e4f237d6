//! Runs plans on one wgpu device.

mod arrays;
mod executor;
mod host;
mod job;
mod memory;
mod pipelines;
mod run;
mod scopes;
mod slices;
mod task;

use std::sync::{Arc, Mutex};

pub(crate) use arrays::{Arrays, Lent, Piece};
pub(crate) use executor::Program;
pub(crate) use host::{Adapter, Host, Mapped};
pub(crate) use job::{Bound, Job};
pub(crate) use memory::Purpose;
pub(crate) use run::Run;
pub(crate) use scopes::Scopes;
pub(crate) use slices::{Slices, zeroed};
pub(crate) use task::{Sendable, Shareable, Signal, Task, lock};

use crate::error::{Error, Result, refuse};
use crate::plan::{self, MIN_THREADS, MIN_WORKGROUP_BYTES, Plan, Profile, STORAGE_BINDINGS};
use crate::request::Request;

/// How long a failed mapping waits for the news that its device was lost, which comes separately.
const LOSS_NOTICE_MS: u32 = 100;

/// One device, with the pipelines and buffers that we keep on it.
pub(crate) struct Gpu {
    pub host: Arc<dyn Host>,
    pub device: wgpu::Device,
    pub adapter: Adapter,
    /// All that the device offers, subgroups included.
    pub profile: Profile,
    queue: wgpu::Queue,
    max_binding: u64,
    /// For kernels whose inputs are writable, and for those whose inputs are read-only.
    bind_layouts: [wgpu::BindGroupLayout; 2],
    pipeline_layouts: [wgpu::PipelineLayout; 2],
    pipelines: Mutex<Vec<pipelines::Entry>>,
    memory: Mutex<memory::Memory>,
    /// Settled with an error once the device is lost or given up. Every wait ends with it.
    ended: Signal,
    /// Settled once we know that the host cannot report a loss.
    unwatched: Signal,
}

impl Gpu {
    pub async fn open(host: Arc<dyn Host>) -> Result<Arc<Self>> {
        let (device, adapter) = host.open().await?;
        let limits = device.limits();
        let scopes = Scopes::push(&device);
        let bind_layouts = [false, true].map(|read_only| executor::bind_layout(&device, read_only));
        let pipeline_layouts = bind_layouts.each_ref().map(|layout| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("wgsort"),
                bind_group_layouts: &[Some(layout)],
                immediate_size: 0,
            })
        });
        let verdict = scopes.pop();
        let gpu = Arc::new(Self {
            profile: profile(&limits, device.features(), &adapter),
            queue: device.queue(),
            max_binding: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !3,
            host,
            device,
            adapter,
            bind_layouts,
            pipeline_layouts,
            pipelines: Mutex::default(),
            memory: Mutex::default(),
            ended: Signal::default(),
            unwatched: Signal::default(),
        });
        let ended = gpu.ended.clone();
        let on_loss = move |reason: &str| {
            ended.settle(Err(Error::DeviceLost(format!("the GPU device was lost: {reason}"))));
        };
        if !gpu.host.watch_loss(&gpu.device, Box::new(on_loss)) {
            gpu.unwatched.settle(Ok(()));
        }
        let verdict = gpu.until_ended(verdict).await;
        if let Err(error) = check_limits(&gpu.profile, &limits).and(verdict) {
            gpu.end(error.clone());
            gpu.release();
            return Err(error);
        }
        Ok(gpu)
    }

    /// Fails once the device is lost or given up.
    pub fn check_alive(&self) -> Result<()> {
        self.ended.outcome().unwrap_or(Ok(()))
    }

    /// Fails whatever waits for this device, now or later.
    pub fn end(&self, reason: Error) {
        self.ended.settle(Err(reason));
    }

    pub async fn until_ended(&self, task: Task<'_, Result<()>>) -> Result<()> {
        self.ended.or(task).await
    }

    /// Refuses a plan that needs a binding larger than the device's limit.
    pub fn check_fits(&self, request: &Request, plan: &Plan) -> Result<()> {
        if let Some(bytes) = plan.missing_bytes {
            return Err(Error::no_memory(bytes));
        }
        let inputs = request.inputs().into_iter().map(|(_, bytes)| bytes);
        let outputs = plan.outputs.iter().map(|(_, bytes)| *bytes);
        let largest = inputs.chain(outputs).chain(plan.scratch.iter().copied()).fold(0, u64::max);
        let limit = self.max_binding;
        if largest > limit {
            refuse!(
                TooLarge,
                "the call needs a buffer of {largest} bytes, but this device binds at most {limit}"
            );
        }
        Ok(())
    }

    /// Why a mapping failed although the device reported no error.
    async fn explain_failed_map(&self) -> Result<()> {
        if self.unwatched.outcome().is_some() {
            refuse!(DeviceLost, "the GPU device was lost: a result could not be mapped");
        }
        self.until_ended(Box::pin(async {
            self.host.sleep(LOSS_NOTICE_MS, true).await;
            refuse!(GpuFault, "the GPU's result could not be mapped for reading")
        }))
        .await
    }
}

pub(crate) fn profile(limits: &wgpu::Limits, has: wgpu::Features, adapter: &Adapter) -> Profile {
    let subgroups = plan::Subgroups { max_lanes: adapter.max_lanes, needs_enable: adapter.browser };
    let invocations = limits.max_compute_invocations_per_workgroup;
    Profile {
        max_threads: invocations.min(limits.max_compute_workgroup_size_x),
        workgroup_bytes: limits.max_compute_workgroup_storage_size,
        max_workgroups: limits.max_compute_workgroups_per_dimension,
        subgroups: has.contains(wgpu::Features::SUBGROUP).then_some(subgroups),
        ordered_atomics: adapter.nvidia,
    }
}

fn check_limits(profile: &Profile, limits: &wgpu::Limits) -> Result<()> {
    let storage_buffers = limits.max_storage_buffers_per_shader_stage;
    for (what, has, needed) in [
        ("invocations a workgroup", profile.max_threads, MIN_THREADS),
        ("bytes of workgroup memory", profile.workgroup_bytes, MIN_WORKGROUP_BYTES),
        ("workgroups a dispatch", profile.max_workgroups, 1),
        ("storage buffers", storage_buffers, STORAGE_BINDINGS as u32),
    ] {
        if has < needed {
            refuse!(NoGpu, "the device allows {has} {what}, but the kernels need {needed}");
        }
    }
    Ok(())
}
