//! Runs a request on the calling thread.
//!
//! `rows` hands every layout over as contiguous rows, `code` turns a row into unsigned numbers,
//! and one radix sort and one radix select do the rest. Only the width of a code is generic,
//! which keeps the WASM small.

mod code;
mod digit;
mod order;
mod radix;
mod row_ops;
mod rows;
mod select;
#[cfg(test)]
mod tests;

use crate::request::{Op, Request};
use code::Code;
use order::{Orderer, SortColumn};
use row_ops::RowWorker;

/// A reservation that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutOfMemory {
    pub bytes: usize,
}

/// The slices have the order and sizes of `Request::inputs` and `Request::outputs`, and any
/// alignment. All memory is reserved before the first write, so an error leaves `outputs` alone.
pub(crate) fn run(
    request: &Request,
    inputs: &[&[u8]],
    outputs: &mut [&mut [u8]],
) -> Result<(), OutOfMemory> {
    if request.output_length() == 0 {
        return Ok(());
    }
    match &request.op {
        Op::ArgsortBy { columns, selection, .. } => {
            let mut inputs = inputs.iter().copied();
            let mut next_input = || inputs.next().unwrap_or_default();
            let mut table = with_capacity(columns.len())?;
            table.extend(columns.iter().map(|column| SortColumn {
                encoding: column.encoding,
                keys: next_input(),
                validity: column.nulls.map(|nulls| (next_input(), nulls)),
            }));
            let selection = selection.then(|| next_input().as_chunks().0);
            let length = request.rows.total() as usize;
            let mut orderer = Orderer::new(length, table.len())?;
            orderer.sort_all(&table, selection, length).write_rows(selection, outputs[0]);
            Ok(())
        }
        _ if request.encoding.dtype.bits() == 64 => run_rows::<u64>(request, inputs, outputs),
        _ => run_rows::<u32>(request, inputs, outputs),
    }
}

fn run_rows<C: Code>(
    request: &Request,
    inputs: &[&[u8]],
    outputs: &mut [&mut [u8]],
) -> Result<(), OutOfMemory> {
    let mut worker = RowWorker::<C>::new(request, rows::longest(request.rows, inputs), outputs[0])?;
    rows::for_each(request, inputs, outputs, &mut |row| worker.run(row))
}

fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>, OutOfMemory> {
    bytemuck::try_zeroed_vec(length).map_err(|()| OutOfMemory::of::<T>(length))
}

fn with_capacity<T>(length: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut vec = Vec::new();
    vec.try_reserve_exact(length).map_err(|_| OutOfMemory::of::<T>(length))?;
    Ok(vec)
}

impl OutOfMemory {
    fn of<T>(length: usize) -> Self {
        Self { bytes: length.saturating_mul(size_of::<T>()) }
    }
}
