//! The contents of a call's arrays, wherever they lie.

use crate::error::Result;
use crate::task::Sendable;

/// The arrays of one call, numbered as its request lists them. Positions and sizes are in bytes,
/// and in bounds. An array that was detached or shrunk meanwhile is an `InvalidArgument`.
pub(crate) trait Arrays: Sendable {
    /// Copies part of an input into our memory.
    fn read(&mut self, input: usize, at: usize, into: &mut [u8]) -> Result<()>;

    /// True if the outputs are new arrays, which nobody sees unless the call succeeds. Others are
    /// opened and written in one go, with no wait or pause.
    fn outputs_are_fresh(&self) -> bool;

    /// Allocates fresh outputs unless they exist, or checks that the caller's are still whole.
    fn open_outputs(&mut self) -> Result<()>;

    /// Copies our memory into part of an open output.
    fn write(&mut self, output: usize, at: usize, from: &[u8]) -> Result<()>;

    /// The arrays themselves, if they are in our memory and the outputs are fresh.
    fn lend(&mut self) -> Option<Lent<'_>> {
        None
    }
}

/// Inputs and outputs.
pub(crate) type Lent<'a> = (Vec<&'a [u8]>, Vec<&'a mut [u8]>);
