//! Recording and submitting commands.

use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use wasm_bindgen_futures::spawn_local;
use wgpu::custom::*;
use wgpu::{
    Blas, BufferSize, BufferTransition, Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo,
    TextureTransition, Tlas,
};

use super::buffer::{self, Buffer};
use super::context::Context;
use super::webgpu::{Descriptor, Handle};
use super::{Resource, handle_of};

#[derive(Clone)]
pub(super) struct Queue {
    pub handle: Handle,
    pub context: Rc<Context>,
}

impl Queue {
    fn write(&self, buffer: Option<&Buffer>, offset: u64, bytes: &Uint8Array) {
        let buffer = buffer::handle_of(buffer);
        self.context.check(self.handle.write_buffer(&buffer, offset as f64, bytes));
    }
}

/// `Queue::write_buffer` for bytes that live in JS.
pub(crate) fn write_bytes(queue: &wgpu::Queue, to: &wgpu::Buffer, offset: u64, bytes: &Uint8Array) {
    if let Some(queue) = queue.as_custom::<Queue>() {
        queue.write(to.as_custom(), offset, bytes);
    }
}

impl QueueInterface for Queue {
    fn write_buffer(&self, buffer: &DispatchBuffer, offset: u64, data: &[u8]) {
        // A copy, since a wrapped queue may keep its argument or make WASM memory grow.
        self.write(buffer.as_custom(), offset, &Uint8Array::from(data));
    }

    fn submit(&self, buffers: &mut dyn Iterator<Item = DispatchCommandBuffer>) -> Option<u64> {
        let buffers: Array = buffers.map(|buffer| handle_of(buffer.as_custom())).collect();
        self.context.check(self.handle.submit(&buffers));
        Some(0)
    }

    fn on_submitted_work_done(&self, callback: BoxSubmittedWorkDoneCallback) {
        let done = self.context.settled(self.handle.on_submitted_work_done());
        spawn_local(async move {
            done.await.ok();
            callback();
        });
    }

    unsupported! {
        fn create_staging_buffer(&self, _: BufferSize) -> Option<DispatchQueueWriteBuffer>;
        fn validate_write_buffer(&self, _: &DispatchBuffer, _: u64, _: BufferSize) -> Option<()>;
        fn write_staging_buffer(&self, _: &DispatchBuffer, _: u64, _: DispatchQueueWriteBuffer);
        fn write_texture(
            &self, _: TexelCopyTextureInfo<'_>, _: &[u8], _: wgpu::TexelCopyBufferLayout, _: Extent3d
        );
        fn get_timestamp_period(&self) -> f32;
        fn compact_blas(&self, _: &DispatchBlas) -> (Option<u64>, DispatchBlas);
        fn present(&self, _: &DispatchSurfaceOutputDetail);
    }
}

impl CommandBufferInterface for Resource {}

pub(super) struct Encoder {
    pub handle: Handle,
    pub context: Rc<Context>,
}

impl CommandEncoderInterface for Encoder {
    fn copy_buffer_to_buffer(
        &self,
        source: &DispatchBuffer,
        source_offset: u64,
        target: &DispatchBuffer,
        target_offset: u64,
        size: Option<u64>,
    ) {
        self.context.check(self.handle.copy_buffer_to_buffer(
            &buffer::handle_of(source.as_custom()),
            source_offset as f64,
            &buffer::handle_of(target.as_custom()),
            target_offset as f64,
            size.unwrap_or_else(|| source.size().saturating_sub(source_offset)) as f64,
        ));
    }

    fn begin_compute_pass(&self, pass: &wgpu::ComputePassDescriptor<'_>) -> DispatchComputePass {
        let begun = self.handle.begin_compute_pass(&Descriptor::labelled(pass.label));
        let handle = self.context.handle(begun);
        DispatchComputePass::custom(Pass { handle, context: self.context.clone() })
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        DispatchCommandBuffer::custom(Resource(self.context.handle(self.handle.finish())))
    }

    unsupported! {
        fn clear_buffer(&self, _: &DispatchBuffer, _: u64, _: Option<u64>);
        fn copy_buffer_to_texture(
            &self, _: TexelCopyBufferInfo<'_>, _: TexelCopyTextureInfo<'_>, _: Extent3d
        );
        fn copy_texture_to_buffer(
            &self, _: TexelCopyTextureInfo<'_>, _: TexelCopyBufferInfo<'_>, _: Extent3d
        );
        fn copy_texture_to_texture(
            &self, _: TexelCopyTextureInfo<'_>, _: TexelCopyTextureInfo<'_>, _: Extent3d
        );
        fn begin_render_pass(&self, _: &wgpu::RenderPassDescriptor<'_>) -> DispatchRenderPass;
        fn begin_ray_tracing_pass(
            &self, _: &wgpu::RayTracingPassDescriptor<'_>
        ) -> DispatchRayTracingPass;
        fn clear_texture(&self, _: &DispatchTexture, _: &wgpu::ImageSubresourceRange);
        fn insert_debug_marker(&self, _: &str);
        fn push_debug_group(&self, _: &str);
        fn pop_debug_group(&self);
        fn write_timestamp(&self, _: &DispatchQuerySet, _: u32);
        fn resolve_query_set(&self, _: &DispatchQuerySet, _: u32, _: u32, _: &DispatchBuffer, _: u64);
        fn mark_acceleration_structures_built<'a>(
            &self, _: &mut dyn Iterator<Item = &'a Blas>, _: &mut dyn Iterator<Item = &'a Tlas>
        );
        fn build_acceleration_structures<'a>(
            &self,
            _: &mut dyn Iterator<Item = &'a wgpu::BlasBuildEntry<'a>>,
            _: &mut dyn Iterator<Item = &'a Tlas>
        );
        fn transition_resources<'a>(
            &mut self,
            _: &mut dyn Iterator<Item = BufferTransition<&'a DispatchBuffer>>,
            _: &mut dyn Iterator<Item = TextureTransition<&'a DispatchTexture>>
        );
    }
}

pub(super) struct Pass {
    handle: Handle,
    context: Rc<Context>,
}

impl ComputePassInterface for Pass {
    fn set_pipeline(&mut self, pipeline: &DispatchComputePipeline) {
        self.context.check(self.handle.set_pipeline(&handle_of(pipeline.as_custom())));
    }

    fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        let group = handle_of(group.and_then(DispatchBindGroup::as_custom));
        // WebGPU would take `undefined` to mean no group, and fail only when the app submits.
        self.context.check(if group.is_undefined() || !offsets.is_empty() {
            Err("a bind group could not be made".into())
        } else {
            self.handle.set_bind_group(index, &group)
        });
    }

    fn dispatch_workgroups(&mut self, x: u32, y: u32, z: u32) {
        self.context.check(self.handle.dispatch_workgroups(x, y, z));
    }

    unsupported! {
        fn dispatch_workgroups_indirect(&mut self, _: &DispatchBuffer, _: u64);
        fn set_immediates(&mut self, _: u32, _: &[u8]);
        fn insert_debug_marker(&mut self, _: &str);
        fn push_debug_group(&mut self, _: &str);
        fn pop_debug_group(&mut self);
        fn write_timestamp(&mut self, _: &DispatchQuerySet, _: u32);
        fn begin_pipeline_statistics_query(&mut self, _: &DispatchQuerySet, _: u32);
        fn end_pipeline_statistics_query(&mut self);
        fn transition_resources<'a>(
            &mut self,
            _: &mut dyn Iterator<Item = BufferTransition<&'a DispatchBuffer>>,
            _: &mut dyn Iterator<Item = TextureTransition<&'a DispatchTextureView>>
        );
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.context.check(self.handle.end());
    }
}
