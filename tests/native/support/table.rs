//! Tables for `argsort_by`.

use std::any::Any;

use fastrand::Rng;
use pollster::block_on;
use wgsort::{Column, DType, Nulls, Options};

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

/// Compares each target's order of a table with the reference, and returns it.
#[track_caller]
pub fn check_table(targets: &[&Target], table: &[TableColumn], rows: Option<&[u32]>) -> Vec<u32> {
    let typed = |keys: &Keys| with_type!(keys.dtype, K => Box::new(keys.typed::<K>()) as _);
    let arrays: Vec<Box<dyn Any>> = table.iter().map(|column| typed(&column.keys)).collect();
    let mut columns = Vec::new();
    let mut described = format!("{} rows, {:?} chosen", table[0].keys.len(), rows.map(<[_]>::len));
    for (TableColumn { keys, order, validity }, array) in table.iter().zip(&arrays) {
        let mut column =
            with_type!(keys.dtype, K => Column::new(array.downcast_ref::<Vec<K>>().unwrap()));
        column = column.descending(order.descending).nan(order.nan).zeros(order.zeros);
        if let Some((valid, nulls)) = validity {
            column = column.validity(valid).nulls(*nulls);
        }
        columns.push(column);
        let nulls = validity.as_ref().map(|(_, nulls)| nulls);
        described += &format!(", {:?} {order:?} nulls {nulls:?}", keys.dtype);
    }
    let want = reference::argsort_by(table, rows);
    for target in targets {
        let what = format!("a table on {}: {described:.900} (WGSORT_SEED={})", target.name, *SEED);
        let got = target.call(&what, |it| block_on(it.argsort_by(&columns, rows, &Options::new())));
        assert_same(&got, &want, &what);
    }
    want
}
