//! The npm package's side of the crate. `js/` types these bindings, loads them and forwards to them.

/// Returns early with a JS error for the given variant of `Error` and a formatted message.
macro_rules! throw {
    ($variant:ident, $($message:tt)+) => {
        return Err($crate::error::Error::$variant(format!($($message)+)).into())
    };
}

mod arguments;
mod arrays;
mod backend;
mod errors;
mod fields;
mod host;
mod job;
mod sorter;
mod typed_array;
mod value;

pub use errors::start;
pub use job::Job;
pub use sorter::{Sorter, Trace};
