//! The binding of a prepared job.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

use super::arrays::split_out;
use super::backend::Device;
use super::fields::Fields;
use super::value::{Thrown, has_method, show};
use crate::data::Output;
use crate::gpu::{self, Bound, Role};

/// Enough for the buffers of several frames in flight, and few enough to search one by one.
const REMEMBERED_BUFFERS: usize = 64;

const INPUTS: [&str; 5] = ["keys", "values", "needles", "offsets", "count"];

/// The app's buffers with their wrappers, the latest last. The engine knows a buffer by its
/// wrapper, so keeping these lets it see overlaps and reuse its bind groups.
type Wrappers = Vec<(JsValue, wgpu::Buffer)>;

/// What `sorter.prepare` resolves to.
#[wasm_bindgen]
pub struct Job {
    prepared: gpu::Job,
    device: wgpu::Device,
    wrappers: Cell<Wrappers>,
}

impl Job {
    pub(super) fn new(prepared: gpu::Job) -> Self {
        Self { device: prepared.device().clone(), prepared, wrappers: Cell::default() }
    }

    /// Reads a `GPUBuffer` or a `{ buffer, offset }`.
    fn range(
        &self,
        wrappers: &mut Wrappers,
        name: &str,
        range: JsValue,
    ) -> Thrown<(wgpu::Buffer, f64)> {
        let is_buffer = |value: &JsValue| has_method(value, "mapAsync");
        let (buffer, offset) = if is_buffer(&range) {
            (range, 0.0)
        } else {
            let mut fields = Fields::new(name, range, "a GPUBuffer or { buffer, offset }")?;
            let (buffer, offset) = (fields.value("buffer")?, fields.number("offset")?);
            if !is_buffer(&buffer) {
                throw!(
                    InvalidArgument,
                    "{name}.buffer is {}, but must be a GPUBuffer",
                    show(&buffer)
                );
            }
            fields.finish()?;
            (buffer, offset.unwrap_or(0.0))
        };
        let wrapper = match wrappers.iter().rposition(|(known, _)| *known == buffer) {
            Some(at) => wrappers.remove(at).1,
            None => Device::adopt_buffer(&self.device, &buffer)?,
        };
        if wrappers.len() == REMEMBERED_BUFFERS {
            wrappers.remove(0);
        }
        wrappers.push((buffer, wrapper.clone()));
        Ok((wrapper, offset))
    }
}

#[wasm_bindgen]
impl Job {
    /// Records the job into the app's `GPUCommandEncoder`.
    pub fn encode(&self, encoder: JsValue, buffers: JsValue) -> Result<(), JsValue> {
        if !has_method(&encoder, "beginComputePass") {
            let shown = show(&encoder);
            throw!(InvalidArgument, "encoder is {shown}, but must be a GPUCommandEncoder");
        }
        let mut fields = Fields::new("buffers", buffers, "an object such as { keys, out }")?;
        let mut given = Vec::new();
        for name in INPUTS {
            given.extend(
                fields.given(name)?.map(|range| (Role::Input(name), name.to_owned(), range)),
            );
        }
        let outputs = match &self.prepared.outputs[..] {
            [others @ .., last] if last.name == Output::VISIBLE => others,
            all => all,
        };
        for (output, (name, range)) in outputs.iter().zip(split_out(outputs, fields.value("out")?)?)
        {
            given.push((Role::Output(output.name), name, range));
        }
        let visible = fields.given(Output::VISIBLE)?;
        given.extend(visible.map(|range| (Role::VISIBLE, Output::VISIBLE.to_owned(), range)));
        fields.finish()?;

        // A failure drops the wrappers, and with them any bind group that could not be made.
        let mut wrappers = self.wrappers.take();
        let mut ranges = Vec::new();
        for (role, name, range) in &given {
            ranges.push((*role, name, self.range(&mut wrappers, name, range.clone())?));
        }
        let bound: Vec<_> = (ranges.iter())
            .map(|&(role, name, (ref buffer, offset))| Bound { role, name, buffer, offset })
            .collect();
        let encoded =
            self.prepared.encode(&mut Device::adopt_encoder(&self.device, encoder), &bound);
        encoded.and(Device::check_exceptions(&self.device))?;
        self.wrappers.set(wrappers);
        Ok(())
    }

    /// Releases the job's buffers.
    pub fn destroy(&self) {
        self.wrappers.take();
        self.prepared.destroy();
    }
}
