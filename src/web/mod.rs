//! The npm package's side of the crate. `js/` types these bindings, loads them and forwards to them.

/// Returns early with a JS error for the given variant of `Error` and a formatted message.
macro_rules! throw {
    ($variant:ident, $($message:tt)+) => {
        return Err($crate::error::Error::$variant(format!($($message)+)).into())
    };
}

mod arguments;
mod arrays;
mod columns;
mod fields;
mod hooks;
mod typed_array;
mod value;
mod work;

pub use hooks::start;
pub(crate) use value::show;

#[cfg(not(feature = "js-sync"))]
mod abort;
#[cfg(not(feature = "js-sync"))]
mod backend;
#[cfg(not(feature = "js-sync"))]
mod host;
#[cfg(not(feature = "js-sync"))]
mod instances;
#[cfg(not(feature = "js-sync"))]
mod job;
#[cfg(not(feature = "js-sync"))]
mod queue;
#[cfg(not(feature = "js-sync"))]
mod sorter;
#[cfg(not(feature = "js-sync"))]
mod transfers;

#[cfg(not(feature = "js-sync"))]
pub use job::Job;
#[cfg(not(feature = "js-sync"))]
pub use sorter::{Sorter, Trace};
