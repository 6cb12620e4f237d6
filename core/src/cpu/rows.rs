//! Presents every layout as contiguous rows.

use std::ops::Range;

use super::code::for_width;
use super::pace::{Pace, Paced, Resumable};
use crate::data::Rows;
use crate::data::Scratch;
use crate::error::Result;
use crate::task::Sendable;

/// Strided rows are transposed in bands, so that each cache line is fetched about once.
const BAND_ROWS: usize = 16;
/// Long rows get a narrower band, which bounds the memory.
const BAND_KEYS: usize = 1 << 20;
/// A row costs about as much as this many keys, even if it is empty.
const ROW_COST: usize = 8;

/// An array of a request and, for strided rows, a transposed band of it.
struct Banded<Whole> {
    whole: Whole,
    band: Scratch,
    width: usize,
}

pub struct RowWalk<'a> {
    rows: Rows,
    /// The offsets of ragged rows.
    bounds: &'a [[u8; 4]],
    inputs: Vec<Banded<&'a [u8]>>,
    outputs: Vec<Banded<&'a mut [u8]>>,
    /// The length of every output row, unless it is that of its input row.
    kept: Option<usize>,
    /// The most rows in a band, 0 unless they are strided, and the rows in the present one.
    band_rows: usize,
    band: Range<usize>,
    next: usize,
}

/// One row of each array.
pub struct Row<'r, 'a> {
    pub length: usize,
    /// Where it starts in the inputs, unless it is strided.
    pub start: usize,
    written: Range<usize>,
    is_strided: bool,
    inputs: &'r [Banded<&'a [u8]>],
    outputs: &'r mut [Banded<&'a mut [u8]>],
}

impl<'r> Row<'r, '_> {
    #[inline(always)]
    pub fn input(&self, at: usize) -> &'r [u8] {
        let Banded { whole, band, width } = &self.inputs[at];
        let array = if self.is_strided { band.bytes() } else { *whole };
        &array[self.start * width..(self.start + self.length) * width]
    }

    #[inline(always)]
    pub fn output(&mut self, at: usize) -> &mut [u8] {
        let Banded { whole, band, width } = &mut self.outputs[at];
        let array = if self.is_strided { band.all() } else { &mut **whole };
        &mut array[self.written.start * *width..self.written.end * *width]
    }
}

impl<Whole> Banded<Whole> {
    fn new(whole: Whole, width: usize, band_length: usize) -> Result<Self> {
        let mut band = Scratch::default();
        band.take::<u8>(band_length * width)?;
        Ok(Self { whole, band, width })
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
        let (inputs, bounds) = inputs.split_at(inputs.len() - usize::from(rows.is_ragged()));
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
        };
        for &whole in inputs {
            walk.inputs.push(Banded::new(whole, whole.len() / total.max(1), band_rows * length)?);
        }
        for whole in outputs {
            let width = whole.len() / kept.map_or(total, |kept| kept * rows.count() as usize);
            walk.outputs.push(Banded::new(&mut **whole, width, band_rows * written)?);
        }
        Ok(walk)
    }

    /// Gives `work` one row after another. It may have phases.
    pub fn each(
        mut self,
        mut work: impl FnMut(&mut Row, &mut Pace) -> Paced + Sendable + 'a,
    ) -> Resumable<'a> {
        Pace::start(move |pace| self.resume(&mut work, pace))
    }

    #[inline(never)]
    fn resume(
        &mut self,
        work: &mut dyn FnMut(&mut Row, &mut Pace) -> Paced,
        pace: &mut Pace,
    ) -> Paced {
        let (count, is_strided) = (self.rows.count() as usize, self.band_rows > 0);
        pace.repeat_inline(|pace| {
            if is_strided {
                pace.once(
                    |pace| if self.next == self.band.end { self.next_band(pace) } else { Ok(()) },
                )?;
            }
            if self.next == count {
                return Ok(false);
            }
            let row = self.next - self.band.start;
            let read = self.keys_of(row);
            let (start, length) = (read.start, read.len());
            let written = self.kept.map_or(read, |kept| row * kept..(row + 1) * kept);
            let (inputs, outputs) = (&self.inputs[..], &mut self.outputs[..]);
            work(&mut Row { length, start, written, is_strided, inputs, outputs }, pace)?;
            pace.spend(ROW_COST);
            self.next += 1;
            Ok(true)
        })
    }

    /// Whatever the offsets hold, the range is in bounds, and every key is in some row.
    fn keys_of(&self, row: usize) -> Range<usize> {
        let word =
            |at: usize| self.bounds.get(at).map_or(0, |word| u32::from_ne_bytes(*word)) as usize;
        match self.rows {
            Rows::Ragged { rows, total } => {
                let end = if row + 1 == rows as usize { usize::MAX } else { word(row + 1) }
                    .min(total as usize);
                if row == 0 { 0..end } else { word(row).min(end)..end }
            }
            Rows::Dense { length, .. } | Rows::Counted { capacity: length } => {
                row * length as usize..(row + 1) * length as usize
            }
        }
    }

    fn next_band(&mut self, pace: &mut Pace) -> Paced {
        let (length, inner) = (self.rows.longest() as usize, self.rows.inner() as usize);
        let address = |row: usize, length: usize| row / inner * length * inner + row % inner;
        let (written, done) = (self.kept.unwrap_or(length), self.band.clone());
        // A range of the band's elements stands for as many of its columns.
        let columns = |range: Range<usize>, rows| range.start / rows..range.end / rows;
        pace.each_in_batches(written * done.len(), &mut |range| {
            let columns = columns(range, done.len());
            for Banded { whole, band, width } in &mut self.outputs {
                let to =
                    &mut whole[(address(done.start, written) + columns.start * inner) * *width..];
                let from = &band.bytes()[columns.start * *width..];
                transpose(from, written, to, inner, [done.len(), columns.len()], *width);
            }
        })?;
        let rows =
            self.band_rows.min(inner - done.end % inner).min(self.rows.count() as usize - done.end);
        pace.each_in_batches(length * rows, &mut |range| {
            let columns = columns(range, rows);
            for Banded { whole, band, width } in &mut self.inputs {
                let from = &whole[(address(done.end, length) + columns.start * inner) * *width..];
                let to = &mut band.all()[columns.start * *width..];
                transpose(from, inner, to, length, [columns.len(), rows], *width);
            }
        })?;
        self.band = done.end..done.end + rows;
        Ok(())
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
