//! Presents every layout as contiguous rows.

use std::ops::Range;

use super::code::for_width;
use super::{OutOfMemory, zeroed};
use crate::request::{Op, Payload, Request, Rows};

/// Strided rows are transposed in bands, so that each cache line is fetched about once.
const BAND_ROWS: usize = 16;
/// Long rows get a narrower band, which bounds the memory.
const BAND_KEYS: usize = 1 << 20;

/// One row of each array. An array that the request lacks is empty.
pub(super) struct Row<'a> {
    pub length: usize,
    /// Keys and values.
    pub inputs: [&'a [u8]; 2],
    pub outputs: [&'a mut [u8]; 2],
}

/// The arrays of a request, or a transposed band of them.
struct Arrays<'a> {
    inputs: [&'a [u8]; 2],
    outputs: [&'a mut [u8]; 2],
    input_bytes: [usize; 2],
    output_bytes: [usize; 2],
    /// The length of every output row, unless it is that of its input row.
    output_length: Option<usize>,
}

impl Arrays<'_> {
    #[inline(never)]
    fn visit(&mut self, row: usize, keys: Range<usize>, body: &mut dyn FnMut(Row)) {
        let written = self.output_length.map_or(keys.clone(), |it| row * it..(row + 1) * it);
        let scaled = |range: &Range<usize>, bytes: usize| range.start * bytes..range.end * bytes;
        let [first, second] = &mut self.outputs;
        body(Row {
            length: keys.len(),
            inputs: [0, 1].map(|at| &self.inputs[at][scaled(&keys, self.input_bytes[at])]),
            outputs: [
                &mut first[scaled(&written, self.output_bytes[0])],
                &mut second[scaled(&written, self.output_bytes[1])],
            ],
        });
    }
}

/// The keys of a row, for contiguous rows. Whatever the offsets hold, the range is in bounds.
fn range(rows: Rows, inputs: &[&[u8]], row: usize) -> Range<usize> {
    let words = inputs.last().map_or(&[][..], |input| input.as_chunks().0);
    let word = |at: usize| words.get(at).map_or(0, |word| u32::from_ne_bytes(*word)) as usize;
    match rows {
        Rows::Dense { length, .. } => row * length as usize..(row + 1) * length as usize,
        Rows::Ragged { total, .. } => {
            let end = word(row + 1).min(total as usize);
            word(row).min(end)..end
        }
        Rows::Counted { capacity } => 0..word(0).min(capacity as usize),
    }
}

pub(super) fn longest(rows: Rows, inputs: &[&[u8]]) -> usize {
    let measured = if let Rows::Ragged { rows, .. } = rows { rows as usize } else { 1 };
    (0..measured).map(|row| range(rows, inputs, row).len()).max().unwrap_or(0)
}

/// Calls `body` on each row. It is never called if this fails. The result must not be empty.
pub(super) fn for_each(
    request: &Request,
    inputs: &[&[u8]],
    outputs: &mut [&mut [u8]],
    body: &mut dyn FnMut(Row),
) -> Result<(), OutOfMemory> {
    let (values, value_bytes) = match request.op {
        Op::Sort { payload: Payload::Values { bytes }, .. } => (inputs[1], bytes as usize),
        _ => (&[][..], 0),
    };
    let mut outputs = outputs.iter_mut().map(|output| &mut **output);
    let outputs = [(); 2].map(|()| outputs.next().unwrap_or_default());
    let elements = request.output_length() as usize;
    let mut arrays = Arrays {
        inputs: [inputs[0], values],
        input_bytes: [request.encoding.dtype.bytes() as usize, value_bytes],
        output_bytes: outputs.each_ref().map(|output| output.len() / elements),
        outputs,
        output_length: match &request.op {
            Op::TopK { k, .. } => Some(*k as usize),
            Op::Quantiles { qs } => Some(qs.len()),
            _ => None,
        },
    };
    match request.rows {
        Rows::Dense { outer, length, inner } if inner > 1 => {
            for_each_strided(arrays, [outer, length, inner].map(|size| size as usize), body)?;
        }
        rows => {
            for row in 0..rows.count() as usize {
                arrays.visit(row, range(rows, inputs, row), body);
            }
        }
    }
    Ok(())
}

fn for_each_strided(
    mut arrays: Arrays,
    [outer, length, inner]: [usize; 3],
    body: &mut dyn FnMut(Row),
) -> Result<(), OutOfMemory> {
    let Arrays { input_bytes, output_bytes, .. } = arrays;
    let output_length = arrays.output_length.unwrap_or(length);
    let band_rows = (BAND_KEYS / length.max(output_length)).clamp(1, BAND_ROWS).min(inner);
    let band = |length: usize, bytes: usize| zeroed::<u8>(band_rows * length * bytes);
    let mut inputs = [band(length, input_bytes[0])?, band(length, input_bytes[1])?];
    let mut outputs =
        [band(output_length, output_bytes[0])?, band(output_length, output_bytes[1])?];

    for slab in 0..outer {
        for first in (0..inner).step_by(band_rows) {
            let rows = band_rows.min(inner - first);
            for ((band, whole), bytes) in inputs.iter_mut().zip(arrays.inputs).zip(input_bytes) {
                let whole = whole.get((slab * length * inner + first) * bytes..).unwrap_or(&[]);
                transpose(whole, inner, band, length, [length, rows], bytes);
            }
            let mut band = Arrays {
                inputs: inputs.each_ref().map(Vec::as_slice),
                outputs: outputs.each_mut().map(Vec::as_mut_slice),
                ..arrays
            };
            for row in 0..rows {
                band.visit(row, row * length..(row + 1) * length, body);
            }
            for ((band, whole), bytes) in outputs.iter().zip(&mut arrays.outputs).zip(output_bytes)
            {
                let whole = &mut whole[(slab * output_length * inner + first) * bytes..];
                transpose(band, output_length, whole, inner, [rows, output_length], bytes);
            }
        }
    }
    Ok(())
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
