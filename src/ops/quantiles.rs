//! Quantiles of each row's numbers. Both sides find keys by rank, and share the arithmetic between
//! them, so that they agree to the bit.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::call::{ColumnCall, Found};
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout};
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use crate::columns::{Buffer, Keys, Need, SPARSE};
use crate::data::{DType, Encoding, Input, Order, Output, Rows, Zeros};
use crate::error::{Result, Shown, refuse};
use crate::plan::{Finish, Plan, Slot};
use crate::primitives::fractions::{self, Answer};
use crate::primitives::{Payload, Source};

/// A calibration copies at most this many.
const MOST_CALIBRATION_QS: usize = 1 << 20;

pub(crate) static QUANTILES: Signature = Signature {
    name: "quantiles",
    operands: &[KEYS, QS],
    options: &[LAYOUT, &[DTYPE], EXECUTION],
    hints: &[],
    is_job: false,
    check,
    on_columns: |call, _| Box::pin(on_columns(call)),
};

#[derive(Clone)]
struct Quantiles {
    /// NaNs last, and a code of its own for every number.
    encoding: Encoding,
    qs: Arc<Vec<f64>>,
}

fn check(arguments: &Arguments) -> Checked {
    let (keys, qs) = (Layout::new(arguments)?, arguments.qs.clone().unwrap_or_default());
    if let Some(at) = qs.iter().position(|q| !(0.0..=1.0).contains(q)) {
        refuse!(OutOfRange, "qs[{at}] is {}, but must be from 0 to 1", Shown(qs[at]));
    }
    keys.check_result("the result for qs", qs.len() as u64)?;
    let encoding = Encoding::new(keys.dtype, Order { zeros: Zeros::Signed, ..Order::default() });
    Ok((Arc::new(Quantiles { encoding, qs }), keys.rows))
}

/// Gives the quantiles and then, if it has just made them, the numbers of a kept column for its owner.
async fn on_columns<'a>(call: &'a ColumnCall<'a>) -> Found<'a> {
    async fn numbers_of<'a>(
        call: &'a ColumnCall<'a>,
        rows: Option<&'a Buffer<'a>>,
    ) -> Result<Buffer<'a>> {
        match call.readers[0].read(rows, Need::Values).await?.to_numbers().await? {
            Some(numbers) => Ok(numbers),
            None => refuse!(
                InvalidArgument,
                "keys holds text or binary values, but quantiles need numbers"
            ),
        }
    }

    let (rows, mut made) = (call.rows().await?, None);
    let is_sparse = rows.as_ref().is_some_and(|rows| SPARSE * rows.length < call.length());
    let buffer = match call.readers[0].kept().filter(|_| call.arguments.dtype.is_none()) {
        Some(kept) if kept.numbers.is_some() || !is_sparse => {
            let whole = match &kept.numbers {
                Some(numbers) => numbers.clone(),
                None => made.insert(numbers_of(call, None).await?).clone(),
            };
            let whole = whole.kept_as(Some(kept.id + 1));
            if rows.is_some() {
                whole.gather(rows.as_ref().map(Buffer::words)).await?
            } else {
                whole
            }
        }
        _ => numbers_of(call, rows.as_ref()).await?,
    };
    let keys = Keys { buffer, order: Order::default(), numbers: None };
    let found = call.run_plain(&call.on_keys(&QUANTILES, &keys).await?).await?;
    Ok(found.into_iter().chain(made).collect())
}

impl Quantiles {
    /// The result from byte `start` on, given the GPU's answers. Its axis takes the place of that
    /// of strided rows.
    fn finish(&self, inner: usize, answers: &[u8], start: usize, result: &mut [u8]) {
        let (answers, count) = (answers.as_chunks::<{ size_of::<Answer>() }>().0, self.qs.len());
        for (place, quantile) in (start / 8..).zip(result.as_chunks_mut().0) {
            let (row, which) =
                (place / inner / count * inner + place % inner, place / inner % count);
            let (answer, q): (Answer, _) =
                (bytemuck::cast(answers[row * count + which]), self.qs[which]);
            let codes =
                cpu_ops::ranks_around(q, answer.numbers()).0.map(|rank| answer.code(q, rank));
            *quantile = cpu_ops::interpolate(&self.encoding, q, answer.numbers(), codes);
        }
    }
}

impl Operation for Quantiles {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        vec![Input::new("keys", self.encoding.dtype, rows.total())]
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        vec![Output::new("quantiles", DType::F64, rows.cut(self.qs.len() as u32).total().into())]
    }

    fn cost(&self) -> Cost {
        Cost::new(&self.encoding, "", Cost::coarse(self.qs.len() as u32))
    }

    fn shrunk(&self, rows: Rows) -> Option<Arc<dyn Operation>> {
        let kept = &self.qs[..self.qs.len().div_ceil(2).min(MOST_CALIBRATION_QS)];
        let only_qs_are_left = rows.total() <= rows.count();
        only_qs_are_left.then(|| Arc::new(Self { qs: kept.to_vec().into(), ..*self }) as _)
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::quantiles(arrays, self.encoding, &self.qs)
    }
}

impl OnGpu for Quantiles {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (quantiles, inner) = (self.clone(), rows.inner() as usize);
        let bytes = plan.outputs[0].bytes;
        plan.outputs[0].bytes = bytes / 8 * size_of::<Answer>() as u64;
        let make = Box::new(move |answers: &_, start, result: &mut _| {
            quantiles.finish(inner, answers, start, result)
        });
        plan.finish = Some(Finish { bytes: bytes as usize, make });
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        fractions::find(plan, rows, source, &self.qs, Slot::Output(0))
    }
}
