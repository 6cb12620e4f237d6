//! The typed arrays of one call. They move to and from the GPU without passing through WASM memory.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::backend::{mapped_bytes, write_bytes};
use super::fields::Fields;
use super::typed_array::{Class, FLOAT64, TypedArray, UINT8, UINT32};
use super::value::{Thrown, record};
use crate::error::{Error, Result};
use crate::gpu::{Arrays, Piece};
use crate::request::validate::check_same_length;
use crate::request::{Input, Output, Request};

#[derive(Clone)]
pub(super) struct JsArrays {
    inputs: Vec<(Input, TypedArray)>,
    /// The role and class of each output, and the length of all.
    wanted: Vec<(Output, Class)>,
    length: u64,
    /// In the order of `wanted`. Fresh ones are allocated as late as possible.
    outputs: Vec<TypedArray>,
    out: Option<JsValue>,
}

/// One array or buffer of a result: its field there, and its name in messages.
pub(super) type OutputName = (&'static str, &'static str);

/// The fields of a result that has two outputs, given the second.
fn pair_names(second: Output) -> [OutputName; 2] {
    let values = ("values", "out.values");
    match second {
        Output::Values => [("keys", "out.keys"), values],
        _ => [values, ("indices", "out.indices")],
    }
}

/// Takes `out` apart into one named value for each of the request's outputs.
pub(super) fn split_out(request: &Request, out: JsValue) -> Thrown<Vec<(&'static str, JsValue)>> {
    let [_, (second, _)] = request.outputs()[..] else {
        return Ok(vec![("out", out)]);
    };
    let names = pair_names(second);
    let mut fields = Fields::new("out", out, &format!("{{ {}, {} }}", names[0].0, names[1].0))?;
    let mut parts = Vec::new();
    for (field, name) in names {
        parts.push((name, fields.value(field)?));
    }
    fields.finish()?;
    Ok(parts)
}

impl JsArrays {
    pub fn for_call(
        request: &Request,
        inputs: Vec<(Input, TypedArray)>,
        out: Option<JsValue>,
    ) -> Thrown<Self> {
        let (wanted, outputs, length) = (Vec::new(), Vec::new(), request.output_length());
        let mut arrays = Self { inputs, wanted, length, outputs, out: out.clone() };
        for (output, _) in request.outputs() {
            let class = match output {
                Output::Keys => arrays.input(Input::Keys)?.class,
                Output::Values => arrays.input(Input::Values)?.class,
                Output::Indices => UINT32,
                Output::Quantiles => FLOAT64,
            };
            arrays.wanted.push((output, class));
        }
        let Some(out) = out else { return Ok(arrays) };
        for ((name, value), &(_, class)) in split_out(request, out)?.into_iter().zip(&arrays.wanted)
        {
            let array = TypedArray::of_class(class, name, value)?;
            check_same_length(name, array.length, "the result", length)?;
            if let Some(first) = arrays.outputs.first()
                && first.overlaps(&array)?
            {
                throw!(
                    OutOfRange,
                    "{name} overlaps the other array of out, but needs its own memory"
                );
            }
            arrays.outputs.push(array);
        }
        Ok(arrays)
    }

    pub fn for_trace(request: &Request, inputs: Vec<(Input, TypedArray)>) -> Self {
        let (wanted, length) = (vec![(Output::Indices, UINT32)], request.rows.total().into());
        Self { inputs, wanted, length, outputs: Vec::new(), out: None }
    }

    /// What a call that succeeded resolves to.
    pub fn into_result(self) -> JsValue {
        let array = |array: &TypedArray| JsValue::from(array.view.clone());
        self.out.unwrap_or_else(|| match (&self.outputs[..], &self.wanted[..]) {
            ([first, second], &[_, (output, _)]) => {
                let [(first_field, _), (second_field, _)] = pair_names(output);
                record(&[(first_field, array(first)), (second_field, array(second))])
            }
            (outputs, _) => outputs.first().map(array).unwrap_or_default(),
        })
    }

    fn input(&self, input: Input) -> Result<&TypedArray> {
        let found = self.inputs.iter().find(|(role, _)| *role == input);
        found.map(|(_, array)| array).ok_or_else(missing)
    }

    fn output(&self, output: Output) -> Result<&TypedArray> {
        let at = self.wanted.iter().position(|(role, _)| *role == output);
        at.and_then(|at| self.outputs.get(at)).ok_or_else(missing)
    }
}

fn missing() -> Error {
    Error::GpuFault("the plan uses an array that the call does not have".to_owned())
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
    fn read(&mut self, input: Input, at: usize, into: &mut [u8]) -> Result<()> {
        self.input(input)?.bytes(at, into.len())?.copy_to(into);
        Ok(())
    }

    fn upload(&mut self, input: Input, device: &wgpu::Device, target: &wgpu::Buffer) -> Result<()> {
        let (array, queue) = (self.input(input)?, device.queue());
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
        for &(_, class) in self.wanted.iter().skip(self.outputs.len()) {
            let array = TypedArray::allocate(class, self.length)?;
            fault_in(&array.bytes(0, array.byte_length())?);
            self.outputs.push(array);
        }
        self.outputs.iter().try_for_each(|array| array.bytes(0, 0).map(drop))
    }

    fn write(&mut self, output: Output, at: usize, from: &[u8]) -> Result<()> {
        self.output(output)?.bytes(at, from.len())?.copy_from(from);
        Ok(())
    }

    fn download(&mut self, pieces: &[Piece<'_>]) -> Result<()> {
        let mut copies = Vec::new();
        for piece in pieces {
            let target = self.output(piece.output)?.bytes(piece.at, piece.bytes)?;
            copies.push((target, mapped_bytes(piece.mapped, piece.bytes)?));
        }
        for (target, source) in copies {
            target.set(&source, 0);
        }
        Ok(())
    }
}
