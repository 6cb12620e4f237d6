//! Sorts keys by themselves, with no positions.

use super::code::Code;
use super::counting::Counter;
use super::pace::{BATCH, Pace, Paced, SHORT};
use super::positions::Positions;
use super::radix::Radix;
use crate::data::Encoding;
use crate::data::Scratch;

/// The keys that are searched for a code at a time. A short row pays for clearing this much.
const CHUNK: usize = 64;

pub struct KeySorter {
    encoding: Encoding,
    /// The codes that differing keys can share. Those keys' bits must come from the input.
    ambiguous: [Option<u64>; 2],
    codes: Scratch,
    counter: Counter,
    radix: Radix,
    /// Those of them that this row has, and where each one's keys go on.
    shared: [Option<(u64, usize)>; 2],
}

impl KeySorter {
    /// Whether codes alone give the keys back. With `key_bits`, a code lacks some of its key.
    pub fn suits(encoding: Encoding) -> bool {
        encoding.code_bits() == encoding.dtype.bits()
    }

    pub fn new(encoding: Encoding) -> Self {
        let (codes, counter, radix, shared) = Default::default();
        let zero = (encoding.is_float() && !encoding.signed_zeros).then(|| encoding.encode(0));
        let ambiguous = [zero, encoding.is_float().then_some(encoding.nan)];
        Self { encoding, ambiguous, codes, counter, radix, shared }
    }

    pub fn sort(&mut self, keys: &[u8], length: usize, out: &mut [u8], pace: &mut Pace) -> Paced {
        match self.encoding.words() {
            1 => self.sort_as::<u32>(keys, length, out, pace),
            _ => self.sort_as::<u64>(keys, length, out, pace),
        }
    }

    fn sort_as<C: Code>(
        &mut self,
        keys: &[u8],
        length: usize,
        out: &mut [u8],
        pace: &mut Pace,
    ) -> Paced {
        let (encoding, width) = (self.encoding, self.encoding.dtype.bytes() as usize);
        if length > SHORT {
            self.sort_in_phases::<C>(keys, length, out, pace)?;
        } else {
            // A short row never pauses, and would spend a third of its time on phases.
            let codes = self.codes.take::<C>(length)?;
            C::encode(encoding, keys, codes);
            let is_ambiguous = holds_any(codes, self.ambiguous);
            pace.spend(2 * length);
            self.radix.short.sort(codes, encoding.low_bit(), None)?;
            C::decode(encoding, codes, out);
            if !is_ambiguous {
                return Ok(());
            }
            self.shared = first_places(codes, self.ambiguous);
        }
        for (code, at) in self.shared.iter_mut().flatten() {
            pace.each(length, |range| {
                let keys = &keys[range.start * width..range.end * width];
                *at +=
                    copy_keys_with_code(encoding, keys, C::narrow(*code), &mut out[*at * width..]);
            })?;
        }
        Ok(())
    }

    #[inline(never)]
    fn sort_in_phases<C: Code>(
        &mut self,
        keys: &[u8],
        length: usize,
        out: &mut [u8],
        pace: &mut Pace,
    ) -> Paced {
        let (encoding, width) = (self.encoding, self.encoding.dtype.bytes() as usize);
        // The output holds the codes of a long row, if they fit.
        let in_out =
            length > BATCH && width == size_of::<C>() && out.as_ptr().cast::<C>().is_aligned();
        let held = self.codes.take::<C>(if in_out { BATCH } else { length })?;
        pace.once(|pace| {
            let codes = if in_out { bytemuck::cast_slice_mut(out) } else { &mut *held };
            let fill =
                |first: usize, codes: &mut [C]| C::encode(encoding, &keys[first * width..], codes);
            match self.counter.count(encoding, keys, pace)? {
                Some(counts) => counts.write_codes(codes, pace)?,
                None => self.radix.sort(Some(&fill), codes, encoding.low_bit(), pace)?,
            }
            self.shared = first_places(codes, self.ambiguous);
            Ok(())
        })?;
        pace.each_in_batches(length, &mut |range| {
            let out = &mut out[range.start * width..range.end * width];
            if in_out {
                held[..range.len()].copy_from_slice(bytemuck::cast_slice(out));
            }
            C::decode(encoding, if in_out { &held[..range.len()] } else { &held[range] }, out);
        })
    }
}

#[inline(always)]
fn holds_any<C: Code>(codes: &[C], wanted: [Option<u64>; 2]) -> bool {
    let [zero, Some(nan)] = wanted else { return false };
    let (zero, nan) = (C::narrow(zero.unwrap_or(nan)), C::narrow(nan));
    codes.iter().fold(false, |any, &code| any | (code == zero) | (code == nan))
}

/// The `wanted` codes that are among the sorted ones, and where each starts.
#[inline(never)]
fn first_places<C: Code>(codes: &[C], wanted: [Option<u64>; 2]) -> [Option<(u64, usize)>; 2] {
    wanted.map(|code| {
        let start = codes.partition_point(|&other| other < C::narrow(code.unwrap_or(0)));
        code.filter(|&code| codes.get(start) == Some(&C::narrow(code))).zip(Some(start))
    })
}

/// Copies the keys that have the code `wanted` to the front of `out`, and counts them.
#[inline(never)]
fn copy_keys_with_code<C: Code>(
    encoding: Encoding,
    keys: &[u8],
    wanted: C,
    out: &mut [u8],
) -> usize {
    let bytes = encoding.dtype.bytes() as usize;
    let (mut codes, mut positions, mut written) = ([C::zeroed(); CHUNK], [0; CHUNK], 0);
    for keys in keys.chunks(CHUNK * bytes) {
        let codes = &mut codes[..keys.len() / bytes];
        C::encode(encoding, keys, codes);
        if codes.contains(&wanted) {
            let mut found = 0;
            for (&code, position) in codes.iter().zip(0..) {
                positions[found] = position;
                found += usize::from(code == wanted);
            }
            Positions::plain(&positions).gather_some(
                0..found,
                keys,
                bytes,
                &mut out[written * bytes..],
            );
            written += found;
        }
    }
    written
}
