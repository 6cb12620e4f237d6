//! Radix select: finds the codes at some ranks without sorting the others.

use super::code::Code;
use super::digit::Tables;
use super::radix::{self, FEW, for_each_unrolled};
use super::spread::Spread;

const MAX_DIGIT_BITS: u32 = 15;

fn digit_bits(length: usize) -> u32 {
    (length / 8).max(32).ilog2().min(MAX_DIGIT_BITS)
}

/// How many counts `select` needs for this many codes.
pub(super) fn counts_for(length: usize) -> usize {
    2 << digit_bits(length)
}

/// Overwrites `codes` and changes each rank, so that `codes[rank]` is the code that had that rank.
#[inline(never)]
pub(super) fn select<C: Code>(
    mut codes: &mut [C],
    spare: &mut [C],
    tables: &mut Tables,
    counts: &mut [u32],
    ranks: &mut [u32],
) {
    let mut undecided_bits = u32::MAX;
    while codes.len() > FEW.max(ranks.len() * 8) {
        let Some(spread) = Spread::of(codes, 0) else { return };
        // Ranks that lie far apart keep the spread wide, so another round would drop nothing.
        if spread.high + 2 > undecided_bits {
            break;
        }
        undecided_bits = spread.high;
        let kept = keep_wanted_digits(codes, counts, ranks, spread);
        codes = &mut codes[..kept];
    }
    radix::sort(codes, spare, tables, 0);
}

/// Moves to the front the codes that share their top digit with a wanted one, and counts them.
fn keep_wanted_digits<C: Code>(
    codes: &mut [C],
    counts: &mut [u32],
    ranks: &mut [u32],
    spread: Spread<C>,
) -> usize {
    let bits = digit_bits(codes.len()).min(spread.high - spread.low);
    let digit = |code: C| spread.above(code, spread.high - bits).into() as usize;
    let counts = &mut counts[..2 << bits];
    counts.fill(0);
    let (ends, wanted) = counts.split_at_mut(1 << bits);
    for_each_unrolled(codes, |code| ends[digit(code)] += 1);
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
