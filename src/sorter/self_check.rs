//! No kernel's result is trusted before it has passed its probe on this device.

use std::sync::{Arc, Mutex};

use crate::error::{Error, Result, refuse};
use crate::gpu::{Device, Memory, Pipelines, Program, Slices, Tenure, Turns, execute};
use crate::ops::Request;
use crate::plan::{Kernel, Plan, Probe, Prober, Profile};
use crate::task::{Signal, lock};

/// A device with what we keep on it, and what we know of its kernels.
pub(super) struct Gpu {
    pub device: Arc<Device>,
    pub memory: Arc<Memory>,
    pub pipelines: Pipelines,
    record: Mutex<Record>,
}

struct Record {
    profile: Profile,
    passed: Vec<Kernel>,
    /// Those that are running, and those that found a wrong result.
    checks: Vec<Check>,
    started: u64,
}

/// A wrong result does not tell which suspect is to blame, so it condemns only probes of them all.
struct Check {
    suspects: Vec<Kernel>,
    done: Signal,
}

enum Verdict {
    Passed(Vec<Kernel>),
    Wrong,
    DoesNotCompile(Error),
}

impl Gpu {
    pub fn new(device: Arc<Device>, subgroups: bool) -> Arc<Self> {
        let profile = if subgroups { device.profile } else { device.profile.portable() };
        let record =
            Mutex::new(Record { profile, passed: Vec::new(), checks: Vec::new(), started: 0 });
        let (memory, pipelines) = (Memory::new(device.clone()), Pipelines::new(device.clone()));
        Arc::new(Self { device, memory, pipelines, record })
    }

    pub fn profile(&self) -> Profile {
        lock(&self.record).profile
    }

    #[cfg(all(test, not(target_family = "wasm")))]
    pub fn forget_checks(&self) {
        lock(&self.record).passed.clear();
    }

    /// The first check that even the portable kernels failed.
    pub fn failure(&self) -> Option<Error> {
        lock(&self.record).checks.iter().find_map(|check| check.done.outcome()?.err())
    }

    pub fn plan(&self, request: &Request) -> Result<Plan> {
        let plan = request.plan(self.profile())?;
        self.device.check_fits(&plan)?;
        Ok(plan)
    }

    /// Whether `program` would not have to wait.
    pub fn is_ready(&self, request: &Request) -> Result<bool> {
        Ok(self.suspects(&self.plan(request)?).is_empty())
    }

    /// The request's program, once all its kernels have passed.
    pub async fn program(self: &Arc<Self>, request: &Request) -> Result<Program> {
        loop {
            let plan = self.plan(request)?;
            let mut checks = Vec::new();
            for (probe, suspects) in self.suspects(&plan) {
                let Some(prober) = plan.probes.get(probe) else { return unreached(&suspects[0]) };
                checks.push(self.start_check(prober, plan.profile, suspects));
            }
            if checks.is_empty() {
                return self.pipelines.program(plan);
            }
            for (done, is_binding) in checks {
                match self.device.until_ended(Box::pin(done.wait())).await {
                    Err(error) if is_binding => return Err(error),
                    _ => self.device.check_alive()?,
                }
            }
        }
    }

    /// The kernels that have not passed, by the number of their probe.
    fn suspects(&self, plan: &Plan) -> Vec<(usize, Vec<Kernel>)> {
        let (mut suspects, record) = (Vec::<(_, Vec<_>)>::new(), lock(&self.record));
        for step in plan.steps.iter().filter(|step| !record.passed.contains(&step.kernel)) {
            match suspects.last_mut() {
                Some((probe, kernels)) if *probe == step.probe => kernels.push(step.kernel.clone()),
                _ => suspects.push((step.probe, vec![step.kernel.clone()])),
            }
        }
        suspects
    }

    /// The signal says to plan again, or why that is no use. Its failure binds this call only if
    /// the check is its own, or has found a wrong result: another call's may fail for its own reasons.
    fn start_check(
        self: &Arc<Self>,
        prober: &Prober,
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
        // New data each time, so that a pooled buffer cannot hold the right answer already.
        record.started += 1;
        let seed = record.started;
        drop(record);

        let (gpu, prober, signal) = (self.clone(), prober.clone(), done.duty());
        self.device.host.spawn(Box::pin(async move {
            let verdict = gpu.examine(&|| Probe::new(&prober, profile, seed), &suspects).await;
            signal.settle(gpu.conclude(verdict, &suspects, &signal));
        }));
        (done, true)
    }

    /// An error says nothing about the kernels: the device was lost, say, or out of memory.
    async fn examine(
        &self,
        probe: &(dyn Fn() -> Probe + Sync),
        suspects: &[Kernel],
    ) -> Result<Verdict> {
        // The retry is safe from `trim`, or an app that trims every frame would never see the end.
        let mut tenure = Tenure::Trial;
        loop {
            let Probe { plan, fixture } = probe();
            let kernels: Vec<_> = plan.steps.iter().map(|step| step.kernel.clone()).collect();
            if let Some(missed) = suspects.iter().find(|kernel| !kernels.contains(kernel)) {
                return unreached(missed);
            }
            if let Err(error) = self.pipelines.compile(&plan).await {
                return self.device.check_alive().map(|()| Verdict::DoesNotCompile(error));
            }
            let mut outputs: Vec<_> =
                plan.outputs.iter().map(|it| vec![0; it.bytes as usize]).collect();
            if self
                .trial(self.pipelines.program(plan)?, tenure, &fixture.inputs, &mut outputs)
                .await?
            {
                return Ok(if fixture.is_met_by(&outputs) {
                    Verdict::Passed(kernels)
                } else {
                    Verdict::Wrong
                });
            }
            tenure = Tenure::Call;
        }
    }

    /// Runs a program on made-up inputs. Returns false if `trim` took its buffers away, which it
    /// can only for `Tenure::Trial`.
    pub async fn trial(
        &self,
        program: Program,
        tenure: Tenure,
        inputs: &[Vec<u8>],
        outputs: &mut [Vec<u8>],
    ) -> Result<bool> {
        let (trims, mut arrays) =
            (self.memory.trims(), Slices::of(&*self.device.host, inputs, outputs));
        let turns = &mut Turns::new(&*self.device.host);
        match execute(&self.memory, program, tenure, &mut arrays, turns).await {
            Err(_) if tenure == Tenure::Trial && self.memory.trims() != trims => {
                self.device.check_alive().map(|()| false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    /// Only a wrong result is remembered: whatever else went wrong may go right the next time.
    fn conclude(&self, verdict: Result<Verdict>, suspects: &[Kernel], done: &Signal) -> Result<()> {
        let mut record = lock(&self.record);
        let outcome = match verdict {
            Ok(Verdict::Passed(kernels)) => {
                for kernel in kernels {
                    if !record.passed.contains(&kernel) {
                        record.passed.push(kernel);
                    }
                }
                Ok(())
            }
            Ok(_) if suspects.iter().any(|kernel| kernel.is_optional) => {
                record.profile = record.profile.portable();
                Ok(())
            }
            Ok(Verdict::Wrong) => {
                let shader = suspects.last().map_or("", |kernel| kernel.shader);
                refuse!(GpuFault, "the GPU failed its self-check: wrong results from {shader}")
            }
            Ok(Verdict::DoesNotCompile(error)) | Err(error) => Err(error),
        };
        record.checks.retain(|check| check.done != *done);
        outcome
    }
}

fn unreached<T>(kernel: &Kernel) -> Result<T> {
    refuse!(GpuFault, "the self-check does not reach the kernel {}", kernel.shader)
}
