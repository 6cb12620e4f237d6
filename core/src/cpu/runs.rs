//! An order, and where its runs of ties start.

use super::pace::{Pace, Paced, in_batches};
use super::positions::{Positions, RowNumbers, table_row};
use crate::error::Result;

#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub order: Positions<'a>,
    /// 1 for each place that ties with the one before it.
    pub(super) ties: &'a [u8],
}

impl Runs<'_> {
    #[inline]
    pub fn starts_at(self, place: usize) -> bool {
        self.ties[place] == 0
    }

    pub fn len(self) -> usize {
        self.ties.len()
    }

    /// Gives each position the number of its run, from 1. Returns how many runs there are.
    pub async fn write_ranks(self, ranks: &mut [u32]) -> Result<u32> {
        let mut count = 0;
        // In fresh memory, one batch of scattered writes would wait for every page.
        in_batches(ranks.len(), |range| ranks[range].fill(0)).await?;
        in_batches(self.len(), |places| {
            let mut rank = count;
            for place in places {
                rank += u32::from(self.starts_at(place));
                ranks[self.order.at(place)] = rank;
            }
            count = rank;
        })
        .await?;
        Ok(count)
    }

    /// Writes u32s to three outputs: how many runs there are, their bounds, and their first rows.
    pub fn write_bounds(
        self,
        row_numbers: RowNumbers,
        outputs: &mut [&mut [u8]],
        pace: &mut Pace,
    ) -> Paced {
        let [count, bounds, firsts, ..] = outputs else { return Ok(()) };
        let (bounds, firsts) = (bounds.as_chunks_mut().0, firsts.as_chunks_mut().0);
        pace.each(self.ties.len(), |range| {
            let mut runs = if range.start == 0 {
                0
            } else {
                bytemuck::pod_read_unaligned::<u32>(count) as usize
            };
            for place in range.filter(|place| self.starts_at(*place)) {
                bounds[runs] = (place as u32).to_ne_bytes();
                firsts[runs] = table_row(row_numbers, self.order.at(place) as u64).to_ne_bytes();
                runs += 1;
            }
            bounds[runs] = (self.ties.len() as u32).to_ne_bytes();
            count.copy_from_slice(&(runs as u32).to_ne_bytes());
        })
    }
}
