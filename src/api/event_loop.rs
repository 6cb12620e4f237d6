//! Background work in a browser: tasks on the event loop.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::task::Task;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn performance_now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &js_sys::Function, milliseconds: u32);
}

#[derive(Clone, Default)]
pub(crate) struct Background(());

impl Background {
    pub fn now(&self) -> f64 {
        performance_now()
    }

    pub fn sleep(&self, milliseconds: u32) -> Task<'static, ()> {
        let elapsed = js_sys::Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds));
        Box::pin(async { drop(JsFuture::from(elapsed).await) })
    }

    pub fn spawn(&self, task: Task<'static, ()>) {
        wasm_bindgen_futures::spawn_local(task);
    }

    /// Tasks end by themselves, and a page cannot exit under them.
    pub fn join(&self) {}
}
