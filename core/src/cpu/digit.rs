//! The loops of one radix pass: cut out the digits, count them, and place the items.
//!
//! Digits are cut out in bulk with SIMD, and then read four to a word. Sandboxes often
//! forbid a processor to start a load before the addresses of all earlier stores are known. Taking
//! one item at a time then makes each wait for the last, which is several times slower.

use super::code::Code;
use super::simd;
use super::spread::Spread;
use crate::data::Scratch;
use crate::error::Result;

/// The items of one iteration of a loop. The compiler unrolls none for WASM.
const LANES: usize = 8;

/// The items of a long row are made and handled this many at a time, within the fastest cache.
pub(super) const PIECE: usize = 1024;

/// With this many entries, a table needs no check that a digit is in bounds.
pub(super) const DIGITS: usize = 1 << 16;

/// The digits of that many items.
pub(super) type Vector = [u64; LANES / 4];

/// The vectors that hold a digit for each of this many items.
pub(super) const fn vectors_for(items: usize) -> usize {
    items / LANES + 1
}

/// At most 16 bits of an item.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub spread: Spread,
    pub shift: u32,
    pub bits: u32,
}

impl Digit {
    #[inline]
    pub fn of<C: Code>(self, item: C) -> u16 {
        (self.spread.above(item, self.shift).into() as u32 & ((1 << self.bits) - 1)) as u16
    }

    #[inline(never)]
    pub fn cut_out<C: Code>(self, items: &[C], digits: &mut [Vector]) {
        let (vectors, rest) = items.as_chunks();
        for (digits, items) in digits.iter_mut().zip(vectors) {
            *digits = simd::digits_of(items, self.spread.least, self.shift, (1 << self.bits) - 1);
        }
        let last: &mut [u16] = bytemuck::cast_slice_mut(&mut digits[vectors.len()]);
        last.iter_mut().zip(rest).for_each(|(digit, &item)| *digit = self.of(item));
    }
}

#[inline]
pub(super) fn table<T: bytemuck::Pod, const N: usize>(
    scratch: &mut Scratch,
) -> Result<&mut [T; N]> {
    Ok(&mut scratch.take::<T>(N)?.as_chunks_mut().0[0])
}

/// Adds one to a digit's count, and returns what it was.
#[inline(always)]
fn claim<const N: usize>(counts: &mut [u32; N], digit: u16) -> usize {
    let count = &mut counts[usize::from(digit) % N];
    std::mem::replace(count, *count + 1) as usize
}

#[inline(always)]
fn claim_four<const N: usize>(counts: &mut [u32; N], word: u64) -> [usize; 4] {
    let [a, b, c, d]: [u16; 4] = bytemuck::cast(word);
    [claim(counts, a), claim(counts, b), claim(counts, c), claim(counts, d)]
}

/// The digits after the whole vectors.
fn last_digits(digits: &[Vector], length: usize) -> &[u16] {
    &bytemuck::cast_slice(&digits[length / LANES])[..length % LANES]
}

#[inline(never)]
pub(super) fn count<const N: usize>(digits: &[Vector], length: usize, counts: &mut [u32; N]) {
    for &[low, high] in &digits[..length / LANES] {
        claim_four(counts, low);
        claim_four(counts, high);
    }
    last_digits(digits, length).iter().for_each(|&digit| _ = claim(counts, digit));
}

/// Turns the counts into the position at which each digit starts.
#[inline(never)]
pub(super) fn accumulate(counts: &mut [u32]) {
    let (mut start, (groups, rest)) = (0, counts.as_chunks_mut::<4>());
    for group in groups {
        let [a, b, c, d] = *group;
        *group = [start, start + a, start + a + b, start + a + b + c];
        start += a + b + c + d;
    }
    rest.iter_mut().for_each(|count| start += std::mem::replace(count, start));
}

/// Replaces each digit with its entry in `table`.
#[inline(never)]
pub(super) fn look_up(digits: &mut [Vector], length: usize, table: &[u16; DIGITS]) {
    for vector in &mut digits[..vectors_for(length)] {
        let [a, b, c, d, e, f, g, h]: [u16; LANES] = bytemuck::cast(*vector);
        let entry = |digit: u16| table[usize::from(digit)];
        *bytemuck::cast_mut(vector) =
            [entry(a), entry(b), entry(c), entry(d), entry(e), entry(f), entry(g), entry(h)];
    }
}

/// Moves each item to where its digit's run goes on.
#[inline(never)]
pub(super) fn place<C: Code, const N: usize>(
    items: &[C],
    digits: &[Vector],
    starts: &mut [u32; N],
    to: &mut [C],
) {
    let (vectors, rest) = items.as_chunks::<LANES>();
    place_fours(vectors.as_flattened().as_chunks().0, digits.as_flattened(), starts, to);
    for (&item, &digit) in rest.iter().zip(last_digits(digits, items.len())) {
        to[claim(starts, digit)] = item;
    }
}

/// Apart from the last items, for V8 would keep the loop's own variables in memory.
#[inline(never)]
fn place_fours<C: Code, const N: usize>(
    fours: &[[C; 4]],
    words: &[u64],
    starts: &mut [u32; N],
    to: &mut [C],
) {
    for (&four, &word) in fours.iter().zip(words) {
        let [a, b, c, d] = claim_four(starts, word);
        [to[a], to[b], to[c], to[d]] = four;
    }
}

/// Reads the cache lines that the runs will reach next. WASM has no prefetch, but loads that miss
/// overlap, where each store that misses holds up those behind it.
#[inline(never)]
pub(super) fn fetch_ahead<C: Code>(starts: &[u32], to: &[C]) {
    const LINES: usize = 3;
    let (mut seen, last) = (C::zeroed(), to.len() - 1);
    for line in 1..=LINES {
        for &start in starts {
            seen = seen ^ to[last.min(start as usize + line * 64 / size_of::<C>())];
        }
    }
    std::hint::black_box(seen);
}
