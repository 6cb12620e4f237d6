//! Sorts many keys whose codes lie within 16 bits of each other, whatever their type. One pass counts each
//! code, and the counts then tell every key's place.

use std::ops::Range;

use super::code::{CHUNK, Code, each_chunk};
use super::digit::{self, DIGITS, Digit, PIECE, Vector};
use super::pace::{Pace, Paced};
use super::spread::{Spread, Survey};
use crate::data::{Encoding, Scratch};

const MOST_BITS: u32 = 16;
/// Shorter runs are written this long, and then overwritten, since their lengths cannot be predicted.
const SHORT_RUN: usize = 8;

#[derive(Default)]
pub struct Counter {
    /// `None` once the codes are known to lie too far apart.
    survey: Option<Survey>,
    starts: Scratch,
}

/// A row that has been counted.
pub struct Counts<'a> {
    encoding: Encoding,
    keys: &'a [u8],
    /// All that tells its codes apart.
    digit: Digit,
    /// The place of each digit's first key.
    starts: &'a mut [u32; DIGITS],
}

impl Counter {
    /// `None` unless the keys outnumber the counts.
    #[inline]
    pub fn count<'a>(
        &'a mut self,
        encoding: Encoding,
        keys: &'a [u8],
        pace: &mut Pace,
    ) -> Paced<Option<Counts<'a>>> {
        if keys.len() < PIECE * encoding.dtype.bytes() as usize {
            return Ok(None);
        }
        let Some(spread) = self.spread(encoding, keys, pace)? else { return Ok(None) };
        let digit = Digit { spread, shift: spread.low, bits: spread.high - spread.low };
        let mut counts = Counts { encoding, keys, digit, starts: digit::table(&mut self.starts)? };
        counts.count(pace)?;
        Ok(Some(counts))
    }

    fn spread(
        &mut self,
        encoding: Encoding,
        keys: &[u8],
        pace: &mut Pace,
    ) -> Paced<Option<Spread>> {
        let width = encoding.dtype.bytes() as usize;
        let most_bits = MOST_BITS.min((keys.len() / width).ilog2());
        if encoding.code_bits() <= most_bits {
            let low = encoding.low_bit();
            return Ok(Some(Spread { least: 0, low, high: low + encoding.code_bits() }));
        }
        let add = if encoding.words() == 1 { add_codes::<u32> } else { add_codes::<u64> };
        pace.each_in_batches(keys.len() / width, &mut |range| {
            let mut keys = &keys[range.start * width..range.end * width];
            if range.start == 0 {
                // A few keys are enough to rule most rows out.
                self.survey = add(encoding, &keys[..8 * width], None, most_bits);
            }
            while self.survey.is_some() && !keys.is_empty() {
                let piece;
                (piece, keys) = keys.split_at(keys.len().min(4 * CHUNK * width));
                self.survey = add(encoding, piece, self.survey, most_bits);
            }
        })?;
        Ok(self.survey.map(|survey| survey.exact_spread()))
    }
}

/// The survey with these keys too, unless they then need more bits.
fn add_codes<C: Code>(
    encoding: Encoding,
    keys: &[u8],
    mut survey: Option<Survey>,
    most_bits: u32,
) -> Option<Survey> {
    each_chunk(encoding, keys, |codes: &[C]| {
        survey.get_or_insert_with(|| Survey::new(codes[0].into())).add(codes, 0);
    });
    survey.filter(|survey| {
        let spread = survey.exact_spread();
        spread.high - spread.low <= most_bits
    })
}

/// Gets the position of some keys' first, how many they are, and their digits.
type Visit<'a> = &'a mut dyn FnMut(usize, usize, &[Vector], &mut [u32; DIGITS]);

impl Counts<'_> {
    fn len(&self) -> usize {
        self.keys.len() / self.encoding.dtype.bytes() as usize
    }

    fn count(&mut self, pace: &mut Pace) -> Paced {
        let (length, used) = (self.len(), 1 << self.digit.bits);
        pace.each_in_batches(length, &mut |range| {
            if range.start == 0 {
                self.starts[..used].fill(0);
            }
            self.each_piece(range.clone(), &mut |_, count, digits, counts| {
                digit::count(digits, count, counts);
            });
            if range.end == length {
                digit::accumulate(&mut self.starts[..used]);
            }
        })
    }

    fn each_piece(&mut self, range: Range<usize>, visit: Visit) {
        let cut_out = if self.encoding.words() == 1 { cut_out::<u32> } else { cut_out::<u64> };
        let mut digits = [Vector::default(); digit::vectors_for(PIECE)];
        for first in range.clone().step_by(PIECE) {
            let (width, count) =
                (self.encoding.dtype.bytes() as usize, PIECE.min(range.end - first));
            cut_out(self.encoding, &self.keys[first * width..], count, self.digit, &mut digits);
            visit(first, count, &digits, self.starts);
        }
    }

    /// Writes the positions of the keys in their order.
    pub fn write_order(mut self, out: &mut [u32], pace: &mut Pace) -> Paced {
        pace.each_in_batches(out.len(), &mut |range| {
            let mut positions = [0; PIECE];
            self.each_piece(range, &mut |first, count, digits, starts| {
                positions.iter_mut().zip(first as u32..).for_each(|(word, at)| *word = at);
                digit::place(&positions[..count], digits, starts, out);
            });
        })
    }

    /// Writes the codes in their order.
    pub(super) fn write_codes<C: Code>(self, codes: &mut [C], pace: &mut Pace) -> Paced {
        let (Spread { least, low, .. }, length) = (self.digit.spread, codes.len());
        let starts = &self.starts[..1 << self.digit.bits];
        pace.each_in_batches(length, &mut |Range { mut start, end }| {
            let mut digit = starts.partition_point(|it| *it as usize <= start) - 1;
            while start < end {
                let next = starts.get(digit + 1).map_or(length, |it| *it as usize).min(end);
                let code = C::truncate(least + ((digit as u64) << low));
                match codes[start..end].first_chunk_mut() {
                    Some(block) if next - start <= SHORT_RUN => *block = [code; SHORT_RUN],
                    _ => codes[start..next].fill(code),
                }
                (start, digit) = (next, digit + 1);
            }
        })
    }

    /// Writes each key's rank as an `f64`, for the weights that `rank` takes.
    pub fn write_ranks(mut self, weights: [u32; 4], out: &mut [[u8; 8]], pace: &mut Pace) -> Paced {
        let ([.., by_own], encoding) = (weights, self.encoding);
        let Digit { spread, shift, bits } = self.digit;
        let nan = (encoding.nan >> (64 - 32 * encoding.words())).wrapping_sub(spread.least);
        let nan = (encoding.is_float() && nan.trailing_zeros() >= shift).then_some(nan >> shift);
        pace.each_in_batches(out.len(), &mut |range| {
            if range.start == 0 {
                starts_to_ranks(&mut self.starts[..1 << bits], out.len() as u32, weights);
            }
            self.each_piece(range, &mut |first, count, digits, twice| {
                let digits: &[u16] = bytemuck::cast_slice(digits);
                for (rank, &digit) in out[first..first + count].iter_mut().zip(digits) {
                    let twice = &mut twice[usize::from(digit)];
                    let is_nan = nan == Some(digit.into());
                    *rank = if is_nan { f64::NAN } else { f64::from(*twice) / 2.0 }.to_ne_bytes();
                    *twice += by_own;
                }
            });
        })
    }
}

/// Turns each digit's start into twice the rank of its first key.
fn starts_to_ranks(starts: &mut [u32], length: u32, [by_first, by_last, by_run, by_own]: [u32; 4]) {
    let mut run = 0;
    for digit in 0..starts.len() {
        let (first, end) = (starts[digit], starts.get(digit + 1).map_or(length, |it| *it));
        starts[digit] =
            (by_first + by_own) * first + by_last * end.saturating_sub(1) + by_run * run;
        run += u32::from(first < end);
    }
}

fn cut_out<C: Code>(
    encoding: Encoding,
    keys: &[u8],
    count: usize,
    digit: Digit,
    out: &mut [Vector],
) {
    let codes = &mut [C::zeroed(); PIECE][..count];
    C::encode(encoding, keys, codes);
    digit.cut_out(codes, out);
}
