//! Finds the first `k` keys of each row's order.

use super::OnCpu;
use crate::cpu::{
    BATCH, Orderer, Pace, Paced, Positions, Resumable, Row, RowWalk, SortColumn, Winners,
};
use crate::data::{Encoding, NO_INDEX, Scratch};
use crate::error::Result;
use crate::task::Sendable;

/// Up to this length, one sort of each row beats selecting and then sorting the winners.
const LONGEST_SORTED: usize = 96;
/// A row is read this many keys at a time, which stay in the cache.
const PIECE: usize = BATCH / 2;

/// Keys that are read piece by piece, to spare a copy of them all.
pub trait Stream: Sendable {
    /// Copies the bytes from `at` on.
    fn read(&mut self, at: usize, into: &mut [u8]) -> Result<()>;
}

pub fn topk<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: Encoding,
    k: usize,
    sorted: bool,
) -> Result<Resumable<'a>> {
    let (OnCpu { rows, inputs, outputs, stream }, width) =
        (arrays, encoding.dtype.bytes() as usize);
    let mut picker =
        Picker { winners: Winners::new(encoding, k), stream, piece: Scratch::default(), first: 0 };
    let (mut orderer, mut scratch) = (Orderer::default(), Scratch::default());
    Ok(RowWalk::new(rows, inputs, outputs, Some(k))?.each(move |row, pace| {
        let (length, found) = (row.length, row.length.min(k));
        if sorted && picker.stream.is_none() && length <= LONGEST_SORTED.max(3 * k) {
            let column = SortColumn { encoding, keys: row.input(0) };
            let order = orderer.sort(&[column], None, length, pace)?.at_places(0..found);
            order.gather(row.input(0), width, row.output(0), pace)?;
            order.write_rows(None, row.output(1), pace)?;
        } else {
            picker.pick(row, width, pace)?;
            if sorted && found > 1 {
                let column = SortColumn { encoding, keys: row.output(0) };
                let order = orderer.sort(&[column], None, found, pace)?;
                let copy = scratch.take(found * width.max(4))?;
                for (output, width) in [(0, width), (1, 4)] {
                    let out = row.output(output);
                    pace.each(found * width, |range| {
                        copy[range.clone()].copy_from_slice(&out[range])
                    })?;
                    order.gather(copy, width, out, pace)?;
                }
            }
        }
        pace.each(k - found, |spare| {
            let spare = found + spare.start..found + spare.end;
            row.output(0)[spare.start * width..spare.end * width].fill(0);
            row.output(1).as_chunks_mut().0[spare].fill(NO_INDEX.to_ne_bytes());
        })
    }))
}

/// Finds the winners of each row.
struct Picker<'a> {
    winners: Winners,
    stream: Option<&'a mut dyn Stream>,
    /// The streamed keys from `first` on.
    piece: Scratch,
    first: usize,
}

impl Picker<'_> {
    /// Writes their keys and positions, in input order.
    fn pick(&mut self, row: &mut Row, width: usize, pace: &mut Pace) -> Paced {
        let (Self { winners, stream, piece, first }, start, length) = (self, row.start, row.length);
        pace.once(|pace| {
            *first = 0;
            winners.start_row(length)?;
            let last = length - winners.lookahead(length)..length;
            if last.is_empty() {
                return Ok(());
            }
            let Some(stream) = stream else {
                return winners.look_ahead(&row.input(0)[last.start * width..], pace);
            };
            let keys = piece.take(last.len() * width)?;
            stream.read((start + last.start) * width, keys)?;
            winners.look_ahead(keys, pace)
        })?;
        pace.repeat(&mut |pace| {
            let end = length.min(*first + PIECE);
            let keys = if let Some(stream) = stream {
                let piece = piece.take((end - *first) * width)?;
                pace.once(|_| Ok(stream.read((start + *first) * width, piece)?))?;
                piece
            } else {
                &row.input(0)[*first * width..end * width]
            };
            winners.offer(keys, *first, end == length, pace)?;
            *first = end;
            Ok(end < length)
        })?;

        if let Some(stream) = stream {
            let read = &mut |at, key: &mut _| stream.read((start + at) * width, key);
            pace.once(|_| Ok(winners.write_keys(row.output(0), read)?))?;
        } else {
            Positions::plain(winners.positions()).gather(
                row.input(0),
                width,
                row.output(0),
                pace,
            )?;
        }
        Positions::plain(winners.positions()).write_rows(None, row.output(1), pace)
    }
}
