//! Turns a request into data: scratch sizes and a list of dispatches. Nothing here touches a GPU.

mod bitonic;
mod builder;
#[cfg(all(test, not(target_family = "wasm")))]
mod export;
mod kernel;
mod layout;
mod merge;
mod params;
mod probe;
mod quantiles;
mod radix;
mod select;
mod sort;
mod table;
#[cfg(all(test, not(target_family = "wasm")))]
pub(crate) mod tests;
mod trace;
mod tuning;

pub(crate) use kernel::Kernel;
pub(crate) use params::Params;
pub(crate) use probe::{Probe, probe};
pub(crate) use quantiles::finish_quantiles;
pub(crate) use trace::trace;

use std::ops::Range;

use crate::request::{Algorithm, Input, Op, Output, Payload, Request, Rows};
use builder::{Builder, Pair, Purpose, Source};
use layout::Layout;
use select::Selection;

/// What planning needs to know about a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Profile {
    /// The smaller of the limits on invocations and on size in x. At least `MIN_THREADS`.
    pub max_threads: u32,
    /// At least `MIN_WORKGROUP_BYTES`.
    pub workgroup_bytes: u32,
    pub max_workgroups: u32,
    /// `Some` if the subgroup kernels may be used.
    pub subgroups: Option<Subgroups>,
    /// Whether a warp's atomics tend to land in lane order, as on NVIDIA hardware. Radix ranking
    /// then tries that order first and checks it. A wrong hint costs time, never correctness.
    pub ordered_atomics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subgroups {
    /// The most lanes that a subgroup can have, 128 if unknown.
    pub max_lanes: u32,
    /// Browsers require `enable subgroups;` and naga rejects it.
    pub needs_enable: bool,
}

pub(crate) const MIN_THREADS: u32 = 128;
pub(crate) const MIN_WORKGROUP_BYTES: u32 = 16352;

/// Every kernel binds `Params` as a uniform, and then this many storage buffers.
pub(crate) const STORAGE_BINDINGS: usize = 7;

/// The storage bindings that are `read_write`. The others are read-only.
pub(crate) const fn writable_bindings(read_only_inputs: bool) -> Range<usize> {
    if read_only_inputs { 2..5 } else { 0..5 }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub algorithm: &'static str,
    /// Empty when there is nothing to write.
    pub steps: Vec<Step>,
    /// Bytes in each scratch buffer, a multiple of 4. They may hold anything at the start. One of
    /// 0 bytes is never bound. A flat row's plan and its counted twin list theirs in the same order.
    pub scratch: Vec<u64>,
    /// The contents of `Slot::Constants`.
    pub constants: Vec<u32>,
    /// The memory that the constants needed and did not get. The plan must then not be run.
    pub missing_bytes: Option<u64>,
    /// The bytes written to each output. For quantiles these are for `finish_quantiles` to read.
    pub outputs: Vec<(Output, u64)>,
    pub limits: Limits,
}

/// Windows resets a GPU that spends two seconds on one submit. A slow integrated one goes through
/// this many keys in a fraction of that.
const MOST_WORK_A_SUBMIT: u64 = 1 << 25;

impl Plan {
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

/// The longest row, and the most winners of a top-k, that a plan's kernels could take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    row: u32,
    winners: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { row: u32::MAX, winners: u32::MAX }
    }
}

/// A buffer, by its role. Each is bound at its size, rounded up to whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Input(Input),
    Output(Output),
    Scratch(usize),
    Constants,
}

/// One dispatch of the entry point `main`.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub kernel: Kernel,
    /// `None` takes a placeholder of at least 16 bytes that overlaps no other binding. No
    /// writable slot appears twice, but see `Params::in_place`.
    pub bindings: [Option<Slot>; STORAGE_BINDINGS],
    pub params: Params,
    pub workgroups: u32,
    /// At most how many keys it goes through, as a measure of its time.
    pub work: u64,
    /// In a trace: after this step, `Output::Indices` holds the arrangement with this label.
    pub stage: Option<String>,
}

/// A sort's plan also holds when an output is the very input that it replaces.
pub(crate) fn plan(request: &Request, profile: &Profile) -> Plan {
    build(request, request, profile, Purpose::Run)
}

/// Plans `request` with the kernels that suit `like`.
fn build(request: &Request, like: &Request, profile: &Profile, purpose: Purpose) -> Plan {
    let mut builder = Builder::new(profile, purpose, request.encoding);
    builder.plan.outputs = request.outputs();
    if request.output_length() == 0 {
        return builder.plan;
    }
    let layout = Layout::new(request.rows, like.rows);
    if let Rows::Counted { capacity } = request.rows {
        builder.read_count(capacity);
    }
    let keys = Slot::Input(Input::Keys);
    match (&request.op, &like.op) {
        (&Op::Sort { keys: wanted, payload, algorithm }, _) => {
            builder.with_key_output(&layout, wanted, |builder, keys| {
                builder.sort_inputs(&layout, keys, payload, algorithm);
            });
        }
        (&Op::Partition { kth, indices }, _) => {
            builder.with_key_output(&layout, !indices, |builder, out| {
                let payload = indices.then_some(Slot::Output(Output::Indices));
                builder.select(
                    &layout,
                    keys,
                    Pair { keys: out, payload },
                    Selection::Partition { kth },
                );
            });
        }
        (&Op::TopK { k, sorted }, &Op::TopK { k: like_k, .. }) => {
            builder.with_key_output(&layout.cut(k, like_k), true, |builder, out| {
                let target = Pair { keys: out, payload: Some(Slot::Output(Output::Indices)) };
                builder.select(&layout, keys, target, Selection::Top { k, like_k, sorted });
            });
        }
        (Op::Quantiles { qs }, Op::Quantiles { qs: like_qs }) => {
            let words = request.output_length() * quantiles::WORDS_PER_QUANTILE as u64;
            builder.plan.outputs = vec![(Output::Quantiles, 4 * words)];
            builder.quantiles(&layout, qs, like_qs.len());
        }
        (Op::ArgsortBy { columns, selection, .. }, _) => {
            builder.argsort_by(&layout, columns, *selection);
        }
        (Op::TopK { .. } | Op::Quantiles { .. }, _) => {}
    }
    builder.plan
}

impl Builder<'_> {
    /// Gives `steps` somewhere to write keys, if they are `wanted`, and packs narrow ones after.
    fn with_key_output(
        &mut self,
        results: &Layout,
        wanted: bool,
        steps: impl FnOnce(&mut Self, Option<Slot>),
    ) {
        let output = Slot::Output(Output::Keys);
        let bits = self.encoding.dtype.bits();
        if !wanted || bits >= 32 {
            return steps(self, wanted.then_some(output));
        }
        let keys = Some(self.keys(results.rows.total()));
        steps(self, keys);
        let mut pack = self.gather(results, Pair { keys, payload: None }, output, bits);
        pack.params.mode = params::GATHER_WIDENED;
        self.push(&pack);
    }

    fn sort_inputs(
        &mut self,
        layout: &Layout,
        keys: Option<Slot>,
        payload: Payload,
        algorithm: Algorithm,
    ) {
        let (values, moved) = (Slot::Input(Input::Values), Slot::Output(Output::Values));
        let (kind, from, to) = match payload {
            Payload::None => (params::NO_PAYLOAD, None, None),
            Payload::Indices => (params::INDICES, None, Some(Slot::Output(Output::Indices))),
            Payload::Values { bytes: 4 } => (params::VALUES, Some(values), Some(moved)),
            // Values of other widths stay behind, and their addresses fetch them afterwards.
            Payload::Values { .. } => {
                let addresses = self.words(layout.rows.total().into());
                self.fill(addresses, layout.rows.total(), params::FILL_POSITIONS);
                (params::VALUES, Some(addresses), Some(addresses))
            }
        };
        let pair = Pair { keys: Some(Slot::Input(Input::Keys)), payload: from };
        let source = Source { pair, packed: true, payload: kind };
        self.scoped(|builder| builder.sort(layout, source, Pair { keys, payload: to }, algorithm));
        if let Payload::Values { bytes: bytes @ (1 | 2 | 8) } = payload {
            self.permute(layout, Pair { keys: Some(values), payload: to }, moved, 8 * bytes);
        }
    }
}
