//! Takes work on the CPU batch by batch, and gives the event loop its turns.

use std::task::Poll;

use super::Engine;
use crate::cpu::resume;
use crate::error::Result;
use crate::gpu::{Slices, Transfers, Turns};
use crate::ops::Request;
use crate::task::{Resumable, Sendable, Task, lock};

/// A call's arrays, and the way in which their owner has work done on the CPU.
pub(crate) trait Caller: Sendable {
    fn arrays(&mut self) -> &mut dyn Transfers;

    /// Waits until there is room for the work.
    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Resumable<'a>>;
}

impl Caller for Slices<'_> {
    fn arrays(&mut self) -> &mut dyn Transfers {
        self
    }

    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Resumable<'a>> {
        Box::pin(std::future::ready(request.run_on_cpu(self)))
    }
}

impl Engine {
    /// Returns the milliseconds of the batches themselves. No turn follows the last one.
    pub(super) async fn drive(
        &self,
        mut work: Resumable<'_>,
        turns: &mut Turns<'_>,
    ) -> Result<f64> {
        let mut total = 0.0;
        loop {
            self.check_not_destroyed()?;
            let start = self.host.now();
            let mut progress = resume(&mut work);
            while progress.is_pending() && !turns.is_due() {
                progress = resume(&mut work);
            }
            let slice = self.host.now() - start;
            lock(&self.state).activity.note_slice(slice);
            total += slice;
            if let Poll::Ready(outcome) = progress {
                return outcome.map(|()| total);
            }
            turns.offer().await;
        }
    }
}
