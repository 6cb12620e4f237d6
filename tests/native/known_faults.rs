//! Faults that GPU sorts have been known to ship. The answers are written out, so these tests also
//! hold the reference to account.

use wgsort::{Algorithm, DType, Nulls, Zeros};

use crate::support::Pattern::*;
use crate::support::*;

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;

fn case<const N: usize>(dtype: DType, numbers: [impl Into<f64>; N]) -> Case {
    Case::of(Keys::from_numbers(dtype, numbers.map(Into::into)))
}

/// `want` is the indices if the operation gives them, and otherwise its one array.
#[track_caller]
fn expect(case: &Case, op: Op, want: impl IntoIterator<Item = impl Into<f64>>) {
    let answer = reference::Reference::new(case).answer(op);
    let first = answer.arrays().into_iter().find_map(|(_, array)| array).unwrap();
    let want = Keys::from_numbers(first.dtype, want.into_iter().map(Into::into));
    assert_same(&first.bits, &want.bits, "the reference");
    BOTH.iter().for_each(|target| case.expect(target, op, &answer));
}

#[test]
fn nan_is_no_wall() {
    expect(&case(F32, [7.0, 3.0, NAN, 1.0, 5.0]), Op::Sort, [1.0, 3.0, 5.0, 7.0, NAN]);
}

#[test]
fn nan_with_a_sign_goes_last() {
    let keys = Keys::from_bits(F32, [0xffc0_0000, 0x4000_0000, 0xff80_0000]);
    expect(&Case::of(keys), Op::Argsort, [2, 1, 0]);
}

#[test]
fn nan_goes_last_in_every_float_type() {
    for dtype in [F16, Bf16, F64] {
        expect(&case(dtype, [NAN, 0.5, -0.5]), Op::Sort, [-0.5, 0.5, NAN]);
    }
}

#[test]
fn padding_never_wins() {
    expect(&case(F32, [NAN, 5.0, NAN, 1.0, 6.0]).descending(true), Op::TopK(4), [4, 1, 3, 0]);
    let lowest = case(F32, [-INFINITY, -INFINITY, 4.0, -INFINITY, -INFINITY]);
    expect(&lowest.descending(true), Op::TopK(3), [2, 0, 1]);
}

#[test]
fn zeros_tie_unless_signed() {
    for algorithm in ALGORITHMS {
        let zeros = case(F32, [0.0, -0.0, -1.0, 0.0, -0.0]).algorithm(algorithm);
        expect(&zeros, Op::Argsort, [2, 0, 1, 3, 4]);
        expect(&zeros, Op::Sort, [-1.0, 0.0, -0.0, 0.0, -0.0]);
        let signed = zeros.order(Order { zeros: Zeros::Signed, ..Order::default() });
        expect(&signed, Op::Argsort, [2, 1, 4, 0, 3]);
    }
}

#[test]
fn descending_is_not_negating() {
    let keys = case(I32, [9, i32::MIN, -1, 4]);
    expect(&keys, Op::Partition(1), [i32::MIN, -1, 9, 4]);
    expect(&keys.descending(true), Op::Partition(1), [9, 4, i32::MIN, -1]);
}

#[test]
fn descending_is_not_reversing() {
    expect(&case(F32, [3, 3, 1, 3]).descending(true), Op::Argsort, [0, 1, 3, 2]);
    let rows = case(F32, [3, 3, 1, 3, 3, 3, 1, 3]).layout(Layout::dense(&[2, 4], 1));
    expect(&rows.descending(true), Op::Argsort, [0, 1, 3, 2].repeat(2));
}

#[test]
fn the_lower_index_wins_a_tie() {
    for k in 1..=3 {
        let ties = case(F32, [4, 9, 2, 9, 9]).descending(true);
        expect(&ties, Op::TopK(k), [1, 3, 4][..k].to_vec());
    }
}

#[test]
fn candidates_outgrow_any_cache() {
    let close = Keys::from_numbers(F32, (0..20_000).map(|at| 1.0 + f64::from(at) / 8_388_608.0));
    expect(&Case::of(close).descending(true), Op::TopK(3), [19_999, 19_998, 19_997]);
}

#[test]
fn ramps_past_thresholds_and_after_larger_calls() {
    for length in [1_025, 32_769, 1_001_000, 257] {
        expect(&Case::flat(Falling, F32, length as usize), Op::Sort, 1..=length);
    }
}

/// Only a call of nearly the same size gets the pooled buffers of the last one.
#[test]
fn scratch_that_another_call_filled_does_not_show() {
    for length in [40_900, 40_001] {
        for layout in [Layout::flat(length), Layout::ragged([3, 700, length - 703])] {
            let case = Case::new(Hard, F32, layout);
            case.check(&BOTH, &[Op::Argsort, Op::Argpartition(500), Op::TopK(40)]);
            case.algorithm(Algorithm::Radix).check(&BOTH, &[Op::Argsort]);
        }
    }
}

#[test]
fn more_rows_than_one_dispatch_dimension() {
    let rows = Case::of(Keys::of(&[1u32, 0].repeat(65_536)));
    expect(&rows.layout(Layout::dense(&[65_536, 2], 1)), Op::Sort, [0, 1].repeat(65_536));
}

#[test]
fn each_row_keeps_its_own_keys() {
    let cube = case(F32, [8, 1, 3, 6, 2, 7, 9, 0]).layout(Layout::dense(&[2, 2, 2], 1));
    expect(&cube, Op::Sort, [3, 1, 8, 6, 2, 0, 9, 7]);
}

#[test]
fn an_empty_dimension_gives_empty_results() {
    expect(&Case::new(Equal, F32, Layout::dense(&[0, 1_024], 1)), Op::SortWithIndices, [0; 0]);
}

#[test]
fn ragged_rows_are_stable() {
    let rows = case(F32, [2, 2, 1, 5, 5]).layout(Layout::Ragged(vec![0, 3, 5]));
    expect(&rows, Op::Argsort, [2, 0, 1, 0, 1]);
}

#[test]
fn one_rank_does_not_disturb_another() {
    let mut keys = Rising.keys(F32, 101, &mut rng(0));
    rng(0).shuffle(&mut keys.bits);
    expect(&Case::of(keys), Op::Quantiles(&[0.0, 0.05, 0.95, 1.0]), [0, 5, 95, 100]);
}

#[test]
fn a_quantile_beside_an_infinity_is_not_nan() {
    expect(&case(F32, [1.0, INFINITY, -INFINITY]), Op::Quantiles(&[0.25, 0.5]), [-INFINITY, 1.0]);
}

#[test]
fn null_is_not_an_extreme_key() {
    let validity = Some((vec![0, 1, 1, 1], Nulls::Last));
    let column =
        TableColumn { keys: Keys::of(&[0u8, 255, 9, 255]), order: Order::default(), validity };
    assert_eq!(check_table(&BOTH, &[column], None), [2, 1, 3, 0]);
}

#[test]
fn the_result_is_written_when_every_pass_is_skipped() {
    let no_bits = Order { key_bits: Some(0), ..Order::default() };
    for algorithm in [Algorithm::Auto, Algorithm::Radix] {
        let equal = [U32, U64].map(|dtype| Case::flat(Equal, dtype, 100_000));
        for case in equal.into_iter().chain([Case::flat(Random, U32, 100_000).order(no_bits)]) {
            expect(&case.algorithm(algorithm), Op::Argsort, 0..100_000);
        }
    }
}

#[test]
fn data_need_not_be_whole_words() {
    let three = case(U16, [9, 1, 5]);
    expect(&three, Op::Sort, [1, 5, 9]);
    recording::check_job(&PORTABLE, &three, Op::Sort, &[Default::default()]);
}

#[test]
#[ignore = "only real hardware races"]
fn no_race_shows_in_200_runs() {
    for algorithm in ALGORITHMS {
        let case = Case::flat(Sawtooth, U32, 50_000).algorithm(algorithm);
        case.check(&[&SUBGROUPS, &PORTABLE, &HIGHEST].repeat(200), &[Op::Argsort]);
    }
    let rows = Case::new(Sawtooth, U32, Layout::dense(&[64, 4_000], 1));
    rows.check(&[&HIGHEST; 200], &[Op::Argpartition(2_000), Op::TopK(900)]);
}

#[test]
fn k_may_far_exceed_a_short_ragged_row() {
    for k in [1_000, 5_000, 40_000] {
        let rows = case(F32, [1, 2, 3]).layout(Layout::Ragged(vec![0, 3])).descending(true);
        let padding = std::iter::repeat_n(wgsort::NO_INDEX, k - 3);
        expect(&rows, Op::TopK(k), [2, 1, 0].into_iter().chain(padding));
        recording::check_job(&PORTABLE, &rows, Op::TopK(k), &[Default::default()]);
    }
}
