//! Columns as Arrow shapes them, and all that is done to a whole one: choosing rows, ranking text,
//! narrowing, placing nulls and keeping. It knows no operation, and serves Rust and JavaScript alike.

mod buffer;
mod column;
mod compare;
mod keys;
mod numbers;
mod ranks;
mod reader;
mod sample;

#[cfg(all(target_family = "wasm", feature = "js"))]
pub(crate) use buffer::Outside;
pub(crate) use buffer::{Buffer, SPARSE};
pub(crate) use column::{Column, Values};
pub(crate) use compare::compare;
pub(crate) use keys::Keys;
pub(crate) use ranks::Ranks;
pub(crate) use reader::{Caught, Kept, Need, Reader};
pub(crate) use sample::sample_of;
