//! Tables ordered by several columns.

use pollster::block_on;
use wgsort::{Column, Nulls};

use crate::support::Pattern::*;
use crate::support::*;

pub fn mixed_table(length: usize) -> [TableColumn; 3] {
    let rng = &mut rng(length);
    let descending = Order { descending: true, ..Order::default() };
    [
        TableColumn::new(Sawtooth, U8, length, rng).with_nulls(Nulls::First, rng),
        TableColumn::new(Extremes, F64, length, rng).order(descending).with_nulls(Nulls::Last, rng),
        TableColumn::new(SixteenDistinct, I32, length, rng),
    ]
}

#[test]
fn mixed_columns_with_nulls() {
    for length in [0, 1, 2, 301, 20_001] {
        let table = mixed_table(length);
        for columns in 1..=table.len() {
            check_table(&BOTH, &table[..columns], None);
        }
    }
}

#[test]
fn every_type_decides_and_breaks_ties() {
    let rng = &mut rng(0);
    for dtype in DTYPES {
        let column = TableColumn::new(Hard, dtype, 301, rng);
        let other = TableColumn::new(Sawtooth, U32, 301, rng);
        check_table(&BOTH, &[column.clone(), other.clone()], None);
        check_table(&BOTH, &[other, column.with_nulls(Nulls::Last, rng)], None);
    }
}

/// On the CPU an item takes the first bits of a column that does not fit, less any that all share.
#[test]
fn a_column_that_is_cut_still_decides() {
    let rng = &mut rng(0);
    for pattern in [Hard, Sawtooth, Skewed, AroundZero, Equal] {
        for dtype in [F64, I64, U64, F32] {
            let [first, second] = [U8, I16].map(|it| TableColumn::new(Sawtooth, it, 5_000, rng));
            let cut = TableColumn::new(pattern, dtype, 5_000, rng);
            let last = TableColumn::new(Random, U8, 5_000, rng);
            for cut in [cut.clone(), cut.with_nulls(Nulls::First, rng)] {
                check_table(&[&CPU], &[first.clone(), second.clone(), cut, last.clone()], None);
            }
        }
    }
}

#[test]
fn nulls_keep_their_place_in_every_order() {
    let rng = &mut rng(0);
    for order in Order::all() {
        for nulls in [Nulls::First, Nulls::Last] {
            let first =
                TableColumn::new(Extremes, F32, 301, rng).order(order).with_nulls(nulls, rng);
            check_table(&BOTH, &[first, TableColumn::new(Random, U8, 301, rng)], None);
        }
    }
}

#[test]
fn chosen_rows_tie_in_the_order_given() {
    let (table, mut rng) = (mixed_table(5_000), rng(0));
    for chosen in [0, 1, 300, 20_001] {
        let rows: Vec<_> = (0..chosen).map(|_| rng.u32(..5_000)).collect();
        check_table(&BOTH, &table, Some(&rows));
        check_table(&BOTH, &table[2..], Some(&rows));
    }
}

#[test]
fn the_last_of_many_columns_decides() {
    let rng = &mut rng(0);
    let mut table = vec![TableColumn::new(Equal, I64, 50, rng); 20_000];
    table.push(TableColumn::new(Falling, U16, 50, rng));
    assert_eq!(check_table(&[&CPU], &table, None)[0], 49);
    check_table(&[&PORTABLE], &table[table.len() - 20..], None);
}

#[test]
fn more_tiles_than_workgroups() {
    check_table(&[&FEW_WORKGROUPS], &mixed_table(20_001), None);
}

#[track_caller]
pub fn check_pages(
    targets: &[&Target],
    table: &[TableColumn],
    rows: Option<&[u32]>,
    is_kept: bool,
) {
    let whole = reference::argsort_by(table, rows);
    let length = whole.len();
    with_columns(table, is_kept.then(|| CPU.sorter()), |columns| {
        for (skip, limit) in [
            (0, 1),
            (length / 3, 100),
            (length.saturating_sub(2), 9),
            (1, length),
            (0, length),
            (length, 1),
        ] {
            for target in targets {
                let what =
                    format!("{limit} from {skip} of {}", describe_table(target, table, rows));
                let page = on_rows(rows).skip(skip).limit(limit);
                let got = target.call(&what, |it| block_on(it.argsort_by(columns, &page)));
                assert_same(&got, &whole[skip.min(length)..length.min(skip + limit)], &what);
            }
        }
    });
}

#[test]
fn pages_are_slices_of_the_order() {
    for length in [0, 1, 2, 301, 20_001] {
        check_pages(&BOTH, &mixed_table(length), None, false);
    }
    let (table, mut rng) = (mixed_table(301), rng(0));
    let rows: Vec<_> = (0..290).map(|_| rng.u32(..301)).collect();
    check_pages(&BOTH, &table[1..], Some(&rows), false);
    check_pages(&[&FEW_WORKGROUPS], &mixed_table(20_001)[2..], None, false);
}

#[test]
fn pages_with_text_are_slices_of_the_order() {
    let rng = &mut rng(0);
    let names: Vec<_> = (0..2000).map(|_| rng.u32(..300).to_string()).collect();
    let validity: Vec<_> = (0..2000).map(|_| rng.u8(..9)).collect();
    let rows: Vec<_> = (0..1500).map(|_| rng.u32(..2000)).collect();
    let text = Column::text(&names);
    let nullable = text.validity(&validity).descending(true).nulls(Nulls::First);
    let order =
        |table: &[Column], options| block_on(CPU.sorter().argsort_by(table, &options)).unwrap();
    for keeper in [None, Some(CPU.sorter())] {
        with_columns(&mixed_table(2000), keeper, |columns| {
            let pairs = columns.iter().flat_map(|&it| [[it, text], [text, it], [nullable, it]]);
            for (table, rows) in pairs.flat_map(|it| [(it, None), (it, Some(&rows[..]))]) {
                let whole = order(&table, on_rows(rows));
                for (skip, limit) in [(0, 1), (0, 100), (700, 30), (whole.len() - 2, 9)] {
                    let page = order(&table, on_rows(rows).skip(skip).limit(limit));
                    assert_eq!(page, whole[skip..whole.len().min(skip + limit)], "from {skip}");
                }
            }
        });
    }
}

#[test]
fn pages_of_runs_that_the_cpu_splits() {
    let rng = &mut rng(0);
    for first in [OddOneOut, SixteenDistinct, Skewed, FallingSteps] {
        let table = [(first, F64), (Hard, I64)]
            .map(|(it, dtype)| TableColumn::new(it, dtype, 300_000, rng));
        check_pages(&[&CPU], &table, None, false);
    }
}
