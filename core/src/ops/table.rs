//! Orders and groups a table. Each column is an input, and one more may list the rows that take part.

use std::ops::Range;

use super::{Beside, OnCpu, sort};
use crate::cpu::{Orderer, Pace, Resumable, RowNumbers, SortColumn, Tally};
use crate::data::Encoding;
use crate::error::Result;

fn open<'a>(inputs: &[&'a [u8]], encodings: &[Encoding]) -> (Vec<SortColumn<'a>>, RowNumbers<'a>) {
    let column = |(&encoding, &keys)| SortColumn { encoding, keys };
    let row_numbers = inputs.get(encodings.len()).map(|rows| rows.as_chunks().0);
    (encodings.iter().zip(inputs).map(column).collect(), row_numbers)
}

/// Writes the rows at some places of the order, or else at all.
pub fn order_table<'a>(
    arrays: OnCpu<'a, '_>,
    encodings: &[Encoding],
    page: Option<Range<u32>>,
) -> Result<Resumable<'a>> {
    if let ([encoding], [_], None) = (encodings, arrays.inputs, &page) {
        return sort(arrays, *encoding, false, Beside::Indices);
    }
    let OnCpu { rows, inputs, outputs, .. } = arrays;
    let ((columns, row_numbers), length) = (open(inputs, encodings), rows.total() as usize);
    let places = page.map_or(0..length, |page| page.start as usize..page.end as usize);
    let mut orderer = Orderer::only_for(places.clone());
    Ok(Pace::start(move |pace| {
        let order = orderer.sort(&columns, row_numbers, length, pace)?;
        order.at_places(places.clone()).write_rows(row_numbers, outputs[0], pace)
    }))
}

/// Writes how many runs of ties there are, their bounds and their first rows. A fourth output, if there
/// is one, gets the order of the rows.
pub fn find_runs<'a>(
    OnCpu { rows, inputs, outputs, .. }: OnCpu<'a, '_>,
    encodings: &[Encoding],
) -> Result<Resumable<'a>> {
    let ((columns, row_numbers), length) = (open(inputs, encodings), rows.total() as usize);
    let (mut tally, mut orderer) = (Tally::default(), Orderer::default());
    Ok(Pace::start(move |pace| {
        if let ([column], None) = (&columns[..], row_numbers)
            && tally.find_runs(*column, length, outputs, pace)?
        {
            return Ok(());
        }
        let runs = orderer.find_runs(&columns, row_numbers, length, pace)?;
        if let Some(rows) = outputs.get_mut(3) {
            runs.order.write_rows(row_numbers, rows, pace)?;
        }
        runs.write_bounds(row_numbers, outputs, pace)
    }))
}
