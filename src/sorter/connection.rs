//! Opens a sorter's device, and a new one after a loss.

use std::sync::Arc;

use super::Engine;
use super::self_check::Gpu;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::task::{Signal, lock};

/// After this many devices in a row failed to open or were lost without serving a call, we give up.
const MAX_FAILURES: u32 = 4;
/// A device that lived this long counts as having served, even if only its jobs were used.
const HEALTHY_MS: f64 = 60_000.0;

#[derive(Default)]
pub(super) struct Connection {
    phase: Phase,
    failures: u32,
    ever_opened: bool,
}

#[derive(Default)]
enum Phase {
    #[default]
    Unopened,
    Opening(Signal),
    Open {
        gpu: Arc<Gpu>,
        since: f64,
    },
    Failed(Error),
    Destroyed,
}

impl Connection {
    pub fn forgive(&mut self) {
        if matches!(self.phase, Phase::Open { .. }) {
            self.failures = 0;
        }
    }

    /// Whether to look for a device although no caller insists on one.
    pub fn is_promising(&self) -> bool {
        self.failures < if self.ever_opened { MAX_FAILURES } else { 1 }
    }
}

fn destroyed() -> Error {
    Error::Destroyed("the sorter was destroyed: create a new one".into())
}

impl Engine {
    pub fn check_not_destroyed(&self) -> Result<()> {
        match lock(&self.state).connection.phase {
            Phase::Destroyed => Err(destroyed()),
            _ => Ok(()),
        }
    }

    /// The device, if one is open. One that turns out to be lost is let go.
    pub(super) fn current(&self) -> Option<Arc<Gpu>> {
        let (gpu, since) = match &lock(&self.state).connection.phase {
            Phase::Open { gpu, since } => (gpu.clone(), *since),
            _ => return None,
        };
        let Err(error) = gpu.device.check_alive() else {
            return Some(gpu);
        };
        let (healthy, renewable) = (self.host.now() - since > HEALTHY_MS, self.host.owns_device());
        let mut state = lock(&self.state);
        let connection = &mut state.connection;
        if matches!(&connection.phase, Phase::Open { gpu: open, .. } if Arc::ptr_eq(open, &gpu)) {
            connection.phase = Phase::Failed(error.clone());
            connection.failures = match (renewable, healthy) {
                (false, _) => MAX_FAILURES,
                (true, true) => 1,
                (true, false) => connection.failures + 1,
            };
            state.fault = Some(error);
            state.costs.forget_gpu();
            drop(state);
            self.drop_residents();
            gpu.memory.release();
        }
        None
    }

    /// The device, opened now if need be.
    pub(super) async fn gpu(&self) -> Result<Arc<Gpu>> {
        loop {
            if let Some(gpu) = self.current() {
                return Ok(gpu);
            }
            if let Some(opened) = self.start_opening()? {
                opened.wait().await?;
            }
        }
    }

    /// Returns `None` if a device is open.
    fn start_opening(&self) -> Result<Option<Signal>> {
        let mut state = lock(&self.state);
        let connection = &mut state.connection;
        match &connection.phase {
            Phase::Open { .. } => return Ok(None),
            Phase::Opening(opened) => return Ok(Some(opened.clone())),
            Phase::Destroyed => return Err(destroyed()),
            Phase::Failed(error) if connection.failures >= MAX_FAILURES => {
                return Err(error.clone());
            }
            Phase::Unopened | Phase::Failed(_) => {}
        }
        let opened = Signal::default();
        connection.phase = Phase::Opening(opened.clone());
        drop(state);
        let (engine, signal) = (self.clone(), opened.guard());
        self.host.spawn(Box::pin(async move {
            let device = Device::open(engine.host.clone()).await;
            let gpu = device.map(|device| Gpu::new(device, engine.settings.subgroups));
            signal.settle(engine.finish_opening(gpu));
        }));
        Ok(Some(opened))
    }

    fn finish_opening(&self, gpu: Result<Arc<Gpu>>) -> Result<()> {
        let since = self.host.now();
        let mut state = lock(&self.state);
        if let Phase::Destroyed = state.connection.phase {
            drop(state);
            if let Ok(gpu) = gpu {
                gpu.device.end(destroyed());
                gpu.memory.release();
            }
            return Err(destroyed());
        }
        state.connection.ever_opened |= gpu.is_ok();
        state.fault = gpu.as_ref().err().cloned();
        state.connection.phase = match gpu {
            Ok(gpu) => Phase::Open { gpu, since },
            Err(error) => {
                state.connection.failures += 1;
                Phase::Failed(error)
            }
        };
        state.fault.clone().map_or(Ok(()), Err)
    }

    /// Fails all work, now and later, and returns the device with its buffers intact.
    pub(super) fn disconnect(&self) -> Option<Arc<Gpu>> {
        let phase = std::mem::replace(&mut lock(&self.state).connection.phase, Phase::Destroyed);
        self.drop_residents();
        match phase {
            Phase::Opening(opened) => opened.settle(Err(destroyed())),
            Phase::Open { gpu, .. } => {
                gpu.device.end(destroyed());
                return Some(gpu);
            }
            _ => {}
        }
        None
    }

    /// Stops background work, but spares the buffers that unsubmitted recordings may use.
    pub fn retire(&self) {
        self.disconnect();
    }
}
