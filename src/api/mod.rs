//! The public Rust API.

#[cfg_attr(target_family = "wasm", path = "event_loop.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "threads.rs")]
pub(crate) mod background;
mod calls;
mod column;
mod columns;
pub(crate) mod host;
mod job;
mod kept;
mod key;
mod options;
mod results;
mod runner;
mod trace;

use std::fmt;
use std::sync::Arc;

pub use column::{Column, Keys, Text};
pub use job::{BufferAt, Buffers, Job};
pub use kept::Kept;
pub use key::Key;
pub use options::{Operation, Options};
pub use results::{Groups, Unique};
pub use trace::{Stage, Trace};

use crate::error::Error;
use crate::ops::Backend;
use crate::sorter::{Engine, Info, Settings, Stats};
use background::Background;
use host::WgpuHost;

/// Sorts, partitions and selects, on a GPU or the CPU, with the same result on both.
///
/// Make one and keep it: it holds compiled kernels, pooled buffers and what it has timed. A clone
/// is the same sorter, and calls may overlap freely. Its futures need no particular runtime.
///
/// Natively, dropping the last clone, job and trace waits for the sorter's background threads.
#[derive(Clone)]
pub struct Sorter(Arc<Owner>);

struct Owner {
    engine: Engine,
    background: Background,
}

impl Drop for Owner {
    // Drivers crash if a thread is still inside them when the process exits.
    fn drop(&mut self) {
        self.engine.retire();
        self.background.join();
    }
}

impl Sorter {
    /// A sorter with a device of its own, or on the CPU alone if there is no GPU.
    pub async fn new() -> Self {
        let sorter = Self::builder().unconnected();
        // Only `Backend::Gpu` makes a missing device an error.
        sorter.engine().connect().await.ok();
        sorter
    }

    /// Starts a sorter with other settings, such as your own device.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// use wgsort::{Backend, Options, Sorter, wgpu};
    ///
    /// let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    /// let (device, queue) = adapter.request_device(&Default::default()).await?;
    ///
    /// let sorter = Sorter::builder().device(&device, &queue).backend(Backend::Gpu).build().await?;
    /// assert_eq!(sorter.sort(&[3u32, 1, 2], &Options::new()).await?, [1, 2, 3]);
    /// assert_eq!(sorter.stats().gpu_calls, 1);
    /// # Ok::<_, Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub fn builder() -> SorterBuilder {
        SorterBuilder {
            device: None,
            settings: Settings { backend: Backend::Auto, subgroups: true },
        }
    }

    /// The device, if there is one. After a loss, a sorter that opened it opens another when a call
    /// next needs one.
    pub fn device(&self) -> Option<wgpu::Device> {
        self.engine().device()
    }

    /// What the sorter runs on, and why not the GPU.
    pub fn info(&self) -> Info {
        self.engine().info()
    }

    /// The calls finished on each side, and the GPU memory held now.
    pub fn stats(&self) -> Stats {
        self.engine().stats()
    }

    /// Releases idle GPU memory now. That also happens by itself after some seconds.
    pub fn trim(&self) {
        self.engine().trim();
    }

    /// Releases everything, the buffers of jobs too, and the device unless it is yours. Calls in
    /// flight and later ones fail with [`Error::Destroyed`], on every clone.
    pub fn destroy(&self) {
        self.engine().destroy();
    }

    fn engine(&self) -> &Engine {
        &self.0.engine
    }
}

impl fmt::Debug for Sorter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sorter").field("info", &self.info()).finish_non_exhaustive()
    }
}

/// The settings of a new [`Sorter`], from [`Sorter::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SorterBuilder {
    device: Option<(wgpu::Device, wgpu::Queue)>,
    settings: Settings,
}

impl SorterBuilder {
    /// Your own device and its queue, with whatever limits and features it has. The sorter never
    /// destroys it, and leaves its handlers alone.
    pub fn device(mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        self.device = Some((device.clone(), queue.clone()));
        self
    }

    /// Where calls run unless their options say otherwise. The default is [`Backend::Auto`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.settings.backend = backend;
        self
    }

    /// `false` forces the kernels that need no subgroups.
    pub fn subgroups(mut self, subgroups: bool) -> Self {
        self.settings.subgroups = subgroups;
        self
    }

    /// Makes the sorter.
    ///
    /// # Errors
    ///
    /// Only under [`Backend::Gpu`]: with [`Error::NoGpu`] if no device can run the kernels, or with
    /// the fault of one that failed at once.
    pub async fn build(self) -> Result<Sorter, Error> {
        let sorter = self.unconnected();
        sorter.engine().connect().await?;
        Ok(sorter)
    }

    fn unconnected(self) -> Sorter {
        let background = Background::default();
        let host = WgpuHost::new(self.device, background.clone());
        Sorter(Arc::new(Owner { engine: Engine::new(Box::new(host), self.settings), background }))
    }
}
