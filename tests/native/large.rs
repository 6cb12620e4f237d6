//! Sizes and cross products that need a real GPU, and the CPU path's largest inputs.

use crate::support::Pattern::*;
use crate::support::*;

/// Runs `check` on each item in a thread of its own, since the reference takes most of the time.
fn in_parallel<T: Send>(items: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for item in items {
            scope.spawn(|| check(item));
        }
    });
}

#[test]
fn the_cpu_splits_what_outgrows_its_cache() {
    Case::flat(Skewed, U64, 1_100_000).check(&[&CPU], &[Op::Sort, Op::Argsort]);
    Case::flat(AroundZero, F32, 2_200_000).check(&[&CPU], &[Op::Sort, Op::Quantiles(&[0.1, 0.5])]);
}

#[test]
#[ignore = "too large for a software adapter"]
fn a_million_keys_on_every_algorithm() {
    in_parallel(
        [(F32, false), (F32, true), (I32, true), (U32, false), (F64, true)],
        |(dtype, down)| {
            let case = Case::flat(Hard, dtype, 1_000_003).descending(down);
            for algorithm in ALGORITHMS {
                case.clone().algorithm(algorithm).check(&[&CPU, &HIGHEST, &PORTABLE], &SORTS);
            }
        },
    );
}

#[test]
#[ignore = "too large for a software adapter"]
fn every_pattern_in_each_shape_of_sample_sort() {
    in_parallel(PATTERNS, |&pattern| {
        let (rng, orders) = (&mut rng(pattern as usize), Order::all());
        for length in [72_000, 145_000, 262_144, 1 << 19, 1 << 20, 1 << 21] {
            for dtype in [F32, F64] {
                let case =
                    Case::flat(pattern, dtype, length).order(orders[rng.usize(..orders.len())]);
                let case = case.algorithm(wgsort::Algorithm::Sample);
                case.check(&[&HIGHEST, &HIGHEST_PORTABLE, &PORTABLE], &[Op::SortWithIndices]);
            }
        }
    });
}

/// `explain` does not tell the shapes apart, so these are their limits.
#[test]
#[ignore = "too large for a software adapter"]
fn both_sides_of_each_limit_of_the_sample_sort() {
    let limits = [17_920, 72_817, 87_381, 145_635, 1 << 18, 291_271, 1 << 19, 1 << 20, 1 << 21];
    in_parallel(limits.into_iter().flat_map(|it| [it, it + 1]), |length| {
        for dtype in [F32, U64] {
            let case = Case::flat(Hard, dtype, length);
            case.check(&[&HIGHEST, &PORTABLE], &[Op::Sort, Op::SortByKey(U32)]);
        }
    });
}

/// Where spans begin to chain, tiles grow, stand-ins begin, and many rows get other tiles.
#[test]
#[ignore = "too large for a software adapter"]
fn both_sides_of_each_limit_of_the_radix_sort() {
    let flat = [12 * 3_840, 12 * 3_328, 1 << 20, (1 << 22) - 1, (1 << 23) - 1];
    let flat = flat.into_iter().flat_map(|it| [it, it + 1]).map(Layout::flat);
    let rows = [[2_047, 2_000], [2_048, 2_176], [2_048, 2_177], [5, 100_001]];
    in_parallel(flat.chain(rows.map(|shape| Layout::dense(&shape, 1))), |layout| {
        for dtype in [F32, F64] {
            let case = Case::new(Hard, dtype, layout.clone()).algorithm(wgsort::Algorithm::Radix);
            case.check(&[&HIGHEST, &SUBGROUPS], &[Op::Sort, Op::Argsort]);
        }
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn the_first_keys_of_a_long_row_at_each_change_of_plan() {
    in_parallel([(F32, 40), (F32, 100), (F32, 2_048), (F64, 100), (Bf16, 40)], |(dtype, k)| {
        let case = Case::flat(Hard, dtype, 0);
        for layout in HIGHEST.boundaries(&case, Op::TopK(k), k..=9_000_000, Layout::flat) {
            case.resized(layout).check(&[&HIGHEST], &[Op::TopK(k), Op::UnsortedTopK(k)]);
        }
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn sixteen_million_keys() {
    in_parallel([(Random, F32), (SixteenDistinct, U32), (Random, U64)], |(pattern, dtype)| {
        let ops =
            [Op::Sort, Op::Argsort, Op::SortByKey(U32), Op::TopK(100), Op::Argpartition(1 << 23)];
        Case::flat(pattern, dtype, 1 << 24).check(&[&CPU, &HIGHEST, &PORTABLE], &ops);
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn both_sides_of_the_longest_row_whose_indices_are_packed() {
    in_parallel([1 << 24, (1 << 24) + 1], |length| {
        Case::flat(Random, U16, length).check(&[&HIGHEST, &PORTABLE], &[Op::Argsort]);
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn sixty_seven_million_keys() {
    Case::flat(Random, U32, 1 << 26).check(&[&HIGHEST], &[Op::Sort, Op::SortWithIndices]);
}

#[test]
#[ignore = "too large for a software adapter"]
fn every_pattern_where_32_bit_sorts_skip_digits() {
    in_parallel(PATTERNS, |&pattern| {
        let case = Case::flat(pattern, U32, 4_200_001);
        case.check(&[&HIGHEST, &PORTABLE], &[Op::Sort, Op::Argsort]);
        let in_place = recording::Placement { in_place: true, ..Default::default() };
        let counted = recording::Placement { count: Some(40_001), ..in_place };
        recording::check_job(&HIGHEST, &case, Op::SortByKey(U32), &[in_place, counted]);
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn many_rows_on_every_algorithm() {
    let mut rng = rng(0);
    let lengths = (0..200_000).map(|row| if row == 777 { 500_000 } else { rng.usize(..9) });
    let layouts = [
        Layout::dense(&[65_536, 2], 1),
        Layout::dense(&[33, 65_537], 0),
        Layout::dense(&[1_024, 1_024], 0),
        Layout::dense(&[300, 20_001], 1),
        Layout::ragged(lengths),
    ];
    in_parallel(layouts, |layout| {
        for algorithm in ALGORITHMS {
            let case = Case::new(Hard, F32, layout.clone()).algorithm(algorithm);
            case.check(&[&HIGHEST, &PORTABLE], &[Op::SortWithIndices]);
        }
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn selection_on_batches() {
    let shapes = [([512, 8_192], 2_048), ([64, 128_000], 40), ([4_096, 256], 8), ([70_000, 9], 3)];
    in_parallel(shapes, |(shape, k)| {
        for dtype in [F32, Bf16] {
            let case = Case::new(AroundZero, dtype, Layout::dense(&shape, 1)).descending(true);
            let ops = [Op::TopK(k), Op::Partition(k as isize), Op::Quantiles(&[0.05, 0.5])];
            case.check(&[&HIGHEST, &PORTABLE], &ops);
        }
    });
}

#[test]
#[ignore = "too large for a software adapter"]
fn both_sides_of_every_change_of_plan_on_every_device() {
    in_parallel(GPUS, |target| {
        let case = Case::flat(Hard, F32, 0);
        let families: [(usize, &dyn Fn(usize) -> Layout); 3] = [
            (2_200_000, &Layout::flat),
            (40_000, &|length| Layout::dense(&[64, length], 1)),
            (300, &|rows| Layout::dense(&[rows, 20_000], 1)),
        ];
        for (most, layout) in families {
            for op in [Op::Sort, Op::SortWithIndices, Op::TopK(1), Op::Argpartition(0)] {
                for layout in target.boundaries(&case, op, 1..=most, layout) {
                    case.resized(layout).check(&[target], &[op]);
                }
            }
        }
    });
}

#[test]
#[ignore = "compiles most kernel variants"]
fn every_type_call_algorithm_and_layout() {
    let layouts = [
        Layout::flat(20_001),
        Layout::dense(&[37, 101], 1),
        Layout::dense(&[2, 4_099, 3], 1),
        Layout::ragged([3, 0, 9_001, 1, 70, 513]),
    ];
    let selections = [Op::Partition(50), Op::Argpartition(-9), Op::TopK(41), Op::UnsortedTopK(41)];
    in_parallel(DTYPES, |dtype| {
        for layout in &layouts {
            let case = Case::new(Hard, dtype, layout.clone());
            case.check(&[&HIGHEST], &selections);
            case.check(&[&HIGHEST], &[Op::Quantiles(&[0.3, 1.0])]);
            for algorithm in ALGORITHMS {
                case.clone().algorithm(algorithm).check(&[&HIGHEST], &SORTS);
            }
        }
    });
}
