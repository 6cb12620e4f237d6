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

use crate::error::{Error, Result};
use crate::task::{Sendable, Task};

/// The items handled between two pauses: a few milliseconds' worth, if each misses the cache.
pub(crate) const STINT: usize = 1 << 16;
/// A phase of up to this many items never pauses.
pub(super) const SHORT: usize = 1 << 10;

/// Work that waits for nothing: it is pending after each `stint` but the last. Dropping it stops it.
pub(crate) type Stints<'a> = Task<'a, Result<()>>;

pub(crate) fn stint<T>(stints: &mut Task<T>) -> Poll<T> {
    stints.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

pub(crate) enum Stop {
    Paused,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) type Paced<T = ()> = Result<T, Stop>;

#[derive(Default)]
pub(crate) struct Pace {
    /// The items handled since the last pause.
    spent: usize,
    /// The number of the next phase, among those inside the present one.
    next: usize,
    /// The way back to the pause, outermost last: phases' numbers, and a position in an `each`.
    path: Vec<usize>,
}

impl Pace {
    pub fn stints<'a>(mut work: impl FnMut(&mut Self) -> Paced + Sendable + 'a) -> Stints<'a> {
        let mut pace = Self::default();
        Box::pin(poll_fn(move |_| pace.resume(&mut work)))
    }

    #[inline(never)]
    fn resume(&mut self, work: &mut dyn FnMut(&mut Self) -> Paced) -> Poll<Result<()>> {
        (self.spent, self.next) = (0, 0);
        match work(self) {
            Ok(()) => Poll::Ready(Ok(())),
            Err(Stop::Failed(error)) => Poll::Ready(Err(error)),
            Err(Stop::Paused) => Poll::Pending,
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

    /// A phase that takes turns until one returns false. Each turn's phases start afresh.
    #[inline(never)]
    pub fn repeat(&mut self, turn: &mut dyn FnMut(&mut Self) -> Paced<bool>) -> Paced {
        self.repeat_inline(turn)
    }

    /// The same in more code, for turns that may be very short.
    #[inline(always)]
    pub fn repeat_inline(&mut self, mut turn: impl FnMut(&mut Self) -> Paced<bool>) -> Paced {
        self.once(|pace| {
            while turn(pace)? {
                pace.next = 0;
                if pace.spent >= STINT {
                    return Err(Stop::Paused);
                }
            }
            Ok(())
        })
    }

    /// A phase that gives `work` all of `0..length`, in ranges that start at multiples of `STINT`.
    #[inline(always)]
    pub fn each(&mut self, length: usize, mut work: impl FnMut(Range<usize>)) -> Paced {
        // Short rows feel every call.
        if length > SHORT || !self.path.is_empty() {
            return self.each_in_stints(length, &mut work);
        }
        (self.next, self.spent) = (self.next + 1, self.spent + length);
        if length > 0 {
            work(0..length);
        }
        Ok(())
    }

    /// The same in less code, for lengths that are never short.
    #[inline(never)]
    pub fn each_in_stints(&mut self, length: usize, work: &mut dyn FnMut(Range<usize>)) -> Paced {
        self.once(|pace| {
            let mut at = pace.path.pop().unwrap_or(0);
            while at < length {
                if pace.spent >= STINT {
                    pace.note(at);
                    return Err(Stop::Paused);
                }
                let end = length.min(at + STINT);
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
        let (mut log, mut turns, mut pauses) = (Vec::new(), 0, 0);
        let mut stints = Pace::stints(|pace| {
            pace.each(STINT + 1, |range| log.push(range))?;
            pace.repeat(&mut |pace| {
                pace.once(|pace| pace.each(2 * STINT, |range| log.push(range)))?;
                pace.each(turns + 1, |range| log.push(range))?;
                turns += 1;
                Ok(turns < 2)
            })?;
            pace.each(7, |range| log.push(range))
        });
        while stint(&mut stints).map(Result::unwrap).is_pending() {
            pauses += 1;
        }
        drop(stints);
        let turn = |last| [0..STINT, STINT..2 * STINT, 0..last];
        let expected =
            [&[0..STINT, STINT..STINT + 1][..], &turn(1), &turn(2), std::slice::from_ref(&(0..7))];
        assert_eq!((log, pauses), (expected.concat(), 4));
    }
}
