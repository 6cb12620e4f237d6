//! What the module needs of the package's JavaScript.

use std::cell::OnceCell;

use js_sys::{Array, Function, RangeError, TypeError};
use wasm_bindgen::prelude::*;

use crate::error::Error;

#[wasm_bindgen]
extern "C" {
    /// `Hooks` of `js/instances.ts`, which describes each.
    #[derive(Clone)]
    pub type Hooks;
    /// A call in another instance.
    #[derive(Clone)]
    pub type Work;

    #[wasm_bindgen(method)]
    fn error(hooks: &Hooks, code: &str, message: &str) -> JsValue;
    #[wasm_bindgen(method)]
    fn panic(hooks: &Hooks, message: &str);
    #[wasm_bindgen(method, catch)]
    pub(super) fn watch(
        hooks: &Hooks,
        signal: &JsValue,
        wake: &Function,
    ) -> Result<Function, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub(super) fn gather(
        hooks: &Hooks,
        source: &JsValue,
        positions: &[u32],
        into: &JsValue,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub(super) fn view(
        hooks: &Hooks,
        memory: &JsValue,
        like: &JsValue,
        offset: f64,
        bytes: f64,
    ) -> JsValue;
    #[wasm_bindgen(method, catch)]
    pub(super) fn begin(
        hooks: &Hooks,
        name: &JsValue,
        given: &Array,
        is_fresh: bool,
    ) -> Result<Work, JsValue>;

    #[wasm_bindgen(method, catch)]
    pub(super) fn resume(work: &Work, reply: bool) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub(super) fn end(work: &Work);
}

thread_local! {
    static HOOKS: OnceCell<Hooks> = const { OnceCell::new() };
}

/// Comes before any other call.
#[wasm_bindgen]
pub fn start(given: Hooks) {
    HOOKS.with(|hooks| drop(hooks.set(given)));
    std::panic::set_hook(Box::new(|panic| hooks().panic(&panic.to_string())));
}

pub(super) fn hooks() -> Hooks {
    HOOKS.with(|hooks| hooks.get().cloned()).unwrap_or_else(|| JsValue::UNDEFINED.unchecked_into())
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
        hooks().error(code, error.message())
    }
}
