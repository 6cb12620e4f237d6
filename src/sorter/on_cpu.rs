//! The parts of a call that read the caller's arrays on the CPU.

use crate::cpu;
use crate::error::{Error, Result};
use crate::gpu::{Arrays, zeroed};
use crate::request::{Input, Request};

/// Positions are checked this many at a time, so that the GPU path does not grow WASM memory.
const CHUNK_WORDS: usize = 1 << 14;

/// Checks the contents of `offsets` and `rows`.
pub(super) fn check_positions(request: &Request, arrays: &mut dyn Arrays) -> Result<()> {
    for (input, bytes) in request.inputs() {
        if !matches!(input, Input::Offsets | Input::Selection) {
            continue;
        }
        let words = (bytes / 4) as usize;
        let mut chunk = vec![0; words.min(CHUNK_WORDS + 1)];
        for first in (0..words).step_by(CHUNK_WORDS) {
            chunk.truncate(words - first);
            arrays.read(input, 4 * first, bytemuck::cast_slice_mut(&mut chunk))?;
            request.check_words(input, first, &chunk)?;
        }
    }
    Ok(())
}

pub(super) fn run(request: &Request, arrays: &mut dyn Arrays) -> Result<()> {
    if let Some((inputs, mut outputs)) = arrays.lend() {
        return run_on_slices(request, &inputs, &mut outputs);
    }
    let (inputs, outputs) = (request.inputs(), request.outputs());
    let (mut copies, mut results) = (Vec::new(), Vec::new());
    for &(input, bytes) in &inputs {
        let mut copy = zeroed(bytes)?;
        arrays.read(input, 0, &mut copy)?;
        copies.push(copy);
    }
    for &(_, bytes) in &outputs {
        results.push(zeroed(bytes)?);
    }
    let inputs: Vec<_> = copies.iter().map(Vec::as_slice).collect();
    run_on_slices(
        request,
        &inputs,
        &mut results.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(),
    )?;
    arrays.open_outputs()?;
    outputs
        .iter()
        .zip(&results)
        .try_for_each(|(&(output, _), bytes)| arrays.write(output, 0, bytes))
}

fn run_on_slices(request: &Request, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()> {
    cpu::run(request, inputs, outputs).map_err(|failed| Error::no_memory(failed.bytes as u64))
}
