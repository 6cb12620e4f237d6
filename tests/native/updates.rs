//! `update_order` gives what a sort of the table as it is now would.

use fastrand::Rng;
use pollster::block_on;
use wgsort::{Column, Error, Options};

use crate::support::*;

/// Changes, removes and appends some rows. Returns those that a caller must list.
fn edit(sheet: &mut Sheet, count: usize, rng: &mut Rng) -> Vec<u32> {
    let (mut changed, before) = (Vec::new(), sheet.len());
    for _ in 0..count {
        let length = sheet.len();
        let (action, row) = (rng.u8(..6), rng.usize(..length));
        for cells in &mut sheet.0 {
            match action {
                0 => cells.resize(length + 1, rng),
                1 if length > 1 => cells.swap_remove(row),
                _ => cells.change(row, rng),
            }
        }
        // An append counts only where it takes the number of a row that was removed.
        changed.extend(Some(if action == 0 { length } else { row }).filter(|row| *row < before));
    }
    changed.into_iter().map(|row| row as u32).collect()
}

fn check_history(target: &Target, length: usize, rng: &mut Rng) {
    let (mut sheet, is_filtered) = (Sheet::random(length, rng), rng.bool());
    let (mut order, mut passes) = (Vec::new(), Vec::new());
    // The last two move more than one row in 48, from where on all are sorted.
    let mut counts = [0, 1, 3, length / 200, length / 70, length / 30, length];
    rng.shuffle(&mut counts);
    for (step, count) in [0].into_iter().chain(counts).enumerate() {
        let mut changed = edit(&mut sheet, count, rng);
        passes.resize_with(sheet.len(), || rng.u8(..8) > 0);
        (0..count / 8).for_each(|_| passes[rng.usize(..sheet.len())] ^= true);
        // With no row to place there is no work, and so no side to prove.
        let placed = rng.usize(..sheet.len());
        passes[placed] = true;
        changed.push(placed as u32);

        let passing = (0..sheet.len() as u32).filter(|row| passes[*row as usize]);
        let rows = is_filtered.then(|| passing.collect::<Vec<_>>());
        let options = on_rows(rows.as_deref());
        let what = format!("step {step}, {count} edits, {}: {}", target.name, sheet.describe());
        order = sheet.with_columns(|columns| {
            target.call(&what, |it| block_on(it.update_order(&order, columns, &changed, &options)))
        });
        assert_same(&order, &sheet.order(rows.as_deref()), &what);
    }
}

#[test]
fn random_histories_on_the_cpu() {
    let rng = &mut rng(0);
    for (length, histories) in [(1, 10), (60, 40), (700, 60), (6_000, 20), (70_000, 2)] {
        (0..histories).for_each(|_| check_history(&CPU, length, rng));
    }
}

#[test]
fn random_histories_on_the_gpu() {
    let rng = &mut rng(1);
    (0..4).for_each(|_| check_history(&PORTABLE, 700, rng));
}

#[test]
fn rows_leave_without_being_listed() {
    let sheet = Sheet::random(500, &mut rng(0));
    let (order, thirds) = (sheet.order(None), Vec::from_iter((0..500).step_by(3)));
    for rows in [None, Some(&thirds[..]), Some(&[])] {
        let options = on_rows(rows);
        let got = sheet
            .with_columns(|it| block_on(CPU.sorter().update_order(&order, it, &[900], &options)));
        assert_same(&got.unwrap(), &sheet.order(rows), &sheet.describe());
    }
}

#[test]
fn a_wrong_order_or_an_unlisted_change_loses_no_row() {
    let rng = &mut rng(0);
    for round in 0..90 {
        let mut sheet = Sheet::random(2_000, rng);
        let mut order = sheet.order(None);
        match round % 3 {
            0 => rng.shuffle(&mut order),
            1 => order.reverse(),
            _ => drop(edit(&mut sheet, 300, rng)),
        }
        order.extend([5_000, u32::MAX]);
        let changed: Vec<_> = (0..rng.usize(..30)).map(|_| rng.u32(..2_100)).collect();
        let all = Options::new();
        let mut got = sheet
            .with_columns(|it| block_on(CPU.sorter().update_order(&order, it, &changed, &all)))
            .unwrap();
        got.sort_unstable();
        assert_same(&got, &Vec::from_iter(0..sheet.len() as u32), &sheet.describe());
    }
}

#[test]
fn repeats_and_rows_that_do_not_rise_are_named() {
    let (columns, new) = ([Column::new(&[3, 1, 2])], Options::new);
    for (order, options, named) in [
        ([1, 2, 1], new(), "order[2] is 1 again"),
        ([1, 2, 0], new().rows(&[0, 2, 1]), "rows[2] is 1 after 2"),
        ([1, 2, 0], new().rows(&[1, 1]), "rows[1] is 1 after 1"),
        ([1, 2, 0], new().rows(&[0, 3]), "rows[1] is 3"),
    ] {
        let error =
            block_on(CPU.sorter().update_order(&order, &columns, &[], &options)).unwrap_err();
        let is_named = error.to_string().contains(named);
        assert!(matches!(error, Error::OutOfRange { .. }) && is_named, "{named}: {error:?}");
    }
}
