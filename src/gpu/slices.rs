//! Arrays that lie in our own memory.

use std::ops::Range;

use super::host::Host;
use super::transfers::{Piece, Transfers};
use crate::data::{Arrays, Lent};
use crate::error::Result;

pub(crate) struct Slices<'a> {
    host: &'a dyn Host,
    inputs: Vec<&'a [u8]>,
    outputs: Vec<&'a mut [u8]>,
    /// Whether the first input is read from the first output, which is then written only on success.
    pub in_place: bool,
}

impl<'a> Slices<'a> {
    pub fn new(host: &'a dyn Host, inputs: Vec<&'a [u8]>, outputs: Vec<&'a mut [u8]>) -> Self {
        Self { host, inputs, outputs, in_place: false }
    }

    pub fn of(host: &'a dyn Host, inputs: &'a [Vec<u8>], outputs: &'a mut [Vec<u8>]) -> Self {
        let inputs = inputs.iter().map(Vec::as_slice).collect();
        Self::new(host, inputs, outputs.iter_mut().map(Vec::as_mut_slice).collect())
    }

    fn input(&self, input: usize) -> &[u8] {
        if self.in_place && input == 0 { self.outputs[0] } else { self.inputs[input] }
    }
}

impl Arrays for Slices<'_> {
    fn read(&mut self, input: usize, at: usize, into: &mut [u8]) -> Result<()> {
        into.copy_from_slice(&self.input(input)[at..at + into.len()]);
        Ok(())
    }

    fn outputs_are_fresh(&self) -> bool {
        !self.in_place
    }

    fn open_outputs(&mut self) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, output: usize, at: usize, from: &[u8]) -> Result<()> {
        self.outputs[output][at..at + from.len()].copy_from_slice(from);
        Ok(())
    }

    fn lend(&mut self) -> Option<Lent<'_>> {
        let outputs = self.outputs.iter_mut().map(|output| &mut **output);
        (!self.in_place).then(|| (self.inputs.clone(), outputs.collect()))
    }
}

impl Transfers for Slices<'_> {
    fn upload(
        &mut self,
        input: usize,
        part: Range<usize>,
        queue: &wgpu::Queue,
        target: &wgpu::Buffer,
    ) -> Result<()> {
        let (words, rest) = self.input(input)[part.clone()].as_chunks::<4>();
        queue.write_buffer(target, part.start as u64, words.as_flattened());
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            queue.write_buffer(target, (part.end - rest.len()) as u64, &last);
        }
        Ok(())
    }

    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()> {
        let open = |piece: &Piece<'_>| self.host.open_mapped(piece.mapped, piece.bytes);
        let opened: Vec<_> = pieces.iter().map(open).collect::<Result<_>>()?;
        for (&Piece { output, at, bytes, .. }, copy) in pieces.iter().zip(opened) {
            copy(&mut self.outputs[output][at..at + bytes]);
        }
        Ok(())
    }
}
