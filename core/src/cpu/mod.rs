//! The CPU's building blocks. Each keeps its memory from row to row, and can pause (see `pace`).
//!
//! `rows` hands every layout over as contiguous rows, `code` turns a row into unsigned numbers,
//! and one radix sort and one radix select do the rest. Only the width of a code is generic,
//! which keeps the WASM small.

mod bisect;
mod code;
mod counting;
mod digit;
mod few;
mod keys;
mod narrow;
mod order;
mod pace;
mod positions;
mod radix;
mod repeats;
mod rows;
mod runs;
mod select;
mod short;
mod sieve;
mod simd;
mod spread;
mod tally;
mod text;
mod trend;
mod winners;

pub(crate) use bisect::find_places;
pub use code::key_at;
pub(crate) use code::{code_at, find_between};
pub(crate) use counting::Counter;
pub(crate) use keys::KeySorter;
pub(crate) use narrow::{KeyRange, bits_of};
pub(crate) use order::{Orderer, SortColumn};
pub(crate) use pace::{BATCH, Pace, Paced};
pub use pace::{Resumable, in_batches, resume};
pub(crate) use positions::{Positions, RowNumbers};
pub(crate) use repeats::Repeats;
pub(crate) use rows::{Row, RowWalk};
pub(crate) use runs::Runs;
pub(crate) use select::Selector;
pub(crate) use tally::Tally;
pub(crate) use text::TextSorter;
pub(crate) use trend::Trend;
pub(crate) use winners::Winners;
