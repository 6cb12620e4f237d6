//! Flat sorts of 32-bit keys.

use pollster::block_on;
use wgsort::{Algorithm, Backend, Options, Sorter, Zeros};

use crate::support::Pattern::*;
use crate::support::*;

#[test]
fn every_pattern() {
    for &pattern in PATTERNS {
        for length in [300, 9_001] {
            for algorithm in ALGORITHMS {
                let case = Case::flat(pattern, F32, length).algorithm(algorithm);
                case.check(&BOTH, &[Op::SortWithIndices]);
            }
            let case = Case::flat(pattern, U32, length).algorithm(Algorithm::Radix);
            case.check(&[&CPU, &SUBGROUPS], &[Op::Sort, Op::Argsort]);
        }
        let merged_in_pairs = Case::flat(pattern, F32, 20_001).algorithm(Algorithm::Merge);
        merged_in_pairs.check(&[&PORTABLE], &[Op::SortWithIndices]);
    }
}

#[test]
fn every_call_at_awkward_lengths() {
    for length in [0, 1, 2, 3, 512, 513, 700, 1_024, 1_025, 1_536, 2_049, 4_097] {
        for algorithm in ALGORITHMS {
            Case::flat(Hard, F32, length).algorithm(algorithm).check(&BOTH, &SORTS);
        }
    }
}

#[test]
fn every_type_and_direction_on_every_algorithm() {
    for dtype in [F32, I32, U32] {
        for descending in [false, true] {
            for length in [512, 513, 700, 1_024, 1_025, 1_536, 2_049, 4_097, 65_537] {
                let case = Case::flat(Hard, dtype, length).descending(descending);
                for algorithm in FORCED {
                    case.clone().algorithm(algorithm).check(&BOTH, &[Op::SortWithIndices]);
                }
            }
        }
    }
}

#[test]
fn every_order() {
    for order in Order::all() {
        for length in [61, 5_003] {
            for algorithm in ALGORITHMS {
                let case = Case::flat(Extremes, F32, length).order(order).algorithm(algorithm);
                case.check(&BOTH, &[Op::Sort, Op::Argsort]);
            }
        }
    }
}

#[test]
fn key_bits_order_by_the_low_bits_and_keep_the_rest() {
    let widths = [(U32, &[0, 1, 8, 9, 16, 23, 32][..]), (U64, &[5, 32, 33, 64]), (U16, &[3, 12])];
    for (dtype, all_bits) in widths {
        for &bits in all_bits {
            let order =
                Order { key_bits: Some(bits), descending: bits % 2 == 1, ..Order::default() };
            for (length, algorithm) in [(200, Algorithm::Auto), (9_001, Algorithm::Radix)] {
                let case = Case::flat(Random, dtype, length).order(order).algorithm(algorithm);
                case.check(&BOTH, &[Op::Sort, Op::SortWithIndices]);
            }
        }
    }
}

#[test]
fn every_device() {
    for target in GPUS {
        for algorithm in FORCED {
            let case = Case::flat(Hard, F32, 40_001).algorithm(algorithm);
            case.check(&[target], &[Op::SortWithIndices]);
        }
    }
}

#[test]
fn both_sides_of_every_change_of_plan() {
    for algorithm in ALGORITHMS {
        let case = Case::flat(Hard, F32, 0).algorithm(algorithm);
        for op in [Op::Sort, Op::SortWithIndices] {
            let most = if algorithm == Algorithm::Radix { 200_000 } else { 40_000 };
            let layouts = PORTABLE.boundaries(&case, op, 1..=most, Layout::flat);
            assert!(!layouts.is_empty());
            layouts.into_iter().for_each(|layout| case.resized(layout).check(&[&PORTABLE], &[op]));
        }
    }
}

/// A tile is some keys for each of 128 or more threads, so it ends at a multiple of 128.
#[test]
fn both_sides_of_every_possible_tile_end() {
    for end in (128..=8_192).step_by(128) {
        for length in [end, end + 1] {
            for algorithm in [Algorithm::Auto, Algorithm::Radix] {
                let case = Case::flat(Hard, F32, length).algorithm(algorithm);
                case.check(&[&PORTABLE], &[Op::SortWithIndices]);
            }
        }
    }
}

#[test]
fn in_place_matches_the_standard_sort() {
    let keys = AroundZero.keys(F32, 9_001, &mut rng(0)).typed::<f32>();
    let mut want = keys.clone();
    want.sort_by(f32::total_cmp);
    for target in BOTH {
        let (mut got, options) = (keys.clone(), Options::new().zeros(Zeros::Signed));
        target.call("in place", |sorter| block_on(sorter.sort_in_place(&mut got, &options)));
        assert_same(&got, &want, target.name);
    }
}

#[test]
fn calls_overlap_from_many_threads() {
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                for call in 0..5 {
                    Case::flat(Hard, F32, 1_000 * call + 900 * thread).check(&BOTH, &SORTS[..3]);
                }
            });
        }
    });
}

#[test]
fn a_sorter_finds_its_own_device_and_a_call_picks_its_backend() {
    let sorter = block_on(Sorter::new());
    for backend in [Backend::Gpu, Backend::Cpu, Backend::Cpu] {
        let sorted = block_on(sorter.sort(&[3, -1, 2], &Options::new().backend(backend)));
        assert_eq!(sorted.unwrap(), [-1, 2, 3]);
    }
    assert_eq!((sorter.stats().gpu_calls, sorter.stats().cpu_calls), (1, 2));
    assert_eq!(block_on(sorter.argsort(&[3, -1, 2], &Options::new())).unwrap(), [1, 2, 0]);
}
