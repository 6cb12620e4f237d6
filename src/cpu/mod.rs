//! The CPU's building blocks. Each is made once, with all its memory, and then takes row after row.
//!
//! `rows` hands every layout over as contiguous rows, `code` turns a row into unsigned numbers,
//! and one radix sort and one radix select do the rest. Only the width of a code is generic,
//! which keeps the WASM small.

mod code;
mod digit;
mod keys;
mod order;
mod radix;
mod rows;
mod select;
mod selector;
mod spread;

pub(crate) use keys::KeySorter;
pub(crate) use order::{Orderer, Positions, SortColumn};
pub(crate) use rows::RowWalk;
pub(crate) use selector::Selector;
