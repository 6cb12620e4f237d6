//! The operations. Each file has all there is to one: its arguments and their checks, the shapes of
//! its results, its cost, its work on the CPU and on the GPU, and how it reads columns into keys.

mod argsort_by;
pub(crate) mod arguments;
mod arrange;
mod call;
mod group_by;
mod keep;
mod keys;
mod on_cpu;
mod ordering;
mod page;
mod partition;
mod plain;
mod quantiles;
mod rank;
mod request;
mod searchsorted;
mod sort;
mod table;
#[cfg(all(test, not(target_family = "wasm")))]
pub(crate) mod tests;
mod topk;
mod unique;
mod update_order;

pub(crate) use argsort_by::{ARGSORT_BY, SORT_BY};
pub use arguments::Backend;
pub(crate) use arguments::{Arguments, Use};
pub(crate) use call::{ColumnCall, Found};
pub(crate) use group_by::GROUP_BY;
pub(crate) use keep::{KEEP, WARM};
pub(crate) use partition::{ARGPARTITION, PARTITION};
pub(crate) use plain::{PlainCall, Runner};
pub(crate) use quantiles::QUANTILES;
pub(crate) use rank::RANK;
pub use rank::Ties;
pub(crate) use request::{Cost, Request, Signature};
pub(crate) use searchsorted::SEARCHSORTED;
pub use searchsorted::Side;
pub(crate) use sort::{ARGSORT, SORT, SORT_BY_KEY, SORT_WITH_INDICES};
pub(crate) use topk::TOPK;
pub(crate) use unique::UNIQUE;
pub(crate) use update_order::UPDATE_ORDER;

/// Every call. JavaScript finds them by name.
#[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
pub(crate) static CALLS: &[&Signature] = &[
    &SORT,
    &ARGSORT,
    &SORT_WITH_INDICES,
    &SORT_BY_KEY,
    &PARTITION,
    &ARGPARTITION,
    &TOPK,
    &QUANTILES,
    &ARGSORT_BY,
    &SORT_BY,
    &UPDATE_ORDER,
    &GROUP_BY,
    &UNIQUE,
    &RANK,
    &SEARCHSORTED,
    &KEEP,
    &WARM,
];
