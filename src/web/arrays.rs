//! The typed arrays of one call. They move to and from the GPU without passing through WASM memory.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::backend::{mapped_bytes, write_bytes};
use super::fields::Fields;
use super::typed_array::{Class, TypedArray, UINT8, UINT32};
use super::value::{Thrown, record};
use crate::data::{Output, check_same_length};
use crate::error::Result;
use crate::gpu::arrays::{Arrays, Piece};
use crate::ops::Request;

#[derive(Clone)]
pub(super) struct JsArrays {
    inputs: Vec<TypedArray>,
    wanted: Vec<(Output, Class)>,
    /// In the order of `wanted`. Fresh ones are allocated as late as possible.
    outputs: Vec<TypedArray>,
    out: Option<JsValue>,
}

/// Takes `out` apart into a value for each output, with its name in messages.
pub(super) fn split_out(outputs: &[Output], out: JsValue) -> Thrown<Vec<(String, JsValue)>> {
    if outputs.len() == 1 {
        return Ok(vec![("out".to_owned(), out)]);
    }
    let names: Vec<_> = outputs.iter().map(|output| output.field).collect();
    let mut fields = Fields::new("out", out, &format!("{{ {} }}", names.join(", ")))?;
    let mut parts = Vec::new();
    for name in names {
        parts.push((fields.path(name), fields.value(name)?));
    }
    fields.finish()?;
    Ok(parts)
}

impl JsArrays {
    pub fn for_call(
        request: &Request,
        inputs: Vec<TypedArray>,
        out: Option<JsValue>,
    ) -> Thrown<Self> {
        let with_class = |output: &Output| {
            let like = request.inputs.iter().position(|input| input.name == output.name);
            (*output, like.map_or(Class::holding(output.array.dtype), |at| inputs[at].class))
        };
        let (wanted, mut outputs): (Vec<_>, Vec<TypedArray>) =
            (request.outputs.iter().map(with_class).collect(), Vec::new());
        let given = out.clone().map_or(Ok(Vec::new()), |out| split_out(&request.outputs, out))?;
        for ((name, value), &(output, class)) in given.into_iter().zip(&wanted) {
            let array = TypedArray::of_class(class, &name, value)?;
            check_same_length(&name, array.length, "the result", output.array.length)?;
            for other in &outputs {
                if other.overlaps(&array)? {
                    throw!(
                        OutOfRange,
                        "{name} overlaps the other array of out, but needs its own memory"
                    );
                }
            }
            outputs.push(array);
        }
        Ok(Self { inputs, wanted, outputs, out })
    }

    pub fn for_trace(request: &Request, inputs: Vec<TypedArray>) -> Self {
        Self { inputs, wanted: vec![(request.stage(), UINT32)], outputs: Vec::new(), out: None }
    }

    /// What a call that succeeded resolves to.
    pub fn into_result(self) -> JsValue {
        let arrays = self.outputs.into_iter().map(|array| JsValue::from(array.view));
        let mut fields: Vec<_> =
            self.wanted.iter().map(|(output, _)| output.field).zip(arrays).collect();
        self.out
            .unwrap_or_else(|| if fields.len() == 1 { fields.remove(0).1 } else { record(&fields) })
    }
}

/// A copy of `bytes` in plain memory, padded to whole words.
fn padded_copy(bytes: &Uint8Array) -> Result<Uint8Array> {
    let copy = TypedArray::allocate(UINT8, bytes.length().next_multiple_of(4).into())?;
    let copy: Uint8Array = copy.view.unchecked_into();
    copy.set(bytes, 0);
    Ok(copy)
}

/// Makes the system back a large new array with memory. Left to the first copy, these page faults
/// cost more than the copy itself, and here they overlap the GPU's work.
fn fault_in(zeros: &Uint8Array) {
    const PAGE_BYTES: usize = 4096;
    const LEAST_BYTES: u32 = 256 << 10;
    if zeros.length() >= LEAST_BYTES {
        (0..zeros.length()).step_by(PAGE_BYTES).for_each(|at| zeros.set_index(at, 0));
    }
}

impl Arrays for JsArrays {
    fn read(&mut self, input: usize, at: usize, into: &mut [u8]) -> Result<()> {
        self.inputs[input].bytes(at, into.len())?.copy_to(into);
        Ok(())
    }

    fn upload(&mut self, input: usize, device: &wgpu::Device, target: &wgpu::Buffer) -> Result<()> {
        let (array, queue) = (&self.inputs[input], device.queue());
        let size = array.byte_length();
        let direct = if array.is_plain() { size & !3 } else { 0 };
        if direct > 0 {
            write_bytes(&queue, target, 0, &array.bytes(0, direct)?);
        }
        if direct < size {
            let rest = padded_copy(&array.bytes(direct, size - direct)?)?;
            write_bytes(&queue, target, direct as u64, &rest);
        }
        Ok(())
    }

    fn outputs_are_fresh(&self) -> bool {
        self.out.is_none()
    }

    fn open_outputs(&mut self) -> Result<()> {
        for &(output, class) in self.wanted.iter().skip(self.outputs.len()) {
            let array = TypedArray::allocate(class, output.array.length)?;
            fault_in(&array.bytes(0, array.byte_length())?);
            self.outputs.push(array);
        }
        self.outputs.iter().try_for_each(|array| array.bytes(0, 0).map(drop))
    }

    fn write(&mut self, output: usize, at: usize, from: &[u8]) -> Result<()> {
        self.outputs[output].bytes(at, from.len())?.copy_from(from);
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
