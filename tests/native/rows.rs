//! Sorts along an axis and over ragged rows.

use wgsort::Algorithm;

use crate::support::Pattern::*;
use crate::support::*;

#[test]
fn every_axis() {
    for shape in [&[2, 513, 3][..], &[3, 5, 70, 4]] {
        for axis in 0..shape.len() as isize {
            for algorithm in ALGORITHMS {
                for (dtype, descending) in [(F32, false), (F32, true), (I32, true), (U32, false)] {
                    let case = Case::new(Hard, dtype, Layout::dense(shape, axis));
                    let case = case.descending(descending).algorithm(algorithm);
                    case.check(&BOTH, &[Op::SortWithIndices]);
                }
            }
        }
    }
}

#[test]
fn negative_axes_count_from_the_end() {
    for axis in -3..0 {
        Case::new(Hard, F32, Layout::dense(&[4, 5, 6], axis)).check(&BOTH, &[Op::SortWithIndices]);
    }
}

#[test]
fn every_call_on_short_and_long_rows() {
    for (shape, axis) in [([37, 100], 1), ([100, 37], 0), ([3, 9_001], 1), ([9_001, 3], 0)] {
        Case::new(Hard, F32, Layout::dense(&shape, axis)).check(&BOTH, &SORTS);
    }
}

#[test]
fn long_rows_on_every_algorithm() {
    for algorithm in FORCED {
        for layout in [Layout::dense(&[5, 9_001], 1), Layout::dense(&[2, 5_001, 3], 1)] {
            let case = Case::new(Hard, F32, layout).algorithm(algorithm);
            case.check(&[&PORTABLE, &FEW_WORKGROUPS], &[Op::SortWithIndices]);
        }
    }
}

/// A workgroup then goes on from a row's short last span to a full one.
#[test]
fn few_workgroups_merge_small_inputs() {
    for shape in [[1, 4_097], [5, 1_301], [2, 12_001]] {
        let case = Case::new(Hard, F32, Layout::dense(&shape, 1));
        case.check(&[&FEW_WORKGROUPS, &PORTABLE], &[Op::Sort, Op::Argsort]);
    }
}

#[test]
fn rows_long_enough_for_radix_to_scan_its_counts() {
    for layout in [Layout::dense(&[2, 200_001], 1), Layout::ragged([9_001, 0, 200_001, 5])] {
        Case::new(Hard, F32, layout).algorithm(Algorithm::Radix).check(&BOTH, &[Op::Argsort]);
    }
}

#[test]
fn short_rows_of_many_lengths() {
    let near_powers = (5..=11).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
    for length in (1..=26).chain(near_powers) {
        let rows = 9_000 / length + 1;
        for layout in [Layout::dense(&[rows, length], 1), Layout::dense(&[length, rows], 0)] {
            Case::new(Hard, F32, layout).check(&BOTH, &[Op::SortWithIndices]);
        }
    }
}

/// Inputs that can fill a GPU get larger tiles, which `explain` does not show.
#[test]
fn enough_rows_for_the_larger_tiles() {
    let case = Case::flat(Hard, F32, 0).algorithm(Algorithm::Merge);
    let rows = |length: usize| Layout::dense(&[300_000 / length, length], 1);
    for target in [&PORTABLE, &HIGHEST] {
        let boundaries = target.boundaries(&case, Op::Argsort, 1_000..=9_000, rows);
        for layout in boundaries.into_iter().take(2).chain([rows(100)]) {
            case.resized(layout).check(&[target], &[Op::Argsort]);
        }
    }
}

#[test]
fn rows_whose_digits_are_constant_only_within_each() {
    let keys = (0..4u64).flat_map(|row| (0..5_000).map(move |at| (at * 77 % 251) << (8 * row)));
    let case = Case::of(Keys::from_bits(U32, keys)).algorithm(Algorithm::Radix);
    case.layout(Layout::dense(&[4, 5_000], 1)).check(&BOTH, &[Op::Sort, Op::SortWithIndices]);
}

#[test]
fn both_sides_of_every_change_of_plan() {
    let case = Case::flat(Hard, F32, 0);
    let families: [(usize, &dyn Fn(usize) -> Layout); 4] = [
        (40_000, &|length| Layout::dense(&[3, length], 1)),
        (40_000, &|length| Layout::dense(&[length, 3], 0)),
        (600, &|rows| Layout::dense(&[300, rows], 0)),
        (40_000, &|length| Layout::ragged([1, length, 0])),
    ];
    for (most, layout) in families {
        for layout in PORTABLE.boundaries(&case, Op::SortWithIndices, 1..=most, layout) {
            case.resized(layout).check(&[&PORTABLE], &[Op::SortWithIndices]);
        }
    }
}

#[test]
fn more_rows_than_workgroups_in_a_dispatch() {
    for algorithm in [Algorithm::Auto, Algorithm::Bitonic, Algorithm::Merge] {
        let case = Case::new(Hard, F32, Layout::dense(&[65_537, 3], 1)).algorithm(algorithm);
        case.check(&BOTH, &[Op::SortWithIndices]);
    }
    for algorithm in ALGORITHMS {
        for layout in [Layout::dense(&[41, 700], 1), Layout::ragged((0..60).map(|row| row * row))] {
            let case = Case::new(Hard, F32, layout).algorithm(algorithm);
            case.check(&[&FEW_WORKGROUPS], &[Op::SortWithIndices]);
        }
    }
}

#[test]
fn ragged_rows_on_every_algorithm() {
    let near_powers =
        (0..=13).flat_map(|power| [(1 << power) - 1, 0, 1 << power, (1 << power) + 1]);
    let layouts = [
        Layout::ragged(near_powers),
        Layout::ragged([0, 0, 5, 0, 0]),
        Layout::ragged([9_001]),
        Layout::ragged([1; 50]),
    ];
    for layout in layouts {
        for algorithm in ALGORITHMS {
            for (dtype, descending) in [(F32, false), (I32, true)] {
                let case = Case::new(Hard, dtype, layout.clone()).descending(descending);
                case.algorithm(algorithm).check(&BOTH, &[Op::SortWithIndices]);
            }
        }
    }
}

#[test]
fn one_long_row_among_many_tiny_ones() {
    let mut rng = rng(0);
    let lengths = (0..70_000).map(|row| if row == 31_337 { 20_001 } else { rng.usize(..3) });
    Case::new(Hard, F32, Layout::ragged(lengths)).check(&BOTH, &SORTS);
}

/// Enough keys to fill a GPU, in rows so short on average that their tile holds only 2,304.
#[test]
fn rows_around_the_tile_of_short_ragged_rows() {
    let mut rng = rng(0);
    let lengths = (0..9_000).map(|_| rng.usize(..=64)).chain([2_303, 2_304, 2_305, 4_000]);
    Case::new(Hard, F32, Layout::ragged(lengths)).check(&BOTH, &[Op::SortWithIndices]);
}

/// One thread lists a long row's spans, unless they are a large part of all.
#[test]
fn long_ragged_rows_beside_huge_ones() {
    let lengths = [[9_001; 12].as_slice(), &[70_001, 3, 50_001]].concat();
    Case::new(Hard, F32, Layout::ragged(lengths)).check(&BOTH, &[Op::SortWithIndices]);
}

#[test]
fn empty_arrays_rows_and_dimensions() {
    let dense = [([0, 1_024], 1), ([0, 1_024], 0), ([1_024, 0], 1), ([1_024, 0], 0)];
    let dense = dense.map(|(shape, axis)| Layout::dense(&shape, axis));
    for layout in dense.into_iter().chain([Layout::ragged([]), Layout::ragged([0, 0, 0])]) {
        let case = Case::new(Hard, F32, layout);
        case.check(&BOTH, &SORTS);
        case.check(&BOTH, &[Op::Partition(0), Op::TopK(0), Op::Quantiles(&[0.5, 1.0])]);
    }
    Case::new(Hard, F32, Layout::ragged([0, 0, 0])).check(&BOTH, &[Op::TopK(2)]);
}
