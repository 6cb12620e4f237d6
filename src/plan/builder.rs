//! A plan, and how primitives add to it.

use std::ops::Range;
use std::sync::Arc;

use super::fixture::Fixture;
use super::profile::{Profile, Tile};
use super::shader::Kernel;
use super::step::{Slot, Step, Written};

/// Windows resets a GPU that spends two seconds on one submit. A slow integrated one goes through
/// this many keys in a fraction of that.
const MOST_WORK_A_SUBMIT: u64 = 1 << 25;

/// Plans a primitive's kernels once more, on small hard inputs, and says what they must give.
pub(crate) type Prober = Arc<dyn Fn(&mut Plan, &mut Fixture) + Send + Sync>;

/// A probe, and the steps that may run only once it has passed.
pub(crate) struct Check {
    pub prober: Prober,
    pub steps: Vec<usize>,
}

/// The kernels of a check's steps, each with its traits. A pass holds for just these together,
/// since a kernel may take other paths beside other kernels.
pub(crate) type Subject = Vec<(Kernel, Vec<(&'static str, u32)>)>;

/// A last step on the CPU, which turns a plan's one output into the call's.
pub(crate) struct Finish {
    pub bytes: usize,
    pub make: MakePart,
}

/// Given what the GPU wrote, fills a part of the result that starts at some whole element's byte.
type MakePart = Box<dyn Fn(&[u8], usize, &mut [u8]) + Send + Sync>;

pub(crate) struct Plan {
    pub profile: Profile,
    pub algorithm: &'static str,
    /// The bytes of each input.
    pub inputs: Vec<u64>,
    pub outputs: Vec<Written>,
    /// Bytes in each scratch buffer, a multiple of 4. They may hold anything at the start. One of
    /// 0 bytes is never bound. A flat row's plan and its counted twin list theirs in the same order.
    pub scratch: Vec<u64>,
    /// The contents of `Slot::Constants`.
    pub constants: Vec<u32>,
    /// Where the offsets of ragged rows are.
    pub offsets: Option<Slot>,
    /// Where the length of a counted row is.
    pub row_length: Slot,
    /// Empty when there is nothing to write.
    pub steps: Vec<Step>,
    pub checks: Vec<Check>,
    /// The steps that have no probe yet. The self-check refuses a plan with any.
    pub unchecked: Vec<usize>,
    /// A probe has few keys, so it may lower the thresholds of paths that take many.
    pub is_probe: bool,
    pub finish: Option<Finish>,
    scratch_in_use: usize,
}

impl Plan {
    /// Holds the length of a counted row, and is empty otherwise.
    pub const ROW_LENGTH: Slot = Slot::Scratch(0);

    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            algorithm: "none",
            inputs: Vec::new(),
            outputs: Vec::new(),
            scratch: vec![0],
            constants: Vec::new(),
            offsets: None,
            row_length: Self::ROW_LENGTH,
            steps: Vec::new(),
            checks: Vec::new(),
            unchecked: Vec::new(),
            is_probe: false,
            finish: None,
            scratch_in_use: 1,
        }
    }

    /// Scratch, until the end of the innermost `scoped`.
    pub fn words(&mut self, words: u64) -> Slot {
        let at = self.scratch_in_use;
        self.scratch_in_use += 1;
        match self.scratch.get_mut(at) {
            Some(bytes) => *bytes = (*bytes).max(4 * words),
            None => self.scratch.push(4 * words),
        }
        Slot::Scratch(at)
    }

    /// Runs `steps`, whose scratch is free for later steps again on return.
    pub fn scoped(&mut self, steps: impl FnOnce(&mut Self)) {
        let in_use = self.scratch_in_use;
        steps(self);
        self.scratch_in_use = in_use;
    }

    /// Adds a step of `shaders/{shader}.wgsl` that goes through `work` keys, with a workgroup for
    /// each tile of those unless it is given another number.
    pub fn step(&mut self, shader: &'static str, tile: Tile, work: u32) -> &mut Step {
        let constants = vec![("THREADS", tile.threads), ("ITEMS", tile.items)];
        self.unchecked.push(self.steps.len());
        self.steps.push_mut(Step {
            kernel: Kernel { shader, constants, is_optional: false },
            params: Vec::new(),
            placements: Vec::new(),
            bindings: Vec::new(),
            workgroups: work.div_ceil(tile.keys()),
            work: work.into(),
            traits: Vec::new(),
            stage: None,
        })
    }

    /// Gives the probe for the steps that have none yet. It must run every block of their kernels
    /// that a call with the same `Subject` can.
    pub fn add_probe(&mut self, prober: Prober) {
        self.add_probe_since(0, prober);
    }

    /// The same, for only the steps from number `first` on.
    pub fn add_probe_since(&mut self, first: usize, prober: Prober) {
        let steps = self.unchecked.split_off(self.unchecked.partition_point(|at| *at < first));
        self.checks.push(Check { prober, steps });
    }

    pub fn subject(&self, check: &Check) -> Subject {
        let mut subject = Subject::new();
        for Step { kernel, traits, .. } in check.steps.iter().map(|at| &self.steps[*at]) {
            if !subject.iter().any(|known| (&known.0, &known.1) == (kernel, traits)) {
                subject.push((kernel.clone(), traits.clone()));
            }
        }
        subject
    }

    /// In a trace: the output now holds the arrangement with this label.
    pub fn end_stage(&mut self, label: String) {
        if let Some(step) = self.steps.last_mut() {
            step.stage = Some(label);
        }
    }

    pub fn has_cut_outputs(&self) -> bool {
        self.outputs.iter().any(|output| output.is_cut)
    }

    pub fn workgroups(&self, step: &Step) -> u32 {
        step.workgroups.min(self.profile.max_workgroups).max(1)
    }

    /// Cuts `steps` into one or more submits. Only one of a single step can be too much work.
    pub fn submits(&self, steps: Range<usize>) -> Vec<Range<usize>> {
        let (mut submits, mut start, mut work) = (Vec::new(), steps.start, 0);
        for at in steps.clone() {
            work += self.steps[at].work;
            if work > MOST_WORK_A_SUBMIT && at > start {
                submits.push(start..at);
                (start, work) = (at, self.steps[at].work);
            }
        }
        submits.push(start..steps.end);
        submits
    }
}
