//! Finds the few rows among which a page of an order must lie, without making keys of the others.
//!
//! A sorted sample gives two rows that almost surely bound the page, and one pass catches what lies
//! between them. Where all that is caught ties, the next column takes over.

use std::ops::Range;

use super::call::{ColumnCall, rows_at};
use crate::columns::{Buffer, Caught, Need, compare, sample_of};
use crate::cpu::{code_at, find_between, in_batches};
use crate::data::{DType, Scratch};
use crate::error::Result;

/// Fewer rows are simply sorted.
const FEWEST_SIEVED: usize = 4096;

/// Some rows, or else all, and the places among their order that are wanted.
pub(super) struct Page<'a> {
    pub rows: Option<Buffer<'a>>,
    pub places: Range<usize>,
}

impl<'a> Page<'a> {
    pub fn length(&self, call: &ColumnCall) -> usize {
        self.rows.as_ref().map_or(call.length(), |rows| rows.length)
    }

    /// The same page, among fewer rows.
    pub async fn narrowed(mut self, call: &ColumnCall<'_>) -> Result<Self> {
        let mut column = 0;
        loop {
            let (length, Range { start, end }) = (self.length(call), self.places.clone());
            if let Some(rows) = self.rows.as_ref().filter(|_| column == call.readers.len()) {
                let rows = Buffer::of_words(end - start, |at| rows.words()[start + at]).await?;
                return Ok(Self { rows: Some(rows), places: 0..end - start });
            }
            if length < FEWEST_SIEVED.max(4 * (end - start)) {
                return Ok(self);
            }
            let Some(Caught { rows, before, tie }) = self.catch(call, column).await? else {
                return Ok(self);
            };
            if start < before || end - before > rows.length {
                return Ok(self);
            }
            let has_stalled = !tie && rows.length > length / 2;
            self = Self { rows: Some(rows), places: start - before..end - before };
            if has_stalled {
                return Ok(self);
            }
            column += usize::from(tie);
        }
    }

    async fn catch(&self, call: &ColumnCall<'_>, column: usize) -> Result<Option<Caught<'static>>> {
        let (length, rows, order) =
            (self.length(call), self.rows.as_ref(), call.arguments_of(column).order());
        let positions = sample_of(length).await?;
        let sample = rows_at(rows, positions.clone()).await?;
        let sorted = call.keys(column, Some(&sample), order, false).await?.order_few().await?;
        // The one of the sample that is four standard deviations to one side of a place.
        let bound = |place: usize, side: f64| {
            let share = place as f64 / length as f64;
            let expected = share * sorted.len() as f64;
            let at = expected + side * (4.0 + 4.0 * (expected * (1.0 - share)).sqrt());
            sorted.get(usize::try_from(at as isize).ok()?).map(|at| *at as usize)
        };
        let (low, Some(high)) = (bound(self.places.start, -1.0), bound(self.places.end, 1.0))
        else {
            return Ok(None);
        };
        let row = |at: usize| sample.words()[at];
        if call.ranks(column).is_none()
            && let Some(sieve) =
                call.readers[column].sieve(rows, low.map(row), row(high), order.descending)
        {
            return sieve.await.map(Some);
        }

        let position = |at: usize| positions.words()[at] as usize;
        let (low, high, mut scratch) = (low.map(position), position(high), Scratch::default());
        let (caught, mut count, mut before, mut tie) = (scratch.take::<u32>(length)?, 0, 0, true);
        let mut catch = |at: usize, is_high: bool| {
            caught[count] = rows.map_or(at as u32, |rows| rows.words()[at]);
            (count, tie) = (count + 1, tie && is_high);
        };
        let keys = match call.ranks(column) {
            Some(ranks) => Ok(ranks.to_keys(rows, order).await?),
            None => match call.readers[column].read(rows, Need::Order).await? {
                // Comparing text costs less than ranking it, unless many rows share each value.
                text if text.is_text() && text.values.len() > length / 8 => {
                    Err(text.load().await?)
                }
                other => Ok(other.to_keys(order, false).await?),
            },
        };
        match keys {
            Ok(keys) => {
                let (encoding, keys) = (keys.encoding(), keys.buffer.load().await?);
                let code = |at| code_at(&encoding, keys.bytes(), at);
                let bounds = [low.map_or(0, code), code(high)];
                in_batches(length, |range| {
                    let found = &mut |at| catch(at as usize, code(at as usize) == bounds[1]);
                    before += find_between(
                        encoding,
                        keys.bytes_of(range.clone()),
                        bounds,
                        range.start as u32,
                        found,
                    );
                })
                .await?;
            }
            Err(text) => {
                let (low, high) = (low.map(|at| text.value(at)), text.value(high));
                in_batches(length, |range| {
                    for (at, value) in range.map(|at| (at, text.value(at))) {
                        match compare(value, high, order) {
                            side if side.is_gt() => {}
                            _ if low.is_some_and(|low| compare(value, low, order).is_lt()) => {
                                before += 1
                            }
                            side => catch(at, side.is_eq()),
                        }
                    }
                })
                .await?;
            }
        }
        Ok(Some(Caught { rows: Buffer::owned(DType::U32, count, scratch), before, tie }))
    }
}
