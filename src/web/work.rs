//! Calls on the CPU, which JavaScript takes batch by batch. They are all of `wgsort/sync`, and what the
//! other entries use of an instance that they can drop. JavaScript gives each a number.

use std::cell::{Cell, RefCell};
use std::task::Poll;

use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::arguments::{Call, Entry, Given};
use super::columns::{Link, export};
use super::value::Thrown;
use crate::task::Task;

/// That of calls on columns.
const ENTRY: Entry = if cfg!(feature = "js-sync") { Entry::Sync } else { Entry::Async };

thread_local! {
    static CALLS: RefCell<Vec<(u32, Task<'static, Thrown>)>> = const { RefCell::new(Vec::new()) };
    /// What the call that is being resumed wants JavaScript to do, and what came of its last wish.
    static QUESTION: Cell<JsValue> = const { Cell::new(JsValue::UNDEFINED) };
    static REPLY: Cell<JsValue> = const { Cell::new(JsValue::UNDEFINED) };
}

/// Pauses the call, so that JavaScript runs this task of its own. Gives the task's result.
pub(super) async fn ask(task: JsValue) -> JsValue {
    QUESTION.set(task);
    futures_lite::future::yield_now().await;
    REPLY.take()
}

/// Begins a call on typed arrays, and returns the bytes that it will copy. Where another instance hands it
/// over, that says whether `out` is fresh, and has checked the positions.
#[wasm_bindgen]
pub fn begin(
    id: u32,
    name: &str,
    first: JsValue,
    second: JsValue,
    third: JsValue,
    out_is_fresh: Option<bool>,
) -> Result<f64, JsValue> {
    let entry = if out_is_fresh.is_some() { Entry::Inner } else { Entry::Sync };
    let Call { request, mut arrays, .. } =
        Given::read(name, &mut [first, second, third].into_iter(), entry)?.into_call()?;
    arrays.are_fresh |= out_is_fresh == Some(true);
    let bytes = request.copied_bytes() as f64;
    let work = async move {
        if let Some(check) = request.check_positions(&mut arrays).filter(|_| entry == Entry::Sync) {
            check.await?;
        }
        request.run_on_cpu(&mut arrays).await?;
        Ok(arrays.into_result())
    };
    CALLS.with_borrow_mut(|calls| calls.push((id, Box::pin(work))));
    Ok(bytes)
}

/// Checks the arguments of a call whose columns are readers.
#[wasm_bindgen]
pub fn check(name: &str, given: &Array) -> Result<(), JsValue> {
    Given::read(name, &mut given.iter(), ENTRY)?.into_column_call(None)?.check()?;
    Ok(())
}

/// Begins such a call. It ends with an array of what its operation finds.
#[wasm_bindgen(js_name = beginOnColumns)]
pub fn begin_on_columns(
    id: u32,
    name: &str,
    given: &Array,
    link: Option<Link>,
) -> Result<(), JsValue> {
    let call = Given::read(name, &mut given.iter(), ENTRY)?.into_column_call(link)?;
    let work = async move {
        let results = Array::new();
        for buffer in call.run().await? {
            results.push(&export(&buffer).await?);
        }
        Ok(results.into())
    };
    CALLS.with_borrow_mut(|calls| calls.push((id, Box::pin(work))));
    Ok(())
}

/// Does a batch. Returns the call's result after the last, and before that any task that it asks for.
#[wasm_bindgen]
pub fn resume(id: u32, reply: JsValue) -> Result<JsValue, JsValue> {
    let Some(mut work) = take(id) else { return Ok(JsValue::UNDEFINED) };
    REPLY.set(reply);
    if let Poll::Ready(outcome) = crate::cpu::resume(&mut work) {
        return outcome;
    }
    CALLS.with_borrow_mut(|calls| calls.push((id, work)));
    Ok(QUESTION.take())
}

/// Frees the memory of a call that is left unfinished.
#[wasm_bindgen]
pub fn abandon(id: u32) {
    take(id);
}

fn take(id: u32) -> Option<Task<'static, Thrown>> {
    CALLS.with_borrow_mut(|calls| {
        Some(calls.swap_remove(calls.iter().position(|call| call.0 == id)?).1)
    })
}
