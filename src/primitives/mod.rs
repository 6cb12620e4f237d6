//! The GPU's building blocks. Each adds steps to a plan, and has its own shaders, tuning and probe.
//! That tuning is from NVIDIA's H100 and H200, within the bounds that `plan/tuning.rs` sets.
//!
//! A primitive first chooses its kernels for the rows at hand. Its probe then runs that very choice
//! on other rows. A pass holds for every later call with those kernels, so a probe must run all that
//! any of them could, and takes nothing easy from its own, such as a short row or `keyBits: 0`.

mod bitonic;
pub(crate) mod chunks;
mod division;
pub(crate) mod fill;
pub(crate) mod fractions;
pub(crate) mod gather;
pub(crate) mod merge;
pub(crate) mod pack;
pub(crate) mod pad;
pub(crate) mod page;
mod radix;
pub(crate) mod rows;
pub(crate) mod runs;
mod sample;
mod sample_sort;
pub(crate) mod scan;
pub(crate) mod search;
pub(crate) mod select;
pub(crate) mod sort;
mod sorting;
mod source;
mod strategy;
mod ties;
pub(crate) mod transpose;

pub(crate) use source::{Pair, Payload, Source};
