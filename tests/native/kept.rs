//! Kept columns give what their sources do, and hold GPU memory only as long as they should.

use pollster::block_on;
use wgsort::{Column, Nulls, Options, wgpu};

use crate::groups::{check_groups, check_ranks};
use crate::support::Pattern::*;
use crate::support::*;
use crate::tables::{check_pages, mixed_table};

#[test]
fn kept_columns_agree_with_their_sources() {
    let rng = &mut rng(0);
    for length in [0, 1, 301] {
        check_pages(&BOTH, &mixed_table(length), None, true);
        check_groups(&BOTH, &mixed_table(length)[1..2], None, true);
    }
    for order in Order::all() {
        let column =
            TableColumn::new(Extremes, F32, 301, rng).order(order).with_nulls(Nulls::First, rng);
        check_groups(&[&CPU], &[column], Some(&[7, 300, 7, 1, 2]), true);
    }
    for dtype in [F32, I32] {
        let column = TableColumn::new(Extremes, dtype, 301, rng).with_nulls(Nulls::Last, rng);
        check_ranks(&BOTH, &column, &Layout::dense(&[301], 0), true);
    }
    check_pages(&[&CPU], &mixed_table(140_000), None, true);
}

#[test]
fn a_kept_column_stays_until_it_is_trimmed_or_dropped() {
    let sorter = gpu_sorter(&request_device(wgpu::Limits::default(), false));
    let keys: Vec<_> = (0..301).map(|at| f64::from(at * 5 % 301)).collect();
    let kept = block_on(CPU.sorter().keep(&keys)).unwrap();
    let median = || block_on(sorter.quantiles(&kept, &[0.5], &Options::new())).unwrap();
    let held = || sorter.stats().gpu_bytes;

    assert_eq!(median(), [150.0]);
    sorter.trim();
    assert_eq!(held(), 0);
    assert_eq!(median(), [150.0]);
    assert_eq!(
        block_on(sorter.argsort_by(&[Column::kept(&kept)], &Options::new())).unwrap()[1],
        241
    );
    let (before, clone) = (held(), kept.clone());
    drop(kept);
    assert_eq!(held(), before);
    drop(clone);
    // Its numbers and its ranks, of 16 bits each.
    assert_eq!(before - held(), 301 * 8 + (301 * 2u64).next_multiple_of(4));
}
