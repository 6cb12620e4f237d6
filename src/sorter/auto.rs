//! `Backend::Auto`: times calls, and learns in the background what the GPU would have taken.

use std::sync::Arc;

use super::Engine;
use super::calibration::Calibration;
use super::costs::{MIN_WORTH_MS, Processor};
use super::self_check::Gpu;
use crate::error::Result;
use crate::gpu::{Owner, Program};
use crate::ops::Request;
use crate::plan::{Plan, Written};
use crate::task::lock;

/// The first run of a calibration pays for its buffers.
const CALIBRATION_RUNS: usize = 3;
/// While we learn, the event loop gets a turn after this much work on the CPU. A loop of awaited
/// calls would otherwise never let the device answer.
const MS_BETWEEN_TURNS: f64 = 2.0;
/// What was timed while the page was busy, as it is while loading, would keep the GPU unused for
/// good. So we look again after this much work on the CPU, and each time that has grown fourfold.
const FIRST_REVIEW_MS: f64 = 500.0;

#[derive(Default)]
pub(super) struct Activity {
    running: u32,
    started: u64,
    /// The time of all work on the CPU, and of its last slice.
    cpu_total: f64,
    cpu_last: f64,
    cpu_total_at_turn: f64,
    cpu_total_at_review: f64,
    pub learning: bool,
}

impl Activity {
    pub fn note_slice(&mut self, milliseconds: f64) {
        (self.cpu_total, self.cpu_last) = (self.cpu_total + milliseconds, milliseconds);
    }
}

/// Watches one call. The time of a call that overlapped another says little, and is not kept.
pub(super) struct Timer<'a> {
    engine: &'a Engine,
    /// The number of this call, if it started alone.
    alone: Option<u64>,
}

impl Timer<'_> {
    /// Counts the call as finished.
    pub fn finish(self, request: &Request, processor: Processor, milliseconds: f64) {
        let state = &mut *lock(&self.engine.state);
        // On the CPU, only the call's own slices are timed.
        if processor == Processor::Cpu || self.alone == Some(state.activity.started) {
            state.costs.record(request, processor, milliseconds);
        }
        match processor {
            Processor::Gpu => state.gpu_calls += 1,
            Processor::Cpu => state.cpu_calls += 1,
        }
    }
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        lock(&self.engine.state).activity.running -= 1;
    }
}

impl Engine {
    pub(super) fn start_timer(&self) -> Timer<'_> {
        let activity = &mut lock(&self.state).activity;
        activity.running += 1;
        activity.started += 1;
        Timer { engine: self, alone: (activity.running == 1).then_some(activity.started) }
    }

    /// The device, if it should be faster and needs no wait for a compile or a self-check.
    pub(super) fn choose_gpu(&self, request: &Request) -> Option<Arc<Gpu>> {
        let gpu = self.current().filter(|gpu| !gpu.device.adapter.software)?;
        if lock(&self.state).costs.choose(request) == Processor::Cpu {
            return None;
        }
        match gpu.is_ready(request) {
            Ok(true) => return Some(gpu),
            Ok(false) => self.start_learning(request, f64::INFINITY, false),
            Err(error) => drop(self.note_failure(&gpu, error)),
        }
        None
    }

    /// Whether the event loop should have a turn before the next call.
    pub(super) fn owes_a_turn(&self) -> bool {
        let activity = &mut lock(&self.state).activity;
        let owes = activity.learning
            && activity.cpu_total - activity.cpu_total_at_turn >= MS_BETWEEN_TURNS;
        if owes {
            activity.cpu_total_at_turn = activity.cpu_total;
        }
        owes
    }

    pub(super) fn after_cpu_call(&self, request: &Request, milliseconds: f64) {
        // A software adapter is the same processor, doing more work.
        let software = self.current().is_some_and(|gpu| gpu.device.adapter.software);
        let (learn, review) = {
            let state = &mut *lock(&self.state);
            let activity = &mut state.activity;
            let review = !activity.learning
                && milliseconds >= MIN_WORTH_MS
                && activity.cpu_total >= FIRST_REVIEW_MS.max(4.0 * activity.cpu_total_at_review);
            if review {
                activity.cpu_total_at_review = activity.cpu_total;
            }
            let costs = &mut state.costs;
            let unknown =
                costs.is_worth_the_gpu(request, milliseconds) && !costs.knows_gpu(request);
            let promising = !software && state.connection.is_promising();
            (promising && (unknown || review), review)
        };
        if learn {
            self.start_learning(request, milliseconds, review);
        }
    }

    /// Learns about one kind of call at a time. A later call asks again for the others.
    fn start_learning(&self, request: &Request, cpu_time: f64, review: bool) {
        if std::mem::replace(&mut lock(&self.state).activity.learning, true) {
            return;
        }
        let (engine, request) = (self.clone(), request.clone());
        self.host.spawn(Box::pin(async move {
            if let Ok(gpu) = engine.gpu().await
                && !gpu.device.adapter.software
                && let Err(error) = engine.learn(&gpu, &request, cpu_time, review).await
            {
                engine.note_failure(&gpu, error);
                lock(&engine.state).costs.note_fault(&request);
            }
            lock(&engine.state).activity.learning = false;
        }));
    }

    async fn learn(
        &self,
        gpu: &Arc<Gpu>,
        request: &Request,
        cpu_time: f64,
        review: bool,
    ) -> Result<()> {
        let Some(latency) = self.learn_latency(gpu, review).await? else { return Ok(()) };
        if !lock(&self.state).costs.is_worth_the_gpu(request, cpu_time) {
            return Ok(());
        }
        gpu.program(request).await?;
        // A calibration would upload what is kept.
        if request.has_kept_inputs() || !review && lock(&self.state).costs.knows_gpu(request) {
            return Ok(());
        }
        let Calibration { request: small, inputs, mut outputs } = Calibration::of(request)?;
        let mut best = f64::INFINITY;
        for _ in 0..CALIBRATION_RUNS {
            let timed = self.time(gpu, gpu.program(&small).await?, &inputs, &mut outputs).await;
            let timed = timed.inspect_err(|error| self.note_if_lost(gpu, &small, error));
            let Some((elapsed, busy)) = timed? else { return Ok(()) };
            // Too hopeful a time is corrected by the first calls that follow it.
            best = best.min(elapsed - busy);
        }
        lock(&self.state).costs.record_calibration(request, small.bytes(), best.max(latency));
        Ok(())
    }

    /// The median time of reading back one word, measured unless it is known and not up for `review`.
    pub(super) async fn learn_latency(&self, gpu: &Gpu, review: bool) -> Result<Option<f64>> {
        if let Some(known) = lock(&self.state).costs.latency.filter(|_| !review) {
            return Ok(Some(known));
        }
        let mut times = [0.0; 3];
        for time in &mut times {
            let mut plan = Plan::new(gpu.profile());
            plan.outputs.push(Written::new(4));
            let program = gpu.pipelines.program(plan)?;
            let Some((elapsed, busy)) = self.time(gpu, program, &[], &mut [vec![0; 4]]).await?
            else {
                return Ok(None);
            };
            // A slice on the CPU can hold up the question and another the answer, but no more do.
            *time = (elapsed - busy.min(2.0 * lock(&self.state).activity.cpu_last)).max(0.0);
        }
        let [a, b, c] = times;
        let latency = Some(a.min(b).max(a.max(b).min(c)));
        lock(&self.state).costs.latency = latency;
        Ok(latency)
    }

    /// The milliseconds of a run, and of the calls on the CPU meanwhile. `None` if it was trimmed.
    async fn time(
        &self,
        gpu: &Gpu,
        program: Program,
        inputs: &[Vec<u8>],
        outputs: &mut [Vec<u8>],
    ) -> Result<Option<(f64, f64)>> {
        let read_clocks = || (self.host.now(), lock(&self.state).activity.cpu_total);
        let before = read_clocks();
        let finished = gpu.run_own(program, Owner::Background, inputs, outputs).await?;
        let after = read_clocks();
        Ok(finished.then_some((after.0 - before.0, after.1 - before.1)))
    }
}
