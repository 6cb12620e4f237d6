//! The part of the WebGPU API that the backend calls.
//!
//! Everything is looked up by name and nothing is checked with `instanceof`: Node has no WebGPU
//! globals, and apps wrap their devices. Every method catches, since an exception that unwinds
//! through WASM would skip Rust's destructors.

use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use crate::web::value::interned;

#[wasm_bindgen]
extern "C" {
    /// Any WebGPU object.
    #[derive(Clone, Debug, PartialEq)]
    pub(crate) type Handle;

    #[wasm_bindgen(method, catch, js_name = requestAdapter)]
    pub fn request_adapter(gpu: &Handle, options: &Descriptor) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = requestDevice)]
    pub fn request_device(adapter: &Handle, descriptor: &Descriptor) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn has(features: &Handle, name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn destroy(device_or_buffer: &Handle) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = createShaderModule)]
    pub fn create_shader_module(
        device: &Handle,
        descriptor: &Descriptor,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createBindGroupLayout)]
    pub fn create_bind_group_layout(
        device: &Handle,
        descriptor: &Descriptor,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createBindGroup)]
    pub fn create_bind_group(device: &Handle, descriptor: &Descriptor) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createPipelineLayout)]
    pub fn create_pipeline_layout(
        device: &Handle,
        descriptor: &Descriptor,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createComputePipelineAsync)]
    pub fn create_compute_pipeline_async(
        device: &Handle,
        descriptor: &Descriptor,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createBuffer)]
    pub fn create_buffer(device: &Handle, descriptor: &Descriptor) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createCommandEncoder)]
    pub fn create_command_encoder(device: &Handle) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = pushErrorScope)]
    pub fn push_error_scope(device: &Handle, filter: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = popErrorScope)]
    pub fn pop_error_scope(device: &Handle) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = writeBuffer)]
    pub fn write_buffer(
        queue: &Handle,
        buffer: &Handle,
        offset: f64,
        data: &JsValue,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn submit(queue: &Handle, command_buffers: &Array) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = onSubmittedWorkDone)]
    pub fn on_submitted_work_done(queue: &Handle) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = mapAsync)]
    pub fn map_async(
        buffer: &Handle,
        mode: u32,
        offset: f64,
        size: f64,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = getMappedRange)]
    pub fn get_mapped_range(buffer: &Handle, offset: f64, size: f64) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn unmap(buffer: &Handle) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = copyBufferToBuffer)]
    pub fn copy_buffer_to_buffer(
        encoder: &Handle,
        source: &Handle,
        source_offset: f64,
        target: &Handle,
        target_offset: f64,
        size: f64,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = beginComputePass)]
    pub fn begin_compute_pass(
        encoder: &Handle,
        descriptor: &Descriptor,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn finish(encoder: &Handle) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = setPipeline)]
    pub fn set_pipeline(pass: &Handle, pipeline: &Handle) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = setBindGroup)]
    pub fn set_bind_group(pass: &Handle, index: u32, group: &Handle) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = dispatchWorkgroups)]
    pub fn dispatch_workgroups(pass: &Handle, x: u32, y: u32, z: u32) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn end(pass: &Handle) -> Result<(), JsValue>;

    /// A plain object that is passed to WebGPU.
    pub(crate) type Descriptor;

    #[wasm_bindgen(method, indexing_setter)]
    fn set(descriptor: &Descriptor, name: JsValue, value: JsValue);
}

impl Descriptor {
    pub fn new() -> Self {
        Object::new().unchecked_into()
    }

    pub fn labelled(label: wgpu::Label<'_>) -> Self {
        Self::new().with("label", label.unwrap_or_default())
    }

    pub fn with(self, name: &'static str, value: impl Into<JsValue>) -> Self {
        self.set(interned(name), value.into());
        self
    }
}
