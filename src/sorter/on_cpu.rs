//! Takes work on the CPU step by step, and gives the event loop its turns.

use std::task::Poll;

use super::Engine;
use crate::cpu::{Steps, step};
use crate::error::Result;
use crate::gpu::{Slices, Transfers, Turns};
use crate::ops::Request;
use crate::task::{Sendable, Task, lock};

/// A call's arrays, and the way in which their owner has work done on the CPU.
pub(crate) trait Caller: Sendable {
    fn arrays(&mut self) -> &mut dyn Transfers;

    /// Waits until there is room for the work.
    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Steps<'a>>;
}

impl Caller for Slices<'_> {
    fn arrays(&mut self) -> &mut dyn Transfers {
        self
    }

    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Steps<'a>> {
        Box::pin(std::future::ready(request.run_on_cpu(self)))
    }
}

impl Engine {
    /// Returns the milliseconds of the steps themselves. No turn follows the last one.
    pub(super) async fn take_steps(
        &self,
        mut steps: Steps<'_>,
        turns: &mut Turns<'_>,
    ) -> Result<f64> {
        let mut total = 0.0;
        loop {
            self.check_not_destroyed()?;
            let start = self.host.now();
            let mut progress = step(&mut steps);
            while progress.is_pending() && !turns.is_due() {
                progress = step(&mut steps);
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
