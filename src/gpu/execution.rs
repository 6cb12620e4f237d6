//! A program on the caller's arrays: upload, record, download.

use std::sync::Arc;

use futures_lite::future::yield_now;
use wgpu::BufferUsages;

use super::bindings::{Range, Ranges};
use super::memory::{Lease, Memory, Owner, STORAGE};
use super::pipelines::Program;
use super::recording::Recording;
use super::scopes::{Errors, Scopes};
use super::slices::Slices;
use super::transfers::{Piece, Transfers};
use super::turns::Turns;
use super::upload::upload;
use crate::data::{Scratch, cut_bytes};
use crate::error::{Error, Result};
use crate::plan::{Finish, Plan, Slot, Written};
use crate::task::Signal;

/// An output comes back in about this many pieces, so that one is copied out while the next maps.
const PIECES: u64 = 8;
const MIN_PIECE_BYTES: u64 = 1 << 20;
const MAX_PIECE_BYTES: u64 = 8 << 20;
/// These take a few milliseconds at most, after which the event loop can have a turn.
const FINISHED_BYTES: usize = 256 << 10;

const READBACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// Runs a whole program, and writes its outputs.
pub(crate) async fn execute(
    memory: &Arc<Memory>,
    mut program: Program,
    owner: Owner,
    arrays: &mut dyn Transfers,
    turns: &mut Turns<'_>,
) -> Result<()> {
    let (steps, finish) = (0..program.plan.steps.len(), program.plan.finish.take());
    let mut execution = Execution::start(memory, program, owner, arrays, turns).await?;
    let host = execution.lease.device().host.clone();
    if let Some(Finish { bytes, make }) = finish {
        let (mut written, mut part) = (Scratch::default(), Scratch::default());
        let written = written.take(execution.plan().outputs[0].bytes as usize)?;
        let part = part.take(bytes.min(FINISHED_BYTES))?;
        execution
            .advance(steps, &mut Slices::new(&*host, Vec::new(), vec![written]), turns)
            .await?;
        arrays.open_outputs()?;
        for start in (0..bytes).step_by(FINISHED_BYTES) {
            if arrays.outputs_are_fresh() {
                turns.offer().await;
            }
            let part = &mut part[..FINISHED_BYTES.min(bytes - start)];
            make(written, start, part);
            arrays.write(0, start, part)?;
        }
    } else if execution.plan().has_cut_outputs() {
        let mut count = [0; 4];
        execution
            .advance(steps, &mut Slices::new(&*host, Vec::new(), vec![&mut count]), turns)
            .await?;
        execution.read_back(Some(&count));
        execution.advance(0..0, arrays, turns).await?;
    } else {
        execution.advance(steps, arrays, turns).await?;
    }
    execution.lease.recycle();
    Ok(())
}

/// A piece of an output, and the buffer through which it is read.
struct Readback {
    output: usize,
    at: u64,
    bytes: u64,
    buffer: wgpu::Buffer,
}

impl Readback {
    fn words(&self) -> wgpu::BufferSlice<'_> {
        self.buffer.slice(..self.bytes.next_multiple_of(4))
    }

    fn piece(&self) -> Piece<'_> {
        let (at, bytes) = (self.at as usize, self.bytes as usize);
        Piece { output: self.output, at, bytes, mapped: self.words() }
    }
}

/// A program whose inputs are on their way to the GPU.
pub(crate) struct Execution {
    recording: Recording,
    groups: Vec<wgpu::BindGroup>,
    outputs: Vec<wgpu::Buffer>,
    readbacks: Vec<Readback>,
    /// What the device says of the set-up. It is awaited only once the work is submitted too.
    scope_errors: Vec<Errors>,
    lease: Lease,
}

impl Execution {
    /// Waits for room in the budget, and uploads the inputs that the program reads.
    pub async fn start(
        memory: &Arc<Memory>,
        program: Program,
        owner: Owner,
        arrays: &mut dyn Transfers,
        turns: &mut Turns<'_>,
    ) -> Result<Self> {
        let plan = &program.plan;
        // A probe checks the gaps of its outputs, also where they replace an input that no step reads.
        let mut uploads =
            if plan.is_probe { plan.inputs.clone() } else { vec![0; plan.inputs.len()] };
        for (_, slot) in plan.steps.iter().flat_map(|step| &step.bindings) {
            if let Slot::Input(at) = *slot {
                uploads[at] = plan.inputs[at];
            }
        }
        program.residents.iter().for_each(|(at, _)| uploads[*at] = 0);
        let with_readback =
            |it: &Written| if it.replaces.is_some() { it.bytes } else { 2 * it.bytes };
        let outputs: u64 = plan.outputs.iter().map(with_readback).sum();
        let lease =
            memory.lease(owner, uploads.iter().chain(&plan.scratch).sum::<u64>() + outputs).await?;
        let (ranges, uploaded) = upload(&lease, &uploads, arrays, turns).await?;
        Ok(Self::set_up(lease, program, ranges, uploaded))
    }

    fn set_up(
        lease: Lease,
        program: Program,
        mut ranges: Ranges,
        mut scope_errors: Vec<Errors>,
    ) -> Self {
        let scopes = Scopes::push(&lease.device().raw);
        let mut outputs = Vec::new();
        for &Written { bytes, replaces, .. } in &program.plan.outputs {
            let output = match replaces.and_then(|input| ranges.inputs[input].as_ref()) {
                Some(input) => input.buffer.clone(),
                None => lease.take(bytes, STORAGE),
            };
            ranges.outputs.push(Some(Range::new(outputs.push_mut(output), 0, bytes)));
        }
        // Only now, so that no output takes their place.
        for (at, resident) in &program.residents {
            ranges.inputs[*at] = resident.range.clone();
        }
        let scratch = Recording::take_scratch(&lease, &[&program.plan]);
        let recording = Recording::new(&lease, program, &scratch);
        let groups = recording.bindings(&ranges).into_iter().map(|step| lease.bind(step)).collect();
        scope_errors.push(scopes.pop());
        let mut execution =
            Self { recording, groups, outputs, readbacks: Vec::new(), scope_errors, lease };
        execution.read_back(None);
        execution
    }

    /// Chooses what `advance` downloads. Where outputs are cut, that is their count until it is known.
    fn read_back(&mut self, count: Option<&[u8]>) {
        let (plan, scopes) = (&self.recording.program.plan, Scopes::push(&self.lease.device().raw));
        let wanted = if count.is_none() && plan.has_cut_outputs() { 1 } else { usize::MAX };
        self.readbacks.clear();
        for (output, written) in plan.outputs.iter().enumerate().take(wanted) {
            let count = count.filter(|_| written.is_cut);
            let bytes = count.map_or(written.bytes, |count| cut_bytes(written.bytes, count));
            let piece =
                (bytes / PIECES).next_power_of_two().clamp(MIN_PIECE_BYTES, MAX_PIECE_BYTES);
            for at in (0..bytes.div_ceil(piece)).map(|number| number * piece) {
                let bytes = piece.min(bytes - at);
                self.readbacks.push(Readback {
                    output,
                    at,
                    bytes,
                    buffer: self.lease.take(bytes, READBACK),
                });
            }
        }
        self.scope_errors.push(scopes.pop());
    }

    pub fn plan(&self) -> &Plan {
        &self.recording.program.plan
    }

    /// Runs some steps, and downloads the outputs as they then are. After an error, drop it.
    pub async fn advance(
        &mut self,
        steps: std::ops::Range<usize>,
        arrays: &mut dyn Transfers,
        turns: &mut Turns<'_>,
    ) -> Result<()> {
        let device = self.lease.device().clone();
        device.check_alive()?;
        let (errors, maps) = self.submit(steps);
        let fresh = arrays.outputs_are_fresh();
        if fresh {
            // New memory is slow to get, so the GPU must have started by then.
            yield_now().await;
            arrays.open_outputs()?;
            for readback in &self.readbacks {
                turns.offer().await;
                arrays.fault_in(&readback.piece())?;
            }
        }
        for errors in std::mem::take(&mut self.scope_errors).into_iter().chain([errors]) {
            device.until_ended(errors).await?;
        }
        turns.note_wait();
        for (at, mapped) in maps.iter().enumerate() {
            if device.until_ended(Box::pin(mapped.wait())).await.is_err() {
                return device.explain_failed_map().await;
            }
            if fresh {
                // Several pieces may have been mapped in one turn.
                if at > 0 {
                    turns.offer().await;
                }
                self.copy_out(at..at + 1, arrays)?;
            }
        }
        if !fresh {
            // Every piece is mapped, so no fault can leave the caller's arrays half written.
            arrays.open_outputs()?;
            self.copy_out(0..maps.len(), arrays)?;
        }
        Ok(())
    }

    fn submit(&self, steps: std::ops::Range<usize>) -> (Errors, Vec<Signal>) {
        let device = self.lease.device();
        let scopes = Scopes::push(&device.raw);
        let submits = self.plan().submits(steps);
        for (at, steps) in submits.iter().enumerate() {
            let label = Some("wgsort");
            let mut encoder =
                device.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            self.recording.record(&mut encoder, &self.groups, steps.clone());
            if at + 1 == submits.len() {
                for Readback { output, at, bytes, buffer } in &self.readbacks {
                    encoder.copy_buffer_to_buffer(
                        &self.outputs[*output],
                        *at,
                        buffer,
                        0,
                        bytes.next_multiple_of(4),
                    );
                }
            }
            device.queue.submit([encoder.finish()]);
        }
        let map = |readback: &Readback| {
            let mapped = Signal::default();
            let signal = mapped.clone();
            readback.words().map_async(wgpu::MapMode::Read, move |outcome| {
                signal.settle(outcome.map_err(|_| Error::GpuFault(String::new())));
            });
            mapped
        };
        let maps = self.readbacks.iter().map(map).collect();
        let errors = scopes.pop();
        device.host.poll(&device.raw);
        (errors, maps)
    }

    fn copy_out(&self, pieces: std::ops::Range<usize>, arrays: &mut dyn Transfers) -> Result<()> {
        let readbacks = &self.readbacks[pieces];
        self.lease.memory.reading(&mut || {
            self.lease.check_whole()?;
            arrays.download(&readbacks.iter().map(Readback::piece).collect::<Vec<_>>())?;
            readbacks.iter().for_each(|readback| readback.buffer.unmap());
            Ok(())
        })
    }
}
