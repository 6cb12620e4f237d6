//! Splits each row around the key of one rank.

use super::OnCpu;
use crate::cpu::{Resumable, RowWalk, Selector};
use crate::data::Encoding;
use crate::error::Result;

/// `kth` counts from each row's end if it is negative.
pub fn partition<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: Encoding,
    kth: i32,
    gives_keys: bool,
) -> Result<Resumable<'a>> {
    let mut selector = Selector::new(encoding);
    Ok(RowWalk::new(arrays.rows, arrays.inputs, arrays.outputs, None)?.each(move |row, pace| {
        let from_end = || row.length.wrapping_add_signed(kth as isize);
        let rank = usize::try_from(kth).unwrap_or_else(|_| from_end());
        selector.load(row.input(0), row.length, false, pace)?;
        let order = selector.partition(rank, pace)?;
        if gives_keys {
            order.gather(row.input(0), encoding.dtype.bytes() as usize, row.output(0), pace)
        } else {
            order.write_rows(None, row.output(0), pace)
        }
    }))
}
