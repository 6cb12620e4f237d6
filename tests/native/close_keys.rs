//! Keys that lie close together, which the CPU sorts and ranks by counting.

use std::slice::from_ref;

use crate::groups::check_ranks;
use crate::support::*;

#[track_caller]
fn check(keys: Keys, order: Order) {
    let layout = Layout::flat(keys.len());
    Case::of(keys.clone()).order(order).check(&[&CPU], &[Op::Sort, Op::Argsort]);
    let column = TableColumn { keys, order, validity: None };
    check_table(&[&CPU], from_ref(&column), None);
    check_ranks(&[&CPU], &column.order(Order { nan: None, ..order }), &layout, false);
}

/// Counting takes 1,024 keys or more, and as many bits as their number has, up to 16.
#[test]
fn each_side_of_the_fewest_keys_and_of_the_most_bits() {
    let (rng, orders) = (&mut rng(0), Order::all());
    for (length, bits) in
        [(1023, 3), (1024, 0), (1024, 10), (1024, 11), (140_000, 16), (140_000, 17)]
    {
        for dtype in DTYPES {
            let room = (Keys::width(dtype) as u32).saturating_sub(bits);
            let (shift, least) = (rng.u32(..=room), rng.u64(..));
            let key = |_| least.wrapping_add(rng.u64(..1 << bits) << shift);
            let keys = Keys::from_bits(dtype, (0..length).map(key));
            check(keys, orders[rng.usize(..orders.len())]);
        }
    }
}

#[test]
fn one_far_key_anywhere() {
    for at in [0, 7, 8, 1024, 1 << 16, 69_999] {
        let key = |row| if row == at { 1e15 } else { f64::from(row * 7 % 5) };
        check(Keys::from_numbers(I64, (0..70_000).map(key)), Order::default());
    }
}

/// Infinity shares all the bits that vary here with NaN, and each zero its code with the other.
#[test]
fn few_floats_with_zeros_infinities_and_nans() {
    let rng = &mut rng(0);
    let lists: [&[f64]; 3] =
        [&[f64::INFINITY, 2f64.powi(127)], &[-0.0, 0.0, -2.0, 1.0, 3.0], &[f64::NAN, 1.0, -0.0]];
    for (numbers, dtype) in lists.into_iter().flat_map(|it| [F32, F64, Bf16].map(|of| (it, of))) {
        let length = if dtype == Bf16 { 1 << 16 } else { 5000 };
        for order in Order::all() {
            let keys = (0..length).map(|_| numbers[rng.usize(..numbers.len())]);
            check(Keys::from_numbers(dtype, keys), order);
        }
    }
}

#[test]
fn counted_rows_among_others() {
    let key =
        |at: u64| if (2000..4000).contains(&at) { at.pow(5) } else { at * 7 % (3 + at / 4000) };
    let keys = Keys::from_bits(U64, (0..8000).map(key));
    let layout = Layout::ragged([2000, 2000, 10, 3990]);
    Case::of(keys.clone()).layout(layout.clone()).check(&[&CPU], &[Op::Sort, Op::Argsort]);
    let column = TableColumn { keys, order: Order::default(), validity: None };
    check_ranks(&[&CPU], &column, &layout, false);
}
