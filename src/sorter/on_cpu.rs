//! Takes work on the CPU stint by stint, and gives the event loop its turns.

use std::task::Poll;

use super::Engine;
use crate::cpu::{Stints, stint};
use crate::error::Result;
use crate::gpu::{Slices, Transfers, Turns};
use crate::ops::Request;
use crate::task::{Sendable, Task, lock};

/// A call's arrays, and the way in which their owner has work done on the CPU.
pub(crate) trait Caller: Sendable {
    fn arrays(&mut self) -> &mut dyn Transfers;

    /// Waits until there is room for the work.
    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Stints<'a>>;
}

impl Caller for Slices<'_> {
    fn arrays(&mut self) -> &mut dyn Transfers {
        self
    }

    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Stints<'a>> {
        Box::pin(std::future::ready(request.run_on_cpu(self)))
    }
}

impl Engine {
    /// Returns the milliseconds of the stints themselves. No turn follows the last one.
    pub(super) async fn take_stints(
        &self,
        mut stints: Stints<'_>,
        turns: &mut Turns<'_>,
    ) -> Result<f64> {
        let mut total = 0.0;
        loop {
            self.check_not_destroyed()?;
            let start = self.host.now();
            let mut progress = stint(&mut stints);
            while progress.is_pending() && !turns.is_due() {
                progress = stint(&mut stints);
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
