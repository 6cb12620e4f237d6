//! The sample sort of one long row. `src/sorter/tests/samples.rs` forces its rare paths.

use wgsort::{Algorithm, DType};

use crate::support::Pattern::*;
use crate::support::recording::{Placement, check_job};
use crate::support::*;

/// Its buckets have several keys for each thread.
const LENGTH: usize = 70_001;

#[track_caller]
fn sampled(target: &Target, case: Case) -> Case {
    let case = case.algorithm(Algorithm::Sample);
    assert_eq!(target.explain(&case, Op::Sort, &case.layout).algorithm, "sample");
    case
}

#[test]
fn every_pattern_in_some_order() {
    let (rng, orders) = (&mut rng(0), Order::all());
    for &pattern in PATTERNS {
        for dtype in [F32, F64] {
            let case = Case::flat(pattern, dtype, LENGTH).order(orders[rng.usize(..orders.len())]);
            sampled(&PORTABLE, case).check(&[&PORTABLE], &[Op::SortWithIndices]);
        }
    }
}

#[test]
fn every_call_at_awkward_lengths() {
    for length in [1, 2, 3, 127, 1_024, 1_025, 2_047, 2_049, 20_001] {
        sampled(&PORTABLE, Case::flat(Hard, F32, length)).check(&[&PORTABLE], &SORTS);
    }
}

#[test]
fn key_bits_order_by_the_low_bits_and_keep_the_rest() {
    for bits in [0, 3, 9, 17, 32] {
        let order = Order { key_bits: Some(bits), descending: bits % 2 == 1, ..Order::default() };
        let case = Case::flat(Random, U32, LENGTH).order(order);
        sampled(&PORTABLE, case).check(&[&PORTABLE], &[Op::Sort]);
    }
}

/// The codes that a bucket cuts out around zero must not make two narrow keys into one.
#[test]
fn narrow_floats_beside_zero() {
    let rng = &mut rng(0);
    for nearest in [[0x0001, 0x8001], [0x0002, 0x8001], [0x3c00, 0xbc01], [0x0000, 0x8000]] {
        let keys = Keys::from_bits(F16, (0..9_001).map(|_| nearest[rng.usize(..2)] + rng.u64(..3)));
        for order in Order::all() {
            let case = sampled(&PORTABLE, Case::of(keys.clone()).order(order));
            case.check(&[&PORTABLE], &[Op::SortWithIndices]);
        }
    }
}

#[test]
fn jobs_sort_in_place_and_up_to_a_count() {
    let case = sampled(&PORTABLE, Case::flat(Hard, F32, 20_001));
    let counts = [None, Some(0), Some(1), Some(300), Some(1_024), Some(20_000), Some(u32::MAX)];
    let placements = counts.map(|count| Placement { count, in_place: true, shared: true });
    check_job(&PORTABLE, &case, Op::SortByKey(U32), &placements);
}

#[test]
fn it_takes_what_it_can_and_leaves_the_rest_to_the_usual_choice() {
    let choice = |target: &Target, dtype: DType, algorithm, layout: Layout| {
        let case = Case::flat(Equal, dtype, 0).algorithm(algorithm);
        target.explain(&case, Op::Sort, &layout).algorithm
    };
    let auto = |target, dtype, length| choice(target, dtype, Algorithm::Auto, Layout::flat(length));
    assert_eq!(
        [10_000, 100_000, 1 << 22].map(|it| auto(&PORTABLE, F32, it)),
        ["merge", "sample", "radix"]
    );
    assert_eq!(auto(&PORTABLE, U16, 100_000), "radix");
    assert_eq!(auto(&NARROW_PORTABLE, F32, 100_000), "merge");
    for layout in [Layout::dense(&[2, 50_000], 1), Layout::ragged([50_000]), Layout::flat(1 << 22)]
    {
        let usual = choice(&PORTABLE, F32, Algorithm::Auto, layout.clone());
        assert_eq!(choice(&PORTABLE, F32, Algorithm::Sample, layout), usual);
        assert_ne!(usual, "sample");
    }
}
