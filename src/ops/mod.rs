//! The operations. Each file has all there is to one: its arguments and their checks, the shapes of
//! its results, its cost, and its work on the CPU and on the GPU.

mod argsort_by;
pub(crate) mod arguments;
mod group_by;
mod keys;
mod on_cpu;
mod partition;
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

pub use arguments::Backend;
pub(crate) use arguments::{Arguments, Use, Value};
pub(crate) use keys::{order, order_of};
pub use rank::Ties;
pub(crate) use request::{Cost, Request, Signature};
pub use searchsorted::Side;
pub(crate) use table::RANK_BITS;

use crate::error::{Result, refuse};

/// Every call, under its JavaScript name.
pub(crate) static CALLS: [&Signature; 13] = [
    &sort::SORT,
    &sort::ARGSORT,
    &sort::SORT_WITH_INDICES,
    &sort::SORT_BY_KEY,
    &partition::PARTITION,
    &partition::ARGPARTITION,
    &topk::TOPK,
    &quantiles::QUANTILES,
    &argsort_by::ARGSORT_BY,
    &group_by::GROUP_BY,
    &unique::UNIQUE,
    &rank::RANK,
    &searchsorted::SEARCHSORTED,
];

fn signature(name: &str) -> Result<&'static Signature> {
    match CALLS.iter().find(|call| call.name == name) {
        Some(call) => Ok(call),
        None => refuse!(InvalidArgument, "there is no call named {name}"),
    }
}

/// Checks the arguments of the call with this name.
pub(crate) fn request(name: &str, arguments: &Arguments) -> Result<Request> {
    signature(name)?.request(arguments)
}

/// Checks only that it takes each of them.
pub(crate) fn check_names(name: &str, arguments: &Arguments) -> Result<()> {
    signature(name)?.check_names(arguments)
}
