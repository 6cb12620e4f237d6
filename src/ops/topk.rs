//! The first `k` keys of each row's order, with their indices. "Largest" is a descending order.

use std::sync::Arc;

use super::arguments::{Argument, Arguments, BACKEND, Form};
use super::keys::{self, DTYPE, KEYS, KEYS_SLOT, Keys, NAN, ROWS, ZEROS};
use super::request::{Checked, Cost, Operation, Signature};
use crate::cpu::{Orderer, Positions, RowWalk, Selector, SortColumn};
use crate::data::{DType, Encoding, Input, MAX_ELEMENTS, NO_INDEX, Order, Output, Rows};
use crate::error::Result;
use crate::plan::{Plan, Slot, Tile};
use crate::primitives::pad::pad;
use crate::primitives::select::{self, Goal};
use crate::primitives::sort::{Algorithm, sort};
use crate::primitives::{Pair, Payload, Source, gather, merge, transpose};

/// Up to this length, one sort of each row beats selecting and then sorting the winners.
const LONGEST_SORTED: u32 = 128;

pub(super) static TOPK: Signature = Signature {
    name: "topk",
    operands: &[KEYS, Argument::new("k", Form::Number)],
    options: &[
        ROWS,
        &[Argument::new("largest", Form::Flag), Argument::new("sorted", Form::Flag)],
        &[NAN, ZEROS, DTYPE, BACKEND],
    ],
    hints: &[(&["descending"], "use largest instead")],
    is_job: true,
    check,
};

struct TopK {
    encoding: Encoding,
    k: u32,
    sorted: bool,
}

fn check(arguments: &Arguments) -> Checked {
    let keys = Keys::new(arguments)?;
    let k = arguments.whole("k", 0.0, keys.axis_length.unwrap_or(MAX_ELEMENTS.into()))? as u32;
    keys.check_result("the result for this k", k.into())?;
    let descending = arguments.flag("largest").unwrap_or(true);
    let encoding = Encoding::new(keys.dtype, Order { descending, ..keys::order(arguments) });
    let sorted = arguments.flag("sorted").unwrap_or(true);
    Ok((Arc::new(TopK { encoding, k, sorted }), keys.rows))
}

impl TopK {
    /// The tile for sorting whole rows, where that is faster than selecting.
    fn sorting_tile(&self, plan: &Plan, rows: Rows) -> Option<Tile> {
        let (tile, length) = (merge::tile(&plan.profile, &self.encoding, rows), rows.longest());
        // An input too small to fill the GPU gains more from one dispatch than from less work.
        let pays =
            merge::is_quick(&plan.profile, rows) || length <= LONGEST_SORTED || 2 * self.k > length;
        (self.sorted && !rows.is_ragged() && length <= tile.keys() && pays).then_some(tile)
    }

    fn select_winners(&self, plan: &mut Plan, rows: Rows, source: Source, winners: Pair) {
        plan.scoped(|plan| {
            select::select(plan, rows, source, winners, Goal::First { kept: self.k })
        });
        if self.sorted && self.k > 1 {
            // Padding is sorted along with the winners, so for now it must sort last.
            pad(plan, rows, source, winners, self.k, self.encoding.last_key());
            sort(plan, rows.cut(self.k), source.written_to(winners), winners, Algorithm::Auto);
            plan.algorithm = "select";
        }
    }
}

impl Operation for TopK {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        vec![Input::new("keys", self.encoding.dtype, rows.total())]
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        let length = rows.cut(self.k).total().into();
        let keys = Output { field: "values", ..Output::new("keys", self.encoding.dtype, length) };
        vec![keys, Output::new("indices", DType::U32, length)]
    }

    fn cost(&self) -> Cost {
        Cost::new(
            &self.encoding,
            if self.sorted { "sorted" } else { "unsorted" },
            Cost::coarse(self.k),
        )
    }

    fn shrunk(&self, rows: Rows) -> Option<Arc<dyn Operation>> {
        let k = (rows.total() / rows.count().max(1)).max(1).min(self.k);
        Some(Arc::new(Self { k, ..*self }))
    }

    fn run_on_cpu(&self, rows: Rows, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()> {
        let (encoding, k) = (self.encoding, self.k as usize);
        let key_bytes = encoding.dtype.bytes() as usize;
        let mut walk = RowWalk::new(rows, inputs, outputs, Some(k))?;
        let mut selector = <dyn Selector>::for_winners(encoding, walk.longest, k)?;
        let mut orderer = Orderer::new(if self.sorted { walk.longest.min(k) } else { 0 }, 1)?;
        while let Some(mut row) = walk.next() {
            let (keys, found) = (row.input(0), row.length.min(k));
            let winners = selector.winners(keys, k);
            let column = SortColumn { encoding, keys, validity: None };
            let order = if self.sorted {
                orderer.sort_some(column, winners)
            } else {
                Positions::plain(winners)
            };
            order.gather(keys, key_bytes, row.output(0));
            order.write_rows(None, row.output(1));
            row.output(0)[found * key_bytes..].fill(0);
            row.output(1)[found * 4..].as_chunks_mut().0.fill(NO_INDEX.to_ne_bytes());
        }
        Ok(())
    }

    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (k, source) = (self.k, Source::packed(KEYS_SLOT, self.encoding, Payload::Indices));
        let sorting = self.sorting_tile(plan, rows);
        let teams = sorting.or(select::teams(rows));
        gather::packing_keys(
            plan,
            source,
            rows.cut(k),
            Some(Slot::Output(0)),
            &mut |plan, keys| {
                let target = Pair { keys, payload: Some(Slot::Output(1)) };
                transpose::around(
                    plan,
                    (rows, teams),
                    source,
                    (target, k),
                    &mut |plan, rows, source, winners| {
                        match sorting {
                            Some(tile) => merge::first_keys(plan, tile, rows, source, winners, k),
                            None => self.select_winners(plan, rows, source, winners),
                        }
                        pad(plan, rows, source, winners, k, 0);
                    },
                );
            },
        );
        Ok(())
    }

    /// Shows the partition that finds the winners.
    fn trace(&self, plan: &mut Plan, rows: Rows) {
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        select::trace(plan, rows, source, self.k.saturating_sub(1).cast_signed());
    }
}
