//! Binary searches that go side by side, so that their cache misses overlap.

use super::code::{Code, for_width};
use crate::data::Encoding;

const SIDE_BY_SIDE: usize = 64;

/// Writes, for each of the first needles, how many of the sorted keys go before it.
pub fn find_places(
    encoding: Encoding,
    keys: &[u8],
    needles: &[u8],
    go_right: bool,
    places: &mut [[u8; 4]],
) {
    let find = if encoding.words() == 1 { find_as::<u32> } else { find_as::<u64> };
    let needles = needles.chunks(SIDE_BY_SIDE * encoding.dtype.bytes() as usize);
    for (places, needles) in places.chunks_mut(SIDE_BY_SIDE).zip(needles) {
        find(encoding, keys, needles, go_right, places);
    }
}

fn find_as<C: Code>(
    encoding: Encoding,
    keys: &[u8],
    needles: &[u8],
    go_right: bool,
    out: &mut [[u8; 4]],
) {
    let (count, width) = (out.len(), encoding.dtype.bytes() as usize);
    let (wanted, codes) =
        (&mut [C::zeroed(); SIDE_BY_SIDE][..count], &mut [C::zeroed(); SIDE_BY_SIDE][..count]);
    let (places, mut visited) = (&mut [0u32; SIDE_BY_SIDE][..count], [0; 8 * SIDE_BY_SIDE]);
    C::encode(encoding, needles, wanted);
    let mut size = (keys.len() / width) as u32;
    while size > 0 {
        // Fetched first and encoded together, which vectorises.
        let rest = &keys[(size / 2) as usize * width..];
        for_width(
            width,
            #[inline(always)]
            |width| {
                for (key, place) in visited.chunks_exact_mut(width).zip(&*places) {
                    key.copy_from_slice(&rest[*place as usize * width..][..width]);
                }
            },
        );
        C::encode(encoding, &visited, codes);
        let step = size - size / 2;
        for ((place, code), needle) in places.iter_mut().zip(&*codes).zip(&*wanted) {
            *place += step & if go_right { !needle.below(*code) } else { code.below(*needle) };
        }
        size /= 2;
    }
    out.iter_mut().zip(places).for_each(|(out, place)| *out = place.to_ne_bytes());
}
