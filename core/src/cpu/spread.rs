//! The range of some codes, which tells the digits that are worth a pass.

use std::ops::Range;

use super::code::Code;

/// The bounds of the items seen so far, and the bits in which they differ.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    first: u64,
    least: u64,
    most: u64,
    varying: u64,
}

/// Where some items differ: once `least` is subtracted, only in bits `low..high`.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub least: u64,
    pub low: u32,
    pub high: u32,
}

impl Survey {
    pub fn new(first: u64) -> Self {
        Self { first, least: first, most: first, varying: 0 }
    }

    #[inline(never)]
    pub fn add<C: Code>(&mut self, items: &[C], ignored: u32) {
        if C::BITS == 32 || ignored >= 32 {
            let shift = C::BITS - 32;
            let top = |word: u64| (word >> shift) as u32;
            let (first, mut least, mut most, mut varying) =
                (top(self.first), top(self.least), top(self.most), top(self.varying));
            for top in items.iter().map(|&item| top(item.into())) {
                (least, most, varying) = (least.min(top), most.max(top), varying | (top ^ first));
            }
            [self.least, self.most, self.varying] =
                [least, most, varying].map(|top| u64::from(top) << shift);
        } else {
            // Opaque, or the compiler would vectorise comparisons that WASM lacks.
            let stride = std::hint::black_box(1);
            let Self { first, mut least, mut most, mut varying } = *self;
            let mut at = 0;
            while let Some(item) = items.get(at).map(|&item| item.into()) {
                (least, most, varying) =
                    (least.min(item), most.max(item), varying | (item ^ first));
                at += stride;
            }
            *self = Self { first, least, most, varying };
        }
    }

    /// The greatest item. Where only the top halves were read, that of those.
    pub fn most(&self) -> u64 {
        self.most
    }

    /// `None` if the items are all equal above their low `ignored` bits.
    pub fn spread(&self, ignored: u32) -> Option<Spread> {
        let varying = self.varying >> ignored;
        let low = (varying != 0).then(|| ignored + varying.trailing_zeros())?;
        let least = self.least >> low << low;
        Some(Spread { least, low, high: 64 - (self.most - least).leading_zeros() })
    }

    /// For items of which no bits were ignored: each is `least` plus a number in bits `low..high`.
    pub fn exact_spread(&self) -> Spread {
        Spread {
            least: self.least,
            ..self.spread(0).unwrap_or(Spread { least: 0, low: 0, high: 0 })
        }
    }
}

impl Spread {
    pub fn of<C: Code>(items: &[C], ignored: u32) -> Option<Self> {
        let mut survey = Survey::new((*items.first()?).into());
        survey.add(items, ignored);
        survey.spread(ignored)
    }

    /// That of any items.
    pub fn widest<C: Code>(ignored: u32) -> Self {
        Self { least: 0, low: ignored, high: C::BITS }
    }

    /// That of the items whose bits from `shift` up are within `digits`.
    pub fn narrowed(self, digits: Range<usize>, shift: u32) -> Self {
        let high = shift + digits.len().next_power_of_two().ilog2();
        Self { least: self.least + ((digits.start as u64) << shift), high, ..self }
    }

    /// What is left of an item above bit `shift`.
    #[inline]
    pub fn above<C: Code>(self, item: C, shift: u32) -> C {
        item.minus(C::truncate(self.least)) >> shift
    }
}
