//! Rows that the CPU splits, and works on in many steps. It pauses after each, as it does for a page.

use wgsort::Nulls;

use crate::support::Pattern::*;
use crate::support::*;

/// The longest row that is not split.
const UNSPLIT: usize = 1 << 17;
const LONG: usize = UNSPLIT + 70_001;
const QS: &[f64] = &[0.5, 0.0, 1.0, 0.25, 0.999, 0.5];

fn every_op(length: usize) -> [Op; 7] {
    let (kth, k) = (length as isize / 3, length * 3 / 10);
    let sorts = [Op::Sort, Op::Argsort, Op::SortByKey(U16)];
    [
        sorts[0],
        sorts[1],
        sorts[2],
        Op::Argpartition(kth),
        Op::TopK(40),
        Op::TopK(k),
        Op::Quantiles(QS),
    ]
}

#[test]
fn every_pattern_of_each_width() {
    let (rng, orders) = (&mut rng(0), Order::all());
    for &pattern in PATTERNS {
        for dtypes in [&[F32, U32, I32][..], &[F64, I64, U64], &[F16, Bf16, I16, U16, I8, U8]] {
            let case = Case::flat(pattern, dtypes[rng.usize(..dtypes.len())], LONG);
            case.order(orders[rng.usize(..orders.len())]).check(&[&CPU], &every_op(LONG));
        }
    }
}

#[test]
fn each_side_of_each_threshold() {
    for length in
        [24, 96, 1 << 10, 1 << 13, 1 << 16, UNSPLIT].into_iter().flat_map(|it| [it, it + 1])
    {
        for dtype in [F32, U16] {
            Case::flat(Hard, dtype, length).check(
                &[&CPU],
                &every_op(length.max(40)).map(|op| match op {
                    Op::TopK(k) => Op::TopK(k.min(length / 4)),
                    op => op,
                }),
            );
        }
    }
}

/// Each split finds most keys under one digit again.
#[test]
fn clusters_within_clusters() {
    let rng = &mut rng(0);
    let mut key =
        |at: usize| rng.u64(..) >> if at.is_multiple_of(50) { at / 50 % 4 * 17 } else { 56 };
    let bits: Vec<_> = (0..LONG).map(&mut key).collect();
    Case::of(Keys::from_bits(U64, bits)).check(&[&CPU], &every_op(LONG));
}

/// One span past the most that need no scan or chain.
#[test]
fn many_spans_are_summed() {
    let case = Case::flat(Hard, U32, 12 * 3840 + 1).algorithm(wgsort::Algorithm::Radix);
    case.check(&[&HIGHEST], &[Op::Argsort]);
}

#[test]
fn order_that_ends_at_the_edge_of_a_batch() {
    for edge in [1024, 1 << 16, LONG - 1] {
        let keys = Keys::from_numbers(F32, (0..LONG).map(|at| (at % edge) as f64));
        for descending in [false, true] {
            Case::of(keys.clone()).descending(descending).check(&[&CPU], &[Op::Sort, Op::Argsort]);
        }
    }
}

#[test]
fn long_rows_among_others() {
    let ragged = Layout::ragged([3, LONG, 0, 70_000, UNSPLIT + 1, 100]);
    for layout in [ragged, Layout::dense(&[LONG, 2], 0), Layout::dense(&[2, 9_001, 19], 1)] {
        Case::new(Hard, F32, layout).check(&[&CPU], &every_op(9_001));
    }
}

#[test]
fn more_winners_and_more_quantiles_than_a_step_holds() {
    let qs: Vec<_> = (0..70_000).map(|at| f64::from(at * 7 % 70_000) / 70_000.0).collect();
    let ops = [Op::TopK(140_000), Op::UnsortedTopK(140_000), Op::Quantiles(qs.leak())];
    Case::flat(Hard, F32, 500_000).check(&[&CPU], &ops);
    Case::new(Hard, F32, Layout::ragged([5, 9])).check(&[&CPU], &ops);
}

#[test]
fn tables_with_long_and_short_ties() {
    let (rng, length) = (&mut rng(0), 2 * LONG);
    let two = TableColumn::new(Equal, U8, length, rng).with_nulls(Nulls::First, rng);
    let others = [(Random, U16), (LowHalfVaries, F64), (Hard, F32)];
    let [short, wide, last] =
        others.map(|(pattern, dtype)| TableColumn::new(pattern, dtype, length, rng));
    let rows: Vec<_> = (0..LONG).map(|_| rng.u32(..length as u32)).collect();
    check_table(&[&CPU], &[two.clone(), wide.clone(), last.clone()], None);
    check_table(&[&CPU], &[short, two, last, wide], Some(&rows));
}
