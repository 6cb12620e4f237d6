//! Radix select: finds the codes at some ranks without sorting the others.

use super::code::Code;
use super::few::INSERTED;
use super::pace::{Pace, Paced};
use super::radix::Radix;
use super::short::LONGEST;
use super::spread::Spread;
use crate::data::Scratch;

const MAX_DIGIT_BITS: u32 = 15;
/// For more ranks than this, a long row is sorted whole.
const MOST_RANKS: usize = 1024;
/// Sifting takes less time a code than sorting, so it can do more between two pauses.
const LONGEST_SIFTED: usize = 2 * LONGEST;
/// Among so few codes, it is quickest to try each as the pivot.
const LONGEST_TRIED: usize = 6;

/// Above this many codes, a round of sifting costs less than it saves.
const fn longest_sorted<C: Code>() -> usize {
    if C::BITS == 32 { 2 * INSERTED } else { INSERTED }
}

/// A code, and how many are below it and equal to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Pivot {
    pub code: u64,
    pub below: usize,
    pub equal: usize,
}

impl Pivot {
    #[inline(always)]
    fn among<C: Code>(codes: &[C], wanted: C) -> Self {
        let (mut below, mut equal) = (0, 0);
        for &code in codes {
            below += usize::from(code < wanted);
            equal += usize::from(code == wanted);
        }
        Self { code: wanted.into(), below, equal }
    }
}

#[derive(Default)]
pub(super) struct Sieve {
    /// The codes, by their tickets.
    pub kept: Scratch,
    counts: Scratch,
    radix: Radix,
    pivot: Pivot,
}

impl Sieve {
    /// Turns each rank into a ticket for the code that has it.
    #[inline(never)]
    pub fn sift<C: Code>(&mut self, codes: &[C], ranks: &mut [u32], pace: &mut Pace) -> Paced {
        let mut kept = self.kept.take(codes.len())?;
        if codes.len() <= longest_sorted::<C>() {
            kept.copy_from_slice(codes);
            return Ok(self.radix.short.sort(kept, 0, None)?);
        }
        pace.once(|pace| {
            if codes.len() > LONGEST_SIFTED {
                self.radix.only_ranks =
                    if ranks.len() > MOST_RANKS { Vec::new() } else { ranks.to_vec() };
                self.radix.short.sort(&mut self.radix.only_ranks, 0, None)?;
                let copy = |at: usize, to: &mut [C]| to.copy_from_slice(&codes[at..at + to.len()]);
                return self.radix.sort(Some(&copy), kept, 0, pace);
            }
            pace.spend(codes.len());
            kept.copy_from_slice(codes);
            let mut undecided_bits = u32::MAX;
            // The sorter has next to nothing to do for codes that only fall.
            let falls = kept.is_sorted_by(|a, b| a >= b);
            while !falls && kept.len() > longest_sorted::<C>().max(ranks.len() * 8) {
                let Some(spread) = Spread::of(kept, 0) else { return Ok(()) };
                // Ranks that lie far apart keep the spread wide, so another round would drop nothing.
                if spread.high + 2 > undecided_bits {
                    break;
                }
                undecided_bits = spread.high;
                let bits = (kept.len() / 8)
                    .max(32)
                    .ilog2()
                    .min(MAX_DIGIT_BITS)
                    .min(spread.high - spread.low);
                let length =
                    keep_wanted_digits(kept, self.counts.take(2 << bits)?, ranks, spread, bits);
                kept = &mut kept[..length];
            }
            Ok(self.radix.short.sort(kept, 0, None)?)
        })
    }

    #[inline(never)]
    pub fn pivot<C: Code>(&mut self, codes: &[C], rank: usize, pace: &mut Pace) -> Paced<Pivot> {
        if codes.len() <= LONGEST_TRIED {
            // The greatest with at most `rank` below it, found without a branch.
            let tried = |&code: &C| {
                let below = codes.iter().map(|&other| usize::from(other < code)).sum::<usize>();
                std::hint::select_unpredictable(below <= rank, code, C::zeroed())
            };
            return Ok(Pivot::among(codes, codes.iter().map(tried).fold(C::zeroed(), C::max)));
        }
        pace.once(|pace| {
            let mut ticket = [rank as u32];
            self.sift(codes, &mut ticket, pace)?;
            let code = self.kept.all::<C>().get(ticket[0] as usize).map_or(0, |&code| code.into());
            self.pivot = Pivot { code, below: 0, equal: 0 };
            Ok(())
        })?;
        let pivot = &mut self.pivot;
        pace.each(codes.len(), |range| {
            let Pivot { below, equal, .. } = Pivot::among(&codes[range], C::truncate(pivot.code));
            (pivot.below, pivot.equal) = (pivot.below + below, pivot.equal + equal);
        })?;
        Ok(*pivot)
    }
}

/// Moves to the front the codes that share their top digit with a wanted one, and counts them.
fn keep_wanted_digits<C: Code>(
    codes: &mut [C],
    counts: &mut [u32],
    ranks: &mut [u32],
    spread: Spread,
    bits: u32,
) -> usize {
    let digit = |code: C| spread.above(code, spread.high - bits).into() as usize;
    counts.fill(0);
    let (ends, wanted) = counts.split_at_mut(1 << bits);
    // WASM engines check for interrupts in every iteration of a loop, and the compiler unrolls none.
    let (groups, rest) = codes.as_chunks();
    for &[a, b, c, d] in groups {
        let [a, b, c, d] = [digit(a), digit(b), digit(c), digit(d)];
        ends[a] += 1;
        ends[b] += 1;
        ends[c] += 1;
        ends[d] += 1;
    }
    rest.iter().for_each(|&code| ends[digit(code)] += 1);
    let mut total = 0;
    for end in &mut *ends {
        total += *end;
        *end = total;
    }
    let digit_at = |rank: u32| ends.partition_point(|&end| end <= rank);
    for &rank in &*ranks {
        wanted[digit_at(rank)] = 1;
    }

    let mut kept = 0;
    for at in 0..codes.len() {
        let code = codes[at];
        codes[kept] = code;
        kept += wanted[digit(code)] as usize;
    }

    let dropped_through = wanted;
    let (mut start, mut dropped) = (0, 0);
    for (entry, &end) in dropped_through.iter_mut().zip(&*ends) {
        dropped += (end - start) * (1 - *entry);
        (*entry, start) = (dropped, end);
    }
    for rank in ranks {
        *rank -= dropped_through[digit_at(*rank)];
    }
    kept
}
