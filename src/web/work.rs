//! One call on the CPU, taken stint by stint from JavaScript. It is all of `wgsort/sync`, and what the
//! other entries use of an instance that they can drop.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

use super::arguments::{Entry, read_call};
use super::value::Thrown;
use crate::task::Task;

thread_local! {
    static WORK: Cell<Option<Task<'static, Thrown>>> = const { Cell::new(None) };
}

/// Reads a call, and returns the bytes that it will copy. Where another instance hands it over, that
/// says whether `out` is fresh, and has checked the positions.
#[wasm_bindgen]
pub fn begin(
    name: &JsValue,
    first: JsValue,
    second: JsValue,
    third: JsValue,
    out_is_fresh: Option<bool>,
) -> Result<f64, JsValue> {
    let (call, _) = read_call(name, [first, second, third], Entry::Sync)?;
    let (request, mut arrays) = (call.request, call.arrays);
    arrays.are_fresh |= out_is_fresh == Some(true);
    let bytes = request.copied_bytes() as f64;
    WORK.set(Some(Box::pin(async move {
        if let Some(check) = request.check_positions(&mut arrays).filter(|_| out_is_fresh.is_none())
        {
            check.await?;
        }
        request.run_on_cpu(&mut arrays).await?;
        Ok(arrays.into_result())
    })));
    Ok(bytes)
}

/// Takes a stint, and returns the result after the last.
#[wasm_bindgen]
pub fn stint() -> Result<JsValue, JsValue> {
    let Some(mut work) = WORK.take() else { return Ok(JsValue::UNDEFINED) };
    match crate::cpu::stint(&mut work) {
        std::task::Poll::Ready(outcome) => outcome,
        std::task::Poll::Pending => {
            WORK.set(Some(work));
            Ok(JsValue::UNDEFINED)
        }
    }
}

/// Frees the memory of a call that is left unfinished.
#[wasm_bindgen]
pub fn abandon() {
    WORK.take();
}
