//! The stable order of rows by one or more columns.
//!
//! An item is one word: a position in its low bits, and as much of a code as fits above. Items
//! that tie are given the next part of their code, or the next column's, and sorted again.

use super::code::{CHUNK, Code, code_at, for_width, write};
use super::digit::Tables;
use super::radix;
use crate::data::{Encoding, Nulls, zeroed};
use crate::error::Result;

/// The table rows to order, as unaligned u32s. `None` is all of them.
type RowNumbers<'a> = Option<&'a [[u8; 4]]>;

pub(crate) struct SortColumn<'a> {
    pub encoding: Encoding,
    pub keys: &'a [u8],
    pub validity: Option<(&'a [u8], Nulls)>,
}

/// Positions, each in the low bits of an item.
#[derive(Clone, Copy)]
pub(crate) struct Positions<'a> {
    items: &'a [u64],
    mask: u64,
}

/// Which part of which column the items of a run hold.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Level {
    column: usize,
    /// The low half of a 64-bit code. The part before it covers more than the high half.
    low_half: bool,
    /// Where the run ends.
    end: usize,
}

pub(crate) struct Orderer {
    items: Vec<u64>,
    spare: Vec<u64>,
    tables: Tables,
    /// The runs being refined, outermost first. A table may have too many columns for recursion.
    levels: Vec<Level>,
}

impl Orderer {
    pub fn new(length: usize, columns: usize) -> Result<Self> {
        Ok(Self {
            items: zeroed(length as u64)?,
            spare: zeroed(length as u64)?,
            tables: Tables::new(length)?,
            levels: zeroed(2 * columns as u64 + 1)?,
        })
    }

    /// Orders the positions below `length`.
    pub fn sort_all(
        &mut self,
        columns: &[SortColumn],
        row_numbers: RowNumbers,
        length: usize,
    ) -> Positions<'_> {
        let mask = position_mask(length);
        let items = &mut self.spare[..length];
        match columns.first() {
            Some(first) if first.validity.is_none() && row_numbers.is_none() => {
                first.load_in_order(items, mask);
            }
            first => {
                items.iter_mut().zip(0..).for_each(|(item, position)| *item = position);
                first.inspect(|first| first.load(items, mask, row_numbers, false));
            }
        }
        self.sort_loaded(columns, row_numbers, length, mask)
    }

    /// Orders some positions, given in rising order.
    pub fn sort_some(&mut self, column: SortColumn, positions: &[u64]) -> Positions<'_> {
        let mask = position_mask(positions.last().map_or(0, |&last| last as usize));
        let items = &mut self.spare[..positions.len()];
        items.copy_from_slice(positions);
        column.load(items, mask, None, false);
        self.sort_loaded(&[column], None, positions.len(), mask)
    }

    /// Starts from the items in `spare`.
    #[inline(never)]
    fn sort_loaded(
        &mut self,
        columns: &[SortColumn],
        row_numbers: RowNumbers,
        length: usize,
        mask: u64,
    ) -> Positions<'_> {
        let Self { items, spare, tables, levels } = self;
        let position_bits = mask.count_ones();
        radix::sort_across(spare, &mut items[..length], tables, position_bits);
        levels[0] = Level { column: 0, low_half: false, end: length };
        let (mut depth, mut start) = (0, 0);
        loop {
            let Level { column, low_half, end } = levels[depth];
            let wide = columns.get(column).is_some_and(|it| it.encoding.dtype.bits() == 64);
            let low_half = wide && !low_half;
            let column = column + usize::from(!low_half);
            if let Some(next) = columns.get(column)
                && let Some(run) = radix::first_tie(&items[start..end], |item| item & !mask)
            {
                let end = start + run.end;
                start += run.start;
                next.load(&mut items[start..end], mask, row_numbers, low_half);
                radix::sort(&mut items[start..end], spare, tables, position_bits);
                depth += 1;
                levels[depth] = Level { column, low_half, end };
            } else if depth > 0 {
                depth -= 1;
                start = end;
            } else {
                return Positions { items: &items[..length], mask };
            }
        }
    }
}

fn position_mask(largest: usize) -> u64 {
    u64::MAX.unbounded_shr((largest as u64).leading_zeros())
}

fn table_row(row_numbers: RowNumbers, position: u64) -> u32 {
    row_numbers.map_or(position as u32, |rows| u32::from_ne_bytes(rows[position as usize]))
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

    /// Makes an item of each key. It is much faster than `load`, as it reads no position.
    fn load_in_order(&self, items: &mut [u64], mask: u64) {
        let bytes = self.encoding.dtype.bytes() as usize;
        if bytes == 8 {
            u64::encode(self.encoding, self.keys, items);
            items.iter_mut().zip(0..).for_each(|(item, position)| *item = *item & !mask | position);
            return;
        }
        let mut codes = [0; CHUNK];
        for (items, first) in items.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
            u32::encode(self.encoding, &self.keys[first * bytes..], &mut codes[..items.len()]);
            for (at, (item, code)) in items.iter_mut().zip(&codes).enumerate() {
                *item = code.widen() | (first + at) as u64;
            }
        }
    }
}

impl<'a> Positions<'a> {
    pub fn plain(items: &'a [u64]) -> Self {
        Self { items, mask: u64::MAX }
    }

    /// Writes each position, or the row that `row_numbers` has there, as a u32.
    #[inline(never)]
    pub fn write_rows(self, row_numbers: RowNumbers, out: &mut [u8]) {
        write(self.items, out, |item| table_row(row_numbers, item & self.mask).to_ne_bytes());
    }

    /// Writes the element of `source` at each position.
    #[inline(never)]
    pub fn gather(self, source: &[u8], bytes: usize, out: &mut [u8]) {
        for_width(
            bytes,
            #[inline(always)]
            |bytes| {
                for (element, item) in out.chunks_exact_mut(bytes).zip(self.items) {
                    let start = (item & self.mask) as usize * bytes;
                    element.copy_from_slice(&source[start..start + bytes]);
                }
            },
        );
    }
}
