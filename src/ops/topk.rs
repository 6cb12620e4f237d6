//! The first `k` keys of each row's order, with their indices. "Largest" is a descending order.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::arrange::arrange;
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout};
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use crate::data::{DType, Encoding, Input, MAX_ELEMENTS, Output, Rows};
use crate::error::Result;
use crate::plan::{Plan, Slot, Tile};
use crate::primitives::chunks::Levels;
use crate::primitives::pad::pad;
use crate::primitives::select::{self, Goal};
use crate::primitives::sort::{Algorithm, sort};
use crate::primitives::{Pair, Payload, Source, gather, merge, transpose};

/// Up to this length, one sort of each row beats selecting and then sorting the winners.
const LONGEST_SORTED: u32 = 128;

pub(crate) static TOPK: Signature = Signature {
    name: "topk",
    operands: &[KEYS, K],
    options: &[LAYOUT, &[LARGEST, SORTED, NAN, ZEROS, DTYPE, COLLATOR], EXECUTION],
    hints: &[(&["descending"], "use largest instead")],
    is_job: true,
    check,
    on_columns: |call, _| Box::pin(arrange(call, &TOPK, true)),
};

struct TopK {
    encoding: Encoding,
    k: u32,
    sorted: bool,
}

fn check(arguments: &Arguments) -> Checked {
    let layout = Layout::new(arguments)?;
    // A filter can leave fewer keys than `k`. Among several dense rows, the result's shape would surprise.
    let is_flat = arguments.shape.as_ref().is_none_or(|shape| shape.len() == 1);
    let k = match layout.axis_length {
        Some(length) if is_flat && arguments.k == Some(f64::INFINITY) => length,
        Some(length) if is_flat => whole("k", arguments.k, 0.0, f64::INFINITY)?.min(length),
        length => whole("k", arguments.k, 0.0, length.unwrap_or(MAX_ELEMENTS.into()))?,
    } as u32;
    layout.check_result("the result for this k", k.into())?;
    let (encoding, sorted) =
        (Encoding::new(layout.dtype, arguments.order()), arguments.sorted.unwrap_or(true));
    Ok((Arc::new(TopK { encoding, k, sorted }), layout.rows))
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

    /// Strided rows must be ones that teams can take where they are.
    fn find_winners(&self, plan: &mut Plan, rows: Rows, source: Source, winners: Pair) {
        match self.sorting_tile(plan, rows) {
            Some(tile) => merge::first_keys(plan, tile, rows, source, winners, self.k),
            None => self.select_winners(plan, rows, source, winners),
        }
    }

    fn select_winners(&self, plan: &mut Plan, rows: Rows, source: Source, winners: Pair) {
        plan.scoped(|plan| {
            select::select(plan, rows, source, winners, Goal::First { kept: self.k })
        });
        if self.sorted && self.k > 1 {
            // Padding is sorted along with the winners, so for now it must sort last.
            pad(plan, rows, source, winners, self.k, source.encoding.last_key());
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

    /// A winner that is zero or NaN is read again by itself, so they must be few.
    fn streams(&self, rows: Rows) -> bool {
        let mean_length = rows.total() / rows.count().max(1);
        !rows.is_strided() && self.k <= 2048 && 256 * self.k.max(64) <= mean_length
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::topk(arrays, self.encoding, self.k as usize, self.sorted)
    }
}

impl OnGpu for TopK {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (k, source) = (self.k, Source::packed(KEYS_SLOT, self.encoding, Payload::Indices));
        let sorting = self.sorting_tile(plan, rows);
        let teams = sorting.or(select::teams(&plan.profile, &self.encoding, rows));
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
                        let find = &|plan: &mut Plan, rows, source, winners| {
                            self.find_winners(plan, rows, source, winners)
                        };
                        match Levels::new(&plan.profile, &self.encoding, rows, k) {
                            Some(levels) => levels.first(plan, (rows, k), source, winners, find),
                            None => find(plan, rows, source, winners),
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
