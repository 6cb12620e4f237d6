//! Finds the few rows among which a page of an order must lie, without making keys of the others.
//!
//! A sorted sample gives two rows that almost surely bound the page, and one pass catches what lies
//! between them. Where all that is caught ties, the next column takes over.

use std::ops::Range;

use super::call::{ColumnCall, rows_at};
use crate::columns::{Buffer, Caught, Need, sample_of};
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
                let rows = rows.slice(start..end).await?;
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

    async fn catch(&self, call: &ColumnCall<'_>, column: usize) -> Result<Option<Caught<'a>>> {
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
        let position = |at: usize| positions.words()[at] as usize;
        let (low, high) = (low.map(position), position(high));
        let caught = match call.ranks(column) {
            Some(ranks) => ranks.to_keys(rows, order).await?.catch(low, high).await?,
            None => {
                call.readers[column].read(rows, Need::Order).await?.catch(low, high, order).await?
            }
        };
        let Caught { rows: positions, before, tie } = caught;
        let rows = rows_at(rows, positions).await?;
        Ok(Some(Caught { rows, before, tie }))
    }
}
