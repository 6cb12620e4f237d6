//! The caller's side of a transfer.

use std::ops::Range;

use crate::data::Arrays;
use crate::error::Result;

/// Moves a call's arrays to and from the GPU.
pub(crate) trait Transfers: Arrays {
    /// Queues a copy of part of an input to the same place in `target`. The part starts at a whole
    /// word. Where it ends inside one, the rest of that may hold anything.
    fn upload(
        &mut self,
        input: usize,
        part: Range<usize>,
        queue: &wgpu::Queue,
        target: &wgpu::Buffer,
    ) -> Result<()>;

    /// Makes the system back a piece of a fresh output with memory. Left to the copy, these page
    /// faults cost more than the copy itself, and here they overlap the GPU's work.
    fn fault_in(&mut self, _piece: &Piece<'_>) -> Result<()> {
        Ok(())
    }

    /// Copies pieces into the outputs. If one of them cannot be read, none is written.
    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()>;
}

/// `bytes` of an output from `at` on, which lie at the start of a mapped buffer.
pub(crate) struct Piece<'a> {
    pub output: usize,
    pub at: usize,
    pub bytes: usize,
    /// Whole words. It is read once.
    pub mapped: wgpu::BufferSlice<'a>,
}
