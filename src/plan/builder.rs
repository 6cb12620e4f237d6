//! The plan under construction: scratch, steps, and the few steps that every algorithm uses.

use super::kernel::{Kernel, KeyFormat, Program};
use super::layout::{Layout, longest};
use super::params::*;
use super::tuning::{Tile, Tuning};
use super::{Plan, Profile, Slot, Step};
use crate::request::{Encoding, Input, Rows};

/// Scratch buffer 0 holds the count of a counted row, and is empty otherwise.
pub(super) const COUNT: Slot = Slot::Scratch(0);

/// What a plan is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Run,
    Probe,
    Trace,
}

/// Keys, and the 32-bit indices or values that travel with them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Pair {
    pub keys: Option<Slot>,
    pub payload: Option<Slot>,
}

/// Where a kernel reads its keys.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub pair: Pair,
    /// Whether narrow keys share words, as a caller's do.
    pub packed: bool,
    /// `NO_PAYLOAD`, `INDICES` or `VALUES`.
    pub payload: u32,
}

impl Source {
    /// What an earlier step wrote.
    pub fn written(pair: Pair) -> Self {
        let payload = if pair.payload.is_some() { VALUES } else { NO_PAYLOAD };
        Self { pair, packed: false, payload }
    }
}

/// One dispatch, before it joins the plan.
#[derive(Clone, Copy)]
pub(super) struct Dispatch {
    pub program: Program,
    pub tile: Tile,
    pub format: KeyFormat,
    pub ragged: bool,
    pub from: Pair,
    pub to: Pair,
    pub table: Option<Slot>,
    pub bins: Option<Slot>,
    pub notes: Option<Slot>,
    pub params: Params,
    /// How many workgroups have something to do.
    pub workgroups: u32,
}

pub(super) struct Builder<'a> {
    pub profile: &'a Profile,
    pub purpose: Purpose,
    pub encoding: Encoding,
    pub tuning: Tuning,
    pub plan: Plan,
    scratch_in_use: usize,
}

impl<'a> Builder<'a> {
    pub fn new(profile: &'a Profile, purpose: Purpose, encoding: Encoding) -> Self {
        let plan = Plan { algorithm: "none", scratch: vec![0], ..Plan::default() };
        let tuning = Tuning::new(profile, encoding.dtype.bits().div_ceil(32));
        Self { profile, purpose, encoding, tuning, plan, scratch_in_use: 1 }
    }

    pub fn set_encoding(&mut self, encoding: Encoding) {
        self.encoding = encoding;
        self.tuning = Tuning::new(self.profile, self.key_words());
    }

    pub fn key_words(&self) -> u32 {
        self.encoding.dtype.bits().div_ceil(32)
    }

    /// The lowest bit that a code can have set, and how many bits it has.
    pub fn code_bits(&self) -> (u32, u32) {
        let mask = self.encoding.mask >> (64 - 32 * self.key_words());
        (mask.trailing_zeros() % 64, mask.count_ones())
    }

    pub fn format(&self, packed: bool) -> KeyFormat {
        let bits = self.encoding.dtype.bits();
        let stored_bits = if packed { bits } else { bits.max(32) };
        KeyFormat { stored_bits, float: self.encoding.is_float() }
    }

    pub fn words(&mut self, words: u64) -> Slot {
        let at = self.scratch_in_use;
        self.scratch_in_use += 1;
        match self.plan.scratch.get_mut(at) {
            Some(bytes) => *bytes = (*bytes).max(4 * words),
            None => self.plan.scratch.push(4 * words),
        }
        Slot::Scratch(at)
    }

    /// Scratch for widened keys.
    pub fn keys(&mut self, count: u32) -> Slot {
        self.words(u64::from(count) * u64::from(self.key_words()))
    }

    /// `pair`, with scratch in place of the keys, and of a wanted payload, that it lacks.
    pub fn completed(&mut self, pair: Pair, payload: bool, count: u32) -> Pair {
        Pair {
            keys: pair.keys.or_else(|| Some(self.keys(count))),
            payload: payload.then(|| pair.payload.unwrap_or_else(|| self.words(count.into()))),
        }
    }

    /// Runs `steps`, whose scratch is free for later steps again on return.
    pub fn scoped(&mut self, steps: impl FnOnce(&mut Self)) {
        let in_use = self.scratch_in_use;
        steps(self);
        self.scratch_in_use = in_use;
    }

    /// A dispatch over `layout` that has no buffers yet, and a thread for each of `elements`.
    pub fn dispatch(&self, program: Program, layout: &Layout, elements: u32) -> Dispatch {
        let Encoding { flip, mask, nan, infinity, signed_zeros, .. } = self.encoding;
        let high = |word: u64| (word >> 32) as u32;
        let counted = matches!(layout.rows, Rows::Counted { .. });
        let inner = if let Rows::Dense { inner, .. } = layout.rows { inner } else { 1 };
        let params = Params {
            flip_low: flip as u32,
            flip_high: high(flip),
            mask_low: mask as u32,
            mask_high: high(mask),
            nan_low: nan as u32,
            nan_high: high(nan),
            infinity: high(infinity),
            negative_zero: if signed_zeros { u32::MAX } else { 0 },
            counted: counted.into(),
            rows: layout.rows.count(),
            length: longest(layout.rows),
            inner,
            total: layout.rows.total(),
            searches: 1,
            ..Params::default()
        };
        Dispatch {
            program,
            tile: self.tuning.plain,
            format: KeyFormat::WORDS,
            ragged: layout.is_ragged(),
            from: Pair::default(),
            to: Pair::default(),
            table: None,
            bins: counted.then_some(COUNT),
            notes: None,
            params,
            workgroups: layout.enough_workgroups(elements.div_ceil(self.tuning.plain.keys())),
        }
    }

    /// Makes `dispatch` read `source` and write `target`.
    pub fn connect(&self, dispatch: &mut Dispatch, source: Source, target: Pair) {
        dispatch.format = self.format(source.packed);
        dispatch.from = source.pair;
        dispatch.to = target;
        dispatch.params.payload = source.payload;
        dispatch.params.write_keys = target.keys.is_some().into();
    }

    pub fn push(&mut self, dispatch: &Dispatch) {
        let Dispatch { program, tile, format, ragged, from, to, table, bins, notes, .. } =
            *dispatch;
        let mut params = dispatch.params;
        let mut bindings = [from.keys, from.payload, to.keys, to.payload, table, bins, notes];
        for at in 0..2 {
            if bindings[at].is_some() && bindings[at] == bindings[at + 2] {
                bindings[at] = None;
                params.in_place |= 1 << at;
            }
        }
        self.plan.steps.push(Step {
            kernel: Kernel { program, tile, keys: format, ragged },
            bindings,
            params,
            workgroups: dispatch.workgroups.clamp(1, self.profile.max_workgroups.max(1)),
            work: u64::from(params.total.max(params.rows)) * u64::from(params.searches),
            stage: None,
        });
    }

    /// Sets the first `words` of `slot`, as `FILL_ZEROS` or `FILL_POSITIONS`.
    pub fn fill(&mut self, slot: Slot, words: u32, mode: u32) {
        let mut fill = self.dispatch(Program::Fill, &Layout::of(Rows::flat(words)), words);
        fill.to.payload = Some(slot);
        fill.params.mode = mode;
        self.push(&fill);
    }

    /// Copies the caller's count to where kernels can read it as a uniform value.
    pub fn read_count(&mut self, capacity: u32) {
        self.plan.scratch[0] = 4;
        let mut fill = self.dispatch(Program::Fill, &Layout::of(Rows::flat(1)), 1);
        fill.from.payload = Some(Slot::Input(Input::Count));
        fill.to.payload = Some(COUNT);
        fill.params.mode = FILL_COUNT;
        fill.params.length = capacity;
        self.push(&fill);
    }

    /// A dispatch that copies the layout's elements of `bits` bits from `from.keys` to `to`,
    /// through the addresses in `from.payload` if there are some.
    pub fn gather(&self, layout: &Layout, from: Pair, to: Slot, bits: u32) -> Dispatch {
        let words = (layout.rows.total() * (bits / 8)).div_ceil(4);
        let mut gather = self.dispatch(Program::Gather { bits }, layout, words);
        gather.from = from;
        gather.to.keys = Some(to);
        gather.ragged = false;
        gather.params.payload = if from.payload.is_some() { ADDRESSES } else { NO_PAYLOAD };
        gather
    }

    /// Sets `to[i] = from[addresses[i]]`. It goes through scratch, because `to` may be `from`.
    pub fn permute(&mut self, layout: &Layout, from: Pair, to: Slot, bits: u32) {
        let moved = self.words((u64::from(layout.rows.total()) * u64::from(bits)).div_ceil(32));
        self.push(&self.gather(layout, from, moved, bits));
        self.push(&self.gather(layout, Pair { keys: Some(moved), payload: None }, to, bits));
    }

    /// Swaps the last two axes of dense rows.
    pub fn transpose(&mut self, layout: &Layout, source: Source, target: Pair) {
        let Rows::Dense { outer, length, inner } = layout.rows else { return };
        let mut transpose = self.dispatch(Program::Transpose, layout, 0);
        self.connect(&mut transpose, source, target);
        transpose.format.float = false;
        transpose.params.payload = if target.payload.is_some() { VALUES } else { NO_PAYLOAD };
        // A tile is 32 wide, unless a short side would leave most of it empty.
        let keys = transpose.tile.keys();
        let width = (keys / length.next_power_of_two().min(32)).max(32);
        let width = width.min(inner.next_power_of_two());
        transpose.params.rows = outer;
        transpose.params.shift = width.trailing_zeros();
        transpose.workgroups = outer * inner.div_ceil(width) * length.div_ceil(keys / width);
        self.push(&transpose);
    }

    /// In a trace, shows the arrangement that `indices` holds by now.
    pub fn show(&mut self, layout: &Layout, indices: Option<Slot>, label: impl FnOnce() -> String) {
        if self.purpose != Purpose::Trace {
            return;
        }
        let shown = Slot::Output(crate::request::Output::Indices);
        if let Some(transposed) = layout.transposed_back() {
            let only = |payload| Pair { keys: None, payload };
            self.transpose(&transposed, Source::written(only(indices)), only(Some(shown)));
        } else {
            self.push(&self.gather(layout, Pair { keys: indices, payload: None }, shown, 32));
        }
        if let Some(step) = self.plan.steps.last_mut() {
            step.stage = Some(label());
        }
    }
}
