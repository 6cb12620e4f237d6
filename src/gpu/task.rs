//! Waiting without an async runtime.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::error::{Error, Result};

pub(crate) use platform::{Sendable, Shareable, Task};

#[cfg(not(target_family = "wasm"))]
mod platform {
    pub(crate) type Task<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;
    pub(crate) use {Send as Sendable, SendAndSync as Shareable};

    pub(crate) trait SendAndSync: Send + Sync {}
    impl<T: Send + Sync> SendAndSync for T {}
}

/// A browser's objects stay on their thread.
#[cfg(target_family = "wasm")]
mod platform {
    pub(crate) type Task<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + 'a>>;
    pub(crate) use {Anything as Sendable, Anything as Shareable};

    pub(crate) trait Anything {}
    impl<T> Anything for T {}
}

/// No lock is held across a call to a device or a host, which may call back into the sorter.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets other tasks run once. Only then does a browser send its queued commands to the GPU.
pub(super) async fn flush() {
    let mut yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// An outcome that is settled once, and that any number of tasks may wait for.
#[derive(Clone, Default)]
pub(crate) struct Signal(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    outcome: Option<Result<()>>,
    /// One place for each `Wait`. `None` is a free place.
    wakers: Vec<Option<Waker>>,
}

impl Signal {
    /// Only the first outcome counts.
    pub fn settle(&self, outcome: Result<()>) {
        let mut state = lock(&self.0);
        state.outcome.get_or_insert(outcome);
        let wakers = std::mem::take(&mut state.wakers);
        drop(state);
        wakers.into_iter().flatten().for_each(Waker::wake);
    }

    /// For the background task that is to settle this signal.
    pub fn duty(&self) -> Duty {
        Duty(self.clone())
    }

    pub fn outcome(&self) -> Option<Result<()>> {
        lock(&self.0).outcome.clone()
    }

    pub fn wait(&self) -> Wait {
        Wait { signal: self.clone(), place: None }
    }

    /// The outcome of `task`, unless this signal is settled first.
    pub async fn or(&self, task: impl Future<Output = Result<()>>) -> Result<()> {
        let (mut wait, mut task) = (self.wait(), pin!(task));
        poll_fn(|context| match Pin::new(&mut wait).poll(context) {
            Poll::Pending => task.as_mut().poll(context),
            ready => ready,
        })
        .await
    }
}

impl PartialEq for Signal {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Fails its signal if dropped before that is settled, so that a panic in wgpu or a shader compiler
/// leaves nobody waiting.
pub(crate) struct Duty(Signal);

impl std::ops::Deref for Duty {
    type Target = Signal;

    fn deref(&self) -> &Signal {
        &self.0
    }
}

impl Drop for Duty {
    fn drop(&mut self) {
        self.settle(Err(Error::GpuFault("background work on the GPU broke off".into())));
    }
}

pub(crate) struct Wait {
    signal: Signal,
    place: Option<usize>,
}

impl Future for Wait {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let Self { signal, place } = self.get_mut();
        let State { outcome, wakers } = &mut *lock(&signal.0);
        if let Some(outcome) = outcome {
            return Poll::Ready(outcome.clone());
        }
        let place = *place.get_or_insert_with(|| {
            wakers.iter().position(Option::is_none).unwrap_or_else(|| {
                wakers.push(None);
                wakers.len() - 1
            })
        });
        wakers[place] = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Wait {
    // Every call waits on its device's end, so that list would otherwise grow for ever.
    fn drop(&mut self) {
        let wakers = &mut lock(&self.signal.0).wakers;
        if let Some(waker) = self.place.and_then(|place| wakers.get_mut(place)) {
            *waker = None;
        }
    }
}
