//! The calls on columns, on random mixes of numbers, text, nulls, NaNs and kept columns.

use fastrand::Rng;
use pollster::block_on;
use wgsort::{Nulls, Options, Ties};

use crate::support::*;

/// All rows, or else some in any order and with repeats.
fn random_rows(length: usize, rng: &mut Rng) -> Option<Vec<u32>> {
    rng.bool().then(|| (0..length * 3 / 4).map(|_| rng.u32(..length as u32)).collect())
}

/// Checks the whole order, its groups and some of its pages.
fn check_sheet(target: &Target, sheet: &Sheet, rng: &mut Rng) {
    let rows = random_rows(sheet.len(), rng);
    let (order, options) = (sheet.order(rows.as_deref()), on_rows(rows.as_deref()));
    let (length, runs) = (order.len(), order.chunk_by(|&a, &b| sheet.compare(a, b).is_eq()));
    let what = format!("{length} rows on {} of {}", target.name, sheet.describe());
    sheet.with_columns(|columns| {
        let groups = target.call(&what, |it| block_on(it.group_by(columns, &options)));
        assert_same(&groups.rows, &order, &what);
        assert_same(&groups.offsets, &offsets_of(runs.map(<[_]>::len)), &what);
        let anywhere = (rng.usize(..length), rng.usize(1..300));
        for (skip, limit) in [(0, length), (0, 20), anywhere, (length - 3, 9)] {
            let what = format!("{limit} from {skip} of {what}");
            let page = options.clone().skip(skip).limit(limit);
            let got = target.call(&what, |it| block_on(it.argsort_by(columns, &page)));
            assert_same(&got, &order[skip..length.min(skip + limit)], &what);
        }
    });
}

#[test]
fn orders_groups_and_pages() {
    let rng = &mut rng(0);
    for (target, length, sheets) in [(&CPU, 300, 60), (&CPU, 9_000, 60), (&PORTABLE, 6_000, 3)] {
        (0..sheets).for_each(|_| check_sheet(target, &Sheet::random(length, rng), rng));
    }
}

/// Past 1,024 rows, text after a column that tells most rows apart is read only for the others.
#[test]
fn later_text_decides_among_the_few_rows_that_still_tie() {
    let rng = &mut rng(0);
    for (target, length, sheets) in
        [(&CPU, 1_025, 20), (&CPU, 5_000, 20), (&CPU, 70_000, 1), (&PORTABLE, 1_500, 3)]
    {
        for _ in 0..sheets {
            let first = [Kind::Floats, Kind::Integers, Kind::Text][rng.usize(..3)];
            let columns = [
                (first, 8 * length as u32),
                (Kind::Text, 9),
                (Kind::Integers, 2),
                (Kind::Text, 40),
                (Kind::Text, 2),
            ];
            let columns = columns.map(|(kind, distinct)| Cells::new(kind, distinct, length, rng));
            check_sheet(target, &Sheet(columns.into()), rng);
        }
    }
}

#[test]
fn topk_indices_start_the_order_and_take_nans_and_nulls_last() {
    let rng = &mut rng(0);
    for (target, length, columns) in [(&CPU, 40, 80), (&CPU, 9_000, 30), (&PORTABLE, 301, 6)] {
        for _ in 0..columns {
            let mut cells = Cells::random(length, rng);
            cells.nulls = cells.nulls.and(Some(Nulls::Last));
            let (sheet, rows) = (Sheet(vec![cells]), random_rows(length, rng));
            let (cells, order) = (&sheet.0[0], sheet.order(rows.as_deref()));
            let options = on_rows(rows.as_deref()).largest(cells.descending);
            cells.with_column(|column| {
                for k in [1, rng.usize(1..order.len()), order.len(), order.len() + 7] {
                    let what = format!("the top {k} on {} of {}", target.name, cells.describe());
                    let got =
                        target.call(&what, |it| block_on(it.topk_indices(column, k, &options)));
                    assert_same(&got, &order[..k.min(order.len())], &what);
                }
            });
        }
    }
}

#[test]
fn ranks_in_groups_go_by_row() {
    let rng = &mut rng(0);
    for (target, columns) in [(&CPU, 60), (&PORTABLE, 4)] {
        for _ in 0..columns {
            let (by, cells) = (Sheet::random(301, rng), Cells::random(301, rng));
            let mut rows: Vec<_> = (0..301).filter(|_| rng.u8(..5) > 0).collect();
            rng.shuffle(&mut rows);
            let chosen = Options::new().rows(&rows);
            let groups =
                by.with_columns(|it| block_on(CPU.sorter().group_by(it, &chosen))).unwrap();
            let rank = |row: u32, ties: Ties| {
                if !rows.contains(&row) || cells.absence(row) > 0 {
                    return None;
                }
                let rivals = rows
                    .iter()
                    .filter(|it| by.compare(**it, row).is_eq() && cells.absence(**it) == 0);
                let sides = rivals.map(|rival| cells.compare(*rival, row));
                Some(match ties {
                    Ties::Min => sides.filter(|side| side.is_lt()).count() as f64,
                    _ => sides.filter(|side| side.is_le()).count() as f64 - 1.0,
                })
            };
            for ties in [Ties::Min, Ties::Max] {
                let what = format!("{ties:?} on {} of {}", target.name, cells.describe());
                let options =
                    Options::new().groups(&groups).descending(cells.descending).ties(ties);
                let got = cells.with_column(|column| {
                    target.call(&what, |it| block_on(it.rank(column, &options)))
                });
                let got: Vec<_> = got.into_iter().map(|it| (!it.is_nan()).then_some(it)).collect();
                assert_same(&got, &Vec::from_iter((0..301).map(|row| rank(row, ties))), &what);
            }
        }
    }
}
