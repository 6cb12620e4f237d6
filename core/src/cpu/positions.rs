//! An order of some keys, and the results that follow from it.

use std::ops::Range;

use super::code::{for_width, write};
use super::pace::{Pace, Paced};

/// The table rows to order, as unaligned u32s. `None` is all of them.
pub type RowNumbers<'a> = Option<&'a [[u8; 4]]>;

#[inline]
pub(super) fn table_row(row_numbers: RowNumbers, position: u64) -> u32 {
    row_numbers.map_or(position as u32, |rows| u32::from_ne_bytes(rows[position as usize]))
}

/// Positions, each in the low bits of an item.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    pub(super) items: &'a [u64],
    pub(super) mask: u64,
}

impl<'a> Positions<'a> {
    pub fn plain(items: &'a [u64]) -> Self {
        Self { items, mask: u64::MAX }
    }

    pub fn at_places(self, places: Range<usize>) -> Self {
        Self { items: &self.items[places], ..self }
    }

    #[inline]
    pub fn at(self, place: usize) -> usize {
        (self.items[place] & self.mask) as usize
    }

    /// How many positions pass a test that only the first ones do.
    pub fn count_first(self, test: &dyn Fn(usize) -> bool) -> usize {
        self.items.partition_point(|item| test((item & self.mask) as usize))
    }

    /// Writes each position, or the row that `row_numbers` has there, as a u32.
    pub fn write_rows(self, row_numbers: RowNumbers, out: &mut [u8], pace: &mut Pace) -> Paced {
        pace.each(self.items.len(), |range| {
            let (out, items) = (&mut out[4 * range.start..], &self.items[range]);
            // Apart, so that the compiler vectorises the usual case.
            match row_numbers {
                None => write(items, out, |item| ((item & self.mask) as u32).to_ne_bytes()),
                rows => write(items, out, |item| table_row(rows, item & self.mask).to_ne_bytes()),
            }
        })
    }

    /// Writes the element of `source` at each position.
    #[inline]
    pub fn gather(self, source: &[u8], bytes: usize, out: &mut [u8], pace: &mut Pace) -> Paced {
        pace.each(self.items.len(), |range| self.gather_some(range, source, bytes, out))
    }

    #[inline(never)]
    pub(super) fn gather_some(
        self,
        range: Range<usize>,
        source: &[u8],
        bytes: usize,
        out: &mut [u8],
    ) {
        let (out, items) = (&mut out[bytes * range.start..], &self.items[range]);
        for_width(
            bytes,
            #[inline(always)]
            |bytes| {
                for (element, item) in out.chunks_exact_mut(bytes).zip(items) {
                    let start = (item & self.mask) as usize * bytes;
                    element.copy_from_slice(&source[start..start + bytes]);
                }
            },
        );
    }
}
