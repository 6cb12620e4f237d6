//! Partitions, top-k and quantiles.

use crate::support::Pattern::*;
use crate::support::*;

const QS: &[f64] = &[0.5, 0.0, 1.0, 0.25, 0.999, 0.5, 1e-9];

/// Each kind of selection, around one rank.
fn selections(rank: usize) -> [Op; 5] {
    let kth = rank as isize;
    let k = rank + 1;
    [Op::Partition(kth), Op::Argpartition(kth), Op::TopK(k), Op::UnsortedTopK(k), Op::Quantiles(QS)]
}

/// Short rows, many middling rows and a few long ones, with their length.
fn shapes() -> [(Layout, usize); 3] {
    [[33, 100], [70, 1_100], [2, 40_001]].map(|shape| (Layout::dense(&shape, 1), shape[1]))
}

#[test]
fn the_first_middle_and_last_rank() {
    for (layout, length) in shapes() {
        let case = Case::new(Hard, F32, layout).descending(true);
        case.check(&BOTH, &[Op::TopK(0), Op::Argpartition(-1), Op::Partition(-(length as isize))]);
        for rank in [0, length / 2, length - 1] {
            case.check(&BOTH, &selections(rank));
        }
    }
}

/// `LowHalfVaries` and the equal patterns leave more candidates than any cache holds.
#[test]
fn every_pattern() {
    for &pattern in PATTERNS {
        for (layout, length) in shapes() {
            let ops =
                [Op::Argpartition(length as isize / 3), Op::TopK(40), Op::Quantiles(&QS[..3])];
            Case::new(pattern, F32, layout).check(&BOTH, &ops);
        }
    }
}

#[test]
fn every_order() {
    for order in Order::all() {
        for length in [61, 9_001] {
            let case = Case::flat(Extremes, F32, length).order(order);
            case.check(&BOTH, &[Op::Partition(length as isize / 2), Op::TopK(length / 2)]);
        }
    }
}

#[test]
fn strided_axes() {
    for (shape, length) in [([2, 50, 37], 50), ([2, 1_100, 19], 1_100), ([1, 20_001, 3], 20_001)] {
        Case::new(Hard, F32, Layout::dense(&shape, 1)).check(&BOTH, &selections(length / 3));
    }
}

#[test]
fn ragged_rows_some_too_short() {
    let lengths = [0, 1, 7, 8, 9, 0, 100, 512, 513, 3_000, 20_001, 2, 0];
    let case = Case::new(Hard, F32, Layout::ragged(lengths));
    for rank in [0, 8, 600] {
        case.check(&BOTH, &selections(rank));
    }
    case.check(&BOTH, &[Op::Partition(-8), Op::Argpartition(-513), Op::Argpartition(1 << 30)]);
    Case::new(Hard, F32, Layout::ragged([2, 1])).check(&BOTH, &[Op::TopK(5), Op::UnsortedTopK(5)]);
}

#[test]
fn every_device() {
    for target in GPUS {
        for (layout, _) in shapes() {
            Case::new(Hard, F32, layout).check(&[target], &[Op::UnsortedTopK(40)]);
        }
    }
}

#[test]
fn both_sides_of_every_change_of_plan() {
    let case = Case::flat(Hard, F32, 0);
    let families: [(usize, &dyn Fn(usize) -> Layout); 4] = [
        (140_000, &Layout::flat),
        (5_000, &|length| Layout::dense(&[70, length], 1)),
        (20_000, &|length| Layout::dense(&[length, 5], 0)),
        (40_000, &|length| Layout::ragged([1, length, 0])),
    ];
    for (most, layout) in families {
        for op in [Op::TopK(8), Op::Argpartition(7)] {
            for layout in PORTABLE.boundaries(&case, op, 8..=most, layout) {
                case.resized(layout).check(&[&PORTABLE], &[op]);
            }
        }
    }
}

#[test]
fn lengths_and_ks_around_powers_of_two() {
    let long = Case::flat(Hard, F32, 9_001);
    for size in (1..=13).flat_map(|power| [1 << power, (1 << power) + 1]) {
        let ops = [Op::TopK(2), Op::Argpartition(size as isize / 2)];
        Case::new(Hard, F32, Layout::dense(&[5, size], 1)).check(&BOTH, &ops);
        long.check(&BOTH, &[Op::TopK(size)]);
    }
}

#[test]
fn no_quantiles_and_very_many() {
    let many: Vec<_> = (0..=1_000).map(|step| f64::from(step) / 1_000.0).collect();
    let ops = [Op::Quantiles(&[]), Op::Quantiles(many.leak())];
    for layout in [Layout::flat(20_001), Layout::dense(&[90, 3], 0), Layout::ragged([5, 0, 700])] {
        Case::new(Hard, F32, layout).check(&BOTH, &ops);
    }
}

#[test]
fn any_number_of_quantiles() {
    let case = Case::flat(Hard, F32, 20_001);
    for count in 1..=17 {
        let qs: Vec<_> = (0..count).map(|step| f64::from(step) / f64::from(count)).collect();
        case.check(&BOTH, &[Op::Quantiles(qs.leak())]);
    }
}

#[test]
fn quantiles_between_extreme_numbers() {
    let (max, infinity) = (f64::MAX, f64::INFINITY);
    let rows = [[-max, max], [infinity, infinity], [-infinity, infinity], [1.0, infinity]];
    let case = Case::of(Keys::of(rows.as_flattened())).layout(Layout::dense(&[4, 2], 1));
    let values = Some(Keys::of(&[0.0, infinity, f64::NAN, infinity]));
    for target in BOTH {
        let want = Answer { values: values.clone(), ..Answer::default() };
        case.expect(target, Op::Quantiles(&[0.5]), &want);
    }
}
