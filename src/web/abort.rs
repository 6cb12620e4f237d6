//! The option `signal`.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::hooks::hooks;
use super::value::{Thrown, property};
use crate::task::Task;

/// The outcome of `task`, or the signal's reason. A task is stopped at any wait by dropping it.
pub(super) async fn unless_aborted(signal: Option<JsValue>, mut task: Task<'_, Thrown>) -> Thrown {
    let Some(signal) = signal else { return task.await };
    let mut wake: Function = JsValue::UNDEFINED.unchecked_into();
    let mut aborted = JsFuture::from(Promise::new(&mut |resolve, _| wake = resolve));
    let unwatch = hooks().watch(&signal, &wake)?;
    let outcome = poll_fn(|context| {
        _ = Pin::new(&mut aborted).poll(context);
        if property(&signal, "aborted")?.is_truthy() {
            return Poll::Ready(Err(property(&signal, "reason")?));
        }
        task.as_mut().poll(context)
    });
    let outcome = outcome.await;
    // A signal may outlive any number of calls, and a promise holds its callbacks until it settles.
    for release in [unwatch, wake] {
        release.call0(&JsValue::UNDEFINED).ok();
    }
    outcome
}
