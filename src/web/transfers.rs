//! Moves typed arrays to and from the GPU without passing through WASM memory, and fills a large `out`.

use std::ops::Range;

use js_sys::Uint8Array;

use super::arrays::JsArrays;
use super::backend::{mapped_bytes, write_bytes};
use super::typed_array::{TypedArray, UINT8};
use crate::data::Arrays;
use crate::error::Result;
use crate::gpu::transfers::Piece;
use crate::gpu::{Transfers, Turns};

/// An `out` of up to this many bytes is written in one go.
const MOST_BYTES_AT_ONCE: usize = 8 << 20;
const COPIED_BYTES: usize = 2 << 20;

/// A copy of `bytes` in plain memory, padded to whole words.
fn padded_copy(bytes: &Uint8Array) -> Result<Uint8Array> {
    let copy = TypedArray::allocate(UINT8, bytes.length().next_multiple_of(4).into())?;
    let copy = copy.bytes(0, copy.byte_length())?;
    copy.set(bytes, 0);
    Ok(copy)
}

impl Transfers for JsArrays {
    fn upload(
        &mut self,
        input: usize,
        part: Range<usize>,
        queue: &wgpu::Queue,
        target: &wgpu::Buffer,
    ) -> Result<()> {
        let array = &self.inputs[input];
        let direct = if array.is_plain() { part.len() & !3 } else { 0 };
        if direct > 0 {
            write_bytes(queue, target, part.start as u64, &array.bytes(part.start, direct)?);
        }
        if direct < part.len() {
            let rest = padded_copy(&array.bytes(part.start + direct, part.len() - direct)?)?;
            write_bytes(queue, target, (part.start + direct) as u64, &rest);
        }
        Ok(())
    }

    fn fault_in(&mut self, piece: &Piece<'_>) -> Result<()> {
        const PAGE_BYTES: usize = 4096;
        const LEAST_BYTES: usize = 256 << 10;
        if piece.bytes >= LEAST_BYTES {
            let zeros = self.outputs[piece.output].bytes(piece.at, piece.bytes)?;
            (0..piece.bytes as u32).step_by(PAGE_BYTES).for_each(|at| zeros.set_index(at, 0));
        }
        Ok(())
    }

    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()> {
        let mut copies = Vec::new();
        for piece in pieces {
            let target = self.outputs[piece.output].bytes(piece.at, piece.bytes)?;
            copies.push((target, mapped_bytes(piece.mapped, piece.bytes)?));
        }
        for (target, source) in copies {
            target.set(&source, 0);
        }
        Ok(())
    }
}

impl JsArrays {
    /// Takes away an `out` that is too large to write in one go, so that the call writes fresh
    /// arrays. Whatever happens to the call or the device, `out` is then whole or untouched.
    pub fn hold_back_large_out(&mut self) -> Vec<TypedArray> {
        if self.outputs.iter().map(TypedArray::byte_length).sum::<usize>() <= MOST_BYTES_AT_ONCE {
            return Vec::new();
        }
        self.are_fresh = true;
        std::mem::take(&mut self.outputs)
    }

    /// Copies the finished outputs to what was held back.
    pub async fn fill(&mut self, out: Vec<TypedArray>, turns: &mut Turns<'_>) -> Result<()> {
        let results = std::mem::replace(&mut self.outputs, out);
        self.open_outputs()?;
        for (result, out) in results.iter().zip(&self.outputs) {
            for at in (0..out.byte_length()).step_by(COPIED_BYTES) {
                let count = COPIED_BYTES.min(out.byte_length() - at);
                let source = result.bytes(at, count)?;
                out.bytes(at, count)?.set(&source, 0);
                turns.offer().await;
            }
        }
        Ok(())
    }
}
