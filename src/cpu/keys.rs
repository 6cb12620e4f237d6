//! Sorts keys by themselves, with no positions.

use super::code::{CHUNK, Code};
use super::pace::{Pace, Paced, STEP};
use super::positions::Positions;
use super::radix::Radix;
use crate::data::Encoding;
use crate::data::Scratch;

#[derive(Default)]
pub(crate) struct KeySorter {
    codes: Scratch,
    radix: Radix,
    /// The codes that differing keys share in this row, and where each one's keys go on.
    shared: [Option<(u64, usize)>; 2],
}

impl KeySorter {
    /// Whether codes alone give the keys back. With `key_bits`, a code lacks some of its key.
    pub fn suits(encoding: Encoding) -> bool {
        encoding.code_bits() == encoding.dtype.bits()
    }

    pub fn sort(
        &mut self,
        encoding: Encoding,
        keys: &[u8],
        length: usize,
        out: &mut [u8],
        pace: &mut Pace,
    ) -> Paced {
        match encoding.words() {
            1 => self.sort_as::<u32>(encoding, keys, length, out, pace),
            _ => self.sort_as::<u64>(encoding, keys, length, out, pace),
        }
    }

    fn sort_as<C: Code>(
        &mut self,
        encoding: Encoding,
        keys: &[u8],
        length: usize,
        out: &mut [u8],
        pace: &mut Pace,
    ) -> Paced {
        let width = encoding.dtype.bytes() as usize;
        // The output holds the codes of a long row, if they fit.
        let in_out =
            length > STEP && width == size_of::<C>() && out.as_ptr().cast::<C>().is_aligned();
        let held = self.codes.take::<C>(if in_out { STEP } else { length })?;
        pace.once(|pace| {
            let codes = if in_out { bytemuck::cast_slice_mut(out) } else { &mut *held };
            let fill =
                |first: usize, codes: &mut [C]| C::encode(encoding, &keys[first * width..], codes);
            self.radix.sort(Some(&fill), codes, encoding.low_bit(), pace)?;
            self.shared = shared_codes(encoding, codes);
            Ok(())
        })?;
        pace.each(length, &mut |range| {
            let out = &mut out[range.start * width..range.end * width];
            if in_out {
                held[..range.len()].copy_from_slice(bytemuck::cast_slice(out));
            }
            C::decode(encoding, if in_out { &held[..range.len()] } else { &held[range] }, out);
        })?;
        for (code, at) in self.shared.iter_mut().flatten() {
            pace.each(length, &mut |range| {
                let keys = &keys[range.start * width..range.end * width];
                *at +=
                    copy_keys_with_code(encoding, keys, C::narrow(*code), &mut out[*at * width..]);
            })?;
        }
        Ok(())
    }
}

/// The sorted codes that differing keys can share, and where each starts. Those keys' bits must
/// come from the input.
#[inline(never)]
fn shared_codes<C: Code>(encoding: Encoding, codes: &[C]) -> [Option<(u64, usize)>; 2] {
    if !encoding.is_float() {
        return [None; 2];
    }
    let find = |code| {
        let start = codes.partition_point(|&other| other < C::narrow(code));
        (codes.get(start) == Some(&C::narrow(code))).then_some((code, start))
    };
    [if encoding.signed_zeros { None } else { find(encoding.encode(0)) }, find(encoding.nan)]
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
