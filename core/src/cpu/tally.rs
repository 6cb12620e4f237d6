//! Counts each distinct key in a hash table, and gives up once they turn out to be many.

use super::code::{CHUNK, Code};
use super::order::{Orderer, SortColumn};
use super::pace::{Pace, Paced};
use crate::data::Scratch;

const MOST_SLOTS: usize = 1 << 16;
/// A search through more slots than this ends the attempt, so no keys can make it slow.
const MOST_PROBES: usize = 24;

#[derive(Default)]
pub struct Tally {
    /// The number of an entry plus 1, or 0.
    slots: Scratch,
    /// For each entry: its code, its first position, and its count, and later where its rows go on.
    codes: Scratch,
    firsts: Scratch,
    counts: Scratch,
    /// `None` once it has given up.
    entries: Option<usize>,
    /// The entry of each key, if their order is wanted.
    keys: Scratch,
    orderer: Orderer,
}

impl Tally {
    /// Writes what `Runs::write_bounds` does, and to a fourth output the order of the rows, if there is
    /// one. Returns false, with nothing written, if the distinct keys are many.
    pub fn find_runs(
        &mut self,
        column: SortColumn,
        length: usize,
        outputs: &mut [&mut [u8]],
        pace: &mut Pace,
    ) -> Paced<bool> {
        let [count, bounds, first_rows, rest @ ..] = outputs else { return Ok(false) };
        self.count(column, length, !rest.is_empty(), pace)?;
        let Some(entries) = self.entries else { return Ok(false) };
        let (firsts, counts) = (&self.firsts.all()[..entries], self.counts.all::<u32>());
        let order = self.orderer.sort(&[column], Some(firsts), entries, pace)?;
        order.write_rows(Some(firsts), first_rows, pace)?;
        pace.once(|_| {
            let (bounds, mut start) = (bounds.as_chunks_mut().0, 0u32);
            for (place, bound) in bounds[..entries].iter_mut().enumerate() {
                *bound = start.to_ne_bytes();
                start += std::mem::replace(&mut counts[order.at(place)], start);
            }
            bounds[entries] = start.to_ne_bytes();
            count.copy_from_slice(&(entries as u32).to_ne_bytes());
            Ok(())
        })?;
        if let [rows] = rest {
            let (rows, keys) = (rows.as_chunks_mut().0, self.keys.all::<u16>());
            pace.each_in_batches(length, &mut |range| {
                for (entry, row) in keys[range.clone()].iter().zip(range.start as u32..) {
                    let next = &mut counts[usize::from(*entry)];
                    rows[*next as usize] = row.to_ne_bytes();
                    *next += 1;
                }
            })?;
        }
        Ok(true)
    }

    fn count(
        &mut self,
        column: SortColumn,
        length: usize,
        notes_keys: bool,
        pace: &mut Pace,
    ) -> Paced {
        let SortColumn { encoding, keys } = column;
        let noted = self.keys.take::<u16>(if notes_keys { length } else { 0 })?;
        let size = (length / 2).next_power_of_two().clamp(16, MOST_SLOTS);
        let (slots, room) = (self.slots.take::<u16>(size)?, size / 4);
        let (known, firsts) = (self.codes.take::<u64>(room)?, self.firsts.take::<[u8; 4]>(room)?);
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
                let entry = slots[slot] - 1;
                counts[usize::from(entry)] += 1;
                if let Some(note) = noted.get_mut(position as usize) {
                    *note = entry;
                }
            }
            Some(entries)
        };
        pace.each_in_batches(length, &mut |range| {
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
        })
    }
}
