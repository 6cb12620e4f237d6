//! The one place where a plan becomes wgpu commands. Calls, jobs and traces differ only in where
//! the ranges of their inputs and outputs come from.

use wgpu::BufferUsages;

use super::bindings::{ALIGNMENT, Bindings, Range, Ranges};
use super::memory::{Lease, STORAGE};
use super::pipelines::{Pipeline, Program};
use crate::plan::{Placement, Plan, Profile, Slot, Step};

const WORDS_PER_ALIGNMENT: usize = ALIGNMENT as usize / 4;

/// How many values a placement can have. A write to a buffer lands before the caller's submit, so
/// each combination has a uniform of its own, and none is ever rewritten.
fn values(placement: &Placement) -> usize {
    if let Placement::FirstWord(_) = placement { WORDS_PER_ALIGNMENT } else { 2 }
}

fn combinations(step: &Step) -> usize {
    step.placements.iter().map(|(_, placement)| values(placement)).product()
}

fn write_uniforms(step: &Step, pipeline: &Pipeline, words: &mut Vec<u32>) {
    let mut uniform = [0; WORDS_PER_ALIGNMENT];
    let place_of = |name| pipeline.params.iter().position(|param| param.name == name);
    for &(name, value) in &step.params {
        place_of(name).inspect(|at| uniform[*at] = value);
    }
    for mut combination in 0..combinations(step) {
        for (name, placement) in step.placements.iter().rev() {
            place_of(name).inspect(|at| uniform[*at] = (combination % values(placement)) as u32);
            combination /= values(placement);
        }
        words.extend(uniform);
    }
}

/// A program with all the buffers that it needs besides its inputs and outputs.
pub(super) struct Recording {
    pub program: Program,
    /// Zeros for unused read-only bindings, then the uniforms of every step.
    uniforms: wgpu::Buffer,
    /// A range for each unused writable binding, since those may not overlap.
    placeholders: wgpu::Buffer,
    scratch: Vec<Range>,
    constants: Option<Range>,
}

impl Recording {
    /// A buffer for each scratch slot, large enough for any of `plans`.
    pub fn take_scratch(lease: &Lease, plans: &[&Plan]) -> Vec<wgpu::Buffer> {
        let count = plans.iter().map(|plan| plan.scratch.len()).fold(0, usize::max);
        let largest = |at| plans.iter().filter_map(|plan| plan.scratch.get(at).copied()).max();
        (0..count).map(|at| lease.take(largest(at).unwrap_or(0), STORAGE)).collect()
    }

    pub fn new(lease: &Lease, program: Program, scratch: &[wgpu::Buffer]) -> Self {
        let filled = |words: &[u32], usage| {
            let buffer = lease.take(4 * words.len() as u64, usage);
            lease.device().queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
            Range::new(&buffer, 0, 4 * words.len() as u64)
        };
        let (plan, mut words) = (&program.plan, vec![0; WORDS_PER_ALIGNMENT]);
        for (step, pipeline) in plan.steps.iter().zip(&program.pipelines) {
            write_uniforms(step, pipeline, &mut words);
        }
        Self {
            uniforms: filled(&words, STORAGE | BufferUsages::UNIFORM).buffer,
            constants: (!plan.constants.is_empty()).then(|| filled(&plan.constants, STORAGE)),
            placeholders: lease.take(u64::from(Profile::STORAGE_BUFFERS) * ALIGNMENT, STORAGE),
            scratch: scratch
                .iter()
                .zip(&plan.scratch)
                .map(|(it, bytes)| Range::new(it, 0, *bytes))
                .collect(),
            program,
        }
    }

    /// What each step binds, over these inputs and outputs.
    pub fn bindings(&self, arrays: &Ranges) -> Vec<Bindings> {
        let block = |buffer, at: usize| Range::new(buffer, at as u64 * ALIGNMENT, ALIGNMENT);
        let (mut all, mut first_uniform) = (Vec::new(), 1);
        for (step, pipeline) in self.program.plan.steps.iter().zip(&self.program.pipelines) {
            let find = |name| self.range(step.slot(name)?, arrays).filter(|range| range.size > 0);
            let (mut combination, mut unbound) = (0, Vec::new());
            for (_, placement) in &step.placements {
                let value = match *placement {
                    Placement::InPlace { input, output } => {
                        let same =
                            find(input).zip(find(output)).is_some_and(|(a, b)| a.starts_with(b));
                        unbound.extend(same.then_some(input));
                        usize::from(same)
                    }
                    Placement::FirstWord(name) => {
                        find(name).map_or(0, |it| (it.offset - it.start()) as usize / 4)
                    }
                };
                combination = combination * values(placement) + value;
            }
            let mut ranges = vec![block(&self.uniforms, first_uniform + combination)];
            for (at, buffer) in pipeline.buffers.iter().enumerate() {
                ranges.push(match find(buffer.name) {
                    Some(range) if !unbound.contains(&buffer.name) => range.clone(),
                    _ if buffer.writable => block(&self.placeholders, at),
                    _ => block(&self.uniforms, 0),
                });
            }
            first_uniform += combinations(step);
            all.push(Bindings { layout: pipeline.layout.clone(), ranges });
        }
        all
    }

    fn range<'a>(&'a self, slot: Slot, arrays: &'a Ranges) -> Option<&'a Range> {
        match slot {
            Slot::Input(at) => arrays.inputs.get(at)?.as_ref(),
            Slot::Output(at) => arrays.outputs.get(at)?.as_ref(),
            Slot::Scratch(at) => self.scratch.get(at),
            Slot::Constants => self.constants.as_ref(),
        }
    }

    /// Records some of the steps as one compute pass.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        groups: &[wgpu::BindGroup],
        steps: std::ops::Range<usize>,
    ) {
        if steps.is_empty() {
            return;
        }
        let Program { plan, pipelines, .. } = &self.program;
        let pass = wgpu::ComputePassDescriptor { label: Some("wgsort"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&pass);
        for at in steps.clone() {
            if at == steps.start || pipelines[at].raw != pipelines[at - 1].raw {
                pass.set_pipeline(&pipelines[at].raw);
            }
            pass.set_bind_group(0, &groups[at], &[]);
            pass.dispatch_workgroups(plan.workgroups(&plan.steps[at]), 1, 1);
        }
    }
}
