//! Tables for `argsort_by`.

use std::any::Any;

use fastrand::Rng;
use pollster::block_on;
use wgsort::{Column, DType, Nulls, Options, Sorter};

use super::keys::with_type;
use super::patterns::SEED;
use super::{Keys, Order, Pattern, Target, assert_same, reference};

#[derive(Clone)]
pub struct TableColumn {
    pub keys: Keys,
    pub order: Order,
    pub validity: Option<(Vec<u8>, Nulls)>,
}

impl TableColumn {
    pub fn new(pattern: Pattern, dtype: DType, length: usize, rng: &mut Rng) -> Self {
        Self { keys: pattern.keys(dtype, length, rng), order: Order::default(), validity: None }
    }

    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Makes a quarter of the rows null. Any byte but 0 stands for a key.
    pub fn with_nulls(self, nulls: Nulls, rng: &mut Rng) -> Self {
        let valid = (0..self.keys.len()).map(|_| [0, 1, 2, 0xff][rng.usize(..4)]).collect();
        Self { validity: Some((valid, nulls)), ..self }
    }
}

/// Gives `work` the table as the library takes it, with its columns kept by `keeper` if there is one.
pub fn with_columns<T>(
    table: &[TableColumn],
    keeper: Option<&Sorter>,
    work: impl FnOnce(&[Column]) -> T,
) -> T {
    let typed = |keys: &Keys| with_type!(keys.dtype, K => Box::new(keys.typed::<K>()) as _);
    let arrays: Vec<Box<dyn Any>> = table.iter().map(|column| typed(&column.keys)).collect();
    let mut columns = Vec::new();
    for (TableColumn { keys, validity, .. }, array) in table.iter().zip(&arrays) {
        let column =
            with_type!(keys.dtype, K => Column::new(array.downcast_ref::<Vec<K>>().unwrap()));
        columns.push(validity.as_ref().map_or(column, |(valid, _)| column.validity(valid)));
    }
    let keep = |column: &Column| block_on(keeper?.keep(*column)).map(Some).unwrap();
    let kept: Vec<_> = columns.iter().map(keep).collect();
    for ((column, kept), TableColumn { order, validity, .. }) in
        columns.iter_mut().zip(&kept).zip(table)
    {
        *column = kept.as_ref().map_or(*column, Column::kept);
        // Some calls refuse these, even with their default values.
        if order.descending {
            *column = column.descending(true);
        }
        if let Some(nan) = order.nan {
            *column = column.nan(nan);
        }
        if order.zeros != Default::default() {
            *column = column.zeros(order.zeros);
        }
        if let Some((_, Nulls::First)) = validity {
            *column = column.nulls(Nulls::First);
        }
    }
    work(&columns)
}

/// The options for those rows, or else for all.
pub fn on_rows(rows: Option<&[u32]>) -> Options<'_> {
    rows.into_iter().fold(Options::new(), Options::rows)
}

pub fn describe_table(target: &Target, table: &[TableColumn], rows: Option<&[u32]>) -> String {
    let mut described = format!("{} rows, {:?} chosen", table[0].keys.len(), rows.map(<[_]>::len));
    for TableColumn { keys, order, validity } in table.iter().take(9) {
        let nulls = validity.as_ref().map(|(_, nulls)| nulls);
        described += &format!(", {:?} {order:?} nulls {nulls:?}", keys.dtype);
    }
    format!("a table on {}: {described} (WGSORT_SEED={})", target.name, *SEED)
}

/// Compares each target's order of a table with the reference, and returns it.
#[track_caller]
pub fn check_table(targets: &[&Target], table: &[TableColumn], rows: Option<&[u32]>) -> Vec<u32> {
    let want = reference::argsort_by(table, rows);
    with_columns(table, None, |columns| {
        for target in targets {
            let what = describe_table(target, table, rows);
            let got = target.call(&what, |it| block_on(it.argsort_by(columns, &on_rows(rows))));
            assert_same(&got, &want, &what);
        }
    });
    want
}
