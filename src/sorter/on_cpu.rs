//! The parts of a call that read the caller's arrays on the CPU.

use crate::data::{Content, zeroed};
use crate::error::Result;
use crate::gpu::Arrays;
use crate::ops::Request;

/// Positions are checked this many at a time, so that the GPU path does not grow WASM memory.
const CHUNK_WORDS: usize = 1 << 14;

/// Checks the inputs that may not hold just anything.
pub(super) fn check_positions(request: &Request, arrays: &mut dyn Arrays) -> Result<()> {
    for (at, input) in request.inputs.iter().enumerate() {
        let words =
            if input.content == Content::Anything { 0 } else { input.array.length as usize };
        let mut chunk = vec![0; words.min(CHUNK_WORDS + 1)];
        for first in (0..words).step_by(CHUNK_WORDS) {
            chunk.truncate(words - first);
            arrays.read(at, 4 * first, bytemuck::cast_slice_mut(&mut chunk))?;
            input.check_words(first, &chunk)?;
        }
    }
    Ok(())
}

pub(super) fn run(request: &Request, arrays: &mut dyn Arrays) -> Result<()> {
    if let Some((inputs, mut outputs)) = arrays.lend() {
        return request.run_on_cpu(&inputs, &mut outputs);
    }
    let (mut copies, mut results) = (Vec::new(), Vec::new());
    for (at, input) in request.inputs.iter().enumerate() {
        arrays.read(at, 0, copies.push_mut(zeroed(input.array.bytes())?))?;
    }
    for output in &request.outputs {
        results.push(zeroed(output.array.bytes())?);
    }
    let inputs: Vec<_> = copies.iter().map(Vec::as_slice).collect();
    request
        .run_on_cpu(&inputs, &mut results.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>())?;
    arrays.open_outputs()?;
    results.iter().enumerate().try_for_each(|(at, bytes)| arrays.write(at, 0, bytes))
}
