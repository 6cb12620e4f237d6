//! A compute-only wgpu backend over a `GPUDevice` that JS requested.
//!
//! wgpu's own browser backend cannot adopt an app's device, buffers or encoder, needs a `Window`,
//! compiles only synchronously, and panics on JS context. Here an exception becomes the error of
//! the enclosing error scope, and the object that could not be made is `undefined`.

/// Fills in the trait methods that a sort never calls.
macro_rules! unsupported {
    ($($($keyword:ident)+ $(<$lifetime:lifetime>)? ($($parameters:tt)*) $(-> $result:ty)?;)*) => {
        $($($keyword)+ $(<$lifetime>)? ($($parameters)*) $(-> $result)? {
            $crate::web::backend::unsupported()
        })*
    };
}

mod adapter;
mod buffer;
mod commands;
mod context;
mod device;
mod webgpu;

use std::fmt;

use wasm_bindgen::prelude::*;

pub(super) use adapter::{adopt_device, request_device};
pub(super) use buffer::mapped_bytes;
pub(super) use commands::write_bytes;
pub(super) use device::Device;
use webgpu::Handle;

fn unsupported() -> ! {
    unreachable!("wgsort's browser backend only runs compute passes over buffers")
}

/// An object that is only ever passed back to WebGPU: a layout, a pipeline and the like.
struct Resource(Handle);

/// The handle of a resource. One from another backend is `undefined`, which WebGPU rejects.
fn handle_of(resource: Option<&Resource>) -> Handle {
    resource.map_or(JsValue::UNDEFINED.unchecked_into(), |resource| resource.0.clone())
}

/// wgpu requires `Debug`. Deriving it would link formatting code that nothing calls.
macro_rules! opaque_debug {
    ($($name:ty),*) => {
        $(impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("WebGPU object")
            }
        })*
    };
}

opaque_debug!(Resource, Device, buffer::Buffer, commands::Queue, commands::Encoder, commands::Pass);
