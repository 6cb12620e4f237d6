//! Rows that are in order already, or in reverse, need only a copy.

use super::code::{CHUNK, Code, for_width};
use super::pace::{Pace, Paced};
use crate::data::Encoding;

#[derive(Clone, Copy, Default)]
pub struct Trend {
    never_falls: bool,
    /// With no ties, since reversing those would not be stable.
    always_falls: bool,
}

impl Trend {
    /// Whether the row has one. It reads no further than the first keys that show otherwise.
    pub fn find(&mut self, encoding: Encoding, keys: &[u8], pace: &mut Pace) -> Paced<bool> {
        let width = encoding.dtype.bytes() as usize;
        let follow = if encoding.words() == 1 { Self::follow::<u32> } else { Self::follow::<u64> };
        pace.each_in_batches(keys.len() / width, &mut |range| {
            if range.start == 0 {
                *self = Self { never_falls: true, always_falls: true };
            }
            follow(self, encoding, &keys[range.start.saturating_sub(1) * width..range.end * width]);
        })?;
        Ok(self.never_falls || self.always_falls)
    }

    fn follow<C: Code>(&mut self, encoding: Encoding, mut keys: &[u8]) {
        let (width, mut codes) = (encoding.dtype.bytes() as usize, [C::zeroed(); CHUNK]);
        while keys.len() > width && (self.never_falls || self.always_falls) {
            let codes = &mut codes[..CHUNK.min(keys.len() / width)];
            C::encode(encoding, keys, codes);
            let falls: u32 = codes.iter().zip(&codes[1..]).map(|(a, b)| u32::from(a > b)).sum();
            self.never_falls &= falls == 0;
            self.always_falls &= falls as usize == codes.len() - 1;
            keys = &keys[(codes.len() - 1) * width..];
        }
    }

    /// Writes the row's elements in order.
    pub fn copy(self, source: &[u8], width: usize, out: &mut [u8], pace: &mut Pace) -> Paced {
        pace.each_in_batches(source.len() / width, &mut |range| {
            let bytes = range.start * width..range.end * width;
            if self.never_falls {
                return out[bytes.clone()].copy_from_slice(&source[bytes]);
            }
            let (source, out) = (&source[..source.len() - bytes.start], &mut out[bytes]);
            for_width(
                width,
                #[inline(always)]
                |width| {
                    let pairs = out.chunks_exact_mut(width).zip(source.rchunks_exact(width));
                    pairs.for_each(|(to, from)| to.copy_from_slice(from));
                },
            );
        })
    }

    /// The same for their positions, as u32s.
    pub fn write_positions(self, out: &mut [u8], pace: &mut Pace) -> Paced {
        let out = out.as_chunks_mut().0;
        let last = out.len() as u32 - 1;
        pace.each_in_batches(out.len(), &mut |range| {
            for (position, place) in out[range.clone()].iter_mut().zip(range.start as u32..) {
                *position = if self.never_falls { place } else { last - place }.to_ne_bytes();
            }
        })
    }
}
