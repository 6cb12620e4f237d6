//! Each key's place in its sorted row.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::call::{ColumnCall, Found};
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout, NOT_LARGEST};
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use crate::data::{DType, Encoding, Input, Output, Rows, choices};
use crate::error::Result;
use crate::plan::{Plan, Slot};
use crate::primitives::runs::{self, Weights};
use crate::primitives::sort::{Algorithm, sort};
use crate::primitives::{Pair, Payload, Source};

/// The rank of keys that tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ties {
    /// The place of the first of them.
    #[default]
    Min,
    /// The place of the last.
    Max,
    /// Halfway between those.
    Average,
    /// How many distinct keys sort before them.
    Dense,
    /// Each its own place, in input order.
    Ordinal,
}

choices! {
    Ties { Min "min", Max "max", Average "average", Dense "dense", Ordinal "ordinal" }
}

pub(crate) static RANK: Signature = Signature {
    name: "rank",
    operands: &[KEYS],
    options: &[LAYOUT, &[TIES, DESCENDING, ZEROS, DTYPE, COLLATOR], EXECUTION],
    hints: NOT_LARGEST,
    is_job: false,
    check,
    on_columns: |call, _| Box::pin(on_columns(call)),
};

struct Rank {
    /// NaNs last, where they push no key's rank up.
    encoding: Encoding,
    weights: Weights,
}

fn check(arguments: &Arguments) -> Checked {
    let Layout { dtype, rows, .. } = Layout::new(arguments)?;
    let encoding = Encoding::new(dtype, arguments.order());
    let weights = match arguments.ties.unwrap_or_default() {
        Ties::Min => [2, 0, 0, 0],
        Ties::Max => [0, 2, 0, 0],
        Ties::Average => [1, 1, 0, 0],
        Ties::Dense => [0, 0, 2, 0],
        Ties::Ordinal => [0, 0, 0, 2],
    };
    Ok((Arc::new(Rank { encoding, weights }), rows))
}

async fn on_columns<'a>(call: &'a ColumnCall<'a>) -> Found<'a> {
    let rows = call.rows().await?;
    let keys = call.keys(0, rows.as_ref(), call.arguments.order(), true).await?;
    let mut ranks = call.run_plain(&call.on_keys(&RANK, &keys).await?).await?.swap_remove(0);

    // Nulls and NaNs went last, where they push no rank up, but as numbers they got ranks themselves.
    ranks = keys.blank_missing(ranks).await?;
    if let Some(rows) = rows.as_ref().filter(|_| call.arguments.groups.is_some()) {
        ranks = ranks.scatter_floats(rows.words(), call.length()).await?;
    }
    Ok(vec![ranks])
}

impl Operation for Rank {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        vec![Input::new("keys", self.encoding.dtype, rows.total())]
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        vec![Output::new("ranks", DType::F64, rows.total().into())]
    }

    fn cost(&self) -> Cost {
        Cost::new(&self.encoding, "", 0)
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::rank(arrays, self.encoding, self.weights)
    }
}

impl OnGpu for Rank {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::Indices);
        let keys = Some(source.scratch(plan, rows.total()));
        let sorted = Pair { keys, payload: Some(plan.words(rows.total().into())) };
        plan.scoped(|plan| sort(plan, rows, source, sorted, Algorithm::Auto));
        runs::rank(plan, rows, source.written_to(sorted), self.weights, Slot::Output(0));
        Ok(())
    }
}
