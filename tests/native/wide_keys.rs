//! Long rows of 64-bit keys, which the GPU sorts by 32-bit stand-ins first.

use wgsort::DType;

use crate::support::Pattern::*;
use crate::support::recording::{Placement, check_job};
use crate::support::*;

/// The shortest row that every device sorts so.
const LONG: usize = (1 << 21) + 1;
/// A job with this count runs a long row's kernels at a short one's cost.
const COUNT: usize = 30_011;

/// Checks `keys` as the counted start of a long row.
#[track_caller]
fn check_counted(target: &Target, mut keys: Keys, order: Order, op: Op) {
    let count = Some(keys.len() as u32);
    keys.bits.resize(LONG, 0);
    let placement = Placement { count, in_place: order.descending, shared: order.descending };
    check_job(target, &Case::of(keys).order(order), op, &[placement]);
}

/// Shuffled keys that share their high words, in ties of these lengths.
fn ties(dtype: DType, lengths: impl IntoIterator<Item = usize>) -> Keys {
    let (mut rng, mut bits) = (rng(0), Vec::new());
    for length in lengths {
        let high = rng.u64(..) << 32;
        // Few enough low words that some keys are equal.
        bits.extend((0..length).map(|_| high + rng.u64(..=length as u64) * 65_521 % (1 << 32)));
    }
    rng.shuffle(&mut bits);
    Keys::from_bits(dtype, bits)
}

fn directed(descending: bool) -> Order {
    Order { descending, ..Order::default() }
}

#[test]
fn every_pattern() {
    let (rng, orders) = (&mut rng(0), Order::all());
    for &pattern in PATTERNS {
        let keys = pattern.keys(F64, COUNT, rng);
        for op in [Op::SortWithIndices, Op::Argsort] {
            check_counted(&PORTABLE, keys.clone(), orders[rng.usize(..orders.len())], op);
        }
    }
}

#[test]
fn ties_of_every_length() {
    let around = |length: usize| [length - 1, length, length + 1];
    let edges = [32, 1_024, 1_792, 3_840].map(around).concat();
    for lengths in [vec![3; 9_000], (1..200).collect(), edges, vec![2, COUNT, 5], vec![], vec![1]] {
        for (descending, op) in [(false, Op::Argsort), (true, Op::SortByKey(U32))] {
            check_counted(&PORTABLE, ties(F64, lengths.clone()), directed(descending), op);
        }
    }
}

#[test]
fn a_range_of_each_width_around_zero_and_around_a_carry() {
    let rng = &mut rng(0);
    for bits in [9, 31, 33, 39, 40, 41, 47, 48, 56, 57, 63] {
        let (half, middle) = (1u64 << (bits - 1), if bits % 2 == 1 { 0 } else { 0x37 << 56 });
        let key = |_| rng.u64(..2 * half).wrapping_sub(half).wrapping_add(middle);
        let keys = Keys::from_bits(I64, (0..COUNT).map(key).collect::<Vec<_>>());
        check_counted(&PORTABLE, keys, directed(bits % 3 == 0), Op::Argsort);
    }
}

#[test]
fn key_bits_keep_the_rest_of_the_key() {
    for bits in [49, 61] {
        let order = Order { key_bits: Some(bits), ..directed(bits > 50) };
        check_counted(&PORTABLE, ties(U64, [5_000, 70, 3].repeat(5)), order, Op::Argsort);
    }
}

#[test]
fn two_whole_rows() {
    let dispatches = |length| {
        let case = Case::flat(Equal, F64, 0);
        HIGHEST_PORTABLE.explain(&case, Op::Sort, &Layout::flat(length)).dispatches
    };
    assert_ne!(dispatches(LONG / 2), dispatches(LONG), "only the longer row has ties to sort");
    let mut keys = AroundZero.keys(F64, 2 * LONG + 2, &mut rng(0));
    let tied = ties(F64, [9_000, 300, 300]).bits;
    keys.bits[LONG - 4_000..][..tied.len()].copy_from_slice(&tied);
    let case = Case::of(keys).layout(Layout::dense(&[2, LONG + 1], 1));
    case.check(&[&HIGHEST_PORTABLE], &[Op::Argsort]);
}

#[test]
#[ignore = "too large for a software adapter"]
fn every_pattern_at_full_length_on_every_device() {
    for &pattern in PATTERNS {
        for dtype in [F64, I64] {
            Case::flat(pattern, dtype, LONG + 77).check(&GPUS, &[Op::Sort, Op::Argsort]);
        }
    }
    for length in [40, 5_000] {
        Case::of(ties(U64, vec![length; 2 * LONG / length])).check(&GPUS, &SORTS);
    }
}
