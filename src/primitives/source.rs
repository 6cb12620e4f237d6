//! Keys on the GPU, and what travels with them, as `shaders/common` takes them.

use crate::data::Encoding;
use crate::plan::{Placement, Plan, Slot, Step};

/// The 32 bits that travel with each key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Payload {
    None,
    /// Made by the first kernel: each key's position in its row.
    Indices,
    Values(Slot),
}

impl Payload {
    pub fn slot(self) -> Option<Slot> {
        if let Self::Values(slot) = self { Some(slot) } else { None }
    }
}

/// Where a kernel writes. It stores narrow keys widened to a word.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pair {
    pub keys: Option<Slot>,
    pub payload: Option<Slot>,
}

/// What a kernel reads.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub keys: Option<Slot>,
    pub encoding: Encoding,
    /// Whether narrow keys share words, as a caller's do.
    pub packed: bool,
    pub payload: Payload,
}

impl Source {
    pub fn packed(keys: Slot, encoding: Encoding, payload: Payload) -> Self {
        Self { keys: Some(keys), encoding, packed: true, payload }
    }

    /// The same keys, where an earlier step wrote them.
    pub fn written_to(self, Pair { keys, payload }: Pair) -> Self {
        Self {
            keys,
            packed: false,
            payload: payload.map_or(Payload::None, Payload::Values),
            ..self
        }
    }

    pub fn has_payload(self) -> bool {
        self.payload != Payload::None
    }

    pub fn stored_bits(self) -> u32 {
        self.encoding.dtype.bits().max(if self.packed { 0 } else { 32 })
    }

    /// Scratch for `count` of these keys, widened.
    pub fn scratch(self, plan: &mut Plan, count: u32) -> Slot {
        plan.words(u64::from(count) * u64::from(self.encoding.words()))
    }

    /// `pair`, with scratch in place of the keys, and of a needed payload, that it lacks.
    pub(super) fn completed(self, plan: &mut Plan, pair: Pair, count: u32) -> Pair {
        let keys = pair.keys.or_else(|| Some(self.scratch(plan, count)));
        let payload = || pair.payload.unwrap_or_else(|| plan.words(count.into()));
        Pair { keys, payload: self.has_payload().then(payload) }
    }

    /// For `common/key`, in a kernel that only moves keys, and so is the same for floats.
    pub(super) fn give_width(self, step: &mut Step) -> &mut Step {
        Self { encoding: Encoding { infinity: 0, ..self.encoding }, ..self }.give_encoding(step)
    }

    /// For `common/load`. Direction and the rest of an encoding are parameters, not kernels.
    pub(super) fn give_keys(self, step: &mut Step) -> &mut Step {
        self.give_encoding(step).bind(&[("keys_in", self.keys)])
    }

    /// For `common/key`.
    pub(super) fn give_encoding(self, step: &mut Step) -> &mut Step {
        let Encoding { flip, mask, nan, infinity, signed_zeros, .. } = self.encoding;
        let high = |word: u64| (word >> 32) as u32;
        step.constants(&[("STORED_BITS", self.stored_bits()), ("WIDE", self.encoding.words() - 1)])
            .constants(&[("FLOAT", self.encoding.is_float().into())])
            .with_trait("key width", self.encoding.dtype.bits());
        step.set(&[
            ("flip_low", flip as u32),
            ("flip_high", high(flip)),
            ("mask_low", mask as u32),
            ("mask_high", high(mask)),
            ("nan_low", nan as u32),
            ("nan_high", high(nan)),
            ("infinity", high(infinity)),
            ("negative_zero", if signed_zeros { u32::MAX } else { 0 }),
        ])
    }

    /// For `common/pairs`, once the keys are given.
    pub(super) fn give_pairs(self, step: &mut Step, target: Pair) -> &mut Step {
        let values = self.payload.slot();
        step.bind(&[
            ("payload_in", values),
            ("keys_out", target.keys),
            ("payload_out", target.payload),
        ])
        .set(&[
            ("reads_payload", values.is_some().into()),
            ("writes_keys", target.keys.is_some().into()),
            ("writes_payload", target.payload.is_some().into()),
        ])
    }

    /// Makes a step read these keys and write `target`.
    pub(super) fn connect(self, step: &mut Step, target: Pair) -> &mut Step {
        self.give_pairs(self.give_keys(step), target)
    }

    /// The same for `common/in_place`, where the two may be one.
    pub(super) fn connect_in_place(self, step: &mut Step, target: Pair) -> &mut Step {
        let shared = |input, output| Placement::InPlace { input, output };
        self.connect(step, target)
            .place("keys_in_place", shared("keys_in", "keys_out"))
            .place("payload_in_place", shared("payload_in", "payload_out"))
    }
}
