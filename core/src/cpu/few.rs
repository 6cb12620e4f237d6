//! Sorts a few items by comparing all pairs, with no branch that depends on the items.

use super::code::Code;
use super::simd;

/// The most items for which that beats counting digits, if they have 32 bits and if they have 64.
pub(super) const FEW: usize = 128;
pub(super) const FEW_WIDE: usize = 48;
/// The codes whose ranks are counted at once.
const LANES: usize = 16;
/// Up to this many 64-bit items are inserted.
pub(super) const INSERTED: usize = 24;
/// Where `order_few` puts a position.
pub(super) const POSITION_MASK: u64 = FEW as u64 - 1;

/// Returns false if they are not yet sorted: they are too many, or their top bits do not tell.
#[inline(always)]
pub(super) fn sort_if_few<C: Code>(items: &mut [C]) -> bool {
    match (C::BITS, items.len()) {
        (32, ..LANES) | (64, ..=INSERTED) => insert_pairs(items),
        (32, ..=FEW) => sort_by_rank(bytemuck::cast_slice_mut(items)),
        (64, ..=FEW_WIDE) => return sort_by_top_bits(bytemuck::cast_slice_mut(items)),
        _ => return false,
    }
    true
}

/// Leaves in `items` the positions of a few codes, in stable order.
#[inline(always)]
pub(super) fn order_few<C: Code>(codes: &[C], items: &mut [u64]) {
    if C::BITS == 32 && codes.len() >= LANES {
        return order_by_rank(bytemuck::cast_slice(codes), items);
    }
    for ((item, code), position) in items.iter_mut().zip(codes).zip(0..) {
        *item = code.widen() & !POSITION_MASK | position;
    }
    sort_if_few(items);
    if C::BITS == 64 {
        // Positions have taken the place of the codes' last bits, so some may be out of order.
        let code_of = |item: u64| codes[(item & POSITION_MASK) as usize];
        for mut at in 1..items.len() {
            while at > 0 && code_of(items[at]) < code_of(items[at - 1]) {
                items.swap(at - 1, at);
                at -= 1;
            }
        }
    }
}

/// WASM compares no vectors of `u64`s, so they are ordered by the top 32 bits of their range.
#[inline(never)]
fn sort_by_top_bits(items: &mut [u64]) -> bool {
    let (least, most) = items.iter().fold((u64::MAX, 0), |(a, b), &it| (a.min(it), b.max(it)));
    let shift = 32_u32.saturating_sub((most - least).leading_zeros());
    // With only the room that is needed, the compiler would unroll the loops in full.
    let (mut tops, mut moved) = ([0; FEW], [0; FEW]);
    let (tops, moved) = (&mut tops[..items.len()], &mut moved[..items.len()]);
    tops.iter_mut().zip(&*items).for_each(|(top, item)| *top = ((item - least) >> shift) as u32);
    order_by_rank(tops, moved);
    moved.iter_mut().for_each(|position| *position = items[*position as usize]);
    items.copy_from_slice(moved);
    items.is_sorted()
}

#[inline(never)]
fn sort_by_rank(codes: &mut [u32]) {
    let mut placed = [0; FEW];
    for (&code, &below) in codes.iter().zip(&count_below(codes)) {
        placed[below as usize] = code;
    }
    // Equal codes all went to the first of their places.
    let mut last = 0;
    for (code, &placed) in codes.iter_mut().zip(&placed) {
        last = placed.max(last);
        *code = last;
    }
}

#[inline(never)]
fn order_by_rank(codes: &[u32], positions: &mut [u64]) {
    let mut ties = [0_u8; FEW];
    for (position, &below) in (0..codes.len()).zip(&count_below(codes)) {
        let ties = &mut ties[below as usize];
        positions[below as usize + usize::from(*ties)] = position as u64;
        *ties += 1;
    }
}

/// How many of the codes are below each.
#[inline(never)]
fn count_below(codes: &[u32]) -> [u32; FEW] {
    let mut counts = [0; FEW];
    for first in (0..codes.len()).step_by(LANES) {
        // The last group may overlap the one before.
        let first = first.min(codes.len() - LANES);
        if let Some((group, counts)) =
            codes[first..].first_chunk().zip(counts[first..].first_chunk_mut())
        {
            *counts = simd::counts_below(group, codes);
        }
    }
    counts
}

/// An insertion sort of two items at a time.
#[inline(never)]
fn insert_pairs<C: Code>(items: &mut [C]) {
    let ordered = |a: C, b: C| (a.min(b), a.max(b));
    let mut sorted = items.len() % 2;
    while let Some((before, [first, second, ..])) = items.split_at_mut_checked(sorted) {
        let (mut low, mut high) = ordered(*first, *second);
        for item in before {
            let carried;
            (*item, carried) = ordered(*item, low);
            (low, high) = ordered(carried, high);
        }
        (*first, *second, sorted) = (low, high, sorted + 2);
    }
}
