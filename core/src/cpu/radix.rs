//! A stable radix sort of unsigned numbers.
//!
//! Items too many for the cache are counted by their top 16 bits. Neighbouring values of those are
//! merged into buckets of about equal size, so that floats balance too, and one pass splits the
//! items among the buckets. `short` sorts each, and one that is still too long is split again.

use std::ops::Range;

use super::code::Code;
use super::digit::{self, DIGITS, Digit, PIECE};
use super::pace::{Pace, Paced};
use super::short::{LONGEST, ShortSorter, first_fall};
use super::spread::{Spread, Survey};
use crate::data::Scratch;

const SPLIT_BITS: u32 = 16;
/// A split fills about this many buckets at most, since each takes a line of the fastest cache.
const BUCKETS: usize = 256;
const LEAST_BUCKET: usize = 32768;

/// Makes the items from some position on. That costs less than storing them to read them again.
pub(super) type Fill<'a, C> = &'a dyn Fn(usize, &mut [C]);

#[derive(Default)]
pub(super) struct Radix {
    pub short: ShortSorter,
    /// If there are any, only the items at these rising ranks need end in their places.
    pub only_ranks: Vec<u32>,
    /// Unless it is empty, only the items at these places need end there.
    pub only_places: Range<usize>,
    /// The run being sorted, and those still to come.
    run: Run,
    runs: Vec<Run>,
    found: Found,
    spare: Scratch,
    piece: Scratch,
    digits: Scratch,
    counts: Scratch,
    buckets: Scratch,
    bucket_count: usize,
}

#[derive(Clone, Default)]
struct Run {
    range: Range<usize>,
    spread: Option<Spread>,
}

/// What a first reading of a run has shown.
#[derive(Default)]
struct Found {
    survey: Survey,
    last: u64,
    rises: bool,
    falls: bool,
    /// The items are mixed and span nearly a whole word, so the rest can tell little more.
    is_wide: bool,
}

impl Found {
    fn add<C: Code>(&mut self, items: &[C], ignored: u32) {
        let first = items[0].into();
        self.rises = self.rises && self.last <= first && first_fall(items).is_none();
        self.falls = self.falls && self.last >= first && items.is_sorted_by(|a, b| a >= b);
        self.last = items[items.len() - 1].into();
        self.survey.add(items, ignored);
        self.is_wide = self.spread::<C>(ignored).is_some_and(|spread| spread.high + 2 >= C::BITS);
    }

    /// `None` if the items are in order, one way or the other.
    fn spread<C: Code>(&self, ignored: u32) -> Option<Spread> {
        let spread = self.survey.spread(ignored).filter(|_| !self.rises && !self.falls)?;
        Some(if self.is_wide { Spread::widest::<C>(ignored) } else { spread })
    }
}

/// Shows `visit` some items, which `fill` makes if there is one, and are otherwise stored.
#[inline(never)]
fn read<C: Code>(
    (fill, stored): (Option<Fill<C>>, &[C]),
    range: Range<usize>,
    piece: &mut [C],
    visit: &mut dyn FnMut(&[C]),
) {
    for first in range.clone().step_by(PIECE) {
        let length = PIECE.min(range.end - first);
        fill.inspect(|fill| fill(first, &mut piece[..length]));
        visit(if fill.is_some() { &piece[..length] } else { &stored[first..first + length] });
    }
}

impl Radix {
    /// Sorts by all but the low `ignored` bits, which must already rise among ties. The items come
    /// from `fill`, or else are in place.
    #[inline(always)]
    pub fn sort<C: Code>(
        &mut self,
        fill: Option<Fill<C>>,
        items: &mut [C],
        ignored: u32,
        pace: &mut Pace,
    ) -> Paced {
        if items.len() <= LONGEST {
            return pace.once(|pace| {
                fill.inspect(|fill| fill(0, items));
                pace.spend(items.len());
                Ok(self.short.sort(items, ignored, None)?)
            });
        }
        self.sort_long(fill, items, ignored, pace)
    }

    #[inline(never)]
    fn sort_long<C: Code>(
        &mut self,
        fill: Option<Fill<C>>,
        items: &mut [C],
        ignored: u32,
        pace: &mut Pace,
    ) -> Paced {
        pace.repeat(&mut |pace| {
            pace.once(|_| {
                self.run = self.runs.pop().unwrap_or(Run { range: 0..items.len(), spread: None });
                Ok(())
            })?;
            let fill = fill.filter(|_| self.run.range.len() == items.len());
            let items = &mut items[self.run.range.clone()];
            let (run, wanted) = (&self.run.range, &self.only_places);
            if !wanted.is_empty() && (run.end <= wanted.start || wanted.end <= run.start) {
                pace.spend(1);
            } else if items.len() > LONGEST {
                self.divide(fill, items, ignored, pace)?;
            } else {
                pace.spend(items.len());
                self.short.sort(items, ignored, self.run.spread)?;
            }
            Ok(!self.runs.is_empty())
        })
    }

    /// Puts a long run into buckets, and lists those that need sorting.
    fn divide<C: Code>(
        &mut self,
        fill: Option<Fill<C>>,
        items: &mut [C],
        ignored: u32,
        pace: &mut Pace,
    ) -> Paced {
        let (length, found, piece) = (items.len(), &mut self.found, self.piece.take(PIECE)?);
        pace.each_in_batches(length, &mut |range| {
            if range.start == 0 {
                read((fill, items), 0..1, piece, &mut |first| {
                    let (last, survey) = (first[0].into(), Survey::new(first[0].into()));
                    *found = Found { survey, last, rises: true, falls: true, is_wide: false };
                });
            }
            if !found.is_wide {
                read((fill, items), range, piece, &mut |items| found.add(items, ignored));
            }
        })?;
        let Some(spread) = found.spread::<C>(ignored) else {
            if let Some(fill) = fill {
                pace.each_in_batches(length, &mut |range| fill(range.start, &mut items[range]))?;
            }
            return pace.each_in_batches(if found.rises { 0 } else { length / 2 }, &mut |range| {
                let (front, back) = items.split_at_mut(length / 2);
                let back = back.iter_mut().rev().skip(range.start);
                front[range].iter_mut().zip(back).for_each(|(a, b)| std::mem::swap(a, b));
            });
        };

        let stored = self.spare.take(if fill.is_some() { 0 } else { length })?;
        pace.each_in_batches(stored.len(), &mut |range| {
            stored[range.clone()].copy_from_slice(&items[range])
        })?;
        let bits = SPLIT_BITS.min(spread.high - spread.low);
        let digit = Digit { spread, shift: spread.high - bits, bits };
        let digits = self.digits.take(digit::vectors_for(PIECE))?;
        let (counts, buckets) =
            (digit::table::<_, DIGITS>(&mut self.counts)?, digit::table(&mut self.buckets)?);
        pace.each_in_batches(length, &mut |range| {
            if range.start == 0 {
                counts[..1 << bits].fill(0);
            }
            read((fill, stored), range, piece, &mut |items| {
                digit.cut_out(items, digits);
                digit::count(digits, items.len(), counts);
            });
        })?;
        pace.each_in_batches(length, &mut |range| {
            if range.start == 0 {
                self.bucket_count = merge_digits(
                    digit,
                    &mut counts[..1 << bits],
                    &mut buckets[..1 << bits],
                    self.run.range.clone(),
                    &self.only_ranks,
                    &mut self.runs,
                );
            }
            let mut placed = 0;
            read((fill, stored), range, piece, &mut |from| {
                digit.cut_out(from, digits);
                digit::look_up(digits, from.len(), buckets);
                digit::place(from, digits, counts, items);
                placed += from.len();
                if placed % (4 * PIECE) == 0 {
                    digit::fetch_ahead(&counts[..self.bucket_count.min(2 * BUCKETS)], items);
                }
            });
        })
    }
}

/// Gives each digit a bucket, and turns the first `counts` into the buckets' starts within `run`.
/// Returns the number of buckets.
#[inline(never)]
fn merge_digits(
    Digit { spread, shift, .. }: Digit,
    counts: &mut [u32],
    buckets: &mut [u16],
    run: Range<usize>,
    only_ranks: &[u32],
    unsorted: &mut Vec<Run>,
) -> usize {
    // With a bucket for each value of the last digit, nothing is left to sort.
    let is_final =
        shift == spread.low && counts.iter().filter(|count| **count > 0).count() <= 8 * BUCKETS;
    let room = if is_final { 0 } else { LEAST_BUCKET.max(run.len() / BUCKETS) };
    let mut ranks = only_ranks.iter().map(|&rank| rank as usize).peekable();
    let (mut bucket, mut held, mut is_wanted) = (0, run.start..run.start, false);
    let mut digits = 0..0;
    // One more digit closes the last bucket.
    for digit in 0..=counts.len() {
        let count = counts.get(digit).map_or(run.len(), |count| *count as usize);
        if count == 0 {
            continue;
        }
        while ranks.next_if(|&rank| rank < held.end).is_some() {}
        let wants =
            only_ranks.is_empty() || ranks.peek().is_some_and(|&rank| rank < held.end + count);
        let is_full =
            if only_ranks.is_empty() { held.len() + count > room } else { wants || is_wanted };
        if !held.is_empty() && (is_full || digit == counts.len()) {
            counts[bucket] = (held.start - run.start) as u32;
            let spread = Some(spread.narrowed(digits.clone(), shift)).filter(|it| it.high > it.low);
            if is_wanted && !is_final && spread.is_some() {
                unsorted.push(Run { range: held.clone(), spread });
            }
            (bucket, held.start) = (bucket + 1, held.end);
        }
        digits = if held.is_empty() { digit } else { digits.start }..digit + 1;
        if let Some(entry) = buckets.get_mut(digit) {
            (*entry, held.end, is_wanted) = (bucket as u16, held.end + count, wants);
        }
    }
    bucket
}
