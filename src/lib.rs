//! Stable sorts, partitions, top-k and quantiles on any GPU that [`wgpu`] reaches, or on the CPU.
//! Every backend, algorithm and device returns the same bits.
//!
//! ```
//! use wgsort::{Options, Sorter};
//!
//! pollster::block_on(async {
//!     let sorter = Sorter::new().await;
//!     let sorted = sorter.sort(&[3.0f32, 1.0, 2.0], &Options::new()).await?;
//!     assert_eq!(sorted, [1.0, 2.0, 3.0]);
//!     Ok::<_, wgsort::Error>(())
//! })?;
//! # Ok::<_, wgsort::Error>(())
//! ```
//!
//! - [`Sorter`] has the calls on slices of any [`Key`], and [`Options`] gives their rows and order.
//! - A [`Column`] may also be text, have nulls, or be [`Kept`], for tables, groups, ranks and searches.
//! - [`Sorter::prepare`] makes a [`Job`], which records into your own encoder, for data that stays
//!   on the GPU.

#![warn(missing_docs)]
// The same code is shared between threads natively.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
// The linker drops what `wgsort/sync` does not use.
#![cfg_attr(feature = "js-sync", allow(dead_code, unused_imports))]

mod api;
mod data;
mod error;
mod gpu;
mod ops;
mod plan;
mod primitives;
mod sorter;
mod task;
#[cfg(all(target_family = "wasm", feature = "js"))]
#[doc(hidden)]
pub mod web;

use wgsort_core::{columns, cpu};

pub use half::{bf16, f16};
pub use wgpu;

pub use api::{
    BufferAt, Buffers, Column, Groups, Job, Kept, Key, Keys, Operation, Options, Sorter,
    SorterBuilder, Stage, Text, Trace, Unique,
};
pub use data::{DType, NO_INDEX, Nan, Nulls, Zeros};
pub use error::Error;
pub use ops::{Backend, Side, Ties};
pub use primitives::sort::Algorithm;
pub use sorter::{Explanation, Info, Stats};

/// Runs the examples of the manual's Rust page.
#[cfg(all(doctest, not(target_family = "wasm")))]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
