//! Turns the crate's errors into `TypeError`, `RangeError` and `SortError`.

use std::cell::RefCell;

use js_sys::{Array, Function, RangeError, Reflect, TypeError};
use wasm_bindgen::prelude::*;

use crate::error::Error;

thread_local! {
    static SORT_ERROR: RefCell<JsValue> = const { RefCell::new(JsValue::UNDEFINED) };
}

/// Comes before any other call. `sort_error` is the class `SortError`, made from a code and a message.
#[wasm_bindgen]
pub fn start(sort_error: JsValue) {
    #[cfg(debug_assertions)]
    console_error_panic_hook::set_once();
    SORT_ERROR.set(sort_error);
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::InvalidArgument(message) => return TypeError::new(message).into(),
            Error::OutOfRange(message) => return RangeError::new(message).into(),
            Error::NoGpu(_) => "no-gpu",
            Error::TooLarge(_) => "too-large",
            Error::OutOfMemory(_) => "out-of-memory",
            Error::DeviceLost(_) => "device-lost",
            Error::GpuFault(_) => "gpu-fault",
            Error::Destroyed(_) => "destroyed",
        };
        let class: Function = SORT_ERROR.with_borrow(Self::clone).unchecked_into();
        let arguments = Array::of2(&code.into(), &error.message().into());
        Reflect::construct(&class, &arguments).unwrap_or_else(|thrown| thrown)
    }
}
