//! Orders table rows by several columns: one stable sort a column, the last column first.

use super::Slot;
use super::builder::{Builder, Pair, Source};
use super::layout::Layout;
use super::params::*;
use crate::request::{Algorithm, Column, DType, Encoding, Input, Nulls, Order, Output};

impl Builder<'_> {
    pub fn argsort_by(&mut self, layout: &Layout, columns: &[Column], selection: bool) {
        let mut order = selection.then_some(Slot::Input(Input::Selection));
        for (at, column) in columns.iter().enumerate().rev() {
            let validity = Slot::Input(Input::Validity(at));
            let mode = if column.nulls.is_some() { GATHER_NULLABLE } else { GATHER_PLAIN };
            self.set_encoding(column.encoding);
            self.reorder(layout, Slot::Input(Input::Column(at)), mode, validity, &mut order);
            if let Some(nulls) = column.nulls {
                let by_flag = Order { descending: nulls == Nulls::Last, ..Order::default() };
                self.set_encoding(Encoding::new(DType::U8, by_flag));
                self.reorder(layout, validity, GATHER_FLAGS, validity, &mut order);
            }
        }
    }

    /// Sorts the rows in `order`, or all rows if there is none yet, by their elements of `column`.
    fn reorder(
        &mut self,
        layout: &Layout,
        column: Slot,
        mode: u32,
        validity: Slot,
        order: &mut Option<Slot>,
    ) {
        let result = Pair { keys: None, payload: Some(Slot::Output(Output::Indices)) };
        let mut pair = Pair { keys: Some(column), payload: *order };
        self.scoped(|builder| {
            if pair.payload.is_some() || mode != GATHER_PLAIN {
                let bits = builder.encoding.dtype.bits();
                let keys =
                    builder.words((u64::from(layout.rows.total()) * u64::from(bits)).div_ceil(32));
                let mut gather = builder.gather(layout, pair, keys, bits);
                gather.params.mode = mode;
                gather.table = (mode == GATHER_NULLABLE).then_some(validity);
                builder.push(&gather);
                pair.keys = Some(keys);
            }
            let payload = if pair.payload.is_some() { VALUES } else { INDICES };
            builder.sort(layout, Source { pair, packed: true, payload }, result, Algorithm::Auto);
        });
        *order = result.payload;
    }
}
