//! Catches, in one pass, the rows that sort from one row to another. With no `low`, that is from the first.

use super::buffer::Buffer;
use super::column::Column;
use super::compare::{Cells, compare};
use super::keys::Keys;
use crate::cpu::{code_at, find_between, in_batches};
use crate::data::{DType, Order, Scratch};
use crate::error::Result;

/// The rows between two bounds.
pub struct Caught<'a> {
    pub rows: Buffer<'a>,
    /// How many rows sort before them.
    pub before: usize,
    /// Whether they all tie.
    pub tie: bool,
}

impl Keys<'_> {
    pub async fn catch(&self, low: Option<usize>, high: usize) -> Result<Caught<'static>> {
        let (encoding, keys, mut scratch) =
            (self.encoding(), self.buffer.load().await?, Scratch::default());
        let (caught, mut count, mut before, mut tie) =
            (scratch.take::<u32>(keys.length)?, 0, 0, true);
        let code = |at| code_at(&encoding, keys.bytes(), at);
        let bounds = [low.map_or(0, code), code(high)];
        in_batches(keys.length, |range| {
            let (first, keys) = (range.start as u32, keys.bytes_of(range));
            before += find_between(encoding, keys, bounds, first, &mut |at| {
                caught[count] = at;
                (count, tie) = (count + 1, tie && code(at as usize) == bounds[1]);
            });
        })
        .await?;
        Ok(Caught { rows: Buffer::owned(DType::U32, count, scratch), before, tie })
    }
}

impl Column<'_> {
    /// It must come from `take`.
    pub async fn catch(
        &self,
        low: Option<usize>,
        high: usize,
        order: Order,
    ) -> Result<Caught<'static>> {
        // Comparing text costs less than ranking it, unless many rows share each value.
        if !self.is_text() || self.values.len() <= self.len() / 8 {
            return self.to_keys(order, false).await?.catch(low, high).await;
        }
        let (text, mut scratch) = (self.load().await?, Scratch::default());
        let (caught, mut count, mut before, mut tie) =
            (scratch.take::<u32>(self.len())?, 0, 0, true);
        let text = Cells::of(&text);
        let (low, high) = (low.map(|at| text.value(at)), text.value(high));
        in_batches(self.len(), |range| {
            for (at, value) in range.map(|at| (at, text.value(at))) {
                match compare(value, high, order) {
                    side if side.is_gt() => {}
                    _ if low.is_some_and(|low| compare(value, low, order).is_lt()) => before += 1,
                    side => {
                        (caught[count], count, tie) = (at as u32, count + 1, tie && side.is_eq())
                    }
                }
            }
        })
        .await?;
        Ok(Caught { rows: Buffer::owned(DType::U32, count, scratch), before, tie })
    }
}
