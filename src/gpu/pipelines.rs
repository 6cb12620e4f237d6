//! Compiles each kernel once, in the background, when a plan first needs it.

use std::sync::Arc;

use super::{Gpu, Program, Signal, lock};
use crate::error::{Result, refuse};
use crate::plan::{Kernel, Plan};

pub(super) struct Entry {
    kernel: Kernel,
    compiled: Signal,
    pipeline: Option<wgpu::ComputePipeline>,
}

impl Gpu {
    /// Compiles side by side the kernels that are missing. One that fails is tried again next time.
    pub async fn compile(self: &Arc<Self>, kernels: &[Kernel]) -> Result<()> {
        let compiles: Vec<_> = kernels.iter().map(|kernel| self.start_compile(kernel)).collect();
        for compiled in compiles {
            self.until_ended(Box::pin(compiled.wait())).await?;
        }
        Ok(())
    }

    /// Joins a plan with its pipelines, which must have been compiled.
    pub fn program(&self, plan: Plan) -> Result<Program> {
        let entries = lock(&self.pipelines);
        let mut pipelines = Vec::with_capacity(plan.steps.len());
        for step in &plan.steps {
            let entry = entries.iter().find(|entry| entry.kernel == step.kernel);
            let Some(pipeline) = entry.and_then(|entry| entry.pipeline.clone()) else {
                refuse!(GpuFault, "the kernel {} is not compiled", step.kernel.name());
            };
            pipelines.push(pipeline);
        }
        Ok(Program { plan, pipelines })
    }

    fn start_compile(self: &Arc<Self>, kernel: &Kernel) -> Signal {
        let mut entries = lock(&self.pipelines);
        if let Some(entry) = entries.iter().find(|entry| entry.kernel == *kernel) {
            return entry.compiled.clone();
        }
        let compiled = Signal::default();
        entries.push(Entry { kernel: kernel.clone(), compiled: compiled.clone(), pipeline: None });
        drop(entries);

        // A task of its own finishes the entry even if the call that asked for it is dropped.
        let (gpu, kernel, signal) = (self.clone(), kernel.clone(), compiled.duty());
        self.host.spawn(Box::pin(async move {
            let layout = &gpu.pipeline_layouts[usize::from(kernel.has_read_only_inputs())];
            // SwiftShader takes minutes to compile the largest kernels when they are unrolled.
            let source = kernel.source(!(gpu.adapter.software && gpu.adapter.browser));
            let pipeline = gpu.host.compile(&gpu.device, layout, kernel.name(), source).await;
            let mut entries = lock(&gpu.pipelines);
            entries.retain(|entry| entry.compiled != *signal);
            let outcome = pipeline.map(|pipeline| {
                entries.push(Entry { kernel, compiled: signal.clone(), pipeline: Some(pipeline) });
            });
            drop(entries);
            signal.settle(outcome);
        }));
        compiled
    }
}
