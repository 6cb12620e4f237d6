//! Sorts each row.

use super::OnCpu;
use crate::cpu::{
    Counter, KeySorter, Orderer, Pace, Paced, Resumable, Row, RowWalk, SortColumn, Trend,
};
use crate::data::{DType, Encoding};
use crate::error::Result;

/// A shorter row gains too little from a look at its trend.
const SHORTEST_FOLLOWED: usize = 8192;

/// What a sort puts out after its keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Beside {
    Nothing,
    Indices,
    Values(DType),
}

pub fn sort<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: Encoding,
    gives_keys: bool,
    beside: Beside,
) -> Result<Resumable<'a>> {
    let (mut sorter, mut trend) = (KeySorter::new(encoding), Trend::default());
    let (mut orderer, mut counter) = (Orderer::default(), Counter::default());
    let keys_alone = beside == Beside::Nothing && KeySorter::suits(encoding);
    Ok(RowWalk::new(arrays.rows, arrays.inputs, arrays.outputs, None)?.each(move |row, pace| {
        let (keys, length) = (row.input(0), row.length);
        if length >= SHORTEST_FOLLOWED && trend.find(encoding, keys, pace)? {
            return copy_row(row, trend, encoding.dtype, gives_keys, beside, pace);
        }
        if keys_alone {
            return sorter.sort(keys, length, row.output(0), pace);
        }
        if !gives_keys
            && let Ok(out) = bytemuck::try_cast_slice_mut(row.output(0))
            && let Some(counts) = counter.count(encoding, keys, pace)?
        {
            return counts.write_order(out, pace);
        }
        let order = orderer.sort(&[SortColumn { encoding, keys }], None, length, pace)?;
        if gives_keys {
            order.gather(keys, encoding.dtype.bytes() as usize, row.output(0), pace)?;
        }
        match beside {
            Beside::Nothing => Ok(()),
            Beside::Indices => order.write_rows(None, row.output(gives_keys.into()), pace),
            Beside::Values(dtype) => {
                order.gather(row.input(1), dtype.bytes() as usize, row.output(1), pace)
            }
        }
    }))
}

#[inline(never)]
fn copy_row(
    row: &mut Row,
    trend: Trend,
    keys: DType,
    gives_keys: bool,
    beside: Beside,
    pace: &mut Pace,
) -> Paced {
    if gives_keys {
        trend.copy(row.input(0), keys.bytes() as usize, row.output(0), pace)?;
    }
    match beside {
        Beside::Nothing => Ok(()),
        Beside::Indices => trend.write_positions(row.output(gives_keys.into()), pace),
        Beside::Values(dtype) => {
            trend.copy(row.input(1), dtype.bytes() as usize, row.output(1), pace)
        }
    }
}
