//! The stages that `trace` shows.

use pollster::block_on;
use wgsort::{Algorithm, Options};

use crate::support::Pattern::*;
use crate::support::reference::Reference;
use crate::support::*;

/// The arrangement after each stage, which must be a permutation of every row.
fn stages(case: &Case, op: Op) -> Vec<Vec<u32>> {
    let rows = match &case.layout {
        Layout::Dense { .. } => case.layout.spec(),
        Layout::Ragged(offsets) => Options::new().offsets(offsets),
    };
    let (sorter, options) = (PORTABLE.sorter(), case.options(op, rows));
    let mut trace = with_type!(case.keys.dtype, K => {
        block_on(sorter.trace(op.operation(), &case.keys.typed::<K>(), &options)).unwrap()
    }; F32 f32, I64 i64, I16 i16);
    let (reference, mut stages) = (Reference::new(case), Vec::new());
    while let Some(stage) = block_on(trace.next_stage()).unwrap() {
        assert!(!stage.label.is_empty());
        for mut row in reference.rows_of(&stage.indices) {
            row.sort();
            let what = format!("the indices after '{}' in {op:?} of {case}", stage.label);
            assert_same(&row, &Vec::from_iter(0..row.len() as u32), &what);
        }
        stages.push(stage.indices);
    }
    stages
}

fn assert_ends_as(stages: &[Vec<u32>], case: &Case, op: Op) {
    let want = Reference::new(case).answer(op).indices.unwrap().typed();
    assert_same(stages.last().unwrap(), &want, &format!("the last stage of {case}"));
}

#[test]
fn every_algorithm_has_stages_to_watch() {
    for algorithm in FORCED {
        let case = Case::flat(Random, F32, 300).descending(true).algorithm(algorithm);
        let mut stages = stages(&case, Op::Argsort);
        assert_ends_as(&stages, &case, Op::Argsort);
        stages.dedup();
        assert!(stages.len() >= 4, "{algorithm:?} shows {} arrangements", stages.len());
    }
}

#[test]
fn a_sample_sort_shows_its_tiles_and_then_its_buckets() {
    // The longer row's buckets are too large to be sorted at once.
    for length in [300, 50_001] {
        let case = Case::flat(Hard, F32, length).algorithm(Algorithm::Sample);
        let mut stages = stages(&case, Op::Argsort);
        assert_ends_as(&stages, &case, Op::Argsort);
        let mut first_tile = stages[0][..256].to_vec();
        first_tile.sort();
        assert_eq!(first_tile, Vec::from_iter(0..256));
        stages.dedup();
        assert!(stages.len() >= 6, "{length} keys show {} arrangements", stages.len());
    }
}

#[test]
fn rows_are_traced_too() {
    for algorithm in ALGORITHMS {
        for layout in [Layout::dense(&[2, 70, 3], 1), Layout::ragged([40, 0, 1, 200])] {
            let case = Case::new(Hard, F32, layout).algorithm(algorithm);
            assert_ends_as(&stages(&case, Op::Sort), &case, Op::Argsort);
        }
    }
}

#[test]
fn wide_and_narrow_keys_are_traced_too() {
    for dtype in [I64, I16] {
        let case = Case::flat(Hard, dtype, 301);
        assert_ends_as(&stages(&case, Op::Partition(100)), &case, Op::Argpartition(100));
        for case in FORCED.map(|algorithm| case.clone().algorithm(algorithm)) {
            assert_ends_as(&stages(&case, Op::Sort), &case, Op::Argsort);
        }
    }
}

#[test]
fn selection_is_traced_in_rows_too() {
    for layout in [Layout::dense(&[2, 700, 3], 1), Layout::ragged([40, 0, 1, 200])] {
        let case = Case::new(Hard, F32, layout);
        assert_ends_as(&stages(&case, Op::Partition(30)), &case, Op::Argpartition(30));
    }
}

#[test]
fn a_radix_stage_is_in_order_by_the_digits_so_far() {
    let case = Case::flat(Random, F32, 300).algorithm(Algorithm::Radix);
    let positive =
        Case { keys: Keys::from_bits(F32, case.keys.bits.iter().map(|it| it >> 2)), ..case };
    let stages = stages(&positive, Op::Argsort);
    for bits in [8, 16, 24] {
        let mut want = Vec::from_iter(0..300);
        want.sort_by_key(|&at| positive.keys.bits[at as usize] % (1 << bits));
        assert!(stages.contains(&want), "no stage is in order by the low {bits} bits");
    }
}

#[test]
fn selection_narrows_down_to_the_partition() {
    let case = Case::flat(LowHalfVaries, F32, 300);
    for (op, kth) in [(Op::Partition(100), 100), (Op::TopK(40), 39)] {
        let mut stages = stages(&case, op);
        assert_ends_as(&stages, &case, Op::Argpartition(kth));
        stages.dedup();
        assert!(stages.len() >= 2, "{op:?} shows one arrangement");
    }
}
