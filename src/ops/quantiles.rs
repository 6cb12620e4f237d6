//! Quantiles of each row's numbers. Both sides find keys by rank, and share the arithmetic between
//! them, so that they agree to the bit.

use std::sync::Arc;

use super::arguments::{Argument, Arguments, BACKEND, Form};
use super::keys::{DTYPE, KEYS, KEYS_SLOT, Keys, ROWS};
use super::request::{Checked, Cost, Operation, Signature};
use crate::cpu::{RowWalk, Selector};
use crate::data::{DType, Encoding, Input, MAX_ELEMENTS, Order, Output, Rows, Zeros, zeroed};
use crate::error::{Number, Result, refuse};
use crate::plan::{Plan, Slot};
use crate::primitives::fractions::{self, Answer};
use crate::primitives::{Payload, Source};

/// A rehearsal copies at most this many.
const MOST_REHEARSED_QS: usize = 1 << 20;

pub(super) static QUANTILES: Signature = Signature {
    name: "quantiles",
    operands: &[KEYS, Argument::new("qs", Form::Numbers { most: MAX_ELEMENTS })],
    options: &[ROWS, &[DTYPE, BACKEND]],
    hints: &[],
    is_job: false,
    check,
};

#[derive(Clone)]
struct Quantiles {
    /// NaNs last, and a code of its own for every number.
    encoding: Encoding,
    qs: Arc<Vec<f64>>,
}

fn check(arguments: &Arguments) -> Checked {
    let (keys, qs) = (Keys::new(arguments)?, arguments.numbers("qs").cloned().unwrap_or_default());
    if let Some(at) = qs.iter().position(|q| !(0.0..=1.0).contains(q)) {
        refuse!(OutOfRange, "qs[{at}] is {}, but must be from 0 to 1", Number(qs[at]));
    }
    keys.check_result("the result for qs", qs.len() as u64)?;
    let encoding = Encoding::new(keys.dtype, Order { zeros: Zeros::Signed, ..Order::default() });
    Ok((Arc::new(Quantiles { encoding, qs }), keys.rows))
}

/// The two ranks that `q` falls between, among at least one number, and how far along it falls.
fn ranks_around(q: f64, numbers: u32) -> ([u32; 2], f64) {
    let rank = f64::from(numbers.saturating_sub(1)) * q;
    ([rank.floor() as u32, rank.ceil() as u32], rank - rank.floor())
}

impl Quantiles {
    /// The quantile `q` of a row's numbers, given the codes at the ranks around it.
    fn between(&self, q: f64, numbers: u32, codes: [u64; 2]) -> [u8; 8] {
        let [a, b] = codes.map(|code| self.encoding.dtype.value_of(self.encoding.decode(code)));
        let t = ranks_around(q, numbers).1;
        // The sign of the NaN that opposite infinities sum to differs between processors.
        let quantile = if numbers == 0 || a != b && a.is_infinite() && b.is_infinite() {
            f64::NAN
        } else if a == b {
            a
        } else if a.is_infinite() || b.is_infinite() {
            a + b
        } else if (b - a).is_infinite() {
            a * (1.0 - t) + b * t
        } else {
            a + (b - a) * t
        };
        quantile.to_ne_bytes()
    }

    /// The result, from the GPU's answers. Its axis takes the place of that of strided rows.
    fn finish(&self, inner: usize, answers: &[u8]) -> Result<Vec<u8>> {
        let (answers, qs) = (answers.chunks_exact(size_of::<Answer>()), self.qs.len());
        let mut result = zeroed(8 * answers.len() as u64)?;
        for (at, (answer, &q)) in answers.zip(self.qs.iter().cycle()).enumerate() {
            let answer: Answer = bytemuck::pod_read_unaligned(answer);
            let codes = ranks_around(q, answer.numbers()).0.map(|rank| answer.code(q, rank));
            let (row, which) = (at / qs, at % qs);
            let place = (row / inner * qs + which) * inner + row % inner;
            result.as_chunks_mut().0[place] = self.between(q, answer.numbers(), codes);
        }
        Ok(result)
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
        let kept = &self.qs[..self.qs.len().div_ceil(2).min(MOST_REHEARSED_QS)];
        let only_qs_are_left = rows.total() <= rows.count();
        only_qs_are_left.then(|| Arc::new(Self { qs: kept.to_vec().into(), ..*self }) as _)
    }

    fn run_on_cpu(&self, rows: Rows, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()> {
        let mut walk = RowWalk::new(rows, inputs, outputs, Some(self.qs.len()))?;
        let mut selector = <dyn Selector>::for_ranks(self.encoding, walk.longest)?;
        let mut ranks = zeroed::<[u32; 2]>(self.qs.len() as u64)?;
        while let Some(mut row) = walk.next() {
            let numbers = selector.load(row.input(0));
            for (ranks, &q) in ranks.iter_mut().zip(&*self.qs) {
                *ranks = ranks_around(q, numbers).0;
            }
            if numbers > 0 {
                selector.find_ranks(ranks.as_flattened_mut());
            }
            let results = row.output(0).as_chunks_mut().0;
            for ((result, &q), tickets) in results.iter_mut().zip(&*self.qs).zip(&ranks) {
                *result = self.between(q, numbers, tickets.map(|ticket| selector.code(ticket)));
            }
        }
        Ok(())
    }

    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (quantiles, inner) = (self.clone(), rows.inner() as usize);
        plan.outputs[0].bytes = plan.outputs[0].bytes / 8 * size_of::<Answer>() as u64;
        plan.finish =
            Some(Box::new(move |written| Ok(vec![quantiles.finish(inner, &written[0])?])));
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        fractions::find(plan, rows, source, &self.qs, Slot::Output(0))
    }
}
