//! Arrays that lie in our own memory.

use super::{Arrays, Host, Lent, Piece};
use crate::error::{Error, Result, refuse};
use crate::request::{Input, Output};

/// Zeros, or `OutOfMemory` where a plain allocation would abort.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: u64) -> Result<Vec<T>> {
    let zeros = usize::try_from(length).ok().and_then(|it| bytemuck::try_zeroed_vec(it).ok());
    zeros.ok_or_else(|| Error::no_memory(length * size_of::<T>() as u64))
}

/// Both lists are in the request's order. If there is no `Input::Keys`, the keys are read from
/// `Output::Keys`, which is then written only on success.
pub(crate) struct Slices<'a> {
    host: &'a dyn Host,
    inputs: Vec<(Input, &'a [u8])>,
    outputs: Vec<(Output, &'a mut [u8])>,
}

impl<'a> Slices<'a> {
    pub fn new(
        host: &'a dyn Host,
        inputs: Vec<(Input, &'a [u8])>,
        outputs: Vec<(Output, &'a mut [u8])>,
    ) -> Self {
        Self { host, inputs, outputs }
    }

    fn in_place(&self) -> bool {
        self.outputs.iter().any(|(output, _)| *output == Output::Keys)
            && !self.inputs.iter().any(|(input, _)| *input == Input::Keys)
    }

    fn input(&mut self, wanted: Input) -> Result<&[u8]> {
        match self.inputs.iter().find(|(input, _)| *input == wanted) {
            Some(&(_, bytes)) => Ok(bytes),
            None => Ok(self.output(Output::Keys)?),
        }
    }

    fn output(&mut self, wanted: Output) -> Result<&mut [u8]> {
        match self.outputs.iter_mut().find(|(output, _)| *output == wanted) {
            Some((_, bytes)) => Ok(bytes),
            None => refuse!(InvalidArgument, "an array of the call is missing"),
        }
    }
}

impl Arrays for Slices<'_> {
    fn read(&mut self, input: Input, at: usize, into: &mut [u8]) -> Result<()> {
        into.copy_from_slice(&self.input(input)?[at..at + into.len()]);
        Ok(())
    }

    fn upload(&mut self, input: Input, device: &wgpu::Device, target: &wgpu::Buffer) -> Result<()> {
        let (queue, (words, rest)) = (device.queue(), self.input(input)?.as_chunks::<4>());
        queue.write_buffer(target, 0, words.as_flattened());
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            queue.write_buffer(target, 4 * words.len() as u64, &last);
        }
        Ok(())
    }

    fn outputs_are_fresh(&self) -> bool {
        !self.in_place()
    }

    fn open_outputs(&mut self) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, output: Output, at: usize, from: &[u8]) -> Result<()> {
        self.output(output)?[at..at + from.len()].copy_from_slice(from);
        Ok(())
    }

    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()> {
        let open = |piece: &Piece<'_>| self.host.open_mapped(piece.mapped, piece.bytes);
        let opened: Vec<_> = pieces.iter().map(open).collect::<Result<_>>()?;
        for (&Piece { output, at, bytes, .. }, copy) in pieces.iter().zip(opened) {
            copy(&mut self.output(output)?[at..at + bytes]);
        }
        Ok(())
    }

    fn lend(&mut self) -> Option<Lent<'_>> {
        if self.in_place() {
            return None;
        }
        let inputs = self.inputs.iter().map(|(_, bytes)| *bytes).collect();
        Some((inputs, self.outputs.iter_mut().map(|(_, bytes)| &mut **bytes).collect()))
    }
}
