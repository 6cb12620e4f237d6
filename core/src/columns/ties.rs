//! An order by some of a table's columns, which later ones refine where it ties.

use super::buffer::Buffer;
use crate::cpu::in_batches;
use crate::data::{DType, Scratch};
use crate::error::Result;

pub struct Ties {
    length: usize,
    order: Scratch,
    /// A byte for each place: 1 where a run of rows that tie starts.
    starts: Scratch,
}

/// The rows that tie with another.
pub struct Tied {
    /// Where they are in the order, rising.
    places: Buffer<'static>,
    /// Their positions, rising too, since rows are read fastest in their own order.
    pub positions: Buffer<'static>,
    /// For each of those positions, the number of its run.
    pub runs: Buffer<'static>,
    pub longest: usize,
}

impl Ties {
    /// From an order, and the bounds of its runs.
    pub async fn new(order: Buffer<'_>, offsets: &Buffer<'_>) -> Result<Self> {
        let (length, mut starts) = (order.length, Scratch::default());
        let marks = starts.take::<u8>(length)?;
        in_batches(length, |range| marks[range].fill(0)).await?;
        let mut ties = Self { length, order: order.into_scratch().await?, starts };
        ties.mark(offsets.load().await?.words(), None).await?;
        Ok(ties)
    }

    async fn mark(&mut self, offsets: &[u32], places: Option<&[u32]>) -> Result<()> {
        let starts = self.starts.all::<u8>();
        in_batches(offsets.len() - 1, |range| {
            for &at in &offsets[range] {
                starts[places.map_or(at, |places| places[at as usize]) as usize] = 1;
            }
        })
        .await
    }

    pub async fn find(&mut self) -> Result<Option<Tied>> {
        let (length, order) = (self.length, &*self.order.all::<u32>());
        let starts = &self.starts.bytes()[..length];
        let (mut places, mut run_of) = (Scratch::default(), Scratch::default());
        let (listed, run_of) = (places.take::<u32>(length)?, run_of.take::<u32>(length)?);
        let (mut count, mut run, mut run_start, mut longest) = (0, 0, 0, 0);
        in_batches(length, |range| run_of[range].fill(0)).await?;
        in_batches(length, |range| {
            for place in range.filter(|at| starts[*at] == 0 || starts.get(at + 1) == Some(&0)) {
                if starts[place] == 1 {
                    (run, run_start) = (run + 1, place);
                }
                (listed[count], run_of[order[place] as usize]) = (place as u32, run);
                (count, longest) = (count + 1, longest.max(place + 1 - run_start));
            }
        })
        .await?;
        if count == 0 {
            return Ok(None);
        }
        let mut tied = (0..).zip(&*run_of).filter(|(_, run)| **run > 0);
        let positions = Buffer::of_words(count, |_| tied.next().map_or(0, |it| it.0)).await?;
        let runs = Buffer::of_words(count, |at| run_of[positions.words()[at] as usize]).await?;
        Ok(Some(Tied {
            places: Buffer::owned(DType::U32, count, places),
            positions,
            runs,
            longest,
        }))
    }

    /// Takes in a finer order of the rows that tied, and the bounds of its runs.
    pub async fn refine(&mut self, tied: &Tied, finer: &[u32], offsets: &[u32]) -> Result<()> {
        let (order, places, positions) =
            (self.order.all::<u32>(), tied.places.words(), tied.positions.words());
        in_batches(places.len(), |range| {
            range.for_each(|at| order[places[at] as usize] = positions[finer[at] as usize]);
        })
        .await?;
        self.mark(offsets, Some(places)).await
    }

    /// The bounds of the runs.
    pub async fn offsets(&self) -> Result<Buffer<'static>> {
        let (starts, mut count) = (&self.starts.bytes()[..self.length], 0);
        in_batches(self.length, |range| {
            count += starts[range].iter().filter(|it| **it == 1).count()
        })
        .await?;
        let mut places = (0..).zip(starts).filter(|(_, start)| **start == 1);
        Buffer::of_words(count + 1, |_| places.next().map_or(starts.len() as u32, |it| it.0)).await
    }

    pub fn into_order(self) -> Buffer<'static> {
        Buffer::owned(DType::U32, self.length, self.order)
    }
}
