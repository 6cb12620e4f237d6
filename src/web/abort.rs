//! The option `signal`.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::value::{Thrown, has_method, interned, property, show};
use crate::task::Task;

#[wasm_bindgen]
extern "C" {
    pub(super) type AbortSignal;

    #[wasm_bindgen(method, catch, js_name = addEventListener)]
    fn listen(signal: &AbortSignal, event: &JsValue, listener: &Function) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = removeEventListener)]
    fn forget(signal: &AbortSignal, event: &JsValue, listener: &Function) -> Result<(), JsValue>;
}

/// A signal is known by its shape, as it may come from another realm.
pub(super) fn read_signal(given: Option<JsValue>) -> Thrown<Option<AbortSignal>> {
    let Some(signal) = given else { return Ok(None) };
    if !has_method(&signal, "addEventListener") || property(&signal, "aborted")?.as_bool().is_none()
    {
        throw!(InvalidArgument, "options.signal is {}, but must be an AbortSignal", show(&signal));
    }
    Ok(Some(signal.unchecked_into()))
}

/// The outcome of `task`, or the signal's reason. A task is stopped at any wait by dropping it.
pub(super) async fn unless_aborted(
    signal: Option<AbortSignal>,
    mut task: Task<'_, Thrown>,
) -> Thrown {
    let Some(signal) = signal else { return task.await };
    let mut wake: Function = JsValue::UNDEFINED.unchecked_into();
    let mut aborted = JsFuture::from(Promise::new(&mut |resolve, _| wake = resolve));
    signal.listen(&interned("abort"), &wake)?;
    let outcome = poll_fn(|context| {
        _ = Pin::new(&mut aborted).poll(context);
        if property(&signal, "aborted")?.is_truthy() {
            return Poll::Ready(Err(property(&signal, "reason")?));
        }
        task.as_mut().poll(context)
    });
    let outcome = outcome.await;
    // A signal may outlive any number of calls, and a promise holds its callbacks until it settles.
    signal.forget(&interned("abort"), &wake).ok();
    wake.call0(&JsValue::UNDEFINED).ok();
    outcome
}
