//! The loops of wgsort that run on the CPU. It has no stable API.
//!
//! It is a crate of its own so that the npm package can build it for speed, and the rest for size.

// The same code is shared between threads natively.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]
#![allow(clippy::len_without_is_empty)]

pub mod columns;
pub mod cpu;
pub mod data;
pub mod error;
pub mod ops;
pub mod task;
