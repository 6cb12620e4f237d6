//! Top-k of long rows, which selects among the least keys of chunks.

use crate::support::Pattern::*;
use crate::support::recording::{Placement, check_job};
use crate::support::*;

/// No multiple of any chunk.
const LENGTH: usize = 40_001;
const K: usize = 40;

/// A step for the minima and a selection on each of two levels, and one that fetches the winners.
#[track_caller]
fn by_chunks(case: Case) -> Case {
    assert_eq!(PORTABLE.explain(&case, Op::UnsortedTopK(K), &case.layout).dispatches, 5);
    case
}

#[test]
fn every_pattern_in_some_order() {
    let (rng, orders) = (&mut rng(0), Order::all());
    for &pattern in PATTERNS {
        for dtype in [F32, I64] {
            let case = Case::flat(pattern, dtype, LENGTH).order(orders[rng.usize(..orders.len())]);
            by_chunks(case).check(&[&PORTABLE], &[Op::TopK(K), Op::UnsortedTopK(K)]);
        }
    }
}

#[test]
fn rows_of_narrow_keys_that_start_inside_a_word() {
    for pattern in [Hard, AllBitsSet] {
        let case = Case::new(pattern, Bf16, Layout::dense(&[3, LENGTH], 1));
        case.check(&[&PORTABLE], &[Op::TopK(1), Op::UnsortedTopK(K)]);
    }
}

/// With every key the last in order, only its position tells a key from the padding of a chunk.
#[test]
fn counts_that_leave_fewer_chunks_or_keys_than_k() {
    let counts = [0, 1, K as u32 - 1, K as u32, 33 * K as u32, LENGTH as u32];
    let placements = counts.map(|it| Placement { count: Some(it), shared: true, in_place: false });
    for pattern in [Hard, AllBitsSet] {
        let case = by_chunks(Case::flat(pattern, U32, LENGTH));
        for op in [Op::TopK(K), Op::UnsortedTopK(K)] {
            check_job(&PORTABLE, &case, op, &placements);
        }
    }
}

#[test]
fn a_very_long_row_takes_a_third_level() {
    let (case, op) = (Case::flat(Hard, F32, 1 << 21), Op::UnsortedTopK(100));
    assert_eq!(PORTABLE.explain(&case, op, &case.layout).dispatches, 7);
    check_job(&PORTABLE, &case, op, &[Placement { count: Some(500_001), ..Placement::default() }]);
}
