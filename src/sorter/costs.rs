//! What calls have cost on each side of this machine, and which side to expect to be faster.
//!
//! A time is scaled from the nearest size at which that kind of call was timed: in proportion on the
//! CPU, and on the GPU in proportion beyond the latency of a readback.

use super::calibration::MAX_CALIBRATION_BYTES;
use crate::ops::{Cost, Request};

/// A call that takes the CPU less than this is not worth opening a device for.
pub(super) const MIN_WORTH_MS: f64 = 0.5;
/// The best of this many recent times counts, which leaves out cold starts and stalls.
const SAMPLES: usize = 3;
/// A side that seems slower by less than this factor gets a few calls of each size to prove it.
const CLOSE: f64 = 2.0;
const FIRST_TRIES: u32 = 2;
/// Within this factor it is tried again now and then, at a loss of `REGRET` of the time spent.
const PLAUSIBLE: f64 = 4.0;
const REGRET: f64 = 0.02;
const MIN_CALLS_BETWEEN_TRIES: u32 = 16;
/// After this many faults, calls of that kind and size stay off the device.
const MAX_FAULTS: u32 = 3;
/// What the CPU is taken to need for each byte of a call on kept columns, until one is timed.
const KEPT_MS_PER_BYTE: f64 = 1e-6;
const MAX_ENTRIES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Processor {
    Cpu,
    Gpu,
}

#[derive(Default)]
pub(super) struct Costs {
    /// The milliseconds that reading back one word takes.
    pub latency: Option<f64>,
    entries: Vec<Entry>,
    /// The smallest size of work during which a device was lost. Too long a sort can cause that, so
    /// this outlasts the device.
    fatal_size: Option<u32>,
}

/// Calls that differ in nothing here cost about the same for each byte.
#[derive(Clone, Copy, PartialEq)]
struct Workload {
    call: &'static str,
    cost: Cost,
    is_ragged: bool,
    is_strided: bool,
    /// Some of its bytes need no upload.
    has_kept_inputs: bool,
    /// Coarse, and `None` for a single row.
    row_length: Option<u32>,
}

struct Entry {
    workload: Workload,
    /// The base 2 logarithm of the bytes moved.
    size: u32,
    processors: [Timings; 2],
    faults: u32,
}

#[derive(Default)]
struct Timings {
    /// Bytes and milliseconds, the oldest first.
    samples: Vec<(f64, f64)>,
    /// Whether a caller's call was timed. Until then, the one sample is that of a calibration.
    real: bool,
    tries: u32,
    calls_since_try: u32,
}

fn log2(number: u64) -> u32 {
    number.max(1).ilog2()
}

impl Workload {
    fn of(request: &Request) -> Self {
        let rows = request.rows;
        Self {
            call: request.name,
            cost: request.cost(),
            is_ragged: rows.is_ragged(),
            is_strided: rows.is_strided(),
            has_kept_inputs: request.has_kept_inputs(),
            row_length: (rows.count() > 1).then(|| Cost::coarse(rows.total() / rows.count())),
        }
    }
}

impl Costs {
    pub fn record(&mut self, request: &Request, processor: Processor, milliseconds: f64) {
        let bytes = request.bytes();
        let Timings { samples, real, .. } =
            &mut self.entry(request, bytes).processors[processor as usize];
        if !std::mem::replace(real, true) {
            samples.clear();
        } else if samples.len() == SAMPLES {
            samples.remove(0);
        }
        samples.push((bytes.max(1) as f64, milliseconds));
    }

    /// Records the GPU's time for a calibration of `request` that moved only `bytes`.
    pub fn record_calibration(&mut self, request: &Request, bytes: u64, milliseconds: f64) {
        let timings = &mut self.entry(request, bytes).processors[Processor::Gpu as usize];
        if !timings.real {
            timings.samples = vec![(bytes.max(1) as f64, milliseconds)];
        }
    }

    pub fn note_fault(&mut self, request: &Request) {
        self.entry(request, request.bytes()).faults += 1;
    }

    pub fn note_loss(&mut self, request: &Request) {
        let size = log2(request.bytes());
        self.fatal_size = Some(self.fatal_size.map_or(size, |fatal| fatal.min(size)));
    }

    pub fn forget_gpu(&mut self) {
        self.latency = None;
        for entry in &mut self.entries {
            (entry.processors[Processor::Gpu as usize], entry.faults) = (Timings::default(), 0);
        }
    }

    /// Whether a GPU could beat a call that took the CPU this long.
    pub fn is_worth_the_gpu(&mut self, request: &Request, cpu_milliseconds: f64) -> bool {
        let bytes = request.bytes();
        cpu_milliseconds >= self.latency.unwrap_or(0.0).max(MIN_WORTH_MS)
            && self.fatal_size.is_none_or(|fatal| log2(bytes) < fatal)
            && self.entry(request, bytes).faults < MAX_FAULTS
    }

    /// The same for a call on kept columns, which need not have been timed.
    pub fn favours_kept(&mut self, request: &Request) -> bool {
        let (workload, bytes) = (Workload::of(request), request.bytes());
        let cpu = bytes as f64 * KEPT_MS_PER_BYTE;
        self.is_worth_the_gpu(request, cpu)
            && self.estimate(workload, bytes, Processor::Gpu).is_none_or(|gpu| gpu < CLOSE * cpu)
    }

    /// Whether the GPU's time is known at about this size, or at the largest that we calibrate on.
    pub fn knows_gpu(&self, request: &Request) -> bool {
        let size = log2(request.bytes());
        let least = size.min(log2(MAX_CALIBRATION_BYTES / 2)).saturating_sub(1);
        let mut timed = self.timed(Workload::of(request), Processor::Gpu);
        self.latency.is_some()
            && (request.has_kept_inputs()
                || timed.any(|entry| (least..=size + 2).contains(&entry.size)))
    }

    /// The side for a call that could start on either at once.
    pub fn choose(&mut self, request: &Request) -> Processor {
        let (workload, bytes) = (Workload::of(request), request.bytes());
        // Short calls leave first, as they would feel the rest.
        let cpu = self.estimate(workload, bytes, Processor::Cpu);
        let Some(cpu) = cpu.filter(|&cpu| self.is_worth_the_gpu(request, cpu)) else {
            return Processor::Cpu;
        };
        let gpu = self.estimate(workload, bytes, Processor::Gpu);
        let Some(gpu) = gpu.filter(|_| self.knows_gpu(request)) else {
            return Processor::Cpu;
        };
        let (winner, loser) = if gpu < cpu {
            (Processor::Gpu, Processor::Cpu)
        } else {
            (Processor::Cpu, Processor::Gpu)
        };
        let factor = cpu.max(gpu) / cpu.min(gpu);
        let processors = &mut self.entry(request, bytes).processors;
        let behind = &mut processors[loser as usize];
        behind.calls_since_try = behind.calls_since_try.saturating_add(1);
        // The GPU's first call of a size also pays for its buffers.
        let doubt = if loser == Processor::Gpu && behind.tries > 0 { PLAUSIBLE } else { CLOSE };
        let unproven = factor < doubt && behind.tries < FIRST_TRIES;
        let due = factor < PLAUSIBLE
            && behind.calls_since_try > MIN_CALLS_BETWEEN_TRIES
            && f64::from(behind.calls_since_try) * REGRET > factor - 1.0;
        let processor = if unproven || due { loser } else { winner };
        let chosen = &mut processors[processor as usize];
        (chosen.tries, chosen.calls_since_try) = (chosen.tries.saturating_add(1), 0);
        processor
    }

    #[cfg(all(test, not(target_family = "wasm")))]
    pub fn last_time(&self, processor: Processor) -> Option<f64> {
        Some(self.entries.last()?.processors[processor as usize].samples.last()?.1)
    }

    fn estimate(&self, workload: Workload, bytes: u64, processor: Processor) -> Option<f64> {
        let fixed = if processor == Processor::Gpu { self.latency? } else { 0.0 };
        let scale = |&(timed_bytes, milliseconds): &(f64, f64)| {
            fixed.min(milliseconds) + (milliseconds - fixed).max(0.0) * bytes as f64 / timed_bytes
        };
        // Of two as near, the larger: noise grows when a time is scaled up.
        let size = log2(bytes);
        let distance =
            |entry: &&Entry| 2 * entry.size.abs_diff(size) + u32::from(entry.size < size);
        let Some(nearest) = self.timed(workload, processor).min_by_key(distance) else {
            let guess =
                if processor == Processor::Gpu { fixed } else { bytes as f64 * KEPT_MS_PER_BYTE };
            return workload.has_kept_inputs.then_some(guess);
        };
        nearest.processors[processor as usize].samples.iter().map(scale).reduce(f64::min)
    }

    fn timed(&self, workload: Workload, processor: Processor) -> impl Iterator<Item = &Entry> {
        let has_samples =
            move |entry: &Entry| !entry.processors[processor as usize].samples.is_empty();
        self.entries.iter().filter(move |entry| entry.workload == workload && has_samples(entry))
    }

    fn entry(&mut self, request: &Request, bytes: u64) -> &mut Entry {
        let (workload, size) = (Workload::of(request), log2(bytes));
        let found =
            self.entries.iter().position(|entry| entry.workload == workload && entry.size == size);
        let at = found.unwrap_or_else(|| {
            if self.entries.len() == MAX_ENTRIES {
                self.entries.remove(0);
            }
            self.entries.push(Entry { workload, size, processors: Default::default(), faults: 0 });
            self.entries.len() - 1
        });
        &mut self.entries[at]
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::*;
    use crate::data::{DType, Rows};
    use crate::ops::tests::request;

    /// Milliseconds for one call, and for each million keys.
    #[derive(Clone, Copy)]
    struct Machine {
        latency: f64,
        gpu: f64,
        cpu: f64,
    }

    const DISCRETE: Machine = Machine { latency: 3.0, gpu: 3.0, cpu: 9.0 };
    const SLOW_READBACK: Machine = Machine { latency: 100.0, ..DISCRETE };
    const SLOW_KERNELS: Machine = Machine { gpu: 400.0, ..DISCRETE };
    const EVEN: Machine = Machine { gpu: 8.0, ..DISCRETE };

    fn sort(length: u64) -> Request {
        request("sort", DType::F32, Rows::flat(length as u32), &[])
    }

    impl Machine {
        fn time(self, processor: Processor, length: u64) -> f64 {
            let millions = length as f64 / 1e6;
            match processor {
                Processor::Cpu => self.cpu * millions,
                Processor::Gpu => self.latency + self.gpu * millions,
            }
        }

        /// The time of each call over that of the better side, with calibrations as the engine has them.
        fn calls(self, costs: &mut Costs, length: u64, count: usize) -> Vec<f64> {
            let request = sort(length);
            let best = self.time(Processor::Cpu, length).min(self.time(Processor::Gpu, length));
            let call = |_| {
                let processor = costs.choose(&request);
                let time = self.time(processor, length);
                costs.record(&request, processor, time);
                if costs.is_worth_the_gpu(&request, time) && !costs.knows_gpu(&request) {
                    let length = length.min(MAX_CALIBRATION_BYTES / 8);
                    costs.latency = Some(self.latency);
                    costs.record_calibration(
                        &request,
                        8 * length,
                        self.time(Processor::Gpu, length),
                    );
                }
                time / best
            };
            (0..count).map(call).collect()
        }
    }

    fn mean(ratios: &[f64]) -> f64 {
        ratios.iter().sum::<f64>() / ratios.len() as f64
    }

    #[test]
    fn settles_on_the_faster_side_at_every_size() {
        for machine in [DISCRETE, SLOW_READBACK, SLOW_KERNELS, EVEN] {
            let mut costs = Costs::default();
            for length in (10..=26).chain((10..=26).rev()).map(|power| 1 << power) {
                let ratios = machine.calls(&mut costs, length, 100);
                assert!(mean(&ratios[5..]) < 1.03, "{length} keys: {ratios:?}");
            }
        }
    }

    #[test]
    fn no_call_is_spent_on_a_far_slower_gpu() {
        for (machine, length) in [(SLOW_KERNELS, 1 << 24), (SLOW_READBACK, 1 << 20)] {
            let ratios = machine.calls(&mut Costs::default(), length, 5000);
            assert!(ratios.iter().all(|ratio| *ratio == 1.0));
        }
    }

    #[test]
    fn a_calibration_that_was_too_hopeful_costs_one_call() {
        let (mut costs, length) = (Costs { latency: Some(1.0), ..Costs::default() }, 1 << 20);
        costs.record_calibration(&sort(length), 8 * length, 1.0);
        let ratios = SLOW_READBACK.calls(&mut costs, length, 100);
        assert_eq!(ratios.iter().filter(|ratio| **ratio > 1.0).count(), 1);
    }

    #[test]
    fn a_cold_first_call_does_not_condemn_the_faster_side() {
        let (mut costs, length) = (Costs::default(), 1 << 20);
        DISCRETE.calls(&mut costs, length, 1);
        assert!((0..3).any(|_| costs.choose(&sort(length)) == Processor::Gpu));
        costs.record(&sort(length), Processor::Gpu, 3.0 * DISCRETE.time(Processor::Cpu, length));
        assert!(mean(&DISCRETE.calls(&mut costs, length, 40)) < 1.05);
    }

    #[test]
    fn follows_a_gpu_that_slows_down_and_recovers() {
        let (mut costs, length) = (Costs::default(), 1 << 22);
        DISCRETE.calls(&mut costs, length, 20);
        let busy = Machine { gpu: 20.0, ..DISCRETE };
        assert!(mean(&busy.calls(&mut costs, length, 50)[5..]) < 1.05);
        assert!(mean(&DISCRETE.calls(&mut costs, length, 300)[100..]) < 1.05);
    }

    #[test]
    fn repeated_faults_keep_a_kind_of_call_off_that_device() {
        let (mut costs, length) = (Costs::default(), 1 << 24);
        DISCRETE.calls(&mut costs, length, 10);
        assert_eq!(costs.choose(&sort(length)), Processor::Gpu);
        (0..MAX_FAULTS).for_each(|_| costs.note_fault(&sort(length)));
        assert_eq!(costs.choose(&sort(length)), Processor::Cpu);
        costs.forget_gpu();
        DISCRETE.calls(&mut costs, length, 10);
        assert_eq!(costs.choose(&sort(length)), Processor::Gpu);
    }
}
