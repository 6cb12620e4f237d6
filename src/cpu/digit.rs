//! One pass of the radix sort.
//!
//! Digits are cut out in bulk with SIMD, and then read four to a word. Sandboxes often
//! forbid a processor to start a load before the addresses of all earlier stores are known. Taking
//! one item at a time then makes each wait for the last, which is several times slower.

use super::code::Code;
use super::spread::Spread;
use crate::data::zeroed;
use crate::error::Result;

pub(super) const MAX_DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << MAX_DIGIT_BITS;

type Counts = [u32; DIGITS];

/// Up to this many items, the digits cut out for counting are kept for placing.
const MOST_KEPT: usize = 1 << 17;
/// Past that they are cut out twice, this many groups of four at a time.
const CHUNK_GROUPS: usize = 256;

/// The working memory of a pass.
pub(super) struct Tables {
    counts: Vec<Counts>,
    /// Four digits to a word.
    words: Vec<u64>,
}

impl Tables {
    pub fn new(most_items: usize) -> Result<Self> {
        let words = zeroed(most_items.min(MOST_KEPT) as u64 / 4)?;
        Ok(Self { counts: zeroed(u64::from(most_items > 0))?, words })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Digit<C> {
    pub spread: Spread<C>,
    pub shift: u32,
    pub bits: u32,
}

impl<C: Code> Digit<C> {
    /// Moves the items in stable order of this digit, unless they all have the same one.
    pub fn scatter(self, from: &[C], to: &mut [C], tables: &mut Tables) -> bool {
        let (counts, words) = (&mut tables.counts[0], &mut tables.words[..]);
        let (groups, rest) = from.as_chunks::<4>();
        let kept = groups.len() <= words.len();
        let chunks = groups.chunks(if kept { groups.len() } else { CHUNK_GROUPS });
        counts[..1 << self.bits].fill(0);
        for groups in chunks.clone() {
            count(self.cut_out(groups, words), counts);
        }
        rest.iter().for_each(|&item| _ = claim(counts, self.of(item)));
        if counts[usize::from(self.of(from[0]))] as usize == from.len() {
            return false;
        }
        let mut start = 0;
        for count in &mut counts[..1 << self.bits] {
            start += std::mem::replace(count, start);
        }
        for groups in chunks {
            place(groups, if kept { words } else { self.cut_out(groups, words) }, to, counts);
        }
        rest.iter().for_each(|&item| to[claim(counts, self.of(item))] = item);
        true
    }

    #[inline]
    fn of(self, item: C) -> u16 {
        self.spread.above(item, self.shift).into() as u16 & ((1 << self.bits) - 1)
    }

    #[inline(never)]
    fn cut_out<'a>(self, groups: &[[C; 4]], words: &'a mut [u64]) -> &'a [u64] {
        let words = &mut words[..groups.len()];
        let digits: &mut [u16] = bytemuck::cast_slice_mut(words);
        // The compiler unrolls no loop for WASM, so each turn takes a fixed batch.
        let (batches, rest) = groups.as_flattened().as_chunks::<16>();
        let (digit_batches, digit_rest) = digits.as_chunks_mut::<16>();
        let cut = |digits: &mut [u16], items: &[C]| {
            for (digit, &item) in digits.iter_mut().zip(items) {
                *digit = self.of(item);
            }
        };
        for (digits, items) in digit_batches.iter_mut().zip(batches) {
            cut(digits, items);
        }
        cut(digit_rest, rest);
        words
    }
}

/// Adds one to a digit's count, and returns what it was.
#[inline(always)]
fn claim(counts: &mut Counts, digit: u16) -> usize {
    // The remainder shows the compiler that a digit is in bounds.
    let count = &mut counts[usize::from(digit) % DIGITS];
    std::mem::replace(count, *count + 1) as usize
}

#[inline(always)]
fn claim_four(counts: &mut Counts, word: u64) -> [usize; 4] {
    let [a, b, c, d]: [u16; 4] = bytemuck::cast(word);
    [claim(counts, a), claim(counts, b), claim(counts, c), claim(counts, d)]
}

#[inline(never)]
fn count(words: &[u64], counts: &mut Counts) {
    for &word in words {
        claim_four(counts, word);
    }
}

#[inline(never)]
fn place<C: Code>(groups: &[[C; 4]], words: &[u64], to: &mut [C], counts: &mut Counts) {
    for (group, &word) in groups.iter().zip(words) {
        let [a, b, c, d] = claim_four(counts, word);
        [to[a], to[b], to[c], to[d]] = *group;
    }
}
