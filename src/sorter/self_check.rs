//! No kernel's result is trusted before it has passed its probe on this device.

use std::sync::{Arc, Mutex};

use crate::error::{Error, Result, refuse};
use crate::gpu::{Device, Memory, Owner, Pipelines, Program, Slices, Turns, execute};
use crate::ops::Request;
use crate::plan::{Kernel, Plan, Probe, Prober, Profile, Subject};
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
    /// The probes that are running, have passed, or have found a wrong result.
    probes: Vec<(Subject, Signal)>,
    started: u64,
}

enum Finding {
    Passed,
    Wrong,
    DoesNotCompile(Error),
}

impl Gpu {
    pub fn new(device: Arc<Device>, subgroups: bool) -> Arc<Self> {
        let profile = if subgroups { device.profile } else { device.profile.portable() };
        // Each sorter draws other samples, so that no input is unlucky every time.
        let seed = fastrand::Rng::with_seed(device.host.now().to_bits()).u32(..);
        let profile = Profile { seed, ..profile };
        let record = Mutex::new(Record { profile, probes: Vec::new(), started: 0 });
        let (memory, pipelines) =
            (Memory::new(device.clone()), Pipelines::new(device.clone(), Kernel::module));
        Arc::new(Self { device, memory, pipelines, record })
    }

    pub fn profile(&self) -> Profile {
        lock(&self.record).profile
    }

    /// The first check that even the portable kernels failed.
    pub fn failure(&self) -> Option<Error> {
        lock(&self.record).probes.iter().find_map(|(_, done)| done.outcome()?.err())
    }

    pub fn plan(&self, request: &Request) -> Result<Plan> {
        let plan = request.plan(self.profile())?;
        self.device.check_fits(&plan)?;
        Ok(plan)
    }

    /// Whether `program` would not have to wait.
    pub fn is_ready(&self, request: &Request) -> Result<bool> {
        Ok(self.due_probes(&self.plan(request)?)?.is_empty())
    }

    /// The request's program, once all its kernels have passed.
    pub async fn program(self: &Arc<Self>, request: &Request) -> Result<Program> {
        loop {
            let plan = self.plan(request)?;
            let due = self.due_probes(&plan)?;
            if due.is_empty() {
                return self.pipelines.program(plan);
            }
            // The kernels compile while the probes make up their keys.
            self.pipelines.start(&plan);
            let start = |(prober, subject)| self.start_check(prober, plan.profile, subject);
            let checks: Vec<_> = due.into_iter().map(start).collect();
            for (done, is_binding) in checks {
                match self.device.until_ended(Box::pin(done.wait())).await {
                    Err(error) if is_binding => return Err(error),
                    _ => self.device.check_alive()?,
                }
            }
        }
    }

    /// The plan's probes that have not passed.
    fn due_probes<'a>(&self, plan: &'a Plan) -> Result<Vec<(&'a Prober, Subject)>> {
        if let Some(at) = plan.unchecked.first() {
            refuse!(GpuFault, "the kernel {} has no probe", plan.steps[*at].kernel.shader);
        }
        let record = lock(&self.record);
        let has_passed = |subject: &Subject| {
            record
                .probes
                .iter()
                .any(|(known, done)| known == subject && done.outcome() == Some(Ok(())))
        };
        let probes = plan.checks.iter().map(|check| (&check.prober, plan.subject(check)));
        Ok(probes.filter(|(_, subject)| !has_passed(subject)).collect())
    }

    /// The signal says to plan again, or why that is no use. Its failure binds this call only if
    /// the check is its own, or has found a wrong result: another call's may fail for its own reasons.
    fn start_check(
        self: &Arc<Self>,
        prober: &Prober,
        profile: Profile,
        subject: Subject,
    ) -> (Signal, bool) {
        let mut record = lock(&self.record);
        if let Some((_, done)) = record.probes.iter().find(|(known, _)| *known == subject) {
            return (done.clone(), done.outcome().is_some());
        }
        let done = Signal::default();
        record.probes.push((subject.clone(), done.clone()));
        // New data each time, so that a pooled buffer cannot hold the right scratch already.
        record.started += 1;
        let seed = record.started;
        drop(record);

        let (gpu, prober, signal) = (self.clone(), prober.clone(), done.guard());
        self.device.host.spawn(Box::pin(async move {
            // A browser sends the kernels to its compiler only once it has its thread back.
            if let Some(turn) = gpu.device.host.turn() {
                turn.await;
            }
            let finding = gpu.run_probe(&|| Probe::new(&prober, profile, seed)).await;
            signal.settle(gpu.conclude(finding, &subject));
        }));
        (done, true)
    }

    /// An error says nothing about the kernels: the device was lost, say, or out of memory.
    async fn run_probe(&self, probe: &(dyn Fn() -> Probe + Sync)) -> Result<Finding> {
        // The retry is safe from `trim`, or an app that trims every frame would never see the end.
        let mut owner = Owner::Background;
        loop {
            let Probe { plan, fixture } = probe();
            if let Err(error) = self.pipelines.compile(&plan).await {
                return self.device.check_alive().map(|()| Finding::DoesNotCompile(error));
            }
            let mut outputs: Vec<_> =
                plan.outputs.iter().map(|it| vec![0; it.bytes as usize]).collect();
            if self
                .run_own(self.pipelines.program(plan)?, owner, &fixture.inputs, &mut outputs)
                .await?
            {
                return Ok(if fixture.is_met_by(&outputs) {
                    Finding::Passed
                } else {
                    Finding::Wrong
                });
            }
            owner = Owner::Call;
        }
    }

    /// Runs a program on made-up inputs. Returns false if `trim` took its buffers away, which it
    /// can only for `Owner::Background`.
    pub async fn run_own(
        &self,
        program: Program,
        owner: Owner,
        inputs: &[Vec<u8>],
        outputs: &mut [Vec<u8>],
    ) -> Result<bool> {
        let (trims, mut arrays) =
            (self.memory.trims(), Slices::of(&*self.device.host, inputs, outputs));
        let turns = &mut Turns::new(&*self.device.host);
        match execute(&self.memory, program, owner, &mut arrays, turns).await {
            Err(_) if owner == Owner::Background && self.memory.trims() != trims => {
                self.device.check_alive().map(|()| false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    /// Of failures, only a wrong result is remembered: any other may go right the next time.
    fn conclude(&self, finding: Result<Finding>, subject: &Subject) -> Result<()> {
        let mut record = lock(&self.record);
        let outcome = match finding {
            Ok(Finding::Passed) => return Ok(()),
            Ok(_) if subject.iter().any(|(kernel, _)| kernel.is_optional) => {
                record.profile = record.profile.portable();
                Ok(())
            }
            Ok(Finding::Wrong) => {
                let shader = subject.last().map_or("", |(kernel, _)| kernel.shader);
                refuse!(GpuFault, "the GPU failed its self-check: wrong results from {shader}")
            }
            Ok(Finding::DoesNotCompile(error)) | Err(error) => Err(error),
        };
        record.probes.retain(|(known, _)| known != subject);
        outcome
    }
}
