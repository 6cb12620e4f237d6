//! The surroundings of a sorter in a page, a worker, Node or Deno.

use std::cell::RefCell;

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{MessageChannel, MessagePort, Performance};

use super::backend::{Device, adopt_device, mapped_bytes, request_device};
use super::value::{Thrown, message_of, property, settled};
use crate::error::{Error, Result};
use crate::gpu::{Adapter, Host, Mapped};
use crate::task::{Signal, Task};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;

    /// An object in Node, and a number elsewhere.
    type Timer;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: u32) -> Timer;
    #[wasm_bindgen(method, catch)]
    fn unref(timer: &Timer) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_namespace = Deno, js_name = unrefTimer)]
    fn unref_in_deno(timer: &Timer) -> Result<(), JsValue>;
}

#[derive(Default)]
pub(super) struct JsHost {
    /// The app's `GPUDevice`.
    pub device: Option<JsValue>,
    /// The app's `GPU` object. Node does not exit while it is held.
    pub gpu: RefCell<Option<JsValue>>,
}

async fn open_navigators_gpu() -> Thrown<(wgpu::Device, Adapter)> {
    // Starting WebGPU can block for milliseconds, so a result that is ready is delivered first.
    next_turn().await;
    let navigator = property(&js_sys::global(), "navigator")?;
    match property(&navigator, "gpu") {
        Ok(gpu) if gpu.is_truthy() => request_device(gpu).await,
        _ => Err("navigator.gpu is missing. Browsers offer it on HTTPS and localhost; \
                  in Node, pass the webgpu package's object to createSorter as gpu"
            .into()),
    }
}

/// Waits for one turn of the event loop. A hidden tab delays timers by a second, but not messages.
///
/// Calls take their turns one after another, so that however many are in flight, a task holds only one
/// time slice.
pub(super) async fn next_turn() {
    /// An open port keeps Node alive, also when the call that waits for it has been dropped.
    struct Open(MessagePort);

    impl Drop for Open {
        fn drop(&mut self) {
            self.0.close();
        }
    }

    thread_local! {
        static LATEST: RefCell<Option<Signal>> = const { RefCell::new(None) };
    }
    let taken = Signal::default();
    let (earlier, _settles) = (LATEST.replace(Some(taken.clone())), taken.guard());
    if let Some(earlier) = earlier {
        earlier.wait().await.ok();
    }

    let Ok(channel) = MessageChannel::new() else { return };
    let port = Open(channel.port1());
    let received = Promise::new(&mut |wake, _| port.0.set_onmessage(Some(&wake)));
    if channel.port2().post_message(&JsValue::NULL).is_ok() {
        settled(Ok(received.into())).await.ok();
    }
}

impl Host for JsHost {
    fn now(&self) -> f64 {
        PERFORMANCE.with(Performance::now)
    }

    fn sleep(&self, milliseconds: u32, awaited: bool) -> Task<'static, ()> {
        if milliseconds == 0 {
            return Box::pin(next_turn());
        }
        let woken = Promise::new(&mut |wake, _| {
            let timer = set_timeout(&wake, milliseconds);
            // Both throw in a browser, where no timer keeps anything alive.
            if !awaited && timer.unref().is_err() {
                unref_in_deno(&timer).ok();
            }
        });
        Box::pin(async move { drop(settled(Ok(woken.into())).await) })
    }

    fn turn(&self) -> Option<Task<'static, ()>> {
        Some(Box::pin(next_turn()))
    }

    fn spawn(&self, task: Task<'static, ()>) {
        spawn_local(task);
    }

    fn owns_device(&self) -> bool {
        self.device.is_none()
    }

    fn open(&self) -> Task<'static, Result<(wgpu::Device, Adapter)>> {
        let (device, gpu) = (self.device.clone(), self.gpu.borrow().clone());
        Box::pin(async move {
            let opened = match (device, gpu) {
                (Some(device), _) => adopt_device(device),
                (None, Some(gpu)) => request_device(gpu).await,
                (None, None) => open_navigators_gpu().await,
            };
            opened.map_err(|thrown| Error::NoGpu(format!("no GPU: {}", message_of(&thrown))))
        })
    }

    fn watch_loss(&self, device: &wgpu::Device, on_loss: Box<dyn Fn(&str) + Send>) -> bool {
        let Some(lost) = Device::lost(device) else { return false };
        self.spawn(Box::pin(async move {
            let (Ok(info) | Err(info)) = lost.await;
            on_loss(&message_of(&info));
        }));
        true
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::PipelineLayout,
        label: &'static str,
        source: String,
    ) -> Task<'static, Result<wgpu::ComputePipeline>> {
        Box::pin(Device::compile(device.clone(), layout.clone(), label, source))
    }

    fn open_mapped(&self, mapped: wgpu::BufferSlice<'_>, bytes: usize) -> Result<Mapped> {
        let view = mapped_bytes(mapped, bytes)?;
        Ok(Box::new(move |into| view.copy_to(into)))
    }

    fn close(&self) {
        self.gpu.take();
    }
}
