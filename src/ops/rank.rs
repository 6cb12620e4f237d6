//! Each key's place in its sorted row.

use std::sync::Arc;

use super::arguments::*;
use super::call::{ColumnCall, Found};
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout, NOT_LARGEST};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use crate::columns::Buffer;
use crate::cpu::{BATCH, Orderer, Resumable, RowWalk, SortColumn, code_at, in_batches, key_at};
use crate::data::{DType, Encoding, Input, Output, Rows, Scratch, choices};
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
    if let Some(numbers) = keys.numbers.as_ref().filter(|numbers| *numbers.start() > 0) {
        let (codes, length) = (&keys.buffer, ranks.length);
        let mut scratch = ranks.into_scratch().await?;
        let places = scratch.all::<f64>();
        let code = |at| key_at(codes.dtype, codes.bytes(), at) >> (64 - codes.dtype.bits());
        in_batches(length, |range| {
            range.filter(|at| !numbers.contains(&code(*at))).for_each(|at| places[at] = f64::NAN)
        })
        .await?;
        ranks = Buffer::owned(DType::F64, length, scratch);
    }
    if let Some(rows) = rows.as_ref().filter(|_| call.arguments.groups.is_some()) {
        let (in_groups, length) = (ranks.load().await?, call.length());
        let in_groups: &[f64] = bytemuck::cast_slice(in_groups.bytes());
        let mut scratch = Scratch::default();
        let by_row = scratch.take::<f64>(length)?;
        in_batches(length, |range| by_row[range].fill(f64::NAN)).await?;
        in_batches(rows.length, |range| {
            range.for_each(|at| by_row[rows.words()[at] as usize] = in_groups[at])
        })
        .await?;
        ranks = Buffer::owned(DType::F64, length, scratch);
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Resumable<'a>> {
        let (encoding, [by_first, by_last, by_run, by_own]) = (self.encoding, self.weights);
        let (mut orderer, mut lasts, mut run) = (Orderer::default(), Scratch::default(), (0, 0));
        Ok(RowWalk::new(rows, arrays.inputs, arrays.outputs, None)?.each(move |row, pace| {
            let (keys, length) = (row.input(0), row.length);
            let column = SortColumn { encoding, keys };
            let runs = orderer.find_runs(&[column], None, length, pace)?;
            let lasts = lasts.take::<u32>(if by_last > 0 { length } else { 0 })?;
            pace.each(lasts.len(), |range| {
                for at in range.map(|done| length - 1 - done) {
                    lasts[at] = if at + 1 < length && !runs.starts_at(at + 1) {
                        lasts[at + 1]
                    } else {
                        at as u32
                    };
                }
            })?;
            let is_number =
                |at| !encoding.is_float() || code_at(&encoding, keys, at) != encoding.nan;
            let (numbers, ranks) =
                (runs.order.count_first(&is_number), row.output(0).as_chunks_mut().0);
            // In fresh memory, one batch of scattered writes would wait for every page.
            let unwritten = if length > BATCH { length } else { 0 };
            pace.each_in_batches(unwritten, &mut |range| ranks[range].fill([0; 8]))?;
            pace.each(length, |range| {
                let (mut first, mut number) = if range.start == 0 { (0, u32::MAX) } else { run };
                for at in range {
                    if runs.starts_at(at) {
                        (first, number) = (at as u32, number.wrapping_add(1));
                    }
                    let last = lasts.get(at).unwrap_or(&0);
                    let twice =
                        by_first * first + by_last * last + by_run * number + by_own * at as u32;
                    let rank = if at < numbers { f64::from(twice) / 2.0 } else { f64::NAN };
                    ranks[runs.order.at(at)] = rank.to_ne_bytes();
                }
                run = (first, number);
            })
        }))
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
