//! The order of many keys of up to 16 bits: one pass counts them, and the next writes each position.

use std::ops::Range;

use super::code::Code;
use super::digit::{self, DIGITS, Digit, PIECE};
use super::pace::{Pace, Paced};
use super::spread::Spread;
use crate::data::{Encoding, Scratch};

#[derive(Default)]
pub struct Counter {
    counts: Scratch,
}

impl Counter {
    /// Whether the keys outnumber the counts, and `out` can be written by words.
    pub fn suits(encoding: Encoding, out: &[u8]) -> bool {
        let bits = encoding.code_bits();
        (encoding.words() == 1 && (1..=16).contains(&bits) && out.len() / 4 >= PIECE.max(1 << bits))
            && out.as_ptr().cast::<u32>().is_aligned()
    }

    pub fn argsort(
        &mut self,
        encoding: Encoding,
        keys: &[u8],
        out: &mut [u8],
        pace: &mut Pace,
    ) -> Paced {
        let (out, shift, bits) =
            (bytemuck::cast_slice_mut(out), encoding.low_bit(), encoding.code_bits());
        let digit = Digit { spread: Spread::widest::<u32>(shift), shift, bits };
        let (length, counts) = (out.len(), digit::table::<_, DIGITS>(&mut self.counts)?);
        let mut pass = |range: Range<usize>, is_counting: bool| {
            let (mut words, mut digits) =
                ([0; PIECE], [Default::default(); digit::vectors_for(PIECE)]);
            match range.start {
                0 if is_counting => counts[..1 << bits].fill(0),
                0 => digit::accumulate(&mut counts[..1 << bits]),
                _ => {}
            }
            for first in range.clone().step_by(PIECE) {
                let words = &mut words[..PIECE.min(range.end - first)];
                u32::encode(encoding, &keys[first * encoding.dtype.bytes() as usize..], words);
                digit.cut_out(words, &mut digits);
                if is_counting {
                    digit::count(&digits, words.len(), counts);
                } else {
                    words.iter_mut().enumerate().for_each(|(at, word)| *word = (first + at) as u32);
                    digit::place(words, &digits, counts, out);
                }
            }
        };
        pace.each_in_batches(length, &mut |range| pass(range, true))?;
        pace.each_in_batches(length, &mut |range| pass(range, false))
    }
}
