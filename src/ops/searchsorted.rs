//! The places of needles in one sorted row of their type.

use std::sync::Arc;

use super::arguments::*;
use super::call::{ColumnCall, Found};
use super::keys::{EXECUTION, KEYS_SLOT, Layout, NOT_LARGEST, ORDER};
use super::plain::PlainCall;
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use crate::columns::{Buffer, Column, Keys, Need, Values, compare};
use crate::cpu::{Pace, Resumable, code_at};
use crate::data::{DType, Encoding, Input, MAX_ELEMENTS, Output, Rows, Scratch, choices};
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

/// The engine takes many needles of the keys' own type. Others are compared with just the keys that they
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
    if let Some((mut buffer, needles)) = bare(&sorted).zip(bare(&needles))
        && buffer.dtype == needles.dtype
        && (needles.length >= length / KEYS_A_SEARCH || arguments.backend == Some(Backend::Gpu))
    {
        if let Some(rows) = call.rows().await? {
            buffer = buffer.gather(Some(rows.words())).await?;
        }
        let keys = Keys { buffer, order, numbers: None };
        let arguments = Arguments { needles: Some(needles.array()), ..arguments.for_keys(&keys) };
        return call
            .run_plain(&PlainCall::new(&SEARCHSORTED, arguments, vec![keys.buffer, needles])?)
            .await;
    }

    let (sorted, needles) = (sorted.load().await?, needles.load().await?);
    let rows = match &call.rows {
        Some(rows) => Some(rows.load().await?),
        None => None,
    };
    let search = |needle| {
        let (mut low, mut high) = (0, length);
        while low < high {
            let middle = low.midpoint(high);
            let row = rows.as_ref().map_or(middle, |rows| rows.words()[middle] as usize);
            let below = sorted.len();
            if row >= below {
                refuse!(
                    OutOfRange,
                    "rows[{middle}] is {row}, but must be below {below}, the columns' length"
                );
            }
            let side = compare(sorted.value(row), needle, order);
            if side.is_lt() || side.is_eq() && arguments.side == Some(Side::Right) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low as u32)
    };
    let mut scratch = Scratch::default();
    for (at, place) in scratch.take::<u32>(needles.len())?.iter_mut().enumerate() {
        *place = search(needles.value(at))?;
        if at % 1024 == 1023 {
            futures_lite::future::yield_now().await;
        }
    }
    Ok(vec![Buffer::owned(DType::U32, needles.len(), scratch)])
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Resumable<'a>> {
        /// Searches go side by side, so that their cache misses overlap.
        const SIDE_BY_SIDE: usize = 32;
        let (keys, needles, encoding) = (arrays.inputs[0], arrays.inputs[1], &self.encoding);
        let (places, mut done) = (arrays.outputs[0].as_chunks_mut().0, 0);
        Ok(Pace::start(move |pace| {
            pace.repeat(&mut |pace| {
                let count = SIDE_BY_SIDE.min(places.len() - done);
                let (mut searches, mut size) = ([(0, 0); SIDE_BY_SIDE], rows.total() as usize);
                for (at, search) in searches[..count].iter_mut().enumerate() {
                    search.0 = code_at(encoding, needles, done + at);
                }
                while size > 0 {
                    for (needle, place) in &mut searches[..count] {
                        let code = code_at(encoding, keys, *place + size / 2);
                        let goes_before = (code < *needle) | (self.go_right & (code == *needle));
                        *place += usize::from(goes_before) * (size - size / 2);
                    }
                    size /= 2;
                    pace.spend(count);
                }
                for (place, search) in places[done..].iter_mut().zip(searches) {
                    *place = (search.1 as u32).to_ne_bytes();
                }
                pace.spend(count);
                done += count;
                Ok(done < places.len())
            })
        }))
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
