//! Finds the places of some rows in an order of others, in rounds. Each round's rows are sorted together
//! with a few pivots, which tells ever more closely where each belongs.

use std::ops::Range;

use super::buffer::Buffer;
use crate::cpu::in_batches;
use crate::data::{DType, RowSet, Scratch};
use crate::error::Result;

/// The pivots that a round takes for each row that moves. More make fewer rounds, but read more keys.
const PIVOTS_A_ROW: usize = 2;
/// Fewer than these do not pay for a round.
const FEWEST_PIVOTS: usize = 128;

pub struct PlaceSearch {
    staying: Buffer<'static>,
    moving: RowSet,
    /// The moving rows in order, and for each the places among those that stay that are left for it.
    moved: Vec<u32>,
    gaps: Vec<Range<u32>>,
    /// The places of this round's pivots.
    pivots: Vec<u32>,
}

impl PlaceSearch {
    pub(super) fn new(staying: Buffer<'static>, moving: RowSet, count: usize) -> Self {
        let (moved, gaps) = (vec![0; count], vec![0..staying.length as u32; count]);
        Self { staying, moving, moved, gaps, pivots: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.gaps.iter().all(Range::is_empty)
    }

    /// The rows to sort. They rise, so that ties go by row number.
    pub async fn start_round(&mut self) -> Result<Buffer<'static>> {
        self.pivots = pivots_in(&self.gaps).await?;
        let (pivots, staying, mut chosen) =
            (&self.pivots, self.staying.words(), self.moving.try_clone()?);
        in_batches(pivots.len(), |range| {
            pivots[range].iter().for_each(|at| chosen.insert(staying[*at as usize]));
        })
        .await?;
        let mut rising = chosen.iter();
        Buffer::of_words(self.moved.len() + pivots.len(), |_| rising.next().unwrap_or(0)).await
    }

    /// Takes those rows in order. Gaps go by rank and only shrink, so that no wrong input can lose a row.
    pub async fn end_round(&mut self, sorted: &[u32]) -> Result<()> {
        let Self { moving, moved, gaps, pivots, .. } = self;
        let (mut rank, mut passed) = (0, 0_usize);
        in_batches(sorted.len(), |range| {
            for &row in &sorted[range] {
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
        .await
    }

    /// The new order.
    pub async fn merge(&self) -> Result<Buffer<'static>> {
        let (Self { moved, gaps, .. }, staying) = (self, self.staying.words());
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
