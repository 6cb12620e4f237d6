//! Runs a request on the CPU, on arrays that may lie outside our memory.

use futures_lite::future::yield_now as pause;
use wgsort_core::ops::{OnCpu, Stream};

use super::request::Request;
use crate::data::{Arrays, Content, Scratch, cut_bytes};
use crate::error::Failure;
use crate::task::Resumable;

/// Positions are checked this many at a time, so that the GPU path does not grow WASM memory.
const CHECKED_WORDS: usize = 1 << 14;
/// Copies go this many bytes at a time.
const COPIED_BYTES: usize = 1 << 20;

impl Stream for &mut dyn Arrays {
    fn read(&mut self, at: usize, into: &mut [u8]) -> Result<(), Failure> {
        Ok(Arrays::read(*self, 0, at, into)?)
    }
}

impl Request {
    /// Checks the inputs that may not hold just anything, if there are any.
    pub fn check_positions<'a>(&'a self, arrays: &'a mut dyn Arrays) -> Option<Resumable<'a>> {
        let inputs = self.inputs.iter().enumerate();
        let inputs = inputs.filter(|(_, input)| input.content != Content::Anything);
        inputs.clone().next()?;
        Some(Box::pin(async move {
            let mut scratch = Scratch::default();
            for (at, input) in inputs {
                let words = input.array.length as usize;
                for first in (0..words).step_by(CHECKED_WORDS) {
                    let chunk = scratch.take((words - first).min(CHECKED_WORDS + 1))?;
                    arrays.read(at, 4 * first, bytemuck::cast_slice_mut(chunk))?;
                    input.content.check(first, chunk, words)?;
                    pause().await;
                }
            }
            Ok(())
        }))
    }

    /// The bytes that `run_on_cpu` copies into our memory, if they are not there.
    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn copied_bytes(&self) -> u64 {
        self.bytes() - if self.streams() { self.inputs[0].array.bytes() } else { 0 }
    }

    /// After an error, outputs that are not fresh are as they were.
    pub fn run_on_cpu<'a>(&'a self, mut arrays: &'a mut dyn Arrays) -> Resumable<'a> {
        Box::pin(async move {
            if self.is_empty() {
                return arrays.open_outputs();
            }
            if let Some((inputs, mut outputs)) = arrays.lend() {
                let (inputs, outputs) = (&inputs[..], &mut outputs[..]);
                return Ok(self
                    .start_on_cpu(OnCpu { rows: self.rows, inputs, outputs, stream: None })?
                    .await?);
            }

            let (streams, mut copies) = (self.streams(), Vec::new());
            copies.resize_with(self.outputs.len() + self.inputs.len(), Scratch::default);
            let (results, copies) = copies.split_at_mut(self.outputs.len());
            let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
            // All memory is taken first, so that a call that cannot have it fails at once.
            for (output, result) in self.outputs.iter().zip(results) {
                outputs.push(result.take(output.array.bytes() as usize)?);
            }
            for (at, (input, copy)) in self.inputs.iter().zip(copies).enumerate() {
                inputs.push(copy.take(if streams && at == 0 {
                    0
                } else {
                    input.array.bytes() as usize
                })?);
            }
            let mut copied = 0;
            for (at, copy) in inputs.iter_mut().enumerate() {
                for (number, piece) in copy.chunks_mut(COPIED_BYTES).enumerate() {
                    arrays.read(at, number * COPIED_BYTES, piece)?;
                    copied += piece.len();
                    if copied >= COPIED_BYTES {
                        copied = 0;
                        pause().await;
                    }
                }
            }
            let inputs: Vec<_> = inputs.into_iter().map(|copy| &*copy).collect();

            let stream = streams.then_some(&mut arrays as _);
            self.start_on_cpu(OnCpu {
                rows: self.rows,
                inputs: &inputs,
                outputs: &mut outputs,
                stream,
            })?
            .await?;

            arrays.open_outputs()?;
            for (at, output) in outputs.iter().enumerate() {
                let mut bytes = output.len();
                if self.outputs[at].is_cut {
                    bytes = cut_bytes(bytes as u64, outputs[0]) as usize;
                }
                for (number, piece) in output[..bytes].chunks(COPIED_BYTES).enumerate() {
                    if piece.len() == COPIED_BYTES && arrays.outputs_are_fresh() {
                        pause().await;
                    }
                    arrays.write(at, number * COPIED_BYTES, piece)?;
                }
            }
            Ok(())
        })
    }
}
