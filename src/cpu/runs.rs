//! An order, and where its runs of ties start.

use super::pace::{Pace, Paced};
use super::positions::{Positions, RowNumbers, table_row};

#[derive(Clone, Copy)]
pub(crate) struct Runs<'a> {
    pub order: Positions<'a>,
    /// 1 for each place that ties with the one before it.
    pub(super) ties: &'a [u8],
}

impl Runs<'_> {
    #[inline]
    pub fn starts_at(self, place: usize) -> bool {
        self.ties[place] == 0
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
