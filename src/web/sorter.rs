//! The bindings of a sorter and of a trace. Arguments are read before a binding returns.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use super::abort::unless_aborted;
use super::arguments::{Call, Entry, Given, read_spec, read_trace};
use super::arrays::JsArrays;
use super::backend::Device;
use super::columns::KEPT;
use super::fields::Fields;
use super::hooks::Work;
use super::host::{JsHost, next_turn};
use super::instances::Running;
use super::job::Job;
use super::value::{Thrown, property, record};
use crate::gpu::Turns;
use crate::ops::Backend;
use crate::sorter::{Engine, Settings, Tracer};
use crate::task::Task;

/// A call on no more bytes than this runs at once, even if other calls have used up the time slice.
const MOST_BYTES_UNPAUSED: u64 = 1 << 15;

/// Takes a boxed task, so that the code that drives a promise is compiled once.
pub(super) fn promise(task: Task<'static, Thrown>) -> Promise {
    future_to_promise(task)
}

/// Resolves after one turn of the event loop, or at once where there is no way to give one.
#[wasm_bindgen(js_name = nextTurn)]
pub fn next_turn_promise() -> Promise {
    promise(Box::pin(async {
        next_turn().await;
        Ok(JsValue::UNDEFINED)
    }))
}

/// Reads the plain call that a call on columns has come to.
fn read_plain(name: &str, given: &Array) -> Thrown<Call> {
    let mut call = Given::read(name, &mut given.iter(), Entry::Inner)?.into_call()?;
    for (input, array) in call.request.inputs.iter_mut().zip(&call.arrays.inputs) {
        input.kept = property(&array.view, KEPT)?.as_f64().map(|id| id as u32);
    }
    Ok(call)
}

fn read_signal(options: &mut Fields) -> Thrown<Option<JsValue>> {
    options.object("signal", "addEventListener", "an AbortSignal")
}

/// What `createSorter` wraps.
#[wasm_bindgen]
pub struct Sorter {
    engine: Engine,
}

#[wasm_bindgen]
impl Sorter {
    /// A sorter with the default options, which looks for a GPU only once a call could use one.
    pub fn shared() -> Self {
        let settings = Settings { backend: Backend::Auto, subgroups: true };
        Self { engine: Engine::new(Box::new(JsHost::default()), settings) }
    }

    /// Resolves to a sorter that has its device, or knows why it has none.
    pub fn create(options: JsValue) -> Result<Promise, JsValue> {
        let mut options = Fields::options(options)?;
        let device = options.object("device", "createBuffer", "a GPUDevice")?;
        let gpu = options.object("gpu", "requestAdapter", "a GPU, like navigator.gpu")?;
        if device.is_some() && gpu.is_some() {
            throw!(InvalidArgument, "options has both device and gpu, but must have at most one");
        }
        let settings = Settings {
            backend: options.choice("backend")?.unwrap_or_default(),
            subgroups: options.flag("subgroups")?.unwrap_or(true),
        };
        let signal = read_signal(&mut options)?;
        options.finish()?;
        let engine = Engine::new(Box::new(JsHost { device, gpu: RefCell::new(gpu) }), settings);
        Ok(promise(Box::pin(async move {
            let connect =
                Box::pin(async { Ok(engine.connect().await.map(|()| JsValue::UNDEFINED)?) });
            // A device that is still on its way would stay open.
            unless_aborted(signal, connect).await.inspect_err(|_| engine.destroy())?;
            Ok(Self { engine }.into())
        })))
    }

    /// Runs the call on typed arrays that has this name.
    pub fn call(
        &self,
        name: &str,
        first: JsValue,
        second: JsValue,
        third: JsValue,
    ) -> Result<Promise, JsValue> {
        let mut given = Given::read(name, &mut [first, second, third].into_iter(), Entry::Async)?;
        let (signal, mut call) = (given.take_signal(), given.into_call()?);
        call.arrays.snapshot_if_small()?;
        // Not when the work starts, so that calls that are made together share a time slice.
        Ok(self.run(Running { call, origin: None, thrown: None }, signal, self.engine.host().now()))
    }

    /// The same for a call on columns, whose time slice has started. It resolves to an array of the
    /// outputs, which is empty if the CPU has left them in `origin`.
    #[wasm_bindgen(js_name = callFor)]
    pub fn call_for(
        &self,
        origin: Work,
        name: &str,
        given: &Array,
        signal: JsValue,
        slice_start: f64,
    ) -> Result<Promise, JsValue> {
        let running =
            Running { call: read_plain(name, given)?, origin: Some(origin), thrown: None };
        Ok(self.run(running, Some(signal).filter(JsValue::is_object), slice_start))
    }

    fn run(&self, mut running: Running, signal: Option<JsValue>, slice_start: f64) -> Promise {
        let engine = self.engine.clone();
        promise(Box::pin(async move {
            let (request, backend) = (running.call.request.clone(), running.call.arguments.backend);
            let out = running.call.arrays.hold_back_large_out();
            let run = Box::pin(async {
                let turns = &mut Turns::since(engine.host(), slice_start);
                // One that queues must take its place first, and pauses there.
                if request.bytes() > MOST_BYTES_UNPAUSED && !running.queues() {
                    turns.offer().await;
                }
                let outcome = engine.run(&request, backend, &mut running, turns).await;
                outcome.map_err(|error| running.thrown.take().unwrap_or_else(|| error.into()))?;
                if !out.is_empty() {
                    next_turn().await;
                }
                Ok(JsValue::UNDEFINED)
            });
            unless_aborted(signal, run).await?;
            let mut arrays = running.call.arrays;
            if running.origin.is_some() {
                return Ok(arrays
                    .outputs
                    .iter()
                    .map(|output| &output.view)
                    .collect::<Array>()
                    .into());
            }
            if !out.is_empty() {
                arrays.fill(out, &mut Turns::new(engine.host())).await?;
            }
            Ok(arrays.into_result())
        }))
    }

    /// Lets the arrays of the kept column with this number stay on the GPU.
    pub fn register(&self, id: u32) {
        self.engine.register(id);
    }

    /// Ends that.
    pub fn forget(&self, id: u32) {
        self.engine.registry().forget(id);
    }

    /// Whether this call would run on the GPU. If not, but it could pay, gets ready in the background.
    pub fn warm(&self, name: &str, given: &Array) -> Result<bool, JsValue> {
        let Call { request, arguments, mut arrays, .. } = read_plain(name, given)?;
        Ok(self.engine.warm(request, arguments.backend, |warming| {
            Box::pin(async move { warming.run(&mut arrays).await })
        }))
    }

    /// Whether calls must run on the GPU, unless they say otherwise.
    #[wasm_bindgen(js_name = forcesGpu)]
    pub fn forces_gpu(&self) -> bool {
        self.engine.backend() == Backend::Gpu
    }

    /// Counts a call that never came to `callFor`.
    #[wasm_bindgen(js_name = countCpuCall)]
    pub fn count_cpu_call(&self) {
        self.engine.count_cpu_call();
    }

    /// Throws once the sorter is destroyed.
    pub fn check(&self) -> Result<(), JsValue> {
        Ok(self.engine.check_not_destroyed()?)
    }

    /// Resolves to a `Job`.
    pub fn prepare(&self, spec: JsValue, options: JsValue) -> Result<Promise, JsValue> {
        let (request, engine, mut options) =
            (read_spec(spec)?, self.engine.clone(), Fields::options(options)?);
        let signal = read_signal(&mut options)?;
        options.finish()?;
        let prepare = Box::pin(async move { Ok(Job::new(engine.prepare(request).await?).into()) });
        Ok(promise(Box::pin(unless_aborted(signal, prepare))))
    }

    /// Resolves to a `Trace`.
    pub fn trace(&self, keys: JsValue, spec: JsValue) -> Result<Promise, JsValue> {
        let ((request, arrays), engine) = (read_trace(keys, spec)?, self.engine.clone());
        Ok(promise(Box::pin(async move {
            let tracer = engine.trace(&request, &mut arrays.clone()).await?;
            Ok(Trace { tracer: Rc::new(Cell::new(Some(tracer))), arrays }.into())
        })))
    }

    /// `{ algorithm, dispatches, scratchBytes }`.
    pub fn explain(&self, spec: JsValue) -> Result<JsValue, JsValue> {
        let plan = self.engine.explain(&read_spec(spec)?)?;
        Ok(record(&[
            ("algorithm", plan.algorithm.into()),
            ("dispatches", (plan.dispatches as f64).into()),
            ("scratchBytes", (plan.scratch_bytes as f64).into()),
        ]))
    }

    /// The `GPUDevice`, or `null`.
    pub fn device(&self) -> JsValue {
        self.engine.device().map_or(JsValue::NULL, |device| Device::js(&device).clone())
    }

    /// `{ adapter, subgroups, fallbackReason }`.
    pub fn info(&self) -> JsValue {
        let info = self.engine.info();
        let or_null = |text: Option<String>| text.map_or(JsValue::NULL, JsValue::from);
        record(&[
            ("adapter", or_null(info.adapter)),
            ("subgroups", info.subgroups.into()),
            ("fallbackReason", or_null(info.fallback_reason)),
        ])
    }

    /// `{ gpuCalls, cpuCalls, gpuBytes }`.
    pub fn stats(&self) -> JsValue {
        let stats = self.engine.stats();
        record(&[
            ("gpuCalls", (stats.gpu_calls as f64).into()),
            ("cpuCalls", (stats.cpu_calls as f64).into()),
            ("gpuBytes", (stats.gpu_bytes as f64).into()),
        ])
    }

    /// Releases idle memory.
    pub fn trim(&self) {
        self.engine.trim();
    }

    /// Releases everything.
    pub fn destroy(&self) {
        self.engine.destroy();
    }
}

/// The stages of a trace that are still to come.
#[wasm_bindgen]
pub struct Trace {
    /// Empty while a stage runs, and after a failure.
    tracer: Rc<Cell<Option<Tracer>>>,
    arrays: JsArrays,
}

#[wasm_bindgen]
impl Trace {
    /// Resolves to the next `{ label, indices }`, or to `undefined` after the last.
    #[wasm_bindgen(js_name = nextStage)]
    pub fn next_stage(&self) -> Promise {
        let (slot, mut arrays) = (Rc::clone(&self.tracer), self.arrays.clone());
        promise(Box::pin(async move {
            let Some(mut tracer) = slot.take() else { return Ok(JsValue::UNDEFINED) };
            let Some(label) = tracer.next(&mut arrays).await? else {
                return Ok(JsValue::UNDEFINED);
            };
            slot.set(Some(tracer));
            Ok(record(&[("label", label.into()), ("indices", arrays.into_result())]))
        }))
    }
}
