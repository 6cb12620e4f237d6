//! What data is: key types, their codes, rows and arrays. It knows no operation.

mod array;
mod arrays;
mod choice;
mod dtype;
mod encoding;
mod row_set;
mod rows;
mod scratch;
mod texts;

pub use array::NO_INDEX;
pub(crate) use array::{
    Array, Content, Input, MAX_ELEMENTS, Output, check_same_length, cut_bytes, zeroed,
};
pub(crate) use arrays::{Arrays, Lent};
pub(crate) use choice::{Choice, choices};
pub use dtype::DType;
pub(crate) use dtype::Kind;
pub(crate) use encoding::{Encoding, NarrowEncoding, Order, WideEncoding};
pub use encoding::{Nan, Nulls, Zeros};
pub(crate) use row_set::RowSet;
pub(crate) use rows::Rows;
pub(crate) use scratch::Scratch;
pub use texts::Texts;
pub(crate) use texts::{compare_bytes, leading_word, shared_prefix};
