//! Key types, their codes, rows and memory.

mod content;
mod dtype;
mod encoding;
mod row_set;
mod rows;
mod scratch;
mod texts;

pub use content::Content;
pub(crate) use content::check_row;
pub use dtype::{DType, Kind};
pub use encoding::{Encoding, Nan, Nulls, Order, Zeros};
pub(crate) use encoding::{NarrowEncoding, WideEncoding};
pub(crate) use row_set::RowSet;
pub use rows::Rows;
pub use scratch::{Scratch, zeroed};
pub use texts::Texts;
pub(crate) use texts::{compare_bytes, leading_word, shared_prefix};

/// The index that pads a top-k row with fewer than `k` keys.
pub const NO_INDEX: u32 = u32::MAX;

/// The most elements in one input or result.
pub const MAX_ELEMENTS: u32 = 1 << 27;
