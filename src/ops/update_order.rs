//! Brings an order up to date. The rows that move are sorted together with a few of those that stay, which
//! tells ever more closely where each belongs. So all comparing is `argsortBy`'s own.

use std::mem::replace;
use std::ops::Range;

use super::argsort_by::{ARGSORT_BY, order_of};
use super::arguments::*;
use super::call::{ColumnCall, Found, rows_at};
use super::request::Signature;
use crate::columns::Buffer;
use crate::cpu::in_batches;
use crate::data::{DType, RowSet, Rows, Scratch};
use crate::error::{Result, refuse};

pub(crate) static UPDATE_ORDER: Signature = Signature {
    name: "updateOrder",
    operands: &[ORDER, COLUMNS, CHANGED],
    options: &[&[BACKEND, ROWS, SIGNAL]],
    on_columns: |call, rows| Box::pin(update(call, rows)),
    ..ARGSORT_BY
};

/// If more of the rows move than one in this many, sorting all is quicker.
const MOST_MOVING: usize = 48;
/// The pivots that a round takes for each row that moves. More make fewer rounds, but read more keys.
const PIVOTS_A_ROW: usize = 2;
/// Fewer than these do not pay for a round.
const FEWEST_PIVOTS: usize = 128;

/// What is known of a row, as bits of a byte. One that takes no part has neither of the first two.
const UNCHANGED: u8 = 1;
const CHANGED_KEY: u8 = 2;
/// It replaces `UNCHANGED`, once the row has been found in the earlier order.
const LISTED: u8 = 4;

async fn update<'a>(call: &'a ColumnCall<'a>, layout: Rows) -> Found<'a> {
    let [order, changed] = &call.row_lists[..] else {
        refuse!(InvalidArgument, "updateOrder needs an order and the changed rows")
    };
    let (rows, total) = (call.rows().await?, layout.total() as usize);
    let mut states = states_of(rows.as_ref(), call.length()).await?;
    let states = &mut states.all()[..call.length()];
    let are_few = |count: usize| count <= total / MOST_MOVING;
    if are_few(changed.length) {
        mark_changed(changed.load().await?.words(), states).await?;
    }
    let staying = drop_moving(order, states).await?;
    let count = total - staying.length;
    if !are_few(changed.length) || !are_few(count) {
        drop(staying);
        return order_of(call, rows, 0..total).await;
    }
    if count == 0 {
        return Ok(vec![staying]);
    }
    let (moved, gaps) = place(call, staying.words(), &moving_in(states).await?, count).await?;
    Ok(vec![merge(staying.words(), &moved, &gaps).await?])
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

/// The earlier order, with only the rows that stay in it.
async fn drop_moving(order: &Buffer<'_>, states: &mut [u8]) -> Result<Buffer<'static>> {
    let mut staying = order.clone().into_scratch().await?;
    let (listed, mut count, mut repeat) = (staying.all::<u32>(), 0, None);
    in_batches(order.length, |range| {
        // Locals, which stay in registers.
        let (mut kept, states, mut found) = (count, &mut *states, [0; 256]);
        for first in range.clone().step_by(found.len()) {
            let some = first..range.end.min(first + found.len());
            // In one loop, each look-up would wait for the one before to tell where its row goes.
            for (found, row) in found.iter_mut().zip(&listed[some.clone()]) {
                let state = states.get_mut(*row as usize);
                *found = state.map_or(0, |state| replace(state, *state & CHANGED_KEY | LISTED));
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

/// The moving rows in order, and for each the empty range at its place among those that stay.
async fn place(
    call: &ColumnCall<'_>,
    staying: &[u32],
    moving: &RowSet,
    count: usize,
) -> Result<(Vec<u32>, Vec<Range<u32>>)> {
    let (mut moved, mut gaps) = (vec![0; count], vec![0..staying.len() as u32; count]);
    let arguments = Arguments { backend: call.arguments.backend, ..Arguments::default() };
    let mut is_first = true;
    while is_first || gaps.iter().any(|gap| !gap.is_empty()) {
        let (pivots, mut chosen) = (pivots_in(&gaps).await?, moving.try_clone()?);
        in_batches(pivots.len(), |range| {
            pivots[range].iter().for_each(|at| chosen.insert(staying[*at as usize]));
        })
        .await?;
        // Rising, so that ties go by row number.
        let mut rising = chosen.iter();
        let rows = Buffer::of_words(count + pivots.len(), |_| rising.next().unwrap_or(0)).await?;
        let ordered = call.order(Some(&rows), &ARGSORT_BY, &arguments, is_first).await?;
        let sorted = rows_at(Some(&rows), ordered.into_order()).await?;

        // Gaps go by rank and only shrink, so that no wrong input can lose a row.
        let (mut rank, mut passed) = (0, 0_usize);
        in_batches(sorted.length, |range| {
            for &row in &sorted.words()[range] {
                if !moving.contains(row) {
                    passed += 1;
                    continue;
                }
                let Range { start, end } = gaps[rank];
                let low = passed.checked_sub(1).map_or(start, |last| pivots[last] + 1);
                let high = pivots.get(passed).copied().unwrap_or(end);
                (moved[rank], gaps[rank]) = (row, low.clamp(start, end)..high.clamp(start, end));
                rank += 1;
            }
        })
        .await?;
        is_first = false;
    }
    Ok((moved, gaps))
}

/// Rising places that cut each gap evenly. Two gaps are the same or lie apart.
async fn pivots_in(gaps: &[Range<u32>]) -> Result<Vec<u32>> {
    let (each, mut pivots) = (PIVOTS_A_ROW.max(FEWEST_PIVOTS / gaps.len()) as u64, Vec::new());
    for same in gaps.chunk_by(|a, b| a == b) {
        let (start, width) = (same[0].start, same[0].len() as u64);
        let count = width.min(each * same.len() as u64);
        let pivot = |nth: usize| start + ((nth as u64 + 1) * width / (count + 1)) as u32;
        in_batches(count as usize, |range| pivots.extend(range.map(pivot))).await?;
    }
    Ok(pivots)
}

async fn merge(staying: &[u32], moved: &[u32], gaps: &[Range<u32>]) -> Result<Buffer<'static>> {
    let (length, mut scratch) = (staying.len() + moved.len(), Scratch::default());
    let (merged, mut rank) = (scratch.take::<u32>(length)?, 0);
    in_batches(length, |Range { mut start, end }| {
        while start < end {
            let next = gaps.get(rank).map_or(end, |gap| end.min(gap.start as usize + rank));
            merged[start..next].copy_from_slice(&staying[start - rank..next - rank]);
            if next < end {
                (merged[next], rank) = (moved[rank], rank + 1);
            }
            start = next + 1;
        }
    })
    .await?;
    Ok(Buffer::owned(DType::U32, length, scratch))
}
