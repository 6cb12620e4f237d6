//! An open device: what it can do, and whether it is still there.

use std::sync::Arc;

use super::host::{Adapter, Host};
use crate::error::{Error, Result, refuse};
use crate::plan::{Plan, Profile};
use crate::task::{Signal, Task};

/// How long a failed mapping waits for the news that its device was lost, which comes separately.
const LOSS_NOTICE_MS: u32 = 100;

pub(crate) struct Device {
    pub host: Arc<dyn Host>,
    pub raw: wgpu::Device,
    pub adapter: Adapter,
    /// All that the device offers, subgroups included.
    pub profile: Profile,
    pub(super) queue: wgpu::Queue,
    pub(super) max_binding: u64,
    /// Settled with an error once the device is lost or given up. Every wait ends with it.
    pub(super) ended: Signal,
    /// Whether the host can report a loss.
    watched: bool,
}

impl Device {
    pub async fn open(host: Arc<dyn Host>) -> Result<Arc<Self>> {
        let (raw, adapter) = host.open().await?;
        let limits = raw.limits();
        let invocations = limits.max_compute_invocations_per_workgroup;
        let profile = Profile {
            max_threads: invocations.min(limits.max_compute_workgroup_size_x),
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            max_workgroups: limits.max_compute_workgroups_per_dimension,
            max_lanes: raw
                .features()
                .contains(wgpu::Features::SUBGROUP)
                .then_some(adapter.max_lanes),
            ..Profile::DEFAULT
        }
        .tuned(adapter.vendor, adapter.platform);
        if let Err(error) = check_limits(&profile, limits.max_storage_buffers_per_shader_stage) {
            if host.owns_device() {
                raw.destroy();
            }
            return Err(error);
        }
        let ended = Signal::default();
        let signal = ended.clone();
        let on_loss = move |reason: &str| {
            signal.settle(Err(Error::DeviceLost(format!("the GPU device was lost: {reason}"))));
        };
        let watched = host.watch_loss(&raw, Box::new(on_loss));
        let max_binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !3;
        Ok(Arc::new(Self {
            queue: raw.queue(),
            host,
            raw,
            adapter,
            profile,
            max_binding,
            ended,
            watched,
        }))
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
    pub fn check_fits(&self, plan: &Plan) -> Result<()> {
        let outputs = plan.outputs.iter().map(|output| &output.bytes);
        let largest =
            plan.inputs.iter().chain(outputs).chain(&plan.scratch).fold(0, |a, b| a.max(*b));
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
    pub(super) async fn explain_failed_map(&self) -> Result<()> {
        if !self.watched {
            refuse!(DeviceLost, "the GPU device was lost: a result could not be mapped");
        }
        self.until_ended(Box::pin(async {
            self.host.sleep(LOSS_NOTICE_MS, true).await;
            refuse!(GpuFault, "the GPU's result could not be mapped for reading")
        }))
        .await
    }
}

fn check_limits(profile: &Profile, storage_buffers: u32) -> Result<()> {
    let least = Profile::LEAST;
    for (what, has, needed) in [
        ("invocations a workgroup", profile.max_threads, least.max_threads),
        ("bytes of workgroup memory", profile.workgroup_bytes, least.workgroup_bytes),
        ("workgroups a dispatch", profile.max_workgroups, least.max_workgroups),
        ("storage buffers", storage_buffers, Profile::STORAGE_BUFFERS),
    ] {
        if has < needed {
            refuse!(NoGpu, "the device allows {has} {what}, but the kernels need {needed}");
        }
    }
    Ok(())
}
