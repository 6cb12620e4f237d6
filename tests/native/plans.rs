//! What `explain` promises about the work of a call.

use wgsort::{Algorithm, DType, Explanation};

use crate::support::*;

fn explain(op: Op, dtype: DType, algorithm: Algorithm, layout: Layout) -> Explanation {
    PORTABLE.explain(&Case::flat(Pattern::Equal, dtype, 0).algorithm(algorithm), op, &layout)
}

#[test]
fn a_forced_algorithm_runs_on_every_layout() {
    for (algorithm, name) in FORCED.into_iter().zip(["bitonic", "merge", "radix"]) {
        for length in [2, 300, 100_000] {
            let strided = Layout::dense(&[length, 3], 0);
            let rows = [Layout::dense(&[3, length], 1), strided, Layout::ragged([length, 0, 5])];
            for layout in [Layout::flat(length)].into_iter().chain(rows) {
                assert_eq!(explain(Op::Argsort, F32, algorithm, layout).algorithm, name);
            }
        }
    }
}

#[test]
fn short_rows_take_one_dispatch_and_no_scratch() {
    for layout in [Layout::flat(1_000), Layout::dense(&[8_192, 128], 1)] {
        let plan = explain(Op::SortWithIndices, F32, Algorithm::Auto, layout);
        assert_eq!((plan.dispatches, plan.scratch_bytes), (1, 0));
    }
}

#[test]
fn a_small_input_is_merged_in_one_step() {
    for layout in [Layout::flat(4_097), Layout::flat(17_000), Layout::dense(&[4, 3_000], 1)] {
        let plan = explain(Op::SortWithIndices, F32, Algorithm::Auto, layout);
        assert_eq!((plan.algorithm, plan.dispatches), ("merge", 2));
    }
}

#[test]
fn dispatches_do_not_grow_with_the_rows() {
    for algorithm in FORCED {
        for length in [100, 5_000] {
            let dispatches = |rows| {
                explain(Op::Argsort, F32, algorithm, Layout::dense(&[rows, length], 1)).dispatches
            };
            assert!(dispatches(6_000) <= dispatches(600), "{algorithm:?} on rows of {length}");
        }
    }
}

#[test]
fn tiles_spare_global_passes() {
    let million = explain(Op::Argsort, F32, Algorithm::Bitonic, Layout::flat(1_000_003));
    assert!(million.dispatches <= 82, "{million:?}");
    let square = explain(Op::Argsort, F32, Algorithm::Merge, Layout::dense(&[1_024, 1_024], 1));
    assert!(square.dispatches <= 2, "{square:?}");
}

#[test]
fn narrower_keys_take_fewer_dispatches() {
    let radix = |dtype| explain(Op::Argsort, dtype, Algorithm::Radix, Layout::flat(1 << 20));
    let dispatches = [U8, U16, U32, U64].map(|dtype| radix(dtype).dispatches);
    assert!(dispatches.is_sorted_by(|a, b| a < b), "{dispatches:?}");
}

#[test]
fn scratch_is_bounded_by_the_data() {
    let (flat, rows) = (Layout::flat(1 << 20), Layout::dense(&[2_048, 8_192], 1));
    let bounds = [
        (Op::Sort, F32, &flat, 1.1 * 4.0),
        (Op::Sort, F64, &flat, 1.1 * 8.0),
        (Op::Sort, F64, &Layout::flat(1 << 24), 1.1 * 8.0),
        (Op::SortByKey(U32), F32, &flat, 1.1 * 8.0),
        (Op::SortByKey(U32), F64, &flat, 1.1 * 12.0),
        (Op::Argsort, F32, &flat, 3.1 * 4.0),
        (Op::Partition(9), F32, &rows, 0.1 * 4.0),
        (Op::UnsortedTopK(2_048), F32, &rows, 0.1 * 4.0),
        (Op::UnsortedTopK(32), F32, &rows, 0.1 * 4.0),
    ];
    for (op, dtype, layout, most_per_key) in bounds {
        let bytes = explain(op, dtype, Algorithm::Auto, layout.clone()).scratch_bytes;
        let per_key = bytes as f64 / layout.total() as f64;
        assert!(per_key <= most_per_key, "{op:?} of {dtype:?} takes {per_key} bytes a key");
    }
}
