//! Sorts keys by themselves, with no positions.

use super::code::{CHUNK, Code};
use super::digit::Tables;
use super::order::Positions;
use super::radix;
use super::rows::RowWalk;
use crate::data::{Encoding, zeroed};
use crate::error::Result;

pub(crate) struct KeySorter {
    encoding: Encoding,
    codes: Vec<u64>,
    /// Empty where the output can serve.
    spare: Vec<u64>,
    tables: Tables,
}

impl KeySorter {
    /// Whether codes alone give the keys back. With `key_bits`, a code lacks some of its key.
    pub fn suits(encoding: Encoding) -> bool {
        encoding.code_bits() == encoding.dtype.bits()
    }

    pub fn new(encoding: Encoding, walk: &RowWalk) -> Result<Self> {
        let width = encoding.dtype.bytes() as usize;
        let can_serve = |output: &[u8]| width >= 4 && output.as_ptr().addr().is_multiple_of(width);
        let words = (walk.longest as u64 * u64::from(encoding.words())).div_ceil(2);
        let spare = zeroed(if walk.only_output().is_some_and(can_serve) { 0 } else { words })?;
        Ok(Self { encoding, codes: zeroed(words)?, spare, tables: Tables::new(walk.longest)? })
    }

    pub fn sort(&mut self, keys: &[u8], out: &mut [u8]) {
        if self.encoding.words() == 2 {
            self.sort_as::<u64>(keys, out)
        } else {
            self.sort_as::<u32>(keys, out)
        }
    }

    fn sort_as<C: Code>(&mut self, keys: &[u8], out: &mut [u8]) {
        let (encoding, width) = (self.encoding, self.encoding.dtype.bytes() as usize);
        let codes = &mut bytemuck::cast_slice_mut::<_, C>(&mut self.codes)[..keys.len() / width];
        let spare = match bytemuck::try_cast_slice_mut(out) {
            Ok(out) if self.spare.is_empty() => out,
            _ => bytemuck::cast_slice_mut(&mut self.spare),
        };
        C::encode(encoding, keys, spare);
        radix::sort_across(spare, codes, &mut self.tables, 0);
        C::decode(encoding, codes, out);
        if encoding.is_float() {
            // Keys that differ can share these codes, so their bits must come from the input.
            let zero = (!encoding.signed_zeros).then(|| encoding.encode(0));
            for tied in zero.into_iter().chain([encoding.nan]).map(C::narrow) {
                let start = codes.partition_point(|&code| code < tied);
                if codes.get(start) == Some(&tied) {
                    copy_keys_with_code(encoding, keys, tied, &mut out[start * width..]);
                }
            }
        }
    }
}

/// Copies the keys that have the code `wanted` to the front of `out`, in input order.
#[inline(never)]
fn copy_keys_with_code<C: Code>(encoding: Encoding, keys: &[u8], wanted: C, out: &mut [u8]) {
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
            Positions::plain(&positions[..found]).gather(keys, bytes, &mut out[written..]);
            written += found * bytes;
        }
    }
}
