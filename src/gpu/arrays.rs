//! The caller's side of a transfer.

use crate::error::Result;
use crate::task::Sendable;

/// The arrays of one call, numbered as its request lists them. Positions and sizes are in bytes,
/// and in bounds. An array that was detached or shrunk meanwhile is an `InvalidArgument`.
pub(crate) trait Arrays: Sendable {
    /// Copies part of an input into our memory.
    fn read(&mut self, input: usize, at: usize, into: &mut [u8]) -> Result<()>;

    /// Queues a copy of a whole input, which is not empty, to the start of `target`. An input need
    /// not be whole words: the rest of its last word may hold anything.
    fn upload(&mut self, input: usize, device: &wgpu::Device, target: &wgpu::Buffer) -> Result<()>;

    /// True if the outputs are new arrays, which nobody sees unless the call succeeds.
    fn outputs_are_fresh(&self) -> bool;

    /// Allocates fresh outputs unless they exist, or checks that the caller's are still whole.
    /// It comes before the writes, and for the caller's own arrays with no wait in between.
    fn open_outputs(&mut self) -> Result<()>;

    /// Copies our memory into part of an output.
    fn write(&mut self, output: usize, at: usize, from: &[u8]) -> Result<()>;

    /// Copies pieces into the outputs. If one of them cannot be read, none is written.
    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()>;

    /// The arrays themselves, if they are in our memory and no output replaces an input.
    fn lend(&mut self) -> Option<Lent<'_>> {
        None
    }
}

/// Inputs and outputs.
pub(crate) type Lent<'a> = (Vec<&'a [u8]>, Vec<&'a mut [u8]>);

/// `bytes` of an output from `at` on, which lie at the start of a mapped buffer.
pub(crate) struct Piece<'a> {
    pub output: usize,
    pub at: usize,
    pub bytes: usize,
    /// Whole words. It is read once.
    pub mapped: wgpu::BufferSlice<'a>,
}
