//! The stable order of rows by one or more columns.
//!
//! An item is one word: a position in its low bits, and above it as much of the columns' codes as
//! fits. Items that tie are given the bits that come next, and sorted again.

use std::borrow::Cow;
use std::ops::Range;

use super::code::{CHUNK, Code, code_at};
use super::few::{FEW, FEW_WIDE, POSITION_MASK, order_few};
use super::pace::{BATCH, Pace, Paced};
use super::positions::{Positions, RowNumbers, table_row};
use super::radix::{Fill, Radix};
use super::runs::Runs;
use crate::data::{Encoding, Scratch};
use crate::error::Result;

/// Among so few items, ties are rare and cheap.
const LONGEST_UNSURVEYED: usize = 1024;
/// A column is cut to fill an item only if this many of its bits fit.
const LEAST_CUT_BITS: u32 = 16;

#[derive(Clone, Copy)]
pub struct SortColumn<'a> {
    pub encoding: Encoding,
    pub keys: &'a [u8],
}

/// A place in the bits of all the columns.
#[derive(Clone, Copy, Default)]
struct Cursor {
    column: usize,
    used: u32,
}

/// What one item has room for: the rest of one column, whole ones, and the start of another.
struct Part<'a> {
    columns: &'a [SortColumn<'a>],
    used: u32,
    bits: u32,
    next: Cursor,
}

/// A run of items that are sorted by all the bits before `next`.
#[derive(Clone, Copy)]
struct Level {
    next: Cursor,
    end: usize,
}

#[derive(Default)]
pub struct Orderer {
    items: Scratch,
    radix: Radix,
    /// Unless it is empty, only these places need be right.
    wanted: Range<usize>,
    /// For `find_runs`: whether each item ties with the one before it.
    ties: Option<Scratch>,
    /// The runs being refined, outermost first. A table may have too many columns for recursion.
    levels: Vec<Level>,
    /// A first code, and the bits in which the others differ from it.
    varying: (u64, u64),
    /// The items before this are in their places.
    start: usize,
    /// Where the bits of the innermost run start, if it is still to be loaded and sorted.
    unsorted: Option<Cursor>,
}

impl Orderer {
    /// One that may leave the other places of the order wrong.
    pub fn only_for(wanted: Range<usize>) -> Self {
        let mut orderer = Self { wanted, ..Self::default() };
        orderer.radix.only_places = orderer.wanted.clone();
        orderer
    }

    /// Orders the positions below `length`. There is at least one column.
    pub fn sort(
        &mut self,
        columns: &[SortColumn<'_>],
        row_numbers: RowNumbers<'_>,
        length: usize,
        pace: &mut Pace,
    ) -> Paced<Positions<'_>> {
        // A tiny row would feel the setting up.
        if let ([SortColumn { encoding, keys }], None) = (columns, row_numbers)
            && length <= if encoding.words() == 1 { FEW } else { FEW_WIDE }
            && self.ties.is_none()
        {
            let (items, codes) = self.items.take::<u64>(2 * length)?.split_at_mut(length);
            if encoding.words() == 1 {
                let codes = &mut bytemuck::cast_slice_mut(codes)[..length];
                u32::encode(*encoding, keys, codes);
                order_few(codes, items);
            } else {
                u64::encode(*encoding, keys, codes);
                order_few(codes, items);
            }
            pace.spend(length);
            return Ok(Positions { items, mask: POSITION_MASK });
        }
        let position_bits = usize::BITS - length.leading_zeros();
        let (mask, room) = ((1 << position_bits) - 1, 64 - position_bits);
        let mut columns = Cow::from(columns);
        if length > LONGEST_UNSURVEYED && row_numbers.is_none() {
            let last = Part::at(&columns, Cursor::default(), room).columns.len() - 1;
            let shared = self.shared_bits(&columns[last], length, pace)?;
            columns.to_mut()[last].encoding.mask >>= shared;
        }
        let (columns, items) = (&*columns, self.items.take::<u64>(length)?);
        let part = Part::at(columns, Cursor::default(), room);
        let ignored = (64 - part.bits).min(63);
        if row_numbers.is_none() {
            let fill: Fill<u64> = &|start, items| part.load_in_order(start, items, mask);
            self.radix.sort(Some(fill), items, ignored, pace)?;
        } else {
            pace.each(length, |range| {
                range.clone().for_each(|at| items[at] = at as u64);
                part.load(&mut items[range], mask, row_numbers);
            })?;
            self.radix.sort(None, items, ignored, pace)?;
        }

        if part.next.column < columns.len() || self.ties.is_some() {
            let whole = Level { next: part.next, end: length };
            pace.repeat(&mut |pace| {
                pace.once(|pace| {
                    self.find_ties(columns, whole, room, pace);
                    Ok(())
                })?;
                if let Some((cursor, level)) = self.unsorted.zip(self.levels.last()) {
                    let (part, start) = (Part::at(columns, cursor, room), self.start);
                    let run = &mut self.items.all()[start..level.end];
                    pace.each(run.len(), |range| part.load(&mut run[range], mask, row_numbers))?;
                    self.radix.sort(None, run, 64 - part.bits, pace)?;
                }
                Ok(!self.levels.is_empty())
            })?;
        }
        Ok(Positions { items: &self.items.all()[..length], mask })
    }

    /// The leading bits that all codes of a wide column share, as timestamps' do. An item has no room
    /// for a whole such code.
    #[inline(never)]
    fn shared_bits(&mut self, column: &SortColumn, length: usize, pace: &mut Pace) -> Paced<u32> {
        let SortColumn { encoding, keys } = *column;
        if encoding.code_bits() < 64 {
            return Ok(0);
        }
        let (first, varying) = &mut self.varying;
        pace.each_in_batches(length, &mut |range| {
            let mut codes = [0; CHUNK];
            if range.start == 0 {
                (*first, *varying) = (code_at(&encoding, keys, 0), 1);
            }
            for keys in keys[8 * range.start..8 * range.end].chunks(8 * CHUNK) {
                // Fewer than these are not worth the reading.
                if varying.leading_zeros() < 12 {
                    return;
                }
                u64::encode(encoding, keys, &mut codes);
                *varying |=
                    codes[..keys.len() / 8].iter().fold(0, |bits, code| bits | code ^ *first);
            }
        })?;
        Ok(Some(varying.leading_zeros()).filter(|bits| *bits >= 12).unwrap_or(0))
    }

    /// Like `sort`, with the runs that tie in every column.
    pub fn find_runs(
        &mut self,
        columns: &[SortColumn<'_>],
        row_numbers: RowNumbers<'_>,
        length: usize,
        pace: &mut Pace,
    ) -> Paced<Runs<'_>> {
        let ties = self.ties.get_or_insert_default().take::<u8>(length)?;
        pace.each(length, |range| ties[range].fill(0))?;
        let mask = self.sort(columns, row_numbers, length, pace)?.mask;
        Ok(self.runs(mask, length))
    }

    /// The same for one column, as work by itself.
    pub async fn runs_of(&mut self, column: SortColumn<'_>, length: usize) -> Result<Runs<'_>> {
        let mut mask = 0;
        Pace::start(|pace| {
            mask = self.find_runs(&[column], None, length, pace)?.order.mask;
            Ok(())
        })
        .await?;
        Ok(self.runs(mask, length))
    }

    fn runs(&mut self, mask: u64, length: usize) -> Runs<'_> {
        let order = Positions { items: &self.items.all()[..length], mask };
        Runs { order, ties: &self.ties.get_or_insert_default().bytes()[..length] }
    }

    /// Goes on to the next run that ties, unless that is far or there is none.
    fn find_ties(&mut self, columns: &[SortColumn], whole: Level, room: u32, pace: &mut Pace) {
        let (items, mask) = (self.items.all::<u64>(), u64::MAX.unbounded_shr(room));
        let Range { start: first, end: wanted_end } = self.wanted;
        let is_sorted = self.unsorted.take().is_some() || self.levels.is_empty();
        if self.levels.is_empty() {
            self.start = 0;
            self.levels.push(whole);
        }
        if let Some(level) = self.levels.last().filter(|_| is_sorted && self.start < first) {
            let least = items[first] & !mask;
            self.start += items[self.start..level.end].partition_point(|item| *item < least);
        }
        while let Some(&Level { next, end }) = self.levels.last() {
            if self.start + 1 < end && (wanted_end == 0 || self.start < wanted_end) {
                let items = &items[self.start..end];
                if next.column < columns.len() {
                    let (untied, tied) = first_tie(items, mask);
                    self.start += untied;
                    if tied > 0 && (wanted_end == 0 || self.start < wanted_end) {
                        self.unsorted = Some(next);
                        self.levels.push(Level {
                            next: Part::at(columns, next, room).next,
                            end: self.start + tied,
                        });
                        self.radix.only_places =
                            first.saturating_sub(self.start)..wanted_end.saturating_sub(self.start);
                    }
                    return pace.spend(untied + 1);
                } else if let Some(ties) = &mut self.ties {
                    let pairs = items.windows(2).take(BATCH);
                    let (ties, count) = (&mut ties.all::<u8>()[self.start + 1..], pairs.len());
                    pairs
                        .zip(ties)
                        .for_each(|(pair, tie)| *tie = (pair[0] ^ pair[1] <= mask).into());
                    self.start += count;
                    return pace.spend(count);
                }
            }
            self.start = end;
            self.levels.pop();
        }
    }
}

/// How many sorted items tie with no other, up to a batch of them, and how many then tie.
#[inline(never)]
fn first_tie(items: &[u64], mask: u64) -> (usize, usize) {
    const NEAR: usize = 16;
    let pairs = items.windows(2).take(BATCH);
    let Some(start) = pairs.clone().position(|pair| pair[0] ^ pair[1] <= mask) else {
        return (pairs.len(), 0);
    };
    let (items, last) = (&items[start..], items[start] | mask);
    let near = items.iter().take(NEAR).take_while(|item| **item <= last).count();
    (start, if near < NEAR { near } else { items.partition_point(|item| *item <= last) })
}

/// Puts a column's codes into the items of the rows from `start` on, `place` bits from the top.
#[inline(never)]
fn add_codes<C: Code>(column: &SortColumn, start: usize, items: &mut [u64], place: u32, mask: u64) {
    let (SortColumn { encoding, keys }, lead) = (*column, column.lead());
    let (bytes, mut codes) = (encoding.dtype.bytes() as usize, [C::zeroed(); CHUNK]);
    for (items, first) in items.chunks_mut(CHUNK).zip((start..).step_by(CHUNK)) {
        C::encode(encoding, &keys[first * bytes..], &mut codes[..items.len()]);
        let pairs = items.iter_mut().zip(&codes);
        if C::BITS == 32 && place == 0 {
            pairs
                .enumerate()
                .for_each(|(at, (item, code))| *item = code.widen() << lead | (first + at) as u64);
        } else {
            pairs.for_each(|(item, code)| *item |= code.widen() << lead >> place & !mask);
        }
    }
}

impl SortColumn<'_> {
    #[inline]
    fn bits(&self) -> u32 {
        self.encoding.code_bits()
    }

    /// The unused bits above a code.
    #[inline]
    fn lead(&self) -> u32 {
        self.encoding.mask.leading_zeros() % 64
    }
}

impl<'a> Part<'a> {
    #[inline(never)]
    fn at(columns: &'a [SortColumn<'a>], Cursor { column, used }: Cursor, room: u32) -> Self {
        let (mut bits, mut end) = (columns[column].bits() - used, column + 1);
        while let Some(next) =
            columns.get(end).filter(|next| bits + next.bits().min(LEAST_CUT_BITS) <= room)
        {
            (bits, end) = (bits + next.bits(), end + 1);
        }
        let next = if bits > room {
            Cursor { column: end - 1, used: columns[end - 1].bits() - (bits - room) }
        } else {
            Cursor { column: end, used: 0 }
        };
        Self { columns: &columns[column..end], used, bits: bits.min(room), next }
    }

    /// Puts this part of its row into each item.
    #[inline(never)]
    fn load(&self, items: &mut [u64], mask: u64, row_numbers: RowNumbers) {
        let (mut used, mut place) = (self.used, 0);
        for column in self.columns {
            let skipped = column.lead() + used;
            let kept = if place == 0 { mask } else { u64::MAX };
            for item in &mut *items {
                let row = table_row(row_numbers, *item & mask) as usize;
                let part = code_at(&column.encoding, column.keys, row) << skipped;
                *item = *item & kept | part >> place & !mask;
            }
            (used, place) = (0, place + column.bits() - used);
        }
    }

    /// Makes an item of each row from `start` on, for a first part. It is much faster than `load`.
    fn load_in_order(&self, start: usize, items: &mut [u64], mask: u64) {
        let mut place = 0;
        for column in self.columns {
            let (SortColumn { encoding, keys }, lead) = (*column, column.lead());
            let bytes = encoding.dtype.bytes() as usize;
            if bytes == 8 && place == 0 {
                u64::encode(encoding, &keys[8 * start..], items);
                for (item, position) in items.iter_mut().zip(start as u64..) {
                    *item = *item << lead & !mask | position;
                }
            } else if bytes == 8 {
                add_codes::<u64>(column, start, items, place, mask);
            } else {
                add_codes::<u32>(column, start, items, place, mask);
            }
            place += column.bits();
        }
    }
}
