//! Lets work on the CPU pause, at almost no cost to work that need not.
//!
//! Such work is a plain function made of *phases*: `once`, `each` and `repeat`. A phase pauses by
//! returning an error. To go on, the function is called again from its start, and the phases that
//! were finished are skipped. So code outside the phases runs any number of times: it must change
//! nothing, and must come to the same phases in the same order.
//!
//! `async` functions would do without that rule, but they take three times the code in WASM, and
//! double the time of short rows.

use std::future::poll_fn;
use std::ops::Range;
use std::task::{Context, Poll, Waker};

use crate::error::{Failure, Result};
use crate::task::{Sendable, Task};

/// The items handled between two pauses: a few milliseconds' worth, if each misses the cache.
pub const BATCH: usize = 1 << 16;
/// A phase of up to this many items never pauses.
pub(super) const SHORT: usize = 1 << 10;

/// Work that waits for nothing: it is pending after each batch but the last. Dropping it stops it.
pub type Resumable<'a> = Task<'a, Result<()>>;

pub fn resume<T>(work: &mut Task<T>) -> Poll<T> {
    work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// Gives `work` all of `0..length`, a batch at a time.
pub fn in_batches<'a>(
    length: usize,
    mut work: impl FnMut(Range<usize>) + Sendable + 'a,
) -> Resumable<'a> {
    Pace::start(move |pace| pace.each_in_batches(length, &mut work))
}

pub enum Stop {
    Paused,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(error: Failure) -> Self {
        Self::Failed(error)
    }
}

pub type Paced<T = ()> = Result<T, Stop>;

#[derive(Default)]
pub struct Pace {
    /// The items handled since the last pause.
    spent: usize,
    /// The number of the next phase, among those inside the present one.
    next: usize,
    /// The way back to the pause, outermost last: phases' numbers, and a position in an `each`.
    path: Vec<usize>,
}

impl Pace {
    pub fn start<'a>(mut work: impl FnMut(&mut Self) -> Paced + Sendable + 'a) -> Resumable<'a> {
        let mut pace = Self::default();
        Box::pin(poll_fn(move |context| pace.resume(&mut work, context)))
    }

    #[inline(never)]
    fn resume(
        &mut self,
        work: &mut dyn FnMut(&mut Self) -> Paced,
        context: &Context,
    ) -> Poll<Result<()>> {
        (self.spent, self.next) = (0, 0);
        match work(self) {
            Ok(()) => Poll::Ready(Ok(())),
            Err(Stop::Failed(error)) => Poll::Ready(Err(error)),
            Err(Stop::Paused) => {
                context.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }

    /// Counts work that was done in one go.
    #[inline]
    pub fn spend(&mut self, items: usize) {
        self.spent += items;
    }

    /// A phase, which may have phases of its own.
    #[inline(always)]
    pub fn once(&mut self, work: impl FnOnce(&mut Self) -> Paced) -> Paced {
        let number = self.next;
        let outcome = if self.path.is_empty() || self.is_on_path(number) {
            self.next = 0;
            work(self)
        } else {
            Ok(())
        };
        self.next = number + 1;
        if outcome.is_err() {
            self.note(number);
        }
        outcome
    }

    /// A phase that runs in rounds until one returns false. Each round's phases start afresh.
    #[inline(never)]
    pub fn repeat(&mut self, round: &mut dyn FnMut(&mut Self) -> Paced<bool>) -> Paced {
        self.repeat_inline(round)
    }

    /// The same in more code, for rounds that may be very short.
    #[inline(always)]
    pub fn repeat_inline(&mut self, mut round: impl FnMut(&mut Self) -> Paced<bool>) -> Paced {
        self.once(|pace| {
            while round(pace)? {
                pace.next = 0;
                if pace.spent >= BATCH {
                    return Err(Stop::Paused);
                }
            }
            Ok(())
        })
    }

    /// A phase that gives `work` all of `0..length`, in ranges that start at multiples of `BATCH`.
    #[inline(always)]
    pub fn each(&mut self, length: usize, mut work: impl FnMut(Range<usize>)) -> Paced {
        // Short rows feel every call.
        if length > SHORT || !self.path.is_empty() {
            return self.each_in_batches(length, &mut work);
        }
        (self.next, self.spent) = (self.next + 1, self.spent + length);
        if length > 0 {
            work(0..length);
        }
        Ok(())
    }

    /// The same in less code, for lengths that are never short.
    #[inline(never)]
    pub fn each_in_batches(&mut self, length: usize, work: &mut dyn FnMut(Range<usize>)) -> Paced {
        self.once(|pace| {
            let mut at = pace.path.pop().unwrap_or(0);
            while at < length {
                if pace.spent >= BATCH {
                    pace.note(at);
                    return Err(Stop::Paused);
                }
                let end = length.min(at + BATCH);
                work(at..end);
                (pace.spent, at) = (pace.spent + end - at, end);
            }
            Ok(())
        })
    }

    #[cold]
    #[inline(never)]
    fn is_on_path(&mut self, number: usize) -> bool {
        self.path.pop_if(|paused| *paused == number).is_some()
    }

    #[cold]
    #[inline(never)]
    fn note(&mut self, number: usize) {
        self.path.push(number);
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::*;

    #[test]
    fn nested_phases_do_each_part_once_and_in_order_across_pauses() {
        let (mut log, mut rounds, mut pauses) = (Vec::new(), 0, 0);
        let mut work = Pace::start(|pace| {
            pace.each(BATCH + 1, |range| log.push(range))?;
            pace.repeat(&mut |pace| {
                pace.once(|pace| pace.each(2 * BATCH, |range| log.push(range)))?;
                pace.each(rounds + 1, |range| log.push(range))?;
                rounds += 1;
                Ok(rounds < 2)
            })?;
            pace.each(7, |range| log.push(range))
        });
        while resume(&mut work).map(Result::unwrap).is_pending() {
            pauses += 1;
        }
        drop(work);
        let round = |last| [0..BATCH, BATCH..2 * BATCH, 0..last];
        let expected = [
            &[0..BATCH, BATCH..BATCH + 1][..],
            &round(1),
            &round(2),
            std::slice::from_ref(&(0..7)),
        ];
        assert_eq!((log, pauses), (expected.concat(), 4));
    }
}
