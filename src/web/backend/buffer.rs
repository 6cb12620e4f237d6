//! Buffers, and reading them from JS without passing through WASM memory.

use std::ops::Range;
use std::rc::Rc;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use wgpu::custom::{BufferInterface, BufferMapCallback, DispatchBufferMappedRange};
use wgpu::{BufferAsyncError, BufferUsages, MapMode, MapRangeError};

use super::context::Context;
use super::webgpu::Handle;
use crate::error::{Error, Result};
use crate::web::typed_array::view_of;
use crate::web::value::message_of;

pub(super) struct Buffer {
    pub handle: Handle,
    pub size: u64,
    pub usage: BufferUsages,
    pub context: Rc<Context>,
}

pub(super) fn handle_of(buffer: Option<&Buffer>) -> Handle {
    buffer.map_or(JsValue::UNDEFINED.unchecked_into(), |buffer| buffer.handle.clone())
}

/// The first `size` bytes of a mapped range. The view is detached when the buffer is unmapped.
pub(crate) fn mapped_bytes(mapped: wgpu::BufferSlice<'_>, size: usize) -> Result<Uint8Array> {
    let buffer = handle_of(mapped.buffer().as_custom());
    let range = buffer.get_mapped_range(mapped.offset() as f64, mapped.size() as f64);
    range.and_then(|range| view_of(&range, 0.0, size)).map_err(|thrown| {
        Error::GpuFault(format!("the GPU's result could not be read: {}", message_of(&thrown)))
    })
}

impl BufferInterface for Buffer {
    fn map_async(&self, mode: MapMode, range: Range<u64>, callback: BufferMapCallback) {
        let mode = if mode == MapMode::Read { 1 } else { 2 };
        let size = range.end - range.start;
        let mapped =
            self.context.settled(self.handle.map_async(mode, range.start as f64, size as f64));
        spawn_local(async move { callback(mapped.await.map(drop).map_err(|_| BufferAsyncError)) });
    }

    // A failure to release spoils no result, so it must not be charged to the next call.
    fn unmap(&self) {
        self.handle.unmap().ok();
    }

    fn destroy(&self) {
        self.handle.destroy().ok();
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn usage(&self) -> BufferUsages {
        self.usage
    }

    unsupported! {
        fn get_mapped_range(&self, _: Range<u64>) -> Result<DispatchBufferMappedRange, MapRangeError>;
    }
}
