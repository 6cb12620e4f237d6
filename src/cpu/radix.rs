//! A stable radix sort of unsigned numbers.
//!
//! Input too large for the cache is split by its top digit. What fits is sorted, least significant
//! digit first, by just enough of its top bits to tell most items apart. The runs that still tie
//! are then sorted in the same way.

use super::code::Code;

/// The most items for which comparing all pairs beats counting digits.
pub(super) const FEW: usize = 24;

const MAX_DIGIT_BITS: u32 = 11;

/// The most bytes of items that are sorted without a split.
const CACHE_BYTES: usize = 1 << 23;

/// Bits sorted beyond those that would tell evenly spread items apart. A float's sign and
/// exponent spread items far from evenly.
const SPARE_BITS: u32 = 10;

const DIGITS: usize = 1 << MAX_DIGIT_BITS;
const MAX_PASSES: usize = 3;

/// How many counts `sort` needs.
pub(super) const COUNTS: usize = MAX_PASSES * DIGITS;

type Counts = [[u32; DIGITS]; MAX_PASSES];

/// Where some items differ: once `least` is subtracted, only in bits `low..high`.
#[derive(Clone, Copy)]
pub(super) struct Spread<C> {
    least: C,
    pub low: u32,
    pub high: u32,
}

impl<C: Code> Spread<C> {
    /// `None` if the items are all equal above their low `ignored` bits.
    #[inline(never)]
    pub fn of(items: &[C], ignored: u32) -> Option<Self> {
        let first = *items.first()?;
        let varying = items.iter().fold(C::zeroed(), |varying, &item| varying | (item ^ first));
        let varying = varying.into() >> ignored << ignored;
        let low = varying.trailing_zeros();
        // Only 32-bit comparisons vectorise, and the top 32 bits that vary give tight enough bounds.
        let shift = varying.checked_ilog2()?.saturating_sub(31).max(low);
        let (mut least, mut most) = (u32::MAX, 0);
        for &item in items {
            let window = (item >> shift).into() as u32;
            (least, most) = (least.min(window), most.max(window));
        }
        let high = shift + 32 - (most - least).leading_zeros();
        let least = first.into() >> shift & !u64::from(u32::MAX) | u64::from(least);
        Some(Self { least: C::truncate(least << shift), low, high })
    }

    /// What is left of an item above bit `shift`.
    pub fn above(self, item: C, shift: u32) -> C {
        item.minus(self.least) >> shift
    }
}

/// Sorts `items` by all but their low `ignored` bits, which must already rise among ties.
/// `spare` is at least as long as `items`, and `counts` has `COUNTS` entries.
pub(super) fn sort<C: Code>(items: &mut [C], spare: &mut [C], counts: &mut [u32], ignored: u32) {
    if let Some(counts) = counts.as_chunks_mut().0.first_chunk_mut() {
        sort_into(items, &mut spare[..items.len()], counts, ignored, false);
    }
}

/// Leaves the result in `to` if `moving`, and otherwise in `from`.
fn sort_into<'a, C: Code>(
    mut from: &'a mut [C],
    mut to: &'a mut [C],
    counts: &mut Counts,
    ignored: u32,
    mut moving: bool,
) {
    let length = from.len();
    let spread = if length <= FEW {
        sort_few(from);
        None
    } else if from.is_sorted() {
        None
    } else if from.is_sorted_by(|a, b| a >= b) {
        from.reverse();
        None
    } else {
        Spread::of(from, ignored)
    };
    let Some(spread) = spread else {
        if moving {
            to.copy_from_slice(from);
        }
        return;
    };

    let bits = spread.high - spread.low;
    let splitting = size_of_val(from) > CACHE_BYTES && bits > MAX_DIGIT_BITS;
    let (passes, digit_bits) = if splitting {
        (1, (size_of_val(from) >> 14).ilog2().clamp(6, MAX_DIGIT_BITS))
    } else {
        let widest = length.ilog2().clamp(6, MAX_DIGIT_BITS);
        let passes = bits.min(length.ilog2() + SPARE_BITS).div_ceil(widest).min(MAX_PASSES as u32);
        (passes, bits.div_ceil(passes).min(widest))
    };
    let sorted_from = spread.high.saturating_sub(passes * digit_bits).max(spread.low);
    let mut digit = Digit { spread, shift: sorted_from, bits: digit_bits };
    let used = &mut counts[..passes as usize];
    count_digits(from, digit, used);
    for counts in used {
        if counts[digit.of(from[0])] as usize != length {
            scatter(from, to, digit, counts);
            (from, to, moving) = (to, from, !moving);
        }
        digit.shift += digit.bits;
    }
    if moving && !splitting {
        to.copy_from_slice(from);
        (from, to, moving) = (to, from, false);
    }
    if sorted_from == spread.low {
        return;
    }

    let prefix = |item: &C| spread.above(*item, sorted_from);
    let mut start = 0;
    while start < length {
        let rest = &from[start..];
        let run = if splitting {
            0..rest.partition_point(|item| prefix(item) == prefix(&rest[0]))
        } else {
            let Some(run) = first_tie(rest, prefix) else { break };
            run
        };
        let run = start + run.start..start + run.end;
        start = run.end;
        sort_into(&mut from[run.clone()], &mut to[run], counts, ignored, moving);
    }
}

/// The first run of two or more items with the same `key`.
pub(super) fn first_tie<T, K: PartialEq>(
    items: &[T],
    key: impl Fn(&T) -> K,
) -> Option<std::ops::Range<usize>> {
    let start = items.windows(2).position(|pair| key(&pair[0]) == key(&pair[1]))?;
    let tied = key(&items[start]);
    Some(start..start + items[start..].iter().take_while(|item| key(item) == tied).count())
}

#[derive(Clone, Copy)]
struct Digit<C> {
    spread: Spread<C>,
    shift: u32,
    bits: u32,
}

impl<C: Code> Digit<C> {
    fn mask(self) -> usize {
        // The remainder shows the compiler that a digit is in bounds.
        ((1 << self.bits) - 1) % DIGITS
    }

    fn of(self, item: C) -> usize {
        self.spread.above(item, self.shift).into() as usize & self.mask()
    }
}

/// Counts the digit `lowest` and those above it in one reading, one digit to each of `counts`.
#[inline(never)]
fn count_digits<C: Code>(items: &[C], lowest: Digit<C>, counts: &mut [[u32; DIGITS]]) {
    let mask = lowest.mask();
    counts.iter_mut().for_each(|counts| counts[..=mask].fill(0));
    let count = |counts: &mut [[u32; DIGITS]], item| {
        let mut digits = lowest.spread.above(item, lowest.shift);
        for counts in counts {
            counts[digits.into() as usize & mask] += 1;
            digits = digits >> lowest.bits;
        }
    };
    // Each arm has a fixed number of digits, so that the loop above unrolls.
    match counts.len() {
        1 => for_each_unrolled(items, |item| count(&mut counts[..1], item)),
        2 => items.iter().for_each(|&item| count(&mut counts[..2], item)),
        _ => items.iter().for_each(|&item| count(&mut counts[..MAX_PASSES], item)),
    }
}

#[inline(never)]
fn scatter<C: Code>(from: &[C], to: &mut [C], digit: Digit<C>, counts: &mut [u32; DIGITS]) {
    let mut start = 0;
    for count in &mut counts[..=digit.mask()] {
        start += std::mem::replace(count, start);
    }
    for_each_unrolled(from, |item| {
        let next = &mut counts[digit.of(item)];
        let at = *next;
        *next = at + 1;
        to[at as usize] = item;
    });
}

/// WASM engines check for interrupts in every turn of a loop, and the compiler unrolls none.
#[inline(always)]
pub(super) fn for_each_unrolled<C: Copy>(items: &[C], mut body: impl FnMut(C)) {
    let (groups, rest) = items.as_chunks::<4>();
    for &[a, b, c, d] in groups {
        body(a);
        body(b);
        body(c);
        body(d);
    }
    rest.iter().copied().for_each(body);
}

/// An insertion sort with no branch that depends on the items.
fn sort_few<C: Code>(items: &mut [C]) {
    for end in 1..items.len() {
        let mut carried = items[end];
        for item in &mut items[..end] {
            (*item, carried) = (carried.min(*item), carried.max(*item));
        }
        items[end] = carried;
    }
}
