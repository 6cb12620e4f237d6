//! The typed arrays of one call.

use wasm_bindgen::prelude::*;

use super::fields::Fields;
use super::typed_array::{Class, TypedArray, UINT32};
use super::value::{Thrown, record};
use crate::data::{Arrays, Output, check_same_length};
use crate::error::{Failure, Result};
use crate::ops::Request;

#[derive(Clone)]
pub(super) struct JsArrays {
    pub inputs: Vec<TypedArray>,
    wanted: Vec<(Output, Class)>,
    /// In the order of `wanted`. Fresh ones are allocated as late as possible.
    pub outputs: Vec<TypedArray>,
    pub are_fresh: bool,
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
            (*output, like.map_or(Class::storing(output.array.dtype), |at| inputs[at].class))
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
        Ok(Self { inputs, wanted, outputs, are_fresh: out.is_none(), out })
    }

    pub fn for_trace(request: &Request, inputs: Vec<TypedArray>) -> Self {
        Self {
            inputs,
            wanted: vec![(request.stage(), UINT32)],
            outputs: Vec::new(),
            are_fresh: true,
            out: None,
        }
    }

    /// Copies the inputs of a small call, so that its caller may reuse them at once.
    pub fn snapshot_if_small(&mut self) -> Result<()> {
        /// The offsets of 1,000 rows.
        const MOST_ELEMENTS: u64 = 1001;
        if self.inputs.iter().all(|input| input.length <= MOST_ELEMENTS) {
            for input in &mut self.inputs {
                let copy = TypedArray::allocate(input.class, input.length)?;
                copy.view.copy_in(&input.view).map_err(|_| Failure::no_memory(input.length))?;
                *input = copy;
            }
        }
        Ok(())
    }

    /// What a call that succeeded resolves to.
    pub fn into_result(mut self) -> JsValue {
        let outputs = std::mem::take(&mut self.outputs).into_iter().map(|array| array.view.into());
        self.out.take().unwrap_or_else(|| self.shaped(outputs.collect()))
    }

    /// One array for each output, in the form of a result.
    pub fn shaped(&self, mut arrays: Vec<JsValue>) -> JsValue {
        if arrays.len() == 1 {
            return arrays.remove(0);
        }
        record(&self.wanted.iter().map(|(output, _)| output.field).zip(arrays).collect::<Vec<_>>())
    }
}

impl Arrays for JsArrays {
    fn read(&mut self, input: usize, at: usize, into: &mut [u8]) -> Result<()> {
        self.inputs[input].bytes(at, into.len())?.copy_to(into);
        Ok(())
    }

    fn outputs_are_fresh(&self) -> bool {
        self.are_fresh
    }

    fn open_outputs(&mut self) -> Result<()> {
        self.outputs.iter().try_for_each(|array| array.bytes(0, 0).map(drop))?;
        for &(output, class) in self.wanted.iter().skip(self.outputs.len()) {
            self.outputs.push(TypedArray::allocate(class, output.array.length)?);
        }
        Ok(())
    }

    fn write(&mut self, output: usize, at: usize, from: &[u8]) -> Result<()> {
        self.outputs[output].bytes(at, from.len())?.copy_from(from);
        Ok(())
    }
}
