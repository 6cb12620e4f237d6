//! Policy, for the Rust API and the JS bindings alike: which side runs a call, and what follows a
//! fault.

mod auto;
mod calibration;
mod connection;
mod costs;
mod kept;
mod on_cpu;
mod self_check;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;
mod tracer;

use std::sync::{Arc, Mutex};

pub(crate) use kept::Registry;
pub(crate) use on_cpu::Caller;
pub(crate) use tracer::Tracer;

use crate::error::{Error, Result};
use crate::gpu::{Host, Job, Owner, Transfers, Turns, execute};
use crate::ops::{Backend, Request};
use crate::plan::Profile;
use crate::task::lock;
use connection::Connection;
use costs::{Costs, Processor};
use self_check::Gpu;

/// What a sorter runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The name of the adapter, or `None` without a device.
    pub adapter: Option<String>,
    /// Whether kernels may use subgroups.
    pub subgroups: bool,
    /// Why the GPU is not used, or could not serve when last asked.
    pub fallback_reason: Option<String>,
}

/// What a sorter has done, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Calls finished on the GPU.
    pub gpu_calls: u64,
    /// Calls finished on the CPU.
    pub cpu_calls: u64,
    /// GPU memory held now, by calls, pools, jobs, traces and kept columns.
    pub gpu_bytes: u64,
}

/// How the GPU would run an operation. The values may change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The name of the method.
    pub algorithm: &'static str,
    /// The number of compute dispatches.
    pub dispatches: usize,
    /// GPU memory needed besides inputs and outputs.
    pub scratch_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub backend: Backend,
    pub subgroups: bool,
}

/// A clone is the same sorter.
#[derive(Clone)]
pub(crate) struct Engine {
    host: Arc<dyn Host>,
    settings: Settings,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    connection: Connection,
    costs: Costs,
    activity: auto::Activity,
    kept: kept::KeptColumns,
    /// The last failure of the GPU, unless it has served since.
    fault: Option<Error>,
    gpu_calls: u64,
    cpu_calls: u64,
}

impl Engine {
    /// Does no work: the device is opened when something needs it.
    pub fn new(host: Box<dyn Host>, settings: Settings) -> Self {
        Self { host: host.into(), settings, state: Arc::default() }
    }

    /// Where calls run unless they say otherwise.
    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    /// Counts a call that its caller finished by itself.
    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn count_cpu_call(&self) {
        lock(&self.state).cpu_calls += 1;
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    /// Waits for the device. Having none is an error only if the GPU is the default backend.
    pub async fn connect(&self) -> Result<()> {
        if self.settings.backend == Backend::Cpu && self.host.owns_device() {
            return Ok(());
        }
        match self.gpu().await {
            Err(error) if self.settings.backend == Backend::Gpu => Err(error),
            _ => Ok(()),
        }
    }

    pub async fn run(
        &self,
        request: &Request,
        backend: Option<Backend>,
        caller: &mut dyn Caller,
        turns: &mut Turns<'_>,
    ) -> Result<()> {
        let backend = backend.unwrap_or(self.settings.backend);
        if backend == Backend::Auto && self.owes_a_turn() {
            self.host.sleep(0, true).await;
            turns.note_wait();
        }
        self.check(request, caller.arrays(), turns).await?;
        let gpu = match backend {
            Backend::Gpu => Some(self.gpu().await?),
            Backend::Auto => self.choose_gpu(request),
            Backend::Cpu => None,
        };
        if let Some(gpu) = gpu {
            match self.run_on_gpu(&gpu, request, caller.arrays(), turns).await {
                Err(error) if backend == Backend::Auto && error.is_the_gpus() => {
                    lock(&self.state).costs.note_fault(request);
                    self.check_not_destroyed()?;
                }
                outcome => return outcome,
            }
        }
        let work = caller.start_on_cpu(request).await;
        let timer = self.start_timer();
        let milliseconds = self.drive(work, turns).await?;
        timer.finish(request, Processor::Cpu, milliseconds);
        if backend == Backend::Auto {
            self.after_cpu_call(request, milliseconds);
        }
        Ok(())
    }

    async fn check(
        &self,
        request: &Request,
        arrays: &mut dyn Transfers,
        turns: &mut Turns<'_>,
    ) -> Result<()> {
        self.check_not_destroyed()?;
        let Some(work) = request.check_positions(arrays) else { return Ok(()) };
        self.drive(work, turns).await.map(drop)
    }

    async fn run_on_gpu(
        &self,
        gpu: &Arc<Gpu>,
        request: &Request,
        arrays: &mut dyn Transfers,
        turns: &mut Turns<'_>,
    ) -> Result<()> {
        if request.is_empty() {
            arrays.open_outputs()?;
            lock(&self.state).gpu_calls += 1;
            return Ok(());
        }
        let run = async {
            let mut program = gpu.program(request).await?;
            program.residents = self.residents(gpu, request, arrays, turns).await?;
            let (timer, start) = (self.start_timer(), turns.clock());
            let ran = execute(&gpu.memory, program, Owner::Call, arrays, turns).await;
            ran.inspect_err(|error| self.note_if_lost(gpu, request, error))?;
            timer.finish(request, Processor::Gpu, turns.clock() - start);
            Ok(())
        };
        let outcome = run.await;
        self.note(gpu, outcome)
    }

    pub async fn prepare(&self, request: Request) -> Result<Job> {
        let gpu = self.gpu().await?;
        let prepare = async {
            // The counted twin goes first: it has all the other's kernels, so one wait serves both.
            let (counted, mut programs) = (request.counted(), Vec::new());
            for request in counted.iter().chain([&request]) {
                programs.insert(0, gpu.program(request).await?);
            }
            let Request { inputs, outputs, .. } = counted.unwrap_or(request);
            Job::new(&gpu.memory, inputs, outputs, programs).await
        };
        let outcome = prepare.await;
        self.note(&gpu, outcome)
    }

    pub async fn trace(&self, request: &Request, arrays: &mut dyn Transfers) -> Result<Tracer> {
        self.check(request, arrays, &mut Turns::new(&*self.host)).await?;
        let gpu = self.gpu().await?;
        let outcome = Tracer::start(&gpu, request, arrays).await;
        self.note(&gpu, outcome)
    }

    /// Without a device, the plan is that for WebGPU's default limits.
    pub fn explain(&self, request: &Request) -> Result<Explanation> {
        self.check_not_destroyed()?;
        let plan = match self.current() {
            Some(gpu) => gpu.plan(request)?,
            None => request.plan(Profile::DEFAULT)?,
        };
        let (dispatches, scratch_bytes) = (plan.steps.len(), plan.scratch.iter().sum());
        Ok(Explanation { algorithm: plan.algorithm, dispatches, scratch_bytes })
    }

    pub fn device(&self) -> Option<wgpu::Device> {
        self.current().map(|gpu| gpu.device.raw.clone())
    }

    pub fn info(&self) -> Info {
        let gpu = self.current();
        let fault = lock(&self.state).fault.clone();
        let fault = fault.or_else(|| gpu.as_ref()?.failure());
        let is_software = gpu.as_ref().is_some_and(|gpu| gpu.device.adapter.software);
        let unasked = match self.settings.backend {
            Backend::Cpu => Some("the sorter's backend is 'cpu'"),
            Backend::Auto if is_software => Some("'auto' does not use a software adapter"),
            _ => None,
        };
        Info {
            adapter: gpu.as_ref().map(|gpu| gpu.device.adapter.name.clone()),
            subgroups: gpu.is_some_and(|gpu| gpu.profile().max_lanes.is_some()),
            fallback_reason: (fault.as_ref().map(Error::message)).or(unasked).map(String::from),
        }
    }

    pub fn stats(&self) -> Stats {
        let gpu_bytes = self.current().map_or(0, |gpu| gpu.memory.held_bytes());
        let state = lock(&self.state);
        Stats { gpu_calls: state.gpu_calls, cpu_calls: state.cpu_calls, gpu_bytes }
    }

    pub fn trim(&self) {
        self.drop_residents();
        if let Some(gpu) = self.current() {
            gpu.memory.trim();
        }
    }

    pub fn destroy(&self) {
        if let Some(gpu) = self.disconnect() {
            gpu.memory.release();
        }
        self.host.close();
    }

    /// Keeps the outcome of a caller's work on the GPU, for `info` and for the bound on renewals.
    fn note<T>(&self, gpu: &Gpu, outcome: Result<T>) -> Result<T> {
        outcome.inspect(|_| self.note_success()).map_err(|error| match error {
            // The caller is told, and nothing falls back.
            Error::TooLarge(_) => error,
            _ => self.note_failure(gpu, error),
        })
    }

    fn note_success(&self) {
        let mut state = lock(&self.state);
        state.fault = None;
        state.connection.forgive();
    }

    fn note_if_lost(&self, gpu: &Gpu, running: &Request, error: &Error) {
        if let Error::DeviceLost(_) = gpu.device.check_alive().as_ref().err().unwrap_or(error) {
            lock(&self.state).costs.note_loss(running);
        }
    }

    /// Whatever failed on a device that has ended failed for that reason.
    fn note_failure(&self, gpu: &Gpu, error: Error) -> Error {
        let error = gpu.device.check_alive().err().unwrap_or(error);
        if error.is_the_gpus() {
            lock(&self.state).fault = Some(error.clone());
        }
        error
    }
}

impl Error {
    /// Whether the CPU may succeed where the GPU failed like this.
    fn is_the_gpus(&self) -> bool {
        !matches!(self, Self::InvalidArgument(_) | Self::OutOfRange(_) | Self::Destroyed(_))
    }
}
