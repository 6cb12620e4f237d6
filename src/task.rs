//! Waiting without an async runtime.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use event_listener::Event;

use crate::error::{Error, Result};

pub(crate) use wgsort_core::task::{Sendable, Shareable, Task};

/// Work that waits for nothing: it is pending after each batch but the last. Dropping it stops it.
pub(crate) type Resumable<'a> = Task<'a, Result<()>>;

/// No lock is held across a call to a device or a host, which may call back into the sorter.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An outcome that is settled once, and that any number of tasks may wait for.
#[derive(Clone, Default)]
pub(crate) struct Signal(Arc<(OnceLock<Result<()>>, Event)>);

impl Signal {
    /// Only the first outcome counts.
    pub fn settle(&self, outcome: Result<()>) {
        self.0.0.set(outcome).ok();
        self.0.1.notify(usize::MAX);
    }

    /// For the background task that is to settle this signal.
    pub fn guard(&self) -> SignalGuard {
        SignalGuard(self.clone())
    }

    pub fn outcome(&self) -> Option<Result<()>> {
        self.0.0.get().cloned()
    }

    pub async fn wait(&self) -> Result<()> {
        loop {
            let settled = self.0.1.listen();
            match self.outcome() {
                Some(outcome) => return outcome,
                None => settled.await,
            }
        }
    }

    /// The outcome of `task`, unless this signal is settled first.
    pub async fn or(&self, task: Task<'_, Result<()>>) -> Result<()> {
        futures_lite::future::or(self.wait(), task).await
    }
}

impl PartialEq for Signal {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Fails its signal if dropped before that is settled, so that a panic in wgpu or a shader compiler
/// leaves nobody waiting.
pub(crate) struct SignalGuard(Signal);

impl std::ops::Deref for SignalGuard {
    type Target = Signal;

    fn deref(&self) -> &Signal {
        &self.0
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        self.settle(Err(Error::GpuFault("background work on the GPU broke off".into())));
    }
}
