//! The places of needles in one sorted row of their type.

use std::sync::Arc;

use super::arguments::{
    Argument, Arguments, BACKEND, COLLATOR, Form, NULLS, ROW_NUMBERS, Use, VALIDITY,
};
use super::keys::{self, DESCENDING, DTYPE, KEYS, KEYS_SLOT, Keys, NAN, NOT_LARGEST, SHAPE, ZEROS};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use crate::cpu::{Pace, Stints, code_at};
use crate::data::{Choice, DType, Encoding, Input, MAX_ELEMENTS, Output, Rows, choices};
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

pub(super) static SEARCHSORTED: Signature = Signature {
    name: "searchsorted",
    operands: &[KEYS, Argument::new("needles", Form::Array(None))],
    options: &[
        &[SHAPE.only(&[Use::Spec]), Argument::new("needles", Form::Number).only(&[Use::Spec])],
        &[Argument::choice::<Side>("side"), DESCENDING, NAN, ZEROS, DTYPE, BACKEND],
        &[VALIDITY, NULLS, COLLATOR, ROW_NUMBERS],
    ],
    hints: NOT_LARGEST,
    is_job: true,
    check,
};

struct SearchSorted {
    encoding: Encoding,
    needles: u32,
    go_right: bool,
}

fn check(arguments: &Arguments) -> Checked {
    let Keys { dtype, rows, .. } = Keys::new(arguments)?;
    if arguments.usage == Use::Trace {
        refuse!(InvalidArgument, "searchsorted has no stages to trace");
    }
    if rows != Rows::flat(rows.total()) {
        refuse!(OutOfRange, "shape has several rows, but searchsorted takes one: [length]");
    }
    let needles = match arguments.array("needles").zip(arguments.array("keys")) {
        Some((needles, keys)) if needles.dtype != keys.dtype => {
            let (needles, keys) = (needles.dtype.name(), keys.dtype.name());
            refuse!(InvalidArgument, "needles are {needles}, but must be {keys}, as the keys are")
        }
        Some((needles, _)) => needles.checked_length("needles")?,
        None => arguments.whole("needles", 0.0, MAX_ELEMENTS.into())? as u32,
    };
    let encoding = Encoding::new(dtype, keys::order(arguments));
    let go_right = arguments.choice("side") == Some(Side::Right);
    Ok((Arc::new(SearchSorted { encoding, needles, go_right }), rows))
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Stints<'a>> {
        /// Searches go side by side, so that their cache misses overlap.
        const BATCH: usize = 32;
        let (keys, needles, encoding) = (arrays.inputs[0], arrays.inputs[1], &self.encoding);
        let (places, mut done) = (arrays.outputs[0].as_chunks_mut().0, 0);
        Ok(Pace::stints(move |pace| {
            pace.repeat(&mut |pace| {
                let count = BATCH.min(places.len() - done);
                let (mut searches, mut size) = ([(0, 0); BATCH], rows.total() as usize);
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
