//! Groups, distinct keys and ranks.

use std::slice::from_ref;

use pollster::block_on;
use wgsort::{Nan, Nulls, Options, Ties};

use crate::support::Pattern::*;
use crate::support::*;
use crate::tables::mixed_table;

#[track_caller]
pub fn check_groups(
    targets: &[&Target],
    table: &[TableColumn],
    rows: Option<&[u32]>,
    is_kept: bool,
) {
    let options = on_rows(rows);
    let order = reference::argsort_by(table, rows);
    let offsets = reference::run_bounds(table, &order);
    with_columns(table, is_kept.then(|| CPU.sorter()), |columns| {
        for target in targets {
            let what = describe_table(target, table, rows);
            let groups = target.call(&what, |it| block_on(it.group_by(columns, &options)));
            assert_same(&groups.rows, &order, &what);
            assert_same(&groups.offsets, &offsets, &what);
            let [column] = columns else { continue };
            let distinct = target.call(&what, |it| block_on(it.unique(*column, &options)));
            let runs = offsets.windows(2).map(|run| (order[run[0] as usize], run[1] - run[0]));
            let (firsts, counts): (Vec<_>, Vec<_>) = runs.unzip();
            assert_same(&distinct.indices, &firsts, &what);
            assert_same(&distinct.counts, &counts, &what);
        }
    });
}

#[test]
fn groups_are_the_runs_that_tie() {
    for length in [0, 1, 2, 301, 20_001] {
        let table = mixed_table(length);
        for columns in [&table[..], &table[..1], &table[1..2]] {
            check_groups(&BOTH, columns, None, false);
        }
    }
    let (table, mut rng) = (mixed_table(301), rng(0));
    for chosen in [0, 9, 290] {
        let rows: Vec<_> = (0..chosen).map(|_| rng.u32(..301)).collect();
        check_groups(&BOTH, &table[2..], Some(&rows), false);
    }
    check_groups(&[&FEW_WORKGROUPS], &mixed_table(20_001)[2..], None, false);
}

#[test]
fn the_cpu_counts_few_distinct_keys_and_sorts_many() {
    let rng = &mut rng(0);
    for dtype in [U8, I16, F32, I64, F64] {
        for pattern in [SixteenDistinct, Extremes, OddOneOut, Sawtooth, Skewed, Hard] {
            for length in [30, 5000, 140_000] {
                check_groups(
                    &[&CPU],
                    &[TableColumn::new(pattern, dtype, length, rng)],
                    None,
                    false,
                );
            }
        }
    }
}

#[track_caller]
pub fn check_ranks(targets: &[&Target], column: &TableColumn, layout: &Layout, is_kept: bool) {
    let skipped =
        [TableColumn { order: Order { nan: Some(Nan::Last), ..column.order }, ..column.clone() }];
    let is_counted = |row: &u32| {
        let is_valid = column.validity.as_ref().is_none_or(|(valid, _)| valid[*row as usize] != 0);
        is_valid && !reference::is_nan(column.keys.number(*row as usize))
    };
    let mut wanted = vec![[f64::NAN; 5]; column.keys.len()];
    for row in reference::places(layout, None) {
        let rows: Vec<_> = row.into_iter().map(|at| at as u32).filter(is_counted).collect();
        let order = reference::argsort_by(&skipped, Some(&rows));
        for (run, bounds) in reference::run_bounds(&skipped, &order).windows(2).enumerate() {
            let (first, last) = (f64::from(bounds[0]), f64::from(bounds[1] - 1));
            for at in bounds[0]..bounds[1] {
                wanted[order[at as usize] as usize] =
                    [first, last, (first + last) / 2.0, run as f64, at.into()];
            }
        }
    }
    let options = match layout {
        Layout::Dense { shape, axis } => Options::new().shape(shape).axis(*axis),
        Layout::Ragged(offsets) => Options::new().offsets(offsets),
    };
    with_columns(from_ref(column), is_kept.then(|| CPU.sorter()), |columns| {
        for (at, ties) in [Ties::Min, Ties::Max, Ties::Average, Ties::Dense, Ties::Ordinal]
            .into_iter()
            .enumerate()
        {
            let want: Vec<_> = wanted.iter().map(|ranks| ranks[at].to_bits()).collect();
            for target in targets {
                let what = format!(
                    "{ties:?} of {layout:.99?} in {}",
                    describe_table(target, from_ref(column), None)
                );
                let got = target
                    .call(&what, |it| block_on(it.rank(columns[0], &options.clone().ties(ties))));
                assert_same(&got.into_iter().map(f64::to_bits).collect::<Vec<_>>(), &want, &what);
            }
        }
    });
}

#[test]
fn ranks_in_every_layout() {
    let rng = &mut rng(0);
    let ragged = Layout::Ragged(offsets_of([0, 1, 200, 0, 0, 99, 0]));
    for (layout, length) in [
        (Layout::dense(&[0], 0), 0),
        (Layout::dense(&[1], 0), 1),
        (Layout::dense(&[3, 100], 1), 300),
        (Layout::dense(&[2, 50, 3], 1), 300),
        (ragged, 300),
        (Layout::dense(&[20_001], 0), 20_001),
    ] {
        check_ranks(&BOTH, &TableColumn::new(Hard, F32, length, rng), &layout, false);
    }
}

#[test]
fn ranks_skip_nulls_and_nans_in_either_direction() {
    let (rng, flat) = (&mut rng(0), Layout::dense(&[301], 0));
    for (dtype, descending) in [(F64, true), (F64, false), (I64, true), (U8, false)] {
        let column = TableColumn::new(Extremes, dtype, 301, rng)
            .order(Order { descending, ..Order::default() });
        check_ranks(&BOTH, &column, &flat, false);
        check_ranks(&BOTH, &column.with_nulls(Nulls::Last, rng), &flat, false);
    }
    for pattern in [OddOneOut, Hard] {
        check_ranks(
            &[&CPU],
            &TableColumn::new(pattern, F64, 140_000, rng),
            &Layout::dense(&[140_000], 0),
            false,
        );
    }
}
