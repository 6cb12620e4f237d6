//! What a call's data is: key types, rows and arrays. It knows no operation.

mod array;
mod arrays;
mod choice;

pub(crate) use array::{Array, Input, Output, check_same_length, cut_bytes};
pub(crate) use arrays::{Arrays, Lent};
pub(crate) use choice::{Choice, choices};
pub use wgsort_core::data::*;
