//! Compiles each kernel once, in the background, when a plan first needs it.

use std::sync::{Arc, Mutex};

use super::device::Device;
use super::resident::Resident;
use super::scopes::{Errors, Scopes};
use crate::error::{Result, refuse};
use crate::plan::{Buffer, Dialect, Kernel, Module, Param, Plan};
use crate::task::{Signal, lock};

/// A compiled kernel, and the order in which it takes its parameters and buffers.
pub(super) struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub params: Vec<Param>,
    pub buffers: Vec<Buffer>,
}

/// A plan, and the pipeline of each of its steps.
pub(crate) struct Program {
    pub plan: Plan,
    pub(super) pipelines: Vec<Arc<Pipeline>>,
    /// The inputs that are on the GPU already, by their numbers.
    pub residents: Vec<(usize, Arc<Resident>)>,
}

struct Entry {
    kernel: Kernel,
    compiled: Signal,
    pipeline: Option<Arc<Pipeline>>,
}

/// Puts a kernel's WGSL together.
type Assemble = fn(&Kernel, Dialect) -> Result<Module>;

pub(crate) struct Pipelines {
    device: Arc<Device>,
    assemble: Assemble,
    entries: Arc<Mutex<Vec<Entry>>>,
}

impl Pipelines {
    pub fn new(device: Arc<Device>, assemble: Assemble) -> Self {
        Self { device, assemble, entries: Arc::default() }
    }

    /// Starts on the kernels that are missing, side by side. One that fails is tried again next time.
    pub fn start(&self, plan: &Plan) -> Vec<Signal> {
        // The last steps tend to have the largest kernels.
        plan.steps.iter().rev().map(|step| self.start_compile(&step.kernel)).collect()
    }

    pub async fn compile(&self, plan: &Plan) -> Result<()> {
        for compiled in self.start(plan) {
            self.device.until_ended(Box::pin(compiled.wait())).await?;
        }
        Ok(())
    }

    /// Joins a plan with its pipelines, which must have been compiled.
    pub fn program(&self, plan: Plan) -> Result<Program> {
        let entries = lock(&self.entries);
        let mut pipelines = Vec::with_capacity(plan.steps.len());
        for step in &plan.steps {
            let entry = entries.iter().find(|entry| entry.kernel == step.kernel);
            let Some(pipeline) = entry.and_then(|entry| entry.pipeline.clone()) else {
                refuse!(GpuFault, "the kernel {} is not compiled", step.kernel.shader);
            };
            step.check_params(&pipeline.params)?;
            pipelines.push(pipeline);
        }
        Ok(Program { plan, pipelines, residents: Vec::new() })
    }

    fn start_compile(&self, kernel: &Kernel) -> Signal {
        let mut entries = lock(&self.entries);
        if let Some(entry) = entries.iter().find(|entry| entry.kernel == *kernel) {
            return entry.compiled.clone();
        }
        let compiled = Signal::default();
        entries.push(Entry { kernel: kernel.clone(), compiled: compiled.clone(), pipeline: None });
        drop(entries);

        // A task of its own finishes the entry even if the call that asked for it is dropped.
        let (device, entries) = (self.device.clone(), self.entries.clone());
        let (kernel, assemble, signal) = (kernel.clone(), self.assemble, compiled.guard());
        self.device.host.spawn(Box::pin(async move {
            let pipeline = compile(&device, &kernel, assemble).await;
            let mut entries = lock(&entries);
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

async fn compile(device: &Device, kernel: &Kernel, assemble: Assemble) -> Result<Arc<Pipeline>> {
    let browser = device.adapter.browser;
    // SwiftShader takes minutes to compile the largest kernels when they are unrolled.
    let module =
        assemble(kernel, Dialect { browser, unrolled: !(browser && device.adapter.software) })?;
    let (layout, pipeline_layout, errors) = layouts(&device.raw, &module.buffers);
    let raw =
        device.host.compile(&device.raw, &pipeline_layout, kernel.shader, module.source).await;
    // A layout that failed is the cause of whatever the compiler says.
    errors.await?;
    Ok(Arc::new(Pipeline { raw: raw?, layout, params: module.params, buffers: module.buffers }))
}

fn layouts(
    device: &wgpu::Device,
    buffers: &[Buffer],
) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout, Errors) {
    let storage =
        buffers.iter().map(|it| wgpu::BufferBindingType::Storage { read_only: !it.writable });
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let types = [wgpu::BufferBindingType::Uniform].into_iter().chain(storage);
    let (label, entries) = (Some("wgsort"), &types.zip(0..).map(entry).collect::<Vec<_>>());
    let scopes = Scopes::push(device);
    let layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    (layout, pipeline_layout, scopes.pop())
}
