//! Finds the range of some keys, and rewrites them as small numbers within it.

use super::code::{CHUNK, Code, each_chunk, write};
use super::pace::in_batches;
use super::spread::Survey;
use crate::data::Encoding;
use crate::error::Result;

/// Bounds on the codes of some keys, NaN aside, which differ only from bit `shift` up.
#[derive(Clone, Copy)]
pub struct KeyRange {
    /// Ascending, with NaN last.
    pub encoding: Encoding,
    pub least: u64,
    pub most: u64,
    pub shift: u32,
}

impl KeyRange {
    /// Reads no further once the keys need more than `most_bits`, and gives the range of their type.
    pub async fn of(encoding: Encoding, keys: &[u8], most_bits: u32) -> Result<Self> {
        let infinity = |sign: u64| encoding.encode(sign << 63 | encoding.infinity);
        let (least, most) =
            if encoding.is_float() { (infinity(1), infinity(0)) } else { (0, encoding.mask) };
        let whole = Self { encoding, least, most, shift: 64 - encoding.dtype.bits() };

        let (width, mut found) = (encoding.dtype.bytes() as usize, None::<(Survey, Self)>);
        let add = if encoding.words() == 1 { Self::add::<u32> } else { Self::add::<u64> };
        in_batches(keys.len() / width, |range| {
            for keys in keys[range.start * width..range.end * width].chunks(16 * CHUNK * width) {
                if found.is_none_or(|(_, range)| bits_of(range.span()) <= most_bits) {
                    found = Some(add(whole, found.map(|(survey, _)| survey), keys));
                }
            }
        })
        .await?;
        let fits = |range: &Self| bits_of(range.span()) <= most_bits && range.most <= whole.most;
        Ok(found.map(|(_, range)| range).filter(fits).unwrap_or(whole))
    }

    fn add<C: Code>(self, mut survey: Option<Survey>, keys: &[u8]) -> (Survey, Self) {
        each_chunk(self.encoding, keys, |codes: &[C]| {
            survey.get_or_insert_with(|| Survey::new(codes[0].into())).add(codes, 0);
        });
        let (survey, unused) = (survey.unwrap_or_default(), 64 - C::BITS);
        let most = survey.most() << unused;
        let Some(spread) = survey.spread(0) else {
            return (survey, Self { least: most, most, ..self });
        };
        (survey, Self { least: spread.least << unused, most, shift: spread.low + unused, ..self })
    }

    /// The greatest key's distance from the least.
    pub fn span(&self) -> u64 {
        (self.most - self.least) >> self.shift
    }

    /// Writes each key's distance from the least, plus `first`, or else `nan`. What is written has the
    /// width that fills `out`.
    pub fn write(&self, keys: &[u8], [first, nan]: [u64; 2], out: &mut [u8]) {
        let write =
            if self.encoding.words() == 1 { Self::write_as::<u32> } else { Self::write_as::<u64> };
        write(self, keys, [first, nan], out);
    }

    fn write_as<C: Code>(&self, keys: &[u8], [first, nan]: [u64; 2], out: &mut [u8]) {
        let Self { encoding, least, shift, .. } = *self;
        let width = out.len() * encoding.dtype.bytes() as usize / keys.len().max(1);
        let (least, shift) = (C::narrow(least), shift - (64 - C::BITS));
        let (is_float, nan_code) = (encoding.is_float(), C::narrow(encoding.nan));
        let number = |code: C| {
            let distance = (code.minus(least) >> shift).into();
            if is_float & (code == nan_code) { nan } else { distance.wrapping_add(first) }
        };
        let mut outs = out.chunks_mut(CHUNK * width);
        each_chunk(encoding, keys, |codes: &[C]| {
            let out = outs.next().unwrap_or_default();
            match width {
                1 => write(codes, out, |code| [number(code) as u8]),
                2 => write(codes, out, |code| (number(code) as u16).to_ne_bytes()),
                4 => write(codes, out, |code| (number(code) as u32).to_ne_bytes()),
                _ => write(codes, out, |code| number(code).to_ne_bytes()),
            }
        });
    }
}

/// The bits that numbers up to this one take.
pub fn bits_of(most: u64) -> u32 {
    most.max(1).ilog2() + 1
}
