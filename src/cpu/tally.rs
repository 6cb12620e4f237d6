//! Counts each distinct key in a hash table, and gives up once they turn out to be many.

use super::code::{CHUNK, Code};
use super::pace::{Pace, Paced};
use crate::data::{Encoding, Scratch};

const MOST_SLOTS: usize = 1 << 16;
/// A search through more slots than this ends the attempt, so no keys can make it slow.
const MOST_PROBES: usize = 24;

#[derive(Default)]
pub(crate) struct Tally {
    /// The number of an entry plus 1, or 0.
    slots: Scratch,
    codes: Scratch,
    firsts: Scratch,
    counts: Scratch,
    /// `None` once it has given up.
    entries: Option<usize>,
}

/// For each distinct key, its first position as an unaligned u32, and how often it occurs.
type Counted<'a> = (&'a [[u8; 4]], &'a [u32]);

impl Tally {
    pub fn count(
        &mut self,
        encoding: Encoding,
        keys: &[u8],
        length: usize,
        pace: &mut Pace,
    ) -> Paced<Option<Counted<'_>>> {
        let size = (length / 2).next_power_of_two().clamp(16, MOST_SLOTS);
        let (slots, room) = (self.slots.take::<u16>(size)?, size / 4);
        let (known, firsts) = (self.codes.take::<u64>(room)?, self.firsts.take(room)?);
        let (counts, width) = (self.counts.take::<u32>(room)?, encoding.dtype.bytes() as usize);
        let mut add = |first: usize, codes: &[u64], mut entries: usize| {
            if first == 0 {
                slots.fill(0);
            }
            for (&code, position) in codes.iter().zip(first as u32..) {
                let hash = ((code ^ code >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as usize;
                let mut probes = (hash..hash + MOST_PROBES).map(|slot| slot & (size - 1));
                let slot = probes.find(|&slot| {
                    slots[slot] == 0 || known[usize::from(slots[slot]) - 1] == code
                })?;
                if slots[slot] == 0 {
                    *known.get_mut(entries)? = code;
                    (firsts[entries], counts[entries]) = (position.to_ne_bytes(), 0);
                    entries += 1;
                    slots[slot] = entries as u16;
                }
                counts[usize::from(slots[slot]) - 1] += 1;
            }
            Some(entries)
        };
        pace.each_in_steps(length, &mut |range| {
            let (mut codes, mut narrow) = ([0; CHUNK], [0; CHUNK]);
            for first in range.clone().step_by(CHUNK) {
                let Some(entries) = self.entries.or((first == 0).then_some(0)) else { return };
                let keys = &keys[first * width..];
                if width == 8 {
                    u64::encode(encoding, keys, &mut codes);
                } else {
                    u32::encode(encoding, keys, &mut narrow);
                    codes.iter_mut().zip(narrow).for_each(|(code, narrow)| *code = narrow.into());
                }
                self.entries = add(first, &codes[..CHUNK.min(range.end - first)], entries);
            }
        })?;
        Ok(self.entries.map(|entries| (&firsts[..entries], &counts[..entries])))
    }
}
