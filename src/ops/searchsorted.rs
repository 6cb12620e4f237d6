//! The places of needles in one sorted row of their type.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::call::{ColumnCall, Found};
use super::keys::{EXECUTION, KEYS_SLOT, Layout, NOT_LARGEST, ORDER};
use super::plain::PlainCall;
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use crate::columns::{Column, Keys, Need, Values};
use crate::data::{Array, DType, Encoding, Input, MAX_ELEMENTS, Output, Rows, choices};
use crate::error::{Result, refuse};
use crate::plan::{Plan, Slot};
use crate::primitives::search::{Needles, search};
use crate::primitives::{Payload, Source};

/// Where a needle goes among the keys that it ties with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// Before them.
    #[default]
    Left,
    /// After them.
    Right,
}

choices! {
    Side { Left "left", Right "right" }
}

/// With fewer needles than one for this many keys, no upload of the keys can pay.
const KEYS_A_SEARCH: usize = 512;
/// The same for turning keys and needles of two types into `f64`s.
const KEYS_A_CONVERSION: usize = 64;

pub(crate) static SEARCHSORTED: Signature = Signature {
    name: "searchsorted",
    operands: &[KEYS, NEEDLES],
    options: &[
        &[Argument { uses: &[Use::Spec], ..SHAPE }, NEEDLE_COUNT, SIDE],
        ORDER,
        &[VALIDITY, ROWS],
        EXECUTION,
    ],
    hints: NOT_LARGEST,
    is_job: true,
    check,
    on_columns: |call, rows| Box::pin(on_columns(call, rows.total() as usize)),
};

struct SearchSorted {
    encoding: Encoding,
    needles: u32,
    go_right: bool,
}

fn check(arguments: &Arguments) -> Checked {
    let Layout { dtype, rows, .. } = Layout::new(arguments)?;
    if arguments.usage == Use::Trace {
        refuse!(InvalidArgument, "searchsorted has no stages to trace");
    }
    if rows != Rows::flat(rows.total()) {
        refuse!(OutOfRange, "shape has several rows, but searchsorted takes one: [length]");
    }
    let needles = match arguments.needles {
        Some(needles) => needles.checked_length("needles")?,
        None => whole("needles", arguments.needle_count, 0.0, MAX_ELEMENTS.into())? as u32,
    };
    let (encoding, go_right) =
        (Encoding::new(dtype, arguments.order()), arguments.side == Some(Side::Right));
    Ok((Arc::new(SearchSorted { encoding, needles, go_right }), rows))
}

/// The engine takes many needles, if one type holds them and the keys. Others are compared with just the keys that they
/// visit, each in its own type.
async fn on_columns<'a>(call: &'a ColumnCall<'a>, length: usize) -> Found<'a> {
    let (sorted, needles) = (
        call.readers[0].read(None, Need::Values).await?,
        call.readers[1].read(None, Need::Values).await?,
    );
    if sorted.is_text() != needles.is_text() {
        let wanted = if sorted.is_text() { "text" } else { "numbers" };
        refuse!(InvalidArgument, "needles must be {wanted}, as the keys are");
    }
    let (order, arguments) = (call.arguments.order(), &call.arguments);
    let bare = |column: &Column<'a>| match column {
        Column { values: Values::Numbers(numbers), indices: None, validity: None } => {
            Some(numbers.clone())
        }
        _ => None,
    };
    let are_many =
        needles.len() >= length / KEYS_A_SEARCH || arguments.backend == Some(Backend::Gpu);
    let mut alike = bare(&sorted).zip(bare(&needles)).filter(|_| are_many);
    if let Some((keys, needles)) = alike.take_if(|(keys, needles)| keys.dtype != needles.dtype)
        && needles.length >= sorted.len() / KEYS_A_CONVERSION
    {
        alike = keys.to_exact_floats().await?.zip(needles.to_exact_floats().await?);
    }
    if let Some((mut buffer, needles)) = alike {
        if let Some(rows) = call.rows().await? {
            buffer = buffer.gather(Some(rows.words())).await?;
        }
        let keys = Keys { buffer, order, numbers: None };
        let arguments =
            Arguments { needles: Some(Array::of(&needles)), ..arguments.for_keys(&keys) };
        return call
            .run_plain(&PlainCall::new(&SEARCHSORTED, arguments, vec![keys.buffer, needles])?)
            .await;
    }

    let go_right = arguments.side == Some(Side::Right);
    Ok(vec![sorted.search(call.rows.as_ref(), &needles, order, go_right).await?])
}

impl Operation for SearchSorted {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        let dtype = self.encoding.dtype;
        vec![Input::new("keys", dtype, rows.total()), Input::new("needles", dtype, self.needles)]
    }

    fn outputs(&self, _: Rows) -> Vec<Output> {
        vec![Output::new("indices", DType::U32, self.needles.into())]
    }

    fn cost(&self) -> Cost {
        Cost::new(&self.encoding, "", Cost::coarse(self.needles))
    }

    fn shrunk(&self, _: Rows) -> Option<Arc<dyn Operation>> {
        Some(Arc::new(Self { needles: self.needles.div_ceil(2), ..*self }))
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::search(arrays, &self.encoding, self.go_right)
    }
}

impl OnGpu for SearchSorted {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let sorted = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        let needles =
            Needles { keys: Some(Slot::Input(1)), count: self.needles, go_right: self.go_right };
        search(plan, rows, sorted, needles, Slot::Output(0));
        Ok(())
    }
}
