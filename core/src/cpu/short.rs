//! Sorts items that fit the cache, in one go.
//!
//! They are sorted, least significant digit first, by just enough of their top bits to tell most
//! of them apart. The runs that still tie are then sorted in the same way.

use super::code::Code;
use super::digit::{self, Digit, Vector};
use super::few::{INSERTED, sort_if_few};
use super::spread::Spread;
use crate::data::Scratch;
use crate::error::Result;

/// The most items that are sorted without a split.
pub(super) const LONGEST: usize = 1 << 17;

/// Digits past the usual width have tables that crowd the fastest cache, but may save a pass.
const USUAL_DIGIT_BITS: u32 = 11;
const MAX_DIGIT_BITS: u32 = 14;
/// Outside WASM, scratch is zeroed, so a small call pays for the whole table.
const COUNTS: usize =
    if cfg!(target_family = "wasm") { digit::DIGITS } else { 1 << MAX_DIGIT_BITS };

/// Bits sorted beyond those that would tell evenly spread items apart. A float's sign and exponent
/// spread items far from evenly, but within a bucket they have done so already.
const MARGIN: u32 = 10;
const BUCKET_MARGIN: u32 = 5;

#[derive(Default)]
pub(super) struct ShortSorter {
    spare: Scratch,
    digits: Scratch,
    counts: Scratch,
}

struct Passes<'a> {
    digits: &'a mut [Vector],
    counts: &'a mut [u32; COUNTS],
    ignored: u32,
}

impl ShortSorter {
    /// Sorts by all but the low `ignored` bits, which must already rise among ties. A bucket comes
    /// with its spread.
    #[inline(never)]
    pub fn sort<C: Code>(
        &mut self,
        items: &mut [C],
        ignored: u32,
        bucket: Option<Spread>,
    ) -> Result<()> {
        if sort_if_few(items) {
            return Ok(());
        }
        let digits = self.digits.take(digit::vectors_for(items.len()))?;
        let mut passes = Passes { digits, counts: digit::table(&mut self.counts)?, ignored };
        passes.sort(items, self.spare.take(items.len())?, bucket);
        Ok(())
    }
}

impl Passes<'_> {
    fn sort<C: Code>(&mut self, items: &mut [C], spare: &mut [C], bucket: Option<Spread>) {
        let length = items.len();
        if first_fall(items).is_none() {
            return;
        } else if items.is_sorted_by(|a, b| a >= b) {
            return items.reverse();
        }
        let Some(spread) = bucket.or_else(|| self.spread(items)) else { return };

        let margin = if bucket.is_some() { BUCKET_MARGIN } else { MARGIN };
        let varying = spread.high - spread.low;
        let (order, wanted) = (length.ilog2(), varying.min(length.ilog2() + margin));
        let widest = (order + 1).clamp(6, USUAL_DIGIT_BITS).max(order - 1).min(MAX_DIGIT_BITS);
        let passes = wanted.div_ceil(widest);
        let useful = USUAL_DIGIT_BITS.max(wanted / passes + 1);
        let bits = varying.div_ceil(passes).min(widest).min(useful);
        let sorted_from = spread.high.saturating_sub(passes * bits).max(spread.low);
        let (mut from, mut to, mut moved) = (&mut *items, &mut spare[..length], false);
        for pass in 0..passes {
            if self.scatter(Digit { spread, shift: sorted_from + pass * bits, bits }, from, to) {
                (from, to, moved) = (to, from, !moved);
            }
        }
        if moved {
            to.copy_from_slice(from);
        }
        if sorted_from == spread.low {
            return;
        }

        // Runs that tie but are in order need nothing, so only a fall is looked for.
        let prefix = |item: &&C| spread.above(**item, sorted_from);
        let mut end = 0;
        while let Some(fall) = first_fall(&items[end..]) {
            let (before, after) = items.split_at(end + fall);
            let ties = |item: &&C| prefix(item) == prefix(&&after[0]);
            let start = before.len() - before.iter().rev().take_while(ties).count();
            end = before.len() + after.iter().take_while(ties).count();
            if !sort_if_few(&mut items[start..end]) {
                self.sort(&mut items[start..end], spare, None);
            }
        }
    }

    fn spread<C: Code>(&self, items: &[C]) -> Option<Spread> {
        // If a few items span a whole word, the rest can tell little more.
        let sample = Spread::of(&items[..INSERTED], self.ignored);
        let is_widest = sample.is_some_and(|it| it.high == C::BITS && it.low <= self.ignored + 4);
        if is_widest {
            Some(Spread::widest::<C>(self.ignored))
        } else {
            Spread::of(items, self.ignored)
        }
    }

    /// Moves the items in stable order of a digit, unless they all have the same one.
    fn scatter<C: Code>(&mut self, digit: Digit, from: &[C], to: &mut [C]) -> bool {
        let counts = &mut *self.counts;
        counts[..1 << digit.bits].fill(0);
        digit.cut_out(from, self.digits);
        digit::count(self.digits, from.len(), counts);
        let varies = counts[usize::from(digit.of(from[0]))] as usize != from.len();
        if varies {
            digit::accumulate(&mut counts[..1 << digit.bits]);
            digit::place(from, self.digits, counts, to);
        }
        varies
    }
}

/// The first item that is above the next.
#[inline(never)]
pub(super) fn first_fall<C: Code>(items: &[C]) -> Option<usize> {
    let rises = |it: &[C; 9]| {
        (it[0] <= it[1] && it[1] <= it[2] && it[2] <= it[3] && it[3] <= it[4])
            && (it[4] <= it[5] && it[5] <= it[6] && it[6] <= it[7] && it[7] <= it[8])
    };
    let mut at = 0;
    while items[at..].first_chunk().is_some_and(rises) {
        at += 8;
    }
    Some(at + items[at..].windows(2).position(|pair| pair[0] > pair[1])?)
}
