//! What differs between JavaScript and a Rust caller: devices, time and waiting.

use crate::error::Result;
use crate::plan::{Platform, Vendor};
use crate::task::{Shareable, Task};

/// What a host knows of the hardware behind a device.
#[derive(Clone, Debug)]
pub(crate) struct Adapter {
    pub name: String,
    /// It runs on the CPU.
    pub software: bool,
    pub vendor: Vendor,
    pub platform: Platform,
    /// The most lanes that a subgroup can have, 128 if unknown.
    pub max_lanes: u32,
    /// Shaders go to a WebGPU implementation, not to wgpu's own compiler.
    pub browser: bool,
}

/// Copies a mapped range into a slice of its length. Once it exists, that cannot fail.
pub(crate) type Mapped = Box<dyn FnOnce(&mut [u8])>;

/// The surroundings of one sorter. No method is called while the sorter holds a lock.
pub(crate) trait Host: Shareable {
    /// Milliseconds on a clock that never falls.
    fn now(&self) -> f64;

    /// Unless a caller is waiting for it (`awaited`), the timer must not keep a process alive.
    /// A sleep of 0 gives the event loop one turn.
    fn sleep(&self, milliseconds: u32, awaited: bool) -> Task<'static, ()>;

    /// A turn of the event loop in the middle of a call, unless calls run straight through.
    fn turn(&self) -> Option<Task<'static, ()>> {
        None
    }

    /// Runs a task in the background, starting after this call returns.
    fn spawn(&self, task: Task<'static, ()>);

    /// False on the app's own device, which is opened once and never destroyed.
    fn owns_device(&self) -> bool;

    /// The app's device, or a new one with its adapter's highest limits. Fails with `NoGpu`.
    fn open(&self) -> Task<'static, Result<(wgpu::Device, Adapter)>>;

    /// Calls `on_loss` with the reason once the device is lost, leaving the app's handlers alone.
    /// Returns false if that cannot be done.
    fn watch_loss(&self, device: &wgpu::Device, on_loss: Box<dyn Fn(&str) + Send>) -> bool;

    /// Compiles the entry point `main`, off the calling thread where that is possible. No error
    /// may reach the app's handlers.
    fn compile(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::PipelineLayout,
        label: &'static str,
        source: String,
    ) -> Task<'static, Result<wgpu::ComputePipeline>>;

    /// Sees to it that the mappings asked for so far get their callbacks. A browser always does.
    fn poll(&self, _device: &wgpu::Device) {}

    /// Takes hold of the first `bytes` of a mapped range.
    fn open_mapped(&self, mapped: wgpu::BufferSlice<'_>, bytes: usize) -> Result<Mapped>;

    /// The sorter is destroyed: let go of whatever keeps a process alive.
    fn close(&self) {}
}
