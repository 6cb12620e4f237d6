//! Finds the distinct strings with a hash table, and gives up once they turn out to be many.

use futures_lite::future::yield_now as pause;

use super::pace::BATCH;
use crate::data::{Scratch, Texts, compare_bytes, leading_word, zeroed};
use crate::error::Result;

const MOST_DISTINCT: usize = 1 << 16;
/// A search through more slots than this ends the attempt, so no text can make it slow.
const MOST_PROBES: usize = 24;

pub struct Repeats {
    /// The first position of each distinct string.
    pub firsts: Vec<u32>,
    /// For each string, a `u32`: which of those it equals.
    pub entries: Scratch,
}

impl Repeats {
    /// Looks at all the strings, or else at those that are `chosen`.
    pub async fn find(texts: Texts<'_>, chosen: Option<&[u32]>) -> Result<Option<Self>> {
        let length = chosen.map_or(texts.len(), <[u32]>::len);
        let room = MOST_DISTINCT.min(length / 4);
        let slots = zeroed((4 * room).next_power_of_two() as u64)?;
        let mut table = Table { texts, chosen, slots, firsts: Vec::new(), room };
        let (mut entries, mut done) = (Scratch::default(), 0);
        while done < length {
            let Some(added) = table.add(done, &mut entries.take(length)?[done..]) else {
                return Ok(None);
            };
            done += added;
            pause().await;
        }
        Ok(Some(Self { firsts: table.firsts, entries }))
    }
}

struct Table<'a> {
    texts: Texts<'a>,
    chosen: Option<&'a [u32]>,
    /// Part of a string's hash, and the number of its entry plus 1.
    slots: Vec<[u32; 2]>,
    firsts: Vec<u32>,
    room: usize,
}

impl Table<'_> {
    /// Looks up a batch of the strings from `first` on, and returns how many that was.
    #[inline(never)]
    fn add(&mut self, first: usize, entries: &mut [u32]) -> Option<usize> {
        let Self { texts, chosen, ref mut slots, ref mut firsts, room } = *self;
        let (last_slot, mut spent) = (slots.len() - 1, 0);
        for (count, entry) in entries.iter_mut().enumerate() {
            if spent >= BATCH {
                return Some(count);
            }
            let position = chosen.map_or((first + count) as u32, |chosen| chosen[first + count]);
            let text = texts.at(position as usize);
            let hash = hash_of(text);
            let is_it = |[known, number]: [u32; 2]| {
                number == 0
                    || known == hash
                        && are_equal(text, texts.at(firsts[number as usize - 1] as usize))
            };
            let mut probes =
                (0..MOST_PROBES).map(|probe| (hash as usize).wrapping_add(probe) & last_slot);
            let slot = probes.find(|slot| is_it(slots[*slot]))?;
            if slots[slot][1] == 0 {
                if firsts.len() == room {
                    return None;
                }
                firsts.push(position);
                slots[slot] = [hash, firsts.len() as u32];
            }
            *entry = slots[slot][1] - 1;
            spent += 1 + text.len() / 32;
        }
        Some(entries.len())
    }
}

#[inline(always)]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && compare_bytes(a, b).is_eq()
}

#[inline(always)]
fn hash_of(text: &[u8]) -> u32 {
    let mix = |hash: u64, word: u64| {
        (hash ^ word ^ (hash ^ word) >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    // Four words at a time, so that a long text need not wait for each product.
    let (words, rest) = text.as_chunks();
    let (fours, words) = words.as_chunks::<4>();
    let (mut lanes, word) = ([text.len() as u64; 4], |bytes: &[u8; 8]| u64::from_ne_bytes(*bytes));
    for four in fours {
        lanes.iter_mut().zip(four).for_each(|(lane, bytes)| *lane = mix(*lane, word(bytes)));
    }
    let long = if fours.is_empty() { lanes[0] } else { lanes.into_iter().fold(0, mix) };
    let hash = words.iter().map(word).fold(long, mix);
    (mix(mix(hash, leading_word(rest)), 0) >> 32) as u32
}
