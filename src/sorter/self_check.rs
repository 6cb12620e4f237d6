//! No kernel's result is trusted before it has matched the CPU's on this device.

use std::sync::{Arc, Mutex};

use super::on_cpu;
use super::trial::Trial;
use crate::error::{Error, Result, refuse};
use crate::gpu::{Gpu, Program, Purpose, Signal, lock};
use crate::plan::{self, Kernel, Plan, Probe, Profile};
use crate::request::{Op, Request, Rows};

/// A device, and what we know of its kernels.
pub(super) struct CheckedGpu {
    pub gpu: Arc<Gpu>,
    record: Mutex<Record>,
}

struct Record {
    profile: Profile,
    passed: Vec<Kernel>,
    /// Those that are running, and those that found a wrong result.
    checks: Vec<Check>,
    started: u64,
}

/// A wrong result does not tell which suspect is to blame, so it condemns only plans with them all.
struct Check {
    suspects: Vec<Kernel>,
    done: Signal,
}

enum Verdict {
    Passed,
    Wrong,
    DoesNotCompile(Error),
}

/// Each kernel once.
pub(super) fn kernels_of(plan: &Plan) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for step in &plan.steps {
        if !kernels.contains(&step.kernel) {
            kernels.push(step.kernel.clone());
        }
    }
    kernels
}

fn portable(profile: Profile) -> Profile {
    Profile { subgroups: None, ordered_atomics: false, ..profile }
}

impl CheckedGpu {
    pub fn new(gpu: Arc<Gpu>, subgroups: bool) -> Arc<Self> {
        let profile = if subgroups { gpu.profile } else { portable(gpu.profile) };
        let record = Record { profile, passed: Vec::new(), checks: Vec::new(), started: 0 };
        Arc::new(Self { gpu, record: Mutex::new(record) })
    }

    pub fn profile(&self) -> Profile {
        lock(&self.record).profile
    }

    /// The first check that even the portable kernels failed.
    pub fn failure(&self) -> Option<Error> {
        lock(&self.record).checks.iter().find_map(|check| check.done.outcome()?.err())
    }

    pub fn plan(&self, request: &Request) -> Result<Plan> {
        let plan = plan::plan(request, &self.profile());
        self.gpu.check_fits(request, &plan)?;
        Ok(plan)
    }

    /// Whether `program` would not have to wait.
    pub fn is_ready(&self, request: &Request) -> Result<bool> {
        Ok(self.suspects(&self.plan(request)?).is_empty())
    }

    /// The request's program, once all its kernels have passed.
    pub async fn program(self: &Arc<Self>, request: &Request) -> Result<Program> {
        loop {
            let profile = self.profile();
            let plan = plan::plan(request, &profile);
            self.gpu.check_fits(request, &plan)?;
            let unproven = self.suspects(&plan);
            if unproven.is_empty() {
                return self.gpu.program(plan);
            }
            let probe = plan::probe(request, &profile);
            let suspects = self.suspects(&probe.plan);
            if let Some(missed) = unproven.iter().find(|it| !kernels_of(&probe.plan).contains(it)) {
                refuse!(GpuFault, "the self-check does not reach the kernel {}", missed.name());
            }
            if suspects.is_empty() {
                continue;
            }
            let (done, binding) = self.start_check(request, probe, profile, suspects);
            let outcome = self.gpu.until_ended(Box::pin(done.wait())).await;
            if binding {
                outcome?;
            }
            self.gpu.check_alive()?;
        }
    }

    fn suspects(&self, plan: &Plan) -> Vec<Kernel> {
        let (mut kernels, record) = (kernels_of(plan), lock(&self.record));
        kernels.retain(|kernel| !record.passed.contains(kernel));
        kernels
    }

    /// The signal says to plan again, or why that is no use. Its failure binds this call only if
    /// the check is its own, or has found a wrong result: another call's may fail for its own reasons.
    fn start_check(
        self: &Arc<Self>,
        request: &Request,
        probe: Probe,
        profile: Profile,
        suspects: Vec<Kernel>,
    ) -> (Signal, bool) {
        let mut record = lock(&self.record);
        let covers = |check: &&Check| check.suspects.iter().all(|it| suspects.contains(it));
        if let Some(check) = record.checks.iter().find(covers) {
            return (check.done.clone(), check.done.outcome().is_some());
        }
        let done = Signal::default();
        record.checks.push(Check { suspects: suspects.clone(), done: done.clone() });
        record.started += 1;
        // New data each time, so that a pooled buffer cannot hold the right answer already.
        let seed = record.started << 32;
        drop(record);

        let (checked, request, signal) = (self.clone(), request.clone(), done.duty());
        self.gpu.host.spawn(Box::pin(async move {
            let verdict = checked.examine(probe, seed).await;
            let safer = kernels_of(&plan::probe(&request, &portable(profile)).plan);
            let has_fallback = suspects.iter().any(|kernel| !safer.contains(kernel));
            signal.settle(checked.conclude(verdict, suspects, has_fallback, &signal));
        }));
        (done, true)
    }

    /// An error says nothing about the kernels: the device was lost, say, or out of memory.
    async fn examine(&self, probe: Probe, seed: u64) -> Result<Verdict> {
        let (gpu, kernels) = (&self.gpu, kernels_of(&probe.plan));
        if let Err(error) = gpu.compile(&kernels).await {
            return gpu.check_alive().map(|()| Verdict::DoesNotCompile(error));
        }
        let mut trial = Trial::new(probe.request, &probe.offsets, seed)?;
        // The retry is safe from `trim`, or an app that trims every frame would never see the end.
        for purpose in [Purpose::Trial, Purpose::Call] {
            if trial.run(gpu, gpu.program(probe.plan.clone())?, purpose).await? {
                break;
            }
        }
        let from_gpu = trial.outputs.clone();
        let (request, mut arrays) = trial.arrays(&*gpu.host);
        on_cpu::run(request, &mut arrays)?;

        let written = |bytes: usize| match (&trial.request.op, trial.request.rows) {
            (Op::TopK { .. }, _) | (_, Rows::Dense { .. } | Rows::Ragged { .. }) => bytes,
            (_, Rows::Counted { capacity }) => {
                bytes / capacity.max(1) as usize * Trial::count(&trial.request) as usize
            }
        };
        let mut pairs = from_gpu.iter().zip(&trial.outputs);
        let same = pairs.all(|(gpu, cpu)| gpu[..written(gpu.len())] == cpu[..written(cpu.len())]);
        Ok(if same { Verdict::Passed } else { Verdict::Wrong })
    }

    /// Only a wrong result is remembered: whatever else went wrong may go right the next time.
    fn conclude(
        &self,
        verdict: Result<Verdict>,
        suspects: Vec<Kernel>,
        has_fallback: bool,
        done: &Signal,
    ) -> Result<()> {
        let mut record = lock(&self.record);
        let outcome = match verdict {
            Ok(Verdict::Passed) => {
                record.passed.extend(suspects);
                Ok(())
            }
            Ok(_) if has_fallback => {
                record.profile = portable(record.profile);
                Ok(())
            }
            Ok(Verdict::Wrong) => {
                let names: Vec<_> = suspects.iter().map(Kernel::name).collect();
                let names = names.join(", ");
                refuse!(GpuFault, "the GPU failed its self-check: wrong results from {names}")
            }
            Ok(Verdict::DoesNotCompile(error)) | Err(error) => Err(error),
        };
        record.checks.retain(|check| check.done != *done);
        outcome
    }
}
