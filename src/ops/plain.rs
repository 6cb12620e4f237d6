//! A call on plain keys, which is all that the engine runs.

use wgsort_core::ops::OnCpu;

use super::arguments::Arguments;
use super::call::Found;
use super::request::{Request, Signature};
use crate::columns::Buffer;
use crate::data::Scratch;
use crate::error::Result;
use crate::task::{Shareable, Task};

pub(crate) struct PlainCall<'a> {
    #[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
    pub signature: &'static Signature,
    pub arguments: Arguments,
    pub request: Request,
    pub inputs: Vec<Buffer<'a>>,
}

/// The way from a call on columns to its sorter.
pub(crate) trait Runner: Shareable {
    /// Runs it on the side that the sorter picks.
    fn run<'a>(&'a self, call: &'a PlainCall<'a>) -> Task<'a, Found<'static>>;

    /// Whether a call on kept inputs would now run on the GPU. If it could pay there, it is made ready.
    fn warm(&self, call: &PlainCall) -> bool;
}

impl<'a> PlainCall<'a> {
    pub(super) fn new(
        signature: &'static Signature,
        arguments: Arguments,
        inputs: Vec<Buffer<'a>>,
    ) -> Result<Self> {
        let mut request = signature.request(&arguments)?;
        request.inputs.iter_mut().zip(&inputs).for_each(|(input, buffer)| input.kept = buffer.kept);
        Ok(Self { signature, arguments, request, inputs })
    }

    pub async fn run_on_cpu(&self) -> Found<'static> {
        let mut loaded = Vec::new();
        for (input, buffer) in self.request.inputs.iter().zip(&self.inputs) {
            loaded.push(buffer.checked(input.content).await?);
        }
        let inputs: Vec<_> = loaded.iter().map(Buffer::bytes).collect();
        let mut room = Vec::new();
        let mut outputs = self.outputs_in(&mut room)?;
        if !self.request.is_empty() {
            self.request
                .start_on_cpu(OnCpu {
                    rows: self.request.rows,
                    inputs: &inputs,
                    outputs: &mut outputs,
                    stream: None,
                })?
                .await?;
        }
        Ok(self.results(room))
    }

    /// Makes room for each output.
    pub fn outputs_in<'b>(&self, room: &'b mut Vec<Scratch>) -> Result<Vec<&'b mut [u8]>> {
        room.resize_with(self.request.outputs.len(), Scratch::default);
        let take = |(scratch, output): (&'b mut Scratch, &crate::data::Output)| {
            let bytes = scratch.take(output.array.bytes() as usize)?;
            // Nothing will write the count of an empty table's runs.
            if self.request.is_empty() {
                bytes.fill(0);
            }
            Ok(bytes)
        };
        room.iter_mut().zip(&self.request.outputs).map(take).collect()
    }

    /// The outputs that were written there.
    pub fn results(&self, room: Vec<Scratch>) -> Vec<Buffer<'static>> {
        let arrays = self.request.outputs.iter().map(|output| output.array);
        arrays
            .zip(room)
            .map(|(array, room)| Buffer::owned(array.dtype, array.length as usize, room))
            .collect()
    }
}
