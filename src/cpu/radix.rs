//! A stable radix sort of unsigned numbers.
//!
//! Input too large for the cache is split by its top digit. What fits is sorted, least significant
//! digit first, by just enough of its top bits to tell most items apart. The runs that still tie
//! are then sorted in the same way.

use super::code::Code;
use super::digit::{Digit, MAX_DIGIT_BITS, Tables};
use super::spread::Spread;

/// The most items for which comparing all pairs beats counting digits.
pub(super) const FEW: usize = 24;

/// The most bytes of items that are sorted without a split.
const CACHE_BYTES: usize = 1 << 21;

/// Bits sorted beyond those that would tell evenly spread items apart. A float's sign and
/// exponent spread items far from evenly.
const SPARE_BITS: u32 = 10;

/// Sorts `items` by all but their low `ignored` bits, which must already rise among ties.
/// `spare` is at least as long as `items`.
pub(super) fn sort<C: Code>(items: &mut [C], spare: &mut [C], tables: &mut Tables, ignored: u32) {
    sort_into(items, &mut spare[..items.len()], tables, ignored, false);
}

/// Like `sort`, but leaves the result in `to`. That saves a copy after the usual three passes.
pub(super) fn sort_across<C: Code>(
    from: &mut [C],
    to: &mut [C],
    tables: &mut Tables,
    ignored: u32,
) {
    sort_into(&mut from[..to.len()], to, tables, ignored, true);
}

/// Leaves the result in `to` if `moving`, and otherwise in `from`.
fn sort_into<'a, C: Code>(
    mut from: &'a mut [C],
    mut to: &'a mut [C],
    tables: &mut Tables,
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
        (1, (size_of_val(from) >> 11).ilog2().min(MAX_DIGIT_BITS))
    } else {
        let widest = (length.ilog2() + 1).clamp(6, MAX_DIGIT_BITS);
        let passes = bits.min(length.ilog2() + SPARE_BITS).div_ceil(widest);
        (passes, bits.div_ceil(passes).min(widest))
    };
    let sorted_from = spread.high.saturating_sub(passes * digit_bits).max(spread.low);
    for pass in 0..passes {
        let digit = Digit { spread, shift: sorted_from + pass * digit_bits, bits: digit_bits };
        if digit.scatter(from, to, tables) {
            (from, to, moving) = (to, from, !moving);
        }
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
        sort_into(&mut from[run.clone()], &mut to[run], tables, ignored, moving);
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
