//! Each operation's work on the CPU, composed of the blocks in `cpu`.

mod partition;
mod quantiles;
mod rank;
mod search;
mod sort;
mod table;
mod topk;

pub use partition::partition;
pub use quantiles::{interpolate, quantiles, ranks_around};
pub use rank::rank;
pub use search::search;
pub use sort::{Beside, sort};
pub use table::{find_runs, order_table};
pub use topk::{Stream, topk};

use crate::data::Rows;

/// The arrays of a run, which may have any alignment. It may fail after it has written.
pub struct OnCpu<'a, 'b> {
    pub rows: Rows,
    pub inputs: &'a [&'a [u8]],
    pub outputs: &'a mut [&'b mut [u8]],
    /// Where to read the first input, if it was not copied.
    pub stream: Option<&'a mut dyn Stream>,
}
