//! Catches the errors of our own device calls, and none of the app's.

use wgpu::ErrorFilter;

use crate::error::{Result, refuse};
use crate::task::Task;

/// The first error that the scopes caught, once the device reports it.
pub(crate) type Errors = Task<'static, Result<()>>;

/// Nothing may be awaited between `push` and `pop`, or the scopes would catch the app's errors.
pub(crate) struct Scopes {
    // Innermost first, which is the order in which they must be dropped.
    validation: wgpu::ErrorScopeGuard,
    internal: wgpu::ErrorScopeGuard,
    memory: wgpu::ErrorScopeGuard,
}

impl Scopes {
    pub fn push(device: &wgpu::Device) -> Self {
        Self {
            memory: device.push_error_scope(ErrorFilter::OutOfMemory),
            internal: device.push_error_scope(ErrorFilter::Internal),
            validation: device.push_error_scope(ErrorFilter::Validation),
        }
    }

    pub fn pop(self) -> Errors {
        let scopes = [self.validation, self.internal, self.memory].map(wgpu::ErrorScopeGuard::pop);
        Box::pin(async move {
            // A failed allocation also makes each use of that buffer invalid: the cause comes first.
            for scope in scopes.into_iter().rev() {
                match scope.await {
                    None => {}
                    Some(wgpu::Error::OutOfMemory { .. }) => {
                        refuse!(OutOfMemory, "the GPU could not allocate the memory for this call")
                    }
                    Some(error) => refuse!(GpuFault, "the GPU rejected our work: {error}"),
                }
            }
            Ok(())
        })
    }
}
