//! Finds the rows that a page can hold, so that text is ranked for those alone.

use super::Options;
use super::column::{Column, Held};
use super::exact::compare;
use super::reading::{RowNumbers, check_rows, filled, row_at};
use super::tables::SPARSE;
use crate::error::Result;
use crate::ops::{self, Arguments};

/// The rows whose first key is within the page's, and the options that find the page among them.
/// Nothing if that would save no work.
pub(super) fn near_page<'a>(
    columns: &[Column],
    rows: RowNumbers,
    options: &Options<'a>,
) -> Result<Option<(Vec<u32>, Options<'a>)>> {
    let has_text = columns.iter().any(|column| matches!(column.held, Held::Text(_)));
    let Some(first) = columns.first().filter(|_| has_text) else { return Ok(None) };
    let length = rows.map_or(first.len(), <[u32]>::len);
    let count = |name| options.arguments.number(name).map(|count| count as usize);
    let skip = count("skip").unwrap_or(0).min(length);
    let limit = count("limit").unwrap_or(length).min(length - skip);
    if limit == 0 || limit >= length / SPARSE {
        return Ok(None);
    }
    first.check("columns[0]")?;
    check_rows(rows, first.len())?;
    let arguments = first.ordered(Arguments::default())?;
    let (order, nulls) = (ops::order(&arguments), arguments.choice("nulls").unwrap_or_default());
    let by_key = |a: &u32, b: &u32| {
        compare(first.exact(*a as usize), first.exact(*b as usize), order, nulls)
    };

    let mut near = filled(length, |at| row_at(rows, at) as u32)?;
    let high = *near.select_nth_unstable_by(skip + limit - 1, by_key).1;
    let low = *near[..skip + limit].select_nth_unstable_by(skip, by_key).1;
    near.clear();
    let mut before = 0;
    for row in (0..length).map(|at| row_at(rows, at) as u32) {
        if by_key(&row, &high).is_gt() {
            continue;
        }
        if by_key(&row, &low).is_lt() { before += 1 } else { near.push(row) }
    }
    Ok(Some((near, options.clone().skip(skip - before))))
}
