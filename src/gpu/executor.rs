//! The one place where a plan becomes wgpu commands.

use std::num::NonZeroU64;

use wgpu::BufferUsages;

use super::Gpu;
use super::memory::{Lease, STORAGE};
use crate::plan::{Params, Plan, STORAGE_BINDINGS, Slot, Step, writable_bindings};
use crate::request::{Input, Output};

/// The alignment that a binding's offset needs on any device.
pub(super) const ALIGNMENT: u64 = 256;
const WORDS_PER_ALIGNMENT: u32 = ALIGNMENT as u32 / 4;
const _: () = assert!(size_of::<Params>() as u64 <= ALIGNMENT);

/// A plan, and the pipeline of each of its steps.
pub(crate) struct Program {
    pub plan: Plan,
    pub(super) pipelines: Vec<wgpu::ComputePipeline>,
}

/// The whole words of a buffer that stand for a slot.
#[derive(Clone, PartialEq)]
pub(super) struct Range {
    pub slot: Slot,
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Range {
    pub fn new(slot: Slot, buffer: wgpu::Buffer, offset: u64, bytes: u64) -> Self {
        Self { slot, buffer, offset, size: bytes.next_multiple_of(4) }
    }

    /// Where its binding starts. Only a count can lie past that.
    pub fn start(&self) -> u64 {
        self.offset - self.offset % ALIGNMENT
    }

    pub fn end(&self) -> u64 {
        self.offset + self.size
    }

    pub fn starts_with(&self, other: &Self) -> bool {
        self.buffer == other.buffer && self.offset == other.offset
    }
}

/// The input that an output of a sort may replace.
pub(super) fn replaced_by(output: Slot) -> Option<Slot> {
    match output {
        Slot::Output(Output::Keys) => Some(Slot::Input(Input::Keys)),
        Slot::Output(Output::Values) => Some(Slot::Input(Input::Values)),
        _ => None,
    }
}

pub(super) fn bind_layout(device: &wgpu::Device, read_only_inputs: bool) -> wgpu::BindGroupLayout {
    let entries: [_; STORAGE_BINDINGS + 1] = std::array::from_fn(|binding| {
        let ty = match binding {
            0 => wgpu::BufferBindingType::Uniform,
            _ => wgpu::BufferBindingType::Storage {
                read_only: !writable_bindings(read_only_inputs).contains(&(binding - 1)),
            },
        };
        wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        }
    });
    let layout = wgpu::BindGroupLayoutDescriptor { label: Some("wgsort"), entries: &entries };
    device.create_bind_group_layout(&layout)
}

/// The values that the executor's two fields of `Params` can take in one step. A write to a buffer
/// lands before the caller's submit, so each value has its own uniform and none is ever rewritten.
struct Variants {
    in_place: u32,
    count_words: u32,
}

impl Variants {
    fn of(step: &Step) -> Self {
        let pair = |at: usize| {
            step.bindings[at].is_some()
                && step.bindings[at] == step.bindings[at + 2].and_then(replaced_by)
        };
        let counted = step.bindings.contains(&Some(Slot::Input(Input::Count)));
        Self {
            in_place: if pair(0) || pair(1) { 4 } else { 1 },
            count_words: if counted { WORDS_PER_ALIGNMENT } else { 1 },
        }
    }

    fn bytes(&self) -> u64 {
        u64::from(self.in_place * self.count_words) * ALIGNMENT
    }
}

/// All that makes up the bind group of one step.
#[derive(PartialEq)]
pub(super) struct Bindings {
    read_only_inputs: bool,
    /// A buffer, an offset and a size for each binding.
    ranges: [(wgpu::Buffer, u64, u64); STORAGE_BINDINGS + 1],
}

impl Bindings {
    pub fn create_group(&self, gpu: &Gpu) -> wgpu::BindGroup {
        let entries: [_; STORAGE_BINDINGS + 1] = std::array::from_fn(|binding| {
            let &(ref buffer, offset, size) = &self.ranges[binding];
            let range = wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) };
            let resource = wgpu::BindingResource::Buffer(range);
            wgpu::BindGroupEntry { binding: binding as u32, resource }
        });
        let layout = &gpu.bind_layouts[usize::from(self.read_only_inputs)];
        let group = wgpu::BindGroupDescriptor { label: Some("wgsort"), layout, entries: &entries };
        gpu.device.create_bind_group(&group)
    }
}

/// A program with all the buffers that it needs besides its inputs and outputs.
pub(super) struct Executor {
    pub program: Program,
    /// Zeros for unused read-only bindings, then every variant of every step's `Params`.
    uniforms: wgpu::Buffer,
    /// A range for each unused writable binding, since those may not overlap.
    placeholders: wgpu::Buffer,
    own: Vec<Range>,
}

impl Executor {
    /// A buffer for each scratch slot, large enough for any of `plans`.
    pub fn take_scratch(lease: &Lease, plans: &[&Plan]) -> Vec<wgpu::Buffer> {
        let count = plans.iter().map(|plan| plan.scratch.len()).fold(0, usize::max);
        let largest = |at| plans.iter().filter_map(|plan| plan.scratch.get(at).copied()).max();
        (0..count).map(|at| lease.take(largest(at).unwrap_or(0), STORAGE)).collect()
    }

    pub fn new(lease: &Lease, program: Program, scratch: &[wgpu::Buffer]) -> Self {
        let (plan, queue) = (&program.plan, &lease.gpu.queue);
        let mut bytes = vec![0; ALIGNMENT as usize];
        for step in &plan.steps {
            let variants = Variants::of(step);
            for count_word in 0..variants.count_words {
                for in_place in 0..variants.in_place {
                    let in_place = in_place | step.params.in_place;
                    let params = Params { in_place, count_word, ..step.params };
                    bytes.extend_from_slice(bytemuck::bytes_of(&params));
                    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT as usize), 0);
                }
            }
        }
        let uniforms = lease.take(bytes.len() as u64, STORAGE | BufferUsages::UNIFORM);
        queue.write_buffer(&uniforms, 0, &bytes);

        let mut own = Vec::new();
        for (at, (buffer, bytes)) in scratch.iter().zip(&plan.scratch).enumerate() {
            own.push(Range::new(Slot::Scratch(at), buffer.clone(), 0, *bytes));
        }
        if !plan.constants.is_empty() {
            let bytes: &[u8] = bytemuck::cast_slice(&plan.constants);
            let buffer = lease.take(bytes.len() as u64, STORAGE);
            queue.write_buffer(&buffer, 0, bytes);
            own.push(Range::new(Slot::Constants, buffer, 0, bytes.len() as u64));
        }
        let placeholders = lease.take(STORAGE_BINDINGS as u64 * ALIGNMENT, STORAGE);
        Self { program, uniforms, placeholders, own }
    }

    /// What each step binds, over these inputs and outputs.
    pub fn bindings(&self, arrays: &[Range]) -> Vec<Bindings> {
        let find = |slot| {
            arrays.iter().chain(&self.own).find(|range| range.slot == slot && range.size > 0)
        };
        let count_word = find(Slot::Input(Input::Count)).map_or(0, |it| it.offset % ALIGNMENT / 4);
        let mut first_variant = ALIGNMENT;
        let bind_step = |step: &Step| {
            let mut ranges = step.bindings.map(|slot| slot.and_then(find));
            let mut in_place = 0;
            for at in 0..2 {
                if ranges[at].zip(ranges[at + 2]).is_some_and(|(a, b)| a.starts_with(b)) {
                    in_place |= 1 << at;
                    ranges[at] = None;
                }
            }
            let variants = Variants::of(step);
            let count_word = count_word % u64::from(variants.count_words);
            let variant = count_word * u64::from(variants.in_place) + in_place;
            let params_at = first_variant + variant * ALIGNMENT;
            first_variant += variants.bytes();
            self.step_bindings(step.kernel.has_read_only_inputs(), params_at, &ranges)
        };
        self.program.plan.steps.iter().map(bind_step).collect()
    }

    fn step_bindings(
        &self,
        read_only_inputs: bool,
        params_at: u64,
        ranges: &[Option<&Range>],
    ) -> Bindings {
        let ranges = std::array::from_fn(|binding| {
            let (buffer, offset, size) = match binding.checked_sub(1).map(|at| (at, ranges[at])) {
                None => (&self.uniforms, params_at, ALIGNMENT),
                Some((_, Some(it))) => (&it.buffer, it.start(), it.end() - it.start()),
                Some((at, None)) if !writable_bindings(read_only_inputs).contains(&at) => {
                    (&self.uniforms, 0, ALIGNMENT)
                }
                Some((at, None)) => (&self.placeholders, at as u64 * ALIGNMENT, ALIGNMENT),
            };
            (buffer.clone(), offset, size)
        });
        Bindings { read_only_inputs, ranges }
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
        let Program { plan, pipelines } = &self.program;
        let pass = wgpu::ComputePassDescriptor { label: Some("wgsort"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&pass);
        for at in steps.clone() {
            if at == steps.start || pipelines[at] != pipelines[at - 1] {
                pass.set_pipeline(&pipelines[at]);
            }
            pass.set_bind_group(0, &groups[at], &[]);
            pass.dispatch_workgroups(plan.steps[at].workgroups, 1, 1);
        }
    }
}
