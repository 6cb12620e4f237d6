//! Inputs, the reference, and the sorters that are compared with it.

mod case;
mod keys;
mod patterns;
pub mod recording;
pub mod reference;
mod sheet;
mod table;
mod target;

pub use case::{Answer, Case, Layout, Op, Order, SORTS};
pub(crate) use keys::with_type;
pub use keys::{DTYPES, Keys};
pub use patterns::{PATTERNS, Pattern, offsets_of, rng};
pub use sheet::{Cells, Kind, Sheet};
pub use table::{TableColumn, check_table, describe_table, on_rows, with_columns};
pub use target::*;
pub use wgsort::DType::*;

use wgsort::Algorithm;

pub const FORCED: [Algorithm; 3] = [Algorithm::Bitonic, Algorithm::Merge, Algorithm::Radix];
pub const ALGORITHMS: [Algorithm; 4] = [Algorithm::Auto, FORCED[0], FORCED[1], FORCED[2]];

/// Like `assert_eq!`, but shows only the place where two long arrays part.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(got: &[T], want: &[T], what: &str) {
    assert_eq!(got.len(), want.len(), "wrong length: {what}");
    let mut wrong = (0..got.len()).filter(|&at| got[at] != want[at]);
    if let Some(first) = wrong.next() {
        let shown = first..got.len().min(first + 8);
        panic!(
            "{what}\n{} of {} are wrong. From {first} on, in hex:\n got {:x?}\nwant {:x?}",
            wrong.count() + 1,
            got.len(),
            &got[shown.clone()],
            &want[shown],
        );
    }
}
