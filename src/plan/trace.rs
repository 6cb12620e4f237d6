//! Plans that show their work: the real kernels, with small tiles and digits or stopped early.

use super::builder::{Builder, Pair, Purpose, Source};
use super::layout::{Layout, longest};
use super::params::INDICES;
use super::select::Selection;
use super::tuning::Tile;
use super::{Plan, Profile, Slot};
use crate::request::{Algorithm, Input, Op, Output, Request};

const DIGIT_BITS: u32 = 4;

/// Tiles grow with the row, so that a row is at most this many.
const MOST_TILES: u32 = 256;

/// A plan that shows the stages of a sort, partition or top-k. It reads only keys and offsets, and
/// its one output is `Output::Indices`, as long as the keys.
pub(crate) fn trace(request: &Request, profile: &Profile) -> Plan {
    let mut builder = Builder::new(profile, Purpose::Trace, request.encoding);
    let layout = Layout::of(request.rows);
    let total = request.rows.total();
    builder.plan.outputs = vec![(Output::Indices, 4 * u64::from(total))];
    match request.op {
        _ if total == 0 => {}
        Op::Sort { algorithm, .. } => builder.trace_sort(&layout, algorithm),
        Op::Partition { kth, .. } => builder.trace_select(&layout, kth),
        Op::TopK { k, .. } => builder.trace_select(&layout, k.saturating_sub(1).cast_signed()),
        Op::Quantiles { .. } | Op::ArgsortBy { .. } => {}
    }
    builder.plan
}

impl Builder<'_> {
    fn trace_sort(&mut self, layout: &Layout, mut algorithm: Algorithm) {
        if algorithm == Algorithm::Auto {
            algorithm = self.fastest_sort(layout);
        }
        let keys = longest(layout.rows).div_ceil(MOST_TILES).next_power_of_two();
        let keys = keys.clamp(2, self.tuning.plain.threads);
        let merge = Tile { threads: keys, items: 1 };
        let tuning = &mut self.tuning;
        tuning.merge.tiny = merge;
        (tuning.merge.quick, tuning.merge.roomy, tuning.merge.largest) = (merge, merge, merge);
        tuning.bitonic = Tile { threads: keys / 2, items: 2 };
        tuning.radix.digit_bits = DIGIT_BITS;
        tuning.radix.skipping_total = u32::MAX;

        let pair = Pair { keys: Some(Slot::Input(Input::Keys)), payload: None };
        let target = Pair { keys: None, payload: Some(self.words(layout.rows.total().into())) };
        self.sort(layout, Source { pair, packed: true, payload: INDICES }, target, algorithm);
    }

    /// With only its top digits counted, a partition has the undecided keys as its middle group.
    fn trace_select(&mut self, layout: &Layout, kth: i32) {
        let encoding = self.encoding;
        let target = Pair { keys: None, payload: Some(Slot::Output(Output::Indices)) };
        for bits in (1..=encoding.dtype.bits() / DIGIT_BITS).map(|digits| digits * DIGIT_BITS) {
            let top = !u64::MAX.unbounded_shr(bits);
            self.encoding.mask = encoding.mask & top;
            self.encoding.nan = encoding.nan & top;
            let selection = Selection::Partition { kth };
            self.scoped(|builder| {
                builder.select(layout, Slot::Input(Input::Keys), target, selection)
            });
            if let Some(step) = self.plan.steps.last_mut() {
                step.stage = Some(format!("Decide by the top {bits} bits"));
            }
        }
    }
}
