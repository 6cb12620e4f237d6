//! Sorts strings by a few bytes at a time, and goes deeper only among those that tie.
//!
//! An item is one word: a string's next bytes, then how many it has left, up to one more than those,
//! and last its position.

use std::ops::Range;

use super::narrow::bits_of;
use super::pace::{Pace, Paced};
use super::positions::Positions;
use super::radix::Radix;
use super::runs::Runs;
use crate::data::{Scratch, Texts, leading_word, shared_prefix};

const LENGTH_BITS: u32 = 4;
/// How far a run is first searched for a prefix that all its strings share. It doubles while they do.
const FIRST_REACH: usize = 64;
const LONGEST_REACH: usize = 1024;

/// Strings that share their first `depth` bytes.
#[derive(Clone, Default)]
struct Tie {
    places: Range<usize>,
    depth: usize,
    reach: usize,
}

#[derive(Default)]
pub struct TextSorter {
    items: Scratch,
    /// 1 for each place that ties with the one before it, as far as is known.
    ties: Scratch,
    radix: Radix,
    unsorted: Vec<Tie>,
    tie: Tie,
    /// How many more bytes the strings of `tie` share.
    shared: usize,
    /// Where the last run of its sorted items starts.
    run_start: usize,
}

impl TextSorter {
    /// Orders all the strings, or else those that are `chosen`, by their positions in that list.
    pub fn sort(&mut self, texts: Texts, chosen: Option<&[u32]>, pace: &mut Pace) -> Paced {
        let length = chosen.map_or(texts.len(), <[u32]>::len);
        let (items, ties) = (self.items.take::<u64>(length)?, self.ties.take::<u8>(length)?);
        let position_bits = bits_of(length as u64);
        let (mask, taken) =
            ((1 << position_bits) - 1, (64 - LENGTH_BITS - position_bits) as usize / 8);
        let text_of = |item: u64, depth: usize| {
            let position = (item & mask) as usize;
            let text = texts.at(chosen.map_or(position, |chosen| chosen[position] as usize));
            text.get(depth..).unwrap_or_default()
        };
        pace.each(length, |range| {
            range.for_each(|at| (items[at], ties[at]) = (at as u64, (at > 0).into()))
        })?;

        pace.repeat(&mut |pace| {
            pace.once(|_| {
                self.tie = self.unsorted.pop().unwrap_or(Tie {
                    places: 0..length,
                    depth: 0,
                    reach: FIRST_REACH,
                });
                (self.shared, self.run_start) = (self.tie.reach, 0);
                Ok(())
            })?;
            let Tie { ref places, depth, reach } = self.tie;
            let (items, ties) = (&mut items[places.clone()], &mut ties[places.clone()]);
            let Some(&first) = items.first() else { return Ok(false) };
            pace.each(items.len(), |range| {
                let mut prefix = text_of(first, depth);
                prefix = &prefix[..prefix.len().min(self.shared)];
                for &item in &items[range] {
                    // A byte or two are not worth reading every string for.
                    if prefix.len() <= 2 {
                        prefix = &[];
                        break;
                    }
                    prefix = &prefix[..shared_prefix(prefix, text_of(item, depth))];
                }
                self.shared = prefix.len();
            })?;
            let depth = depth + self.shared;
            if self.shared == reach {
                pace.spend(items.len() * reach / FIRST_REACH);
                self.unsorted.push(Tie {
                    places: places.clone(),
                    depth,
                    reach: LONGEST_REACH.min(2 * reach),
                });
                return Ok(true);
            }

            pace.each(items.len(), |range| {
                for item in &mut items[range] {
                    let text = text_of(*item, depth);
                    let bytes = leading_word(text) & !(u64::MAX >> (8 * taken));
                    *item =
                        bytes | (text.len().min(taken + 1) as u64) << position_bits | *item & mask;
                }
            })?;
            self.radix.sort(None, items, position_bits, pace)?;
            pace.each(items.len(), |range| {
                let mut start = self.run_start;
                for end in range.start + 1..range.end + 1 {
                    if items.get(end).is_some_and(|next| next ^ items[start] <= mask) {
                        continue;
                    }
                    let left = (items[start] >> position_bits) as usize % (1 << LENGTH_BITS);
                    if end - start > 1 && left > taken {
                        let places = places.start + start..places.start + end;
                        self.unsorted.push(Tie {
                            places,
                            depth: depth + taken,
                            reach: FIRST_REACH,
                        });
                    }
                    ties.get_mut(end).into_iter().for_each(|tie| *tie = 0);
                    start = end;
                }
                self.run_start = start;
            })?;
            Ok(!self.unsorted.is_empty())
        })
    }

    /// The outcome of `sort`, for this many strings.
    pub fn runs(&mut self, length: usize) -> Runs<'_> {
        let mask = (1 << bits_of(length as u64)) - 1;
        let order = Positions { items: &self.items.all()[..length], mask };
        Runs { order, ties: &self.ties.bytes()[..length] }
    }
}
