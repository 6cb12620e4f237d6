//! The device: making objects, adopting those that JS made, and error scopes.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

use js_sys::Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wgpu::custom::*;
use wgpu::wgt::BufferUsagesWebGPU;
use wgpu::{BindingResource, BindingType, BufferBindingType, ErrorFilter};

use super::buffer::{self, Buffer};
use super::commands::{Encoder, Queue};
use super::context::Context;
use super::webgpu::{Descriptor, Handle};
use super::{Resource, handle_of, unsupported};
use crate::error::{Error, Result};
use crate::web::value::{Thrown, interned, message_of, property};

/// An error scope's index is its filter, or this if it could not be pushed.
const NOT_PUSHED: u32 = u32::MAX;

pub(crate) struct Device {
    handle: Handle,
    queue: Queue,
    features: wgpu::Features,
    limits: wgpu::Limits,
    /// wgpu cannot wrap an existing object, so the next `create_*` takes it from here.
    adopted: Cell<Option<Handle>>,
}

impl Device {
    pub(super) fn wrap(
        handle: Handle,
        features: wgpu::Features,
        limits: wgpu::Limits,
        context: Context,
    ) -> Thrown<wgpu::Device> {
        let queue = property(&handle, "queue")?.unchecked_into();
        let queue = Queue { handle: queue, context: Rc::new(context) };
        let adopted = Cell::new(None);
        Ok(wgpu::Device::from_custom(Self { handle, queue, features, limits, adopted }))
    }

    fn of(device: &wgpu::Device) -> &Self {
        device.as_custom().unwrap_or_else(|| unsupported())
    }

    /// The `GPUDevice` behind a wgpu device.
    pub fn js(device: &wgpu::Device) -> &JsValue {
        &Self::of(device).handle
    }

    /// Resolves to a `GPUDeviceLostInfo`. `None` for a wrapped device that has no such promise.
    pub fn lost(device: &wgpu::Device) -> Option<JsFuture> {
        let this = Self::of(device);
        let lost = property(&this.handle, "lost").ok().filter(JsValue::is_truthy)?;
        Some(this.queue.context.settled(Ok(lost)))
    }

    /// Reports an exception that was thrown outside any error scope.
    pub fn check_exceptions(device: &wgpu::Device) -> Result<()> {
        let thrown = Self::of(device).queue.context.take_exception();
        thrown.map_or(Ok(()), |thrown| Err(Error::GpuFault(message_of(&thrown))))
    }

    pub fn adopt_buffer(device: &wgpu::Device, buffer: &JsValue) -> Thrown<wgpu::Buffer> {
        let number = |name| property(buffer, name).map(|value| value.as_f64().unwrap_or(0.0));
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: number("size")? as u64,
            usage: BufferUsagesWebGPU::from_bits_truncate(number("usage")? as u32).into(),
            mapped_at_creation: false,
        };
        Self::of(device).adopted.set(Some(buffer.clone().unchecked_into()));
        Ok(device.create_buffer(&descriptor))
    }

    pub fn adopt_encoder(device: &wgpu::Device, encoder: JsValue) -> wgpu::CommandEncoder {
        Self::of(device).adopted.set(Some(encoder.unchecked_into()));
        device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    /// Compiles the entry point `main` off the calling thread.
    pub async fn compile(
        device: wgpu::Device,
        layout: wgpu::PipelineLayout,
        label: &'static str,
        source: String,
    ) -> Result<wgpu::ComputePipeline> {
        let (this, source) = (Self::of(&device), wgpu::ShaderSource::Wgsl(source.into()));
        let scope = device.push_error_scope(ErrorFilter::Validation);
        let module = device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source });
        let stage = Descriptor::new().with("module", handle_of(module.as_custom()));
        let descriptor = Descriptor::labelled(Some(label))
            .with("layout", handle_of(layout.as_custom()))
            .with("compute", stage.with("entryPoint", "main"));
        let pipeline =
            this.queue.context.settled(this.handle.create_compute_pipeline_async(&descriptor));
        // The scope's error comes first, because only it says what is wrong with the source.
        let pipeline = match scope.pop().await {
            Some(error) => Err(error.to_string()),
            None => pipeline.await.map_err(|thrown| message_of(&thrown)),
        };
        let failed = |why| Error::GpuFault(format!("the kernel {label} did not compile: {why}"));
        this.adopted.set(Some(pipeline.map_err(failed)?.unchecked_into()));
        Ok(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        }))
    }

    fn resource(&self, created: Thrown) -> Resource {
        Resource(self.queue.context.handle(created))
    }
}

fn layout_entry(entry: &wgpu::BindGroupLayoutEntry) -> Descriptor {
    let BindingType::Buffer { ty, has_dynamic_offset: false, .. } = entry.ty else { unsupported() };
    let kind = match ty {
        BufferBindingType::Uniform => "uniform",
        BufferBindingType::Storage { read_only: false } => "storage",
        BufferBindingType::Storage { read_only: true } => "read-only-storage",
    };
    Descriptor::new()
        .with("binding", entry.binding)
        .with("visibility", wgpu::wgt::ShaderStagesWebGPU::COMPUTE.bits())
        .with("buffer", Descriptor::new().with("type", kind))
}

fn group_entry(entry: &wgpu::BindGroupEntry<'_>) -> Descriptor {
    let BindingResource::Buffer(range) = &entry.resource else { unsupported() };
    let resource = Descriptor::new()
        .with("buffer", buffer::handle_of(range.buffer.as_custom()))
        .with("offset", range.offset as f64)
        .with("size", range.size.map(|size| size.get() as f64));
    Descriptor::new().with("binding", entry.binding).with("resource", resource)
}

fn scope_error(filter: u32, error: &JsValue) -> wgpu::Error {
    let description = message_of(error);
    let source = Box::new(Error::GpuFault(description.clone()));
    if filter == ErrorFilter::OutOfMemory as u32 {
        wgpu::Error::OutOfMemory { source }
    } else if filter == ErrorFilter::Validation as u32 {
        wgpu::Error::Validation { source, description }
    } else {
        wgpu::Error::Internal { source, description }
    }
}

/// WebGPU throws a `RangeError` when it cannot allocate on the JS side.
fn thrown_error(thrown: &JsValue) -> wgpu::Error {
    let is_range_error = property(thrown, "name").is_ok_and(|name| name == "RangeError");
    let filter = if is_range_error { ErrorFilter::OutOfMemory } else { ErrorFilter::Internal };
    scope_error(filter as u32, thrown)
}

impl DeviceInterface for Device {
    fn features(&self) -> wgpu::Features {
        self.features
    }

    fn limits(&self) -> wgpu::Limits {
        self.limits.clone()
    }

    fn queue(&self) -> DispatchQueue {
        DispatchQueue::custom(self.queue.clone())
    }

    fn create_shader_module(
        &self,
        module: wgpu::ShaderModuleDescriptor<'_>,
        _: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        let wgpu::ShaderSource::Wgsl(code) = &module.source else { unsupported() };
        let descriptor = Descriptor::labelled(module.label).with("code", &**code);
        DispatchShaderModule::custom(self.resource(self.handle.create_shader_module(&descriptor)))
    }

    fn create_bind_group_layout(
        &self,
        layout: &wgpu::BindGroupLayoutDescriptor<'_>,
    ) -> DispatchBindGroupLayout {
        let entries: Array = layout.entries.iter().map(layout_entry).collect();
        let descriptor = Descriptor::labelled(layout.label).with("entries", entries);
        let created = self.handle.create_bind_group_layout(&descriptor);
        DispatchBindGroupLayout::custom(self.resource(created))
    }

    fn create_bind_group(&self, group: &wgpu::BindGroupDescriptor<'_>) -> DispatchBindGroup {
        let descriptor = Descriptor::labelled(group.label)
            .with("layout", handle_of(group.layout.as_custom()))
            .with("entries", group.entries.iter().map(group_entry).collect::<Array>());
        DispatchBindGroup::custom(self.resource(self.handle.create_bind_group(&descriptor)))
    }

    fn create_pipeline_layout(
        &self,
        layout: &wgpu::PipelineLayoutDescriptor<'_>,
    ) -> DispatchPipelineLayout {
        let groups = layout.bind_group_layouts.iter();
        let groups: Array =
            groups.map(|group| handle_of(group.and_then(|group| group.as_custom()))).collect();
        let descriptor = Descriptor::labelled(layout.label).with("bindGroupLayouts", groups);
        let created = self.handle.create_pipeline_layout(&descriptor);
        DispatchPipelineLayout::custom(self.resource(created))
    }

    fn create_compute_pipeline(
        &self,
        _: &wgpu::ComputePipelineDescriptor<'_>,
    ) -> DispatchComputePipeline {
        let compiled = self.adopted.take().unwrap_or_else(|| unsupported());
        DispatchComputePipeline::custom(Resource(compiled))
    }

    fn create_buffer(&self, buffer: &wgpu::BufferDescriptor<'_>) -> DispatchBuffer {
        let handle = self.adopted.take().unwrap_or_else(|| {
            let descriptor = Descriptor::labelled(buffer.label)
                .with("size", buffer.size as f64)
                .with("usage", buffer.usage.buffer_usages_webgpu.bits());
            self.queue.context.handle(self.handle.create_buffer(&descriptor))
        });
        let context = self.queue.context.clone();
        DispatchBuffer::custom(Buffer { handle, size: buffer.size, usage: buffer.usage, context })
    }

    fn create_command_encoder(
        &self,
        _: &wgpu::CommandEncoderDescriptor<'_>,
    ) -> DispatchCommandEncoder {
        let context = self.queue.context.clone();
        let create = || context.handle(self.handle.create_command_encoder());
        let handle = self.adopted.take().unwrap_or_else(create);
        DispatchCommandEncoder::custom(Encoder { handle, context })
    }

    fn push_error_scope(&self, filter: ErrorFilter) -> u32 {
        let pushed = self.handle.push_error_scope(interned(match filter {
            ErrorFilter::OutOfMemory => "out-of-memory",
            ErrorFilter::Validation => "validation",
            ErrorFilter::Internal => "internal",
        }));
        self.queue.context.check(pushed).map_or(NOT_PUSHED, |()| filter as u32)
    }

    fn pop_error_scope(&self, filter: u32) -> Pin<Box<dyn PopErrorScopeFuture>> {
        let popped = (filter != NOT_PUSHED)
            .then(|| self.queue.context.settled(self.handle.pop_error_scope()));
        let thrown = self.queue.context.take_exception();
        Box::pin(async move {
            if let Some(thrown) = thrown {
                return Some(thrown_error(&thrown));
            }
            match popped?.await {
                Ok(error) => error.is_truthy().then(|| scope_error(filter, &error)),
                Err(thrown) => Some(thrown_error(&thrown)),
            }
        })
    }

    fn destroy(&self) {
        self.handle.destroy().ok();
        self.queue.context.release_gpu();
    }

    unsupported! {
        fn is_surface_supported(&self, _: &DispatchSurface) -> bool;
        fn adapter_info(&self) -> wgpu::AdapterInfo;
        unsafe fn create_shader_module_passthrough(
            &self, _: &wgpu::ShaderModuleDescriptorPassthrough<'_>
        ) -> DispatchShaderModule;
        fn create_render_pipeline(
            &self, _: &wgpu::RenderPipelineDescriptor<'_>
        ) -> DispatchRenderPipeline;
        fn create_mesh_pipeline(
            &self, _: &wgpu::MeshPipelineDescriptor<'_>
        ) -> DispatchRenderPipeline;
        fn create_ray_tracing_pipeline(
            &self, _: &wgpu::RayTracingPipelineDescriptor<'_>
        ) -> DispatchRayTracingPipeline;
        unsafe fn create_pipeline_cache(
            &self, _: &wgpu::PipelineCacheDescriptor<'_>
        ) -> DispatchPipelineCache;
        fn create_texture(&self, _: &wgpu::TextureDescriptor<'_>) -> DispatchTexture;
        fn create_external_texture(
            &self, _: &wgpu::ExternalTextureDescriptor<'_>, _: &[&wgpu::TextureView]
        ) -> DispatchExternalTexture;
        fn create_blas(
            &self, _: &wgpu::CreateBlasDescriptor<'_>, _: wgpu::BlasGeometrySizeDescriptors
        ) -> (Option<u64>, DispatchBlas);
        fn create_tlas(&self, _: &wgpu::CreateTlasDescriptor<'_>) -> DispatchTlas;
        fn create_sampler(&self, _: &wgpu::SamplerDescriptor<'_>) -> DispatchSampler;
        fn create_query_set(&self, _: &wgpu::QuerySetDescriptor<'_>) -> DispatchQuerySet;
        fn create_render_bundle_encoder(
            &self, _: &wgpu::RenderBundleEncoderDescriptor<'_>
        ) -> DispatchRenderBundleEncoder;
        fn set_device_lost_callback(&self, _: BoxDeviceLostCallback);
        fn on_uncaptured_error(&self, _: Arc<dyn wgpu::UncapturedErrorHandler>);
        unsafe fn start_graphics_debugger_capture(&self);
        unsafe fn stop_graphics_debugger_capture(&self);
        fn poll(&self, _: wgpu::wgt::PollType<u64>) -> Result<wgpu::PollStatus, wgpu::PollError>;
        fn get_internal_counters(&self) -> wgpu::InternalCounters;
        fn generate_allocator_report(&self) -> Option<wgpu::AllocatorReport>;
    }
}

impl BindGroupInterface for Resource {}
impl BindGroupLayoutInterface for Resource {}
impl PipelineLayoutInterface for Resource {}

impl ShaderModuleInterface for Resource {
    unsupported! {
        fn get_compilation_info(&self) -> Pin<Box<dyn ShaderCompilationInfoFuture>>;
    }
}

impl ComputePipelineInterface for Resource {
    unsupported! {
        fn get_bind_group_layout(&self, _: u32) -> DispatchBindGroupLayout;
        fn get_subgroup_size(&self) -> Option<u32>;
    }
}
