//! Brings an order up to date. The rows that move are sorted together with a few of those that stay, which
//! tells ever more closely where each belongs. So all comparing is `argsortBy`'s own.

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

async fn update<'a>(call: &'a ColumnCall<'a>, layout: Rows) -> Found<'a> {
    let rows = call.rows().await?;
    let (staying, moving) = split(call, rows.as_ref()).await?;
    let (total, count) = (layout.total() as usize, layout.total() as usize - staying.length);
    if MOST_MOVING * count > total {
        drop(staying);
        return order_of(call, rows, 0..total).await;
    }
    if count == 0 {
        return Ok(vec![staying]);
    }
    let (moved, gaps) = place(call, staying.words(), &moving, count).await?;
    Ok(vec![merge(staying.words(), &moved, &gaps).await?])
}

/// The rows that keep their order, and all the others that take part.
async fn split(
    call: &ColumnCall<'_>,
    rows: Option<&Buffer<'_>>,
) -> Result<(Buffer<'static>, RowSet)> {
    let (length, [order, changed]) = (call.length(), &call.row_lists[..]) else {
        refuse!(InvalidArgument, "updateOrder needs an order and the changed rows")
    };
    let mut moving = RowSet::new(length, rows.is_none())?;
    let (rows, mut fall) = (rows.map_or(&[][..], Buffer::words), None);
    in_batches(rows.len(), |range| {
        fall = fall.or(range.clone().find(|at| *at > 0 && rows[*at] <= rows[at - 1]));
        rows[range].iter().for_each(|row| _ = moving.insert(*row));
    })
    .await?;
    if let Some(at) = fall {
        refuse!(
            OutOfRange,
            "rows[{at}] is {} after {}, but rows must rise",
            rows[at],
            rows[at - 1]
        );
    }

    let (mut unchanged, changed) = (moving.try_clone()?, changed.load().await?);
    in_batches(changed.length, |range| {
        changed.words()[range].iter().for_each(|row| unchanged.remove(*row));
    })
    .await?;

    let (mut seen, mut staying) =
        (RowSet::new(length, false)?, order.clone().into_scratch().await?);
    let (listed, mut count, mut repeat) = (staying.all::<u32>(), 0, None);
    in_batches(order.length, |range| {
        // A local, which stays in a register.
        let mut kept = count;
        for at in range {
            let row = listed[at];
            if !seen.insert(row) {
                repeat = repeat.or(Some((at, row)));
            }
            listed[kept] = row;
            kept += usize::from(unchanged.contains(row));
        }
        count = kept;
    })
    .await?;
    if let Some((at, row)) = repeat {
        refuse!(OutOfRange, "order[{at}] is {row} again, but an order has each row once");
    }
    moving.remove_common(&unchanged, &seen);
    Ok((Buffer::owned(DType::U32, count, staying), moving))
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
            pivots[range].iter().for_each(|at| _ = chosen.insert(staying[*at as usize]));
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
