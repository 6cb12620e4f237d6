//! The caller's side of a transfer.

use super::Sendable;
use crate::error::Result;
use crate::request::{Input, Output};

/// The arrays of one call. Positions and sizes are in bytes, and lie within the sizes that the
/// request gives. An array that was detached or shrunk meanwhile is an `InvalidArgument`.
pub(crate) trait Arrays: Sendable {
    /// Copies part of an input into our memory.
    fn read(&mut self, input: Input, at: usize, into: &mut [u8]) -> Result<()>;

    /// Queues a copy of a whole input, which is not empty, to the start of `target`. An input need
    /// not be whole words: the rest of its last word may hold anything.
    fn upload(&mut self, input: Input, device: &wgpu::Device, target: &wgpu::Buffer) -> Result<()>;

    /// True if the outputs are new arrays, which nobody sees unless the call succeeds.
    fn outputs_are_fresh(&self) -> bool;

    /// Allocates fresh outputs unless they exist, or checks that the caller's are still whole.
    /// It comes before the writes, and for the caller's own arrays with no wait in between.
    fn open_outputs(&mut self) -> Result<()>;

    /// Copies our memory into part of an output.
    fn write(&mut self, output: Output, at: usize, from: &[u8]) -> Result<()>;

    /// Copies the first `bytes` of `mapped` into part of an output. `mapped` is whole words, starts
    /// at a multiple of 8, and is read once.
    fn download(
        &mut self,
        output: Output,
        at: usize,
        mapped: wgpu::BufferSlice<'_>,
        bytes: usize,
    ) -> Result<()>;
}
