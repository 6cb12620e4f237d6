//! The stable order of rows by one or more columns.
//!
//! An item is one word: a position in its low bits, and as much of a code as fits above. Items
//! that tie are given the next part of their code, or the next column's, and sorted again.

use super::code::{CHUNK, Code, code_at};
use super::pace::{Pace, Paced, STEP};
use super::positions::{Positions, RowNumbers, table_row};
use super::radix::{Fill, Radix};
use crate::data::Scratch;
use crate::data::{Encoding, Nulls};

pub(crate) struct SortColumn<'a> {
    pub encoding: Encoding,
    pub keys: &'a [u8],
    pub validity: Option<(&'a [u8], Nulls)>,
}

/// Which part of which column the items of a run hold.
#[derive(Clone, Copy, Default)]
struct Level {
    column: usize,
    /// The low half of a 64-bit code. The part before it covers more than the high half.
    low_half: bool,
    /// Where the run ends.
    end: usize,
}

#[derive(Default)]
pub(crate) struct Orderer {
    items: Scratch,
    radix: Radix,
    /// The runs being refined, outermost first. A table may have too many columns for recursion.
    levels: Vec<Level>,
    /// The items before this are in their places.
    start: usize,
    /// Whether the innermost run is new, and so still to be loaded and sorted.
    is_new: bool,
}

impl Orderer {
    /// Orders the positions below `length`. There is at least one column.
    pub fn sort(
        &mut self,
        columns: &[SortColumn<'_>],
        row_numbers: RowNumbers<'_>,
        length: usize,
        pace: &mut Pace,
    ) -> Paced<Positions<'_>> {
        let position_bits = usize::BITS - length.leading_zeros();
        let (mask, first) = ((1 << position_bits) - 1, &columns[0]);
        let items = self.items.take::<u64>(length)?;
        if first.validity.is_none() && row_numbers.is_none() {
            let ignored = first.encoding.mask.trailing_zeros().clamp(position_bits, 63);
            let fill: Fill<u64> = &|start, items| first.load_in_order(start, items, mask);
            self.radix.sort(Some(fill), items, ignored, pace)?;
        } else {
            pace.each(length, &mut |range| {
                range.clone().for_each(|at| items[at] = at as u64);
                first.load(&mut items[range], mask, row_numbers, false);
            })?;
            self.radix.sort(None, items, position_bits, pace)?;
        }

        if columns.len() > 1 || first.encoding.words() > 1 {
            pace.repeat(&mut |pace| {
                pace.once(|pace| {
                    self.find_ties(columns, length, mask, pace);
                    Ok(())
                })?;
                if let Some(&Level { column, low_half, end }) =
                    self.levels.last().filter(|_| self.is_new)
                {
                    let (column, run) = (&columns[column], &mut self.items.all()[self.start..end]);
                    pace.each(run.len(), &mut |range| {
                        column.load(&mut run[range], mask, row_numbers, low_half)
                    })?;
                    self.radix.sort(None, run, position_bits, pace)?;
                }
                Ok(!self.levels.is_empty())
            })?;
        }
        Ok(Positions { items: &self.items.all()[..length], mask })
    }

    /// Goes on to the next run that ties, unless that is far or there is none.
    fn find_ties(&mut self, columns: &[SortColumn], length: usize, mask: u64, pace: &mut Pace) {
        if self.levels.is_empty() {
            self.start = 0;
            self.levels.push(Level { column: 0, low_half: false, end: length });
        }
        self.is_new = false;
        while let Some(&Level { column, low_half, end }) = self.levels.last() {
            let low_half = columns[column].encoding.words() > 1 && !low_half;
            let column = column + usize::from(!low_half);
            if column < columns.len() && self.start + 1 < end {
                let (untied, tied) = first_tie(&self.items.all()[self.start..end], mask);
                (self.start, self.is_new) = (self.start + untied, tied > 0);
                self.levels.extend(self.is_new.then_some(Level {
                    column,
                    low_half,
                    end: self.start + tied,
                }));
                return pace.spend(untied);
            }
            self.start = end;
            self.levels.pop();
        }
    }
}

/// How many sorted items tie with no other, up to a step of them, and how many then tie.
#[inline(never)]
fn first_tie(items: &[u64], mask: u64) -> (usize, usize) {
    const NEAR: usize = 16;
    let pairs = items.windows(2).take(STEP);
    let Some(start) = pairs.clone().position(|pair| pair[0] ^ pair[1] <= mask) else {
        return (pairs.len(), 0);
    };
    let (items, last) = (&items[start..], items[start] | mask);
    let near = items.iter().take(NEAR).take_while(|item| **item <= last).count();
    (start, if near < NEAR { near } else { items.partition_point(|item| *item <= last) })
}

impl SortColumn<'_> {
    /// Puts a part of its row's code into each item.
    #[inline(never)]
    fn load(&self, items: &mut [u64], mask: u64, row_numbers: RowNumbers, low_half: bool) {
        let (validity, nulls) = self.validity.unwrap_or_default();
        let (null_part, key_flag) = if nulls == Nulls::First { (0, 1 << 63) } else { (1 << 63, 0) };
        for item in items {
            let row = table_row(row_numbers, *item & mask) as usize;
            let code = code_at(&self.encoding, self.keys, row);
            let part = if low_half { code << 32 } else { code };
            let part = if validity.get(row) == Some(&0) { null_part } else { key_flag | part >> 1 };
            *item = part & !mask | *item & mask;
        }
    }

    /// Makes an item of each key from `start` on. It is much faster than `load`.
    fn load_in_order(&self, start: usize, items: &mut [u64], mask: u64) {
        let bytes = self.encoding.dtype.bytes() as usize;
        if bytes == 8 {
            u64::encode(self.encoding, &self.keys[8 * start..], items);
            for (item, position) in items.iter_mut().zip(start as u64..) {
                *item = *item & !mask | position;
            }
            return;
        }
        let mut codes = [0; CHUNK];
        for (items, first) in items.chunks_mut(CHUNK).zip((start..).step_by(CHUNK)) {
            u32::encode(self.encoding, &self.keys[first * bytes..], &mut codes[..items.len()]);
            for (at, (item, code)) in items.iter_mut().zip(&codes).enumerate() {
                *item = code.widen() | (first + at) as u64;
            }
        }
    }
}
