//! Presents every layout as contiguous rows.

use std::ops::Range;

use super::code::for_width;
use crate::data::{Rows, zeroed};
use crate::error::Result;

/// Strided rows are transposed in bands, so that each cache line is fetched about once.
const BAND_ROWS: usize = 16;
/// Long rows get a narrower band, which bounds the memory.
const BAND_KEYS: usize = 1 << 20;

/// An array of a request and, for strided rows, a transposed band of it.
struct Banded<Whole> {
    whole: Whole,
    band: Vec<u8>,
    width: usize,
}

pub(crate) struct RowWalk<'a> {
    rows: Rows,
    /// The offsets or the count.
    bounds: &'a [[u8; 4]],
    inputs: Vec<Banded<&'a [u8]>>,
    outputs: Vec<Banded<&'a mut [u8]>>,
    /// The length of every output row, unless it is that of its input row.
    kept: Option<usize>,
    /// The most rows in a band, 0 unless they are strided, and the rows in the present one.
    band_rows: usize,
    band: Range<usize>,
    next: usize,
    pub longest: usize,
}

/// One row of each array.
pub(crate) struct Row<'r, 'a> {
    pub length: usize,
    read: Range<usize>,
    written: Range<usize>,
    inputs: &'r [Banded<&'a [u8]>],
    outputs: &'r mut [Banded<&'a mut [u8]>],
}

impl<'r> Row<'r, '_> {
    pub fn input(&self, at: usize) -> &'r [u8] {
        let Banded { whole, band, width } = &self.inputs[at];
        let array = if band.is_empty() { *whole } else { band };
        &array[self.read.start * width..self.read.end * width]
    }

    pub fn output(&mut self, at: usize) -> &mut [u8] {
        let Banded { whole, band, width } = &mut self.outputs[at];
        let array = if band.is_empty() { &mut **whole } else { band };
        &mut array[self.written.start * *width..self.written.end * *width]
    }
}

impl<'a> RowWalk<'a> {
    /// The outputs must not be empty.
    pub fn new(
        rows: Rows,
        inputs: &[&'a [u8]],
        outputs: &'a mut [&mut [u8]],
        kept: Option<usize>,
    ) -> Result<Self> {
        let (inputs, bounds) = inputs.split_at(inputs.len() - usize::from(!rows.is_dense()));
        let (length, total) = (rows.longest() as usize, rows.total() as usize);
        let written = kept.unwrap_or(length);
        let most_rows = if rows.is_strided() { rows.inner() as usize } else { 0 };
        let band_rows = (BAND_KEYS / length.max(written)).clamp(1, BAND_ROWS).min(most_rows);
        let mut walk = Self {
            rows,
            bounds: bounds.first().map_or(&[], |bounds| bounds.as_chunks().0),
            inputs: Vec::new(),
            outputs: Vec::new(),
            kept,
            band_rows,
            band: 0..0,
            next: 0,
            longest: 0,
        };
        for &whole in inputs {
            let width = whole.len() / total.max(1);
            walk.inputs.push(Banded {
                whole,
                band: zeroed((band_rows * length * width) as u64)?,
                width,
            });
        }
        for whole in outputs {
            let width = whole.len() / kept.map_or(total, |kept| kept * rows.count() as usize);
            walk.outputs.push(Banded {
                whole,
                band: zeroed((band_rows * written * width) as u64)?,
                width,
            });
        }
        let measured = if rows.is_ragged() { rows.count() as usize } else { 1 };
        walk.longest = (0..measured).map(|row| walk.keys_of(row).len()).max().unwrap_or(0);
        Ok(walk)
    }

    /// The output of the one and only row.
    pub(super) fn only_output(&self) -> Option<&[u8]> {
        self.outputs.first().filter(|_| self.rows.count() == 1).map(|output| &*output.whole)
    }

    /// The outputs are complete once this has returned `None`.
    #[inline(never)]
    pub fn next(&mut self) -> Option<Row<'_, 'a>> {
        if self.band_rows > 0 && self.next == self.band.end {
            self.next_band();
        }
        if self.next == self.rows.count() as usize {
            return None;
        }
        let row = self.next - self.band.start;
        self.next += 1;
        let read = self.keys_of(row);
        let written = self.kept.map_or(read.clone(), |kept| row * kept..(row + 1) * kept);
        Some(Row {
            length: read.len(),
            read,
            written,
            inputs: &self.inputs,
            outputs: &mut self.outputs,
        })
    }

    /// Whatever the offsets hold, the range is in bounds.
    fn keys_of(&self, row: usize) -> Range<usize> {
        let word =
            |at: usize| self.bounds.get(at).map_or(0, |word| u32::from_ne_bytes(*word)) as usize;
        match self.rows {
            Rows::Dense { length, .. } => row * length as usize..(row + 1) * length as usize,
            Rows::Ragged { total, .. } => {
                let end = word(row + 1).min(total as usize);
                word(row).min(end)..end
            }
            Rows::Counted { capacity } => 0..word(0).min(capacity as usize),
        }
    }

    fn next_band(&mut self) {
        let (length, inner) = (self.rows.longest() as usize, self.rows.inner() as usize);
        let address = |row: usize, length: usize| row / inner * length * inner + row % inner;
        let (written, done) = (self.kept.unwrap_or(length), self.band.clone());
        for Banded { whole, band, width } in &mut self.outputs {
            let whole = &mut whole[address(done.start, written) * *width..];
            transpose(band, written, whole, inner, [done.len(), written], *width);
        }
        let rows =
            self.band_rows.min(inner - done.end % inner).min(self.rows.count() as usize - done.end);
        for Banded { whole, band, width } in &mut self.inputs {
            let whole = whole.get(address(done.end, length) * *width..).unwrap_or(&[]);
            transpose(whole, inner, band, length, [length, rows], *width);
        }
        self.band = done.end..done.end + rows;
    }
}

/// Copies a matrix of `height` lines and `width` columns so that its lines become columns.
/// A pitch is the distance between lines, in elements of `bytes` bytes.
#[inline(never)]
fn transpose(
    from: &[u8],
    from_pitch: usize,
    to: &mut [u8],
    to_pitch: usize,
    [height, width]: [usize; 2],
    bytes: usize,
) {
    // The inner loop takes the shorter side, whose cache lines all stay loaded.
    let mut sides = [(height, from_pitch, 1), (width, 1, to_pitch)];
    if height < width {
        sides.reverse();
    }
    let [(long, long_from, long_to), (short, short_from, short_to)] = sides;
    for_width(
        bytes,
        #[inline(always)]
        |bytes| {
            for i in 0..long {
                for j in 0..short {
                    let source = (i * long_from + j * short_from) * bytes;
                    let target = (i * long_to + j * short_to) * bytes;
                    to[target..target + bytes].copy_from_slice(&from[source..source + bytes]);
                }
            }
        },
    );
}
