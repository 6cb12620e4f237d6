//! The operations. Each file has all there is to one: its arguments and their checks, the shapes of
//! its results, its cost, and its steps on the CPU and on the GPU.

mod argsort_by;
pub(crate) mod arguments;
mod keys;
mod on_cpu;
mod partition;
mod quantiles;
mod request;
mod sort;
#[cfg(all(test, not(target_family = "wasm")))]
pub(crate) mod tests;
mod topk;

pub use arguments::Backend;
pub(crate) use arguments::{Arguments, Use, Value};
pub(crate) use request::{Cost, Request, Signature};

/// Every call, under its JavaScript name.
pub(crate) static CALLS: [&Signature; 9] = [
    &sort::SORT,
    &sort::ARGSORT,
    &sort::SORT_WITH_INDICES,
    &sort::SORT_BY_KEY,
    &partition::PARTITION,
    &partition::ARGPARTITION,
    &topk::TOPK,
    &quantiles::QUANTILES,
    &argsort_by::ARGSORT_BY,
];

/// Checks the arguments of the call with this name.
pub(crate) fn request(name: &str, arguments: &Arguments) -> crate::error::Result<Request> {
    match CALLS.iter().find(|call| call.name == name) {
        Some(call) => call.request(arguments),
        None => crate::error::refuse!(InvalidArgument, "there is no call named {name}"),
    }
}
