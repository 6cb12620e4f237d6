//! `Backend::Auto`: times calls, and learns in the background what the GPU would have taken.

use std::sync::Arc;

use super::costs::{MAX_REHEARSAL_BYTES, MIN_WORTH_MS, Side, bytes_moved};
use super::trial::Trial;
use super::{CheckedGpu, Engine};
use crate::error::Result;
use crate::gpu::{Purpose, lock};
use crate::plan::Plan;
use crate::request::{DType, Encoding, Op, Order, Output, Request, Rows};

/// The first run of a rehearsal pays for its buffers.
const REHEARSAL_RUNS: usize = 3;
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
    /// The time of all calls on the CPU, and of the last one.
    cpu_total: f64,
    cpu_last: f64,
    cpu_total_at_turn: f64,
    cpu_total_at_review: f64,
    pub learning: bool,
}

/// Times one call. The time of a call that overlapped another says little, and is not kept.
pub(super) struct Timer<'a> {
    engine: &'a Engine,
    start: f64,
    /// The number of this call, if it started alone.
    alone: Option<u64>,
}

impl Timer<'_> {
    /// Counts the call as finished, and returns its milliseconds.
    pub fn finish(self, request: &Request, side: Side) -> f64 {
        let milliseconds = self.engine.host.now() - self.start;
        let state = &mut *lock(&self.engine.state);
        // Nothing interrupts a call on the CPU.
        if side == Side::Cpu || self.alone == Some(state.activity.started) {
            state.costs.record(request, side, milliseconds);
        }
        match side {
            Side::Gpu => state.gpu_calls += 1,
            Side::Cpu => {
                state.cpu_calls += 1;
                state.activity.cpu_total += milliseconds;
                state.activity.cpu_last = milliseconds;
            }
        }
        milliseconds
    }
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        lock(&self.engine.state).activity.running -= 1;
    }
}

impl Engine {
    pub(super) fn start_timer(&self) -> Timer<'_> {
        let start = self.host.now();
        let activity = &mut lock(&self.state).activity;
        activity.running += 1;
        activity.started += 1;
        Timer { engine: self, start, alone: (activity.running == 1).then_some(activity.started) }
    }

    /// The device, if it should be faster and needs no wait for a compile or a self-check.
    pub(super) fn choose_gpu(&self, request: &Request) -> Option<Arc<CheckedGpu>> {
        let checked = self.current().filter(|checked| !checked.gpu.adapter.software)?;
        if lock(&self.state).costs.choose(request) == Side::Cpu {
            return None;
        }
        match checked.is_ready(request) {
            Ok(true) => return Some(checked),
            Ok(false) => self.start_learning(request, f64::INFINITY, false),
            Err(error) => drop(self.note_failure(&checked, error)),
        }
        None
    }

    pub(super) async fn after_cpu_call(&self, request: &Request, milliseconds: f64) {
        // A software adapter is the same processor, doing more work.
        let software = self.current().is_some_and(|checked| checked.gpu.adapter.software);
        let (learn, review, turn) = {
            let state = &mut *lock(&self.state);
            let activity = &mut state.activity;
            let worked = activity.cpu_total - activity.cpu_total_at_turn;
            let turn = activity.learning && worked >= MS_BETWEEN_TURNS;
            if turn {
                activity.cpu_total_at_turn = activity.cpu_total;
            }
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
            (promising && (unknown || review), review, turn)
        };
        if learn {
            self.start_learning(request, milliseconds, review);
        }
        if turn {
            self.host.sleep(0, true).await;
        }
    }

    /// Learns about one kind of call at a time. A later call asks again for the others.
    fn start_learning(&self, request: &Request, cpu_time: f64, review: bool) {
        if std::mem::replace(&mut lock(&self.state).activity.learning, true) {
            return;
        }
        let (engine, request) = (self.clone(), request.clone());
        self.host.spawn(Box::pin(async move {
            if let Ok(checked) = engine.gpu().await
                && !checked.gpu.adapter.software
                && let Err(error) = engine.learn(&checked, &request, cpu_time, review).await
            {
                engine.note_failure(&checked, error);
                lock(&engine.state).costs.note_fault(&request);
            }
            lock(&engine.state).activity.learning = false;
        }));
    }

    async fn learn(
        &self,
        checked: &Arc<CheckedGpu>,
        request: &Request,
        cpu_time: f64,
        review: bool,
    ) -> Result<()> {
        let mut latency = lock(&self.state).costs.latency;
        if review || latency.is_none() {
            latency = self.measure_latency(checked).await?;
        }
        let Some(latency) = latency else { return Ok(()) };
        lock(&self.state).costs.latency = Some(latency);
        if !lock(&self.state).costs.is_worth_the_gpu(request, cpu_time) {
            return Ok(());
        }
        checked.program(request).await?;
        if !review && lock(&self.state).costs.knows_gpu(request) {
            return Ok(());
        }
        let small = shrink(request.clone());
        let (bytes, offsets) = (bytes_moved(&small), even_offsets(small.rows));
        let mut trial = Trial::new(small, &offsets, 0)?;
        let mut best = f64::INFINITY;
        for _ in 0..REHEARSAL_RUNS {
            let plan = checked.program(&trial.request).await?.plan;
            let timed = self.time(checked, &mut trial, plan).await;
            let timed =
                timed.inspect_err(|error| self.note_if_lost(checked, &trial.request, error));
            let Some((elapsed, busy)) = timed? else { return Ok(()) };
            // Too hopeful a time is corrected by the first calls that follow it.
            best = best.min(elapsed - busy);
        }
        lock(&self.state).costs.record_rehearsal(request, bytes, best.max(latency));
        Ok(())
    }

    /// The median time of reading back one word.
    async fn measure_latency(&self, checked: &CheckedGpu) -> Result<Option<f64>> {
        let op = Op::Partition { kth: 0, indices: true };
        let encoding = Encoding::new(DType::U32, Order::default());
        let mut trial = Trial::new(Request { op, encoding, rows: Rows::flat(1) }, &[], 0)?;
        let mut times = [0.0; 3];
        for time in &mut times {
            let plan = Plan { outputs: vec![(Output::Indices, 4)], ..Plan::default() };
            let Some((elapsed, busy)) = self.time(checked, &mut trial, plan).await? else {
                return Ok(None);
            };
            // A call on the CPU can hold up the question and another the answer, but no more do.
            *time = (elapsed - busy.min(2.0 * lock(&self.state).activity.cpu_last)).max(0.0);
        }
        let [a, b, c] = times;
        Ok(Some(a.min(b).max(a.max(b).min(c))))
    }

    /// The milliseconds of a trial, and of the calls on the CPU meanwhile. `None` if it was trimmed.
    async fn time(
        &self,
        checked: &CheckedGpu,
        trial: &mut Trial,
        plan: Plan,
    ) -> Result<Option<(f64, f64)>> {
        let read_clocks = || (self.host.now(), lock(&self.state).activity.cpu_total);
        let before = read_clocks();
        let finished = trial.run(&checked.gpu, checked.gpu.program(plan)?, Purpose::Trial).await?;
        let after = read_clocks();
        Ok(finished.then_some((after.0 - before.0, after.1 - before.1)))
    }
}

/// The same kind of request, small enough to rehearse: fewer rows if it has many, or else shorter.
fn shrink(mut request: Request) -> Request {
    while bytes_moved(&request) > MAX_REHEARSAL_BYTES {
        let before = request.clone();
        let halve = |size: &mut u32| *size = size.div_ceil(2);
        match &mut request.rows {
            Rows::Dense { outer: size @ 2.., .. }
            | Rows::Dense { inner: size @ 2.., .. }
            | Rows::Dense { length: size, .. }
            | Rows::Counted { capacity: size } => halve(size),
            Rows::Ragged { rows, total } => [rows, total].into_iter().for_each(halve),
        }
        let length = request.rows.total() / request.rows.count().max(1);
        match &mut request.op {
            Op::TopK { k, .. } => *k = length.max(1).min(*k),
            Op::Partition { kth, .. } => *kth = length.cast_signed() / 2,
            Op::Quantiles { qs } if length <= 1 => {
                let kept = qs.len().div_ceil(2).min(MAX_REHEARSAL_BYTES as usize / 8);
                *qs = qs[..kept].to_vec().into();
            }
            Op::ArgsortBy { table_rows, .. } => halve(table_rows),
            _ => {}
        }
        if request == before {
            break;
        }
    }
    request
}

fn even_offsets(rows: Rows) -> Vec<u32> {
    let Rows::Ragged { rows, total } = rows else { return Vec::new() };
    let offset = |row| u64::from(row) * u64::from(total) / u64::from(rows.max(1));
    (0..=rows).map(|row| offset(row) as u32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::{Arguments, Array, Call, ColumnArguments, Input};

    #[test]
    fn a_rehearsal_is_valid_and_close_to_the_largest_size() {
        let keys = Array { dtype: DType::F64, length: 1 << 26 };
        let shaped = |shape: &[u32], axis| Arguments {
            shape: Some(shape.iter().map(|&size| size.into()).collect()),
            axis: Some(axis),
            ..Arguments::default()
        };
        let ragged = Arguments { offsets: Some(1001), ..Arguments::default() };
        let table = Arguments::default().for_table(&[ColumnArguments::new(keys); 3], Some(1 << 20));
        let mut requests = vec![table];
        for rows in [shaped(&[1 << 26], 0.0), shaped(&[2, 1 << 15, 1 << 10], 1.0), ragged] {
            let with = |call, arguments: Arguments| arguments.for_arrays(call, keys, None);
            requests.extend([
                with(Call::Argsort, rows.clone()),
                with(Call::TopK, Arguments { k: Some(30_000.0), ..rows.clone() }),
                with(Call::Partition, Arguments { kth: Some(-30_000.0), ..rows.clone() }),
                with(Call::Quantiles, Arguments { qs: Some(vec![0.5; 9].into()), ..rows.clone() }),
            ]);
        }
        for small in requests.into_iter().map(|request| shrink(request.unwrap())) {
            let sizes = MAX_REHEARSAL_BYTES / 2..=MAX_REHEARSAL_BYTES;
            assert!(sizes.contains(&bytes_moved(&small)), "{small:?}");
            small.check_words(Input::Offsets, 0, &even_offsets(small.rows)).unwrap();
        }
    }
}
