//! What the objects of one device share.

use std::cell::{Cell, RefCell};

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::webgpu::Handle;
use crate::web::value::{Thrown, settled};

#[wasm_bindgen]
extern "C" {
    /// A function that does nothing, but refers to `held`.
    #[wasm_bindgen(js_namespace = ["Function", "prototype"], js_name = bind)]
    fn holder_of(held: &JsValue) -> Function;

    #[wasm_bindgen(js_name = setTimeout)]
    fn hold_for(holder: &Function, milliseconds: u32);

    #[wasm_bindgen(extends = Promise)]
    type Pending;

    #[wasm_bindgen(method, js_name = then)]
    fn hold_until_settled(promise: &Pending, on_value: &Function, on_error: &Function);
}

pub(super) struct Context {
    /// The first exception that no error scope has reported yet.
    thrown: Cell<Option<JsValue>>,
    /// Holds the `GPU` object of a device that we requested. Node crashes if that is collected
    /// while one of its promises is pending, and does not exit while it is held.
    gpu_holder: RefCell<Option<Function>>,
}

impl Context {
    pub fn new(gpu: Option<&JsValue>) -> Self {
        Self { thrown: Cell::new(None), gpu_holder: RefCell::new(gpu.map(holder_of)) }
    }

    pub fn check<T>(&self, result: Thrown<T>) -> Option<T> {
        result.map_err(|thrown| self.thrown.set(self.take_exception().or(Some(thrown)))).ok()
    }

    pub fn handle(&self, created: Thrown) -> Handle {
        self.check(created).unwrap_or(JsValue::UNDEFINED).unchecked_into()
    }

    pub fn take_exception(&self) -> Option<JsValue> {
        self.thrown.take()
    }

    /// Awaits a promise of the device's, which holds the `GPU` object while it is pending.
    pub fn settled(&self, returned: Thrown) -> JsFuture {
        if let (Ok(promise), Some(holder)) = (&returned, self.gpu_holder.borrow().clone()) {
            Promise::resolve(promise)
                .unchecked_ref::<Pending>()
                .hold_until_settled(&holder, &holder);
        }
        settled(returned)
    }

    /// Node polls the `GPU` object once more after a destroyed device's promises have settled.
    pub fn release_gpu(&self) {
        const LAST_POLL_MS: u32 = 50;
        if let Some(holder) = self.gpu_holder.take() {
            hold_for(&holder, LAST_POLL_MS);
        }
    }
}
