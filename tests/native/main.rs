//! Tests of the Rust API, on the CPU and on a real or software GPU. They share one binary, and so
//! their devices and compiled kernels.
//!
//! `--include-ignored` adds the cases that a software adapter is too slow for, and `WGSORT_SEED`
//! changes every random input.
#![cfg(not(target_family = "wasm"))]

mod support;

mod chunks;
mod close_keys;
mod columns;
mod culling;
mod errors;
mod groups;
mod jobs;
mod kept;
mod key_types;
mod known_faults;
mod large;
mod long_rows;
mod memory;
mod nans;
mod plans;
mod properties;
mod rows;
mod sample_sort;
mod searches;
mod selection;
mod shared_cases;
mod sheets;
mod sorts;
mod subgroups;
mod tables;
mod traces;
mod updates;
mod wide_keys;
