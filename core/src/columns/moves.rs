//! Tells the rows that stay in an earlier order from those that move.

use std::mem::replace;

use super::buffer::Buffer;
use super::places::PlaceSearch;
use crate::cpu::in_batches;
use crate::data::{DType, MAX_ELEMENTS, RowSet, Scratch};
use crate::error::{Result, refuse};

/// What is known of a row, as bits of a byte. One that takes no part has neither of the first two.
const UNCHANGED: u8 = 1;
const CHANGED_KEY: u8 = 2;
/// It replaces `UNCHANGED`, once the row has been found in the earlier order.
const LISTED: u8 = 4;

pub struct Moves {
    /// The earlier order, with only the rows that stay in it.
    pub staying: Buffer<'static>,
    states: Buffer<'static>,
}

impl Moves {
    /// Of a table with `length` rows, only `rows` take part, or else all.
    pub async fn find(
        order: &Buffer<'_>,
        changed: Option<&Buffer<'_>>,
        rows: Option<&Buffer<'_>>,
        length: usize,
    ) -> Result<Self> {
        let mut scratch = states_of(rows, length).await?;
        let states = &mut scratch.all()[..length];
        if let Some(changed) = changed {
            mark_changed(changed.load().await?.words(), states).await?;
        }
        let staying = drop_moving(order, states).await?;
        Ok(Self { staying, states: Buffer::owned(DType::U8, length, scratch) })
    }

    /// Starts to look for the places of the `count` rows that move.
    pub async fn into_search(self, count: usize) -> Result<PlaceSearch> {
        Ok(PlaceSearch::new(self.staying, moving_in(self.states.bytes()).await?, count))
    }
}

/// A byte for each row of the table, which is `UNCHANGED` if it takes part.
async fn states_of(rows: Option<&Buffer<'_>>, length: usize) -> Result<Scratch> {
    let (mut scratch, mut fall) = (Scratch::default(), None);
    let states = scratch.take::<u8>(length)?;
    in_batches(length, |range| states[range].fill(if rows.is_some() { 0 } else { UNCHANGED }))
        .await?;
    let rows = rows.map_or(&[][..], Buffer::words);
    in_batches(rows.len(), |range| {
        let pairs = rows[range.start.saturating_sub(1)..range.end].windows(2);
        if !pairs.fold(true, |rise, pair| rise & (pair[0] < pair[1])) {
            fall = fall.or(range.clone().find(|at| *at > 0 && rows[*at] <= rows[at - 1]));
        }
        rows[range].iter().for_each(|row| states[*row as usize] = UNCHANGED);
    })
    .await?;
    let Some(at) = fall else { return Ok(scratch) };
    refuse!(OutOfRange, "rows[{at}] is {} after {}, but rows must rise", rows[at], rows[at - 1])
}

async fn mark_changed(changed: &[u32], states: &mut [u8]) -> Result<()> {
    in_batches(changed.len(), |range| {
        for row in &changed[range] {
            if let Some(state @ &mut UNCHANGED) = states.get_mut(*row as usize) {
                *state = CHANGED_KEY;
            }
        }
    })
    .await
}

async fn drop_moving(order: &Buffer<'_>, states: &mut [u8]) -> Result<Buffer<'static>> {
    let mut staying = order.clone().into_scratch().await?;
    let (listed, mut count, mut repeat) = (staying.all::<u32>(), 0, None);
    let mut removed = Vec::new();
    in_batches(order.length, |range| {
        // Locals, which stay in registers.
        let (mut kept, states, mut found) = (count, &mut *states, [0; 256]);
        for first in range.clone().step_by(found.len()) {
            let some = first..range.end.min(first + found.len());
            // In one loop, each look-up would wait for the one before to tell where its row goes.
            for (found, row) in found.iter_mut().zip(&listed[some.clone()]) {
                *found = match states.get_mut(*row as usize) {
                    Some(state) => replace(state, *state & CHANGED_KEY | LISTED),
                    None => note_removed(&mut removed, *row),
                };
            }
            let found = &found[..some.len()];
            if found.iter().fold(0, |any, state| any | state) & LISTED != 0 {
                let again = some.clone().zip(found).find(|(_, state)| *state & LISTED != 0);
                repeat = repeat.or(again.map(|(at, _)| (at, listed[at])));
            }
            if found.iter().fold(UNCHANGED, |all, state| all & state) != 0 {
                listed.copy_within(some, kept);
                kept += found.len();
                continue;
            }
            for (at, state) in some.zip(found) {
                listed[kept] = listed[at];
                kept += usize::from(state & UNCHANGED);
            }
        }
        count = kept;
    })
    .await?;
    let Some((at, row)) = repeat else { return Ok(Buffer::owned(DType::U32, count, staying)) };
    refuse!(OutOfRange, "order[{at}] is {row} again, but an order has each row once")
}

/// The state of a row past the table's end, with a bit in `removed` for each. No order has had a row
/// past the limit.
#[cold]
fn note_removed(removed: &mut Vec<u8>, row: u32) -> u8 {
    let (byte, bit) = (row as usize / 8, 1 << (row % 8));
    if row >= MAX_ELEMENTS {
        return 0;
    }
    removed.resize(removed.len().max(byte + 1), 0);
    let is_repeat = removed[byte] & bit != 0;
    removed[byte] |= bit;
    if is_repeat { LISTED } else { 0 }
}

/// The rows that have changed, and those that the earlier order lacks.
async fn moving_in(states: &[u8]) -> Result<RowSet> {
    let (mut moving, moves) = (RowSet::new(states.len())?, UNCHANGED | CHANGED_KEY);
    in_batches(states.len(), |range| {
        for (some, first) in states[range.clone()].chunks(64).zip(range.step_by(64)) {
            if some.iter().fold(0, |any, state| any | state) & moves != 0 {
                let rows = (first as u32..).zip(some).filter(|(_, state)| *state & moves != 0);
                rows.for_each(|(row, _)| moving.insert(row));
            }
        }
    })
    .await?;
    Ok(moving)
}
