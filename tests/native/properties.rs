//! Random calls. A failure prints the seed that replays it.

use fastrand::Rng;
use wgsort::Nulls;

use crate::support::*;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Every order of magnitude up to `most` is as likely as any other.
fn size(rng: &mut Rng, most: usize) -> usize {
    ((most + 2) as f64).powf(rng.f64()) as usize - 1
}

/// A layout of at most about `most` keys, and the length of its axis if it has one.
fn layout(rng: &mut Rng, most: usize) -> (Layout, Option<usize>) {
    let length = size(rng, most);
    let rows = size(rng, (most / (length + 1)).min(2_000)) + 1;
    let inner = size(rng, rows - 1) + 1;
    let layout = match rng.usize(..4) {
        0 => Layout::flat(length),
        1 => Layout::dense(&[rows, length], -1),
        2 => Layout::dense(&[rows / inner, length, inner], 1),
        _ => return (Layout::ragged((0..rows).map(|_| size(rng, length))), None),
    };
    (layout, Some(length))
}

fn call(rng: &mut Rng, most: usize) -> (Case, Op) {
    let (dtype, pattern) = (pick(rng, &DTYPES), pick(rng, PATTERNS));
    let (layout, length) = layout(rng, most);
    let length = length.unwrap_or(70);
    let k = size(rng, length).min(length);
    let kth = rng.isize(-(length as isize)..length.max(1) as isize);
    let op = match rng.usize(..9) {
        0 => Op::SortByKey(pick(rng, &[U8, U16, U32, U64])),
        1..=3 => pick(rng, &SORTS[..3]),
        4 => Op::Partition(kth),
        5 => Op::Argpartition(kth),
        6 => Op::TopK(k),
        7 => Op::UnsortedTopK(k),
        _ => Op::Quantiles((0..size(rng, 40)).map(|_| rng.f64()).collect::<Vec<_>>().leak()),
    };
    let mut order = pick(rng, &Order::all());
    if op.is_sort() && matches!(dtype, U8 | U16 | U32 | U64) && rng.bool() {
        order.key_bits = Some(rng.u32(..=Keys::width(dtype) as u32));
    }
    let case = Case::new(pattern, dtype, layout).order(order);
    (case.algorithm(pick(rng, &ALGORITHMS)), op)
}

fn check_calls(targets: &[&Target], count: usize, most: usize) {
    for stream in 0..count {
        let (case, op) = call(&mut rng(stream), most);
        case.check(targets, &[op]);
    }
}

fn check_tables(targets: &[&Target], count: usize, most: usize) {
    for stream in 0..count {
        let rng = &mut rng(stream);
        let length = size(rng, most) + 1;
        let column = |rng: &mut Rng| {
            let column = TableColumn::new(pick(rng, PATTERNS), pick(rng, &DTYPES), length, rng);
            let column = column.order(pick(rng, &Order::all()));
            let nulls = pick(rng, &[Nulls::First, Nulls::Last]);
            if rng.bool() { column.with_nulls(nulls, rng) } else { column }
        };
        let table: Vec<_> = (0..rng.usize(1..=4)).map(|_| column(rng)).collect();
        let rows: Vec<_> = (0..size(rng, most)).map(|_| rng.u32(..length as u32)).collect();
        check_table(targets, &table, rng.bool().then_some(&rows));
    }
}

#[test]
fn calls_on_the_cpu() {
    check_calls(&[&CPU], 5_000, 20_000);
}

#[test]
fn tables_on_the_cpu() {
    check_tables(&[&CPU], 1_000, 10_000);
}

#[test]
fn calls_on_the_gpu() {
    check_calls(&[&PORTABLE], 40, 20_000);
}

#[test]
fn tables_on_the_gpu() {
    check_tables(&[&PORTABLE], 10, 10_000);
}

#[test]
#[ignore = "compiles most kernel variants on every device"]
fn calls_and_tables_on_every_device() {
    std::thread::scope(|scope| {
        for target in GPUS {
            scope.spawn(move || check_calls(&[target], 300, 200_000));
            scope.spawn(move || check_tables(&[target], 30, 100_000));
        }
    });
}
