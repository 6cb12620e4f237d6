//! The range of some codes, which tells the digits that are worth a pass.

use super::code::Code;

/// Where some items differ: once `least` is subtracted, only in bits `low..high`.
#[derive(Clone, Copy)]
pub(super) struct Spread<C> {
    least: C,
    pub low: u32,
    pub high: u32,
}

impl<C: Code> Spread<C> {
    /// `None` if the items are all equal above their low `ignored` bits.
    #[inline(never)]
    pub fn of(items: &[C], ignored: u32) -> Option<Self> {
        let first = *items.first()?;
        // Only 32-bit comparisons vectorise, so the bounds come from a window of that width.
        let mut shift = C::BITS - 32;
        loop {
            let (mut least, mut most, mut varying) = (u32::MAX, 0, C::zeroed());
            for &item in items {
                let window = (item >> shift).into() as u32;
                (least, most) = (least.min(window), most.max(window));
                varying = varying | (item ^ first);
            }
            let varying = varying.into() >> ignored << ignored;
            let (low, top) = (varying.trailing_zeros(), varying.checked_ilog2()?);
            if low < shift && top < shift + 8 {
                // Too little varies in this window for its bounds to be tight.
                shift = top.saturating_sub(31);
                continue;
            }
            let above = first.into() >> shift & !u64::from(u32::MAX);
            let least = (above | u64::from(least)) << shift >> low << low;
            let most = (above | u64::from(most)) << shift;
            let high = 64 - (most - least).leading_zeros();
            return Some(Self { least: C::truncate(least), low, high });
        }
    }

    /// What is left of an item above bit `shift`.
    #[inline]
    pub fn above(self, item: C, shift: u32) -> C {
        item.minus(self.least) >> shift
    }
}
