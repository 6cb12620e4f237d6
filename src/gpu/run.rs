//! A program on the caller's arrays: upload, record, download.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::executor::{Executor, Range, replaced_by};
use super::memory::{Lease, STORAGE};
use super::task::flush;
use super::{Arrays, Gpu, Piece, Program, Purpose, Scopes, Signal, Slices, Task, zeroed};
use crate::error::{Error, Result};
use crate::plan::{self, Plan, Slot};
use crate::request::{Input, Op, Output, Request};

/// An output comes back in about this many pieces, so that one is copied out while the next maps.
const PIECES: u64 = 8;
const MIN_PIECE_BYTES: u64 = 1 << 20;
const MAX_PIECE_BYTES: u64 = 8 << 20;

type Verdict = Task<'static, Result<()>>;

const READBACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

impl Gpu {
    /// Runs a whole program, and writes the request's outputs.
    pub async fn run(
        self: &Arc<Self>,
        request: &Request,
        program: Program,
        purpose: Purpose,
        arrays: &mut dyn Arrays,
    ) -> Result<()> {
        let steps = 0..program.plan.steps.len();
        let mut run = Run::start(self, request, program, purpose, arrays).await?;
        if let Op::Quantiles { .. } = request.op {
            let bytes = run.plan().outputs.first().map_or(0, |(_, bytes)| *bytes);
            let mut words = zeroed::<u32>(bytes.div_ceil(4))?;
            let outputs = vec![(Output::Quantiles, bytemuck::cast_slice_mut(&mut words))];
            run.advance(steps, &mut Slices::new(&*self.host, Vec::new(), outputs)).await?;
            let mut quantiles = zeroed::<f64>(request.output_length())?;
            plan::finish_quantiles(request, &words, &mut quantiles);
            arrays.open_outputs()?;
            arrays.write(Output::Quantiles, 0, bytemuck::cast_slice(&quantiles))?;
        } else {
            run.advance(steps, arrays).await?;
        }
        run.lease.recycle();
        Ok(())
    }
}

/// A piece of an output, and the buffer through which it is read.
struct Readback {
    output: Output,
    source: wgpu::Buffer,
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
pub(crate) struct Run {
    executor: Executor,
    groups: Vec<wgpu::BindGroup>,
    readbacks: Vec<Readback>,
    /// What the device says of the set-up. It is awaited only once the work is submitted too.
    verdicts: Vec<Verdict>,
    lease: Lease,
}

impl Run {
    /// Waits for room in the budget, and uploads the inputs that the program reads.
    pub async fn start(
        gpu: &Arc<Gpu>,
        request: &Request,
        program: Program,
        purpose: Purpose,
        arrays: &mut dyn Arrays,
    ) -> Result<Self> {
        let plan = &program.plan;
        let is_read = |input| plan.steps.iter().any(|step| step.bindings.contains(&Some(input)));
        let mut inputs = request.inputs();
        inputs.retain(|&(input, bytes)| bytes > 0 && is_read(Slot::Input(input)));
        let in_place = matches!(request.op, Op::Sort { .. });
        let uploads: u64 = inputs.iter().map(|(_, bytes)| bytes).sum();
        let copies =
            |output| if in_place && replaced_by(Slot::Output(output)).is_some() { 1 } else { 2 };
        let outputs: u64 = plan.outputs.iter().map(|&(output, bytes)| copies(output) * bytes).sum();
        let lease =
            gpu.lease(purpose, uploads + outputs + plan.scratch.iter().sum::<u64>()).await?;
        let (ranges, uploaded) = upload(&lease, &inputs, arrays)?;
        // The GPU takes in the upload while we set up the rest.
        flush().await;
        Ok(Self::set_up(lease, program, ranges, in_place, uploaded))
    }

    fn set_up(
        lease: Lease,
        program: Program,
        mut ranges: Vec<Range>,
        in_place: bool,
        uploaded: Verdict,
    ) -> Self {
        let scopes = Scopes::push(&lease.gpu.device);
        let mut readbacks = Vec::new();
        for &(output, bytes) in &program.plan.outputs {
            let replaced = replaced_by(Slot::Output(output)).filter(|_| in_place);
            let source = match ranges.iter().find(|range| Some(range.slot) == replaced) {
                Some(input) => input.buffer.clone(),
                None => lease.take(bytes, STORAGE),
            };
            let piece =
                (bytes / PIECES).next_power_of_two().clamp(MIN_PIECE_BYTES, MAX_PIECE_BYTES);
            for at in (0..bytes.div_ceil(piece)).map(|number| number * piece) {
                let bytes = piece.min(bytes - at);
                let buffer = lease.take(bytes, READBACK);
                readbacks.push(Readback { output, source: source.clone(), at, bytes, buffer });
            }
            ranges.push(Range::new(Slot::Output(output), source, 0, bytes));
        }
        let scratch = Executor::take_scratch(&lease, &[&program.plan]);
        let executor = Executor::new(&lease, program, &scratch);
        let groups = executor.bindings(&ranges).into_iter().map(|step| lease.bind(step)).collect();
        Self { executor, groups, readbacks, verdicts: vec![uploaded, scopes.pop()], lease }
    }

    pub fn plan(&self) -> &Plan {
        &self.executor.program.plan
    }

    /// Runs some steps, and downloads the outputs as they then are. After an error, drop the run.
    pub async fn advance(
        &mut self,
        steps: std::ops::Range<usize>,
        arrays: &mut dyn Arrays,
    ) -> Result<()> {
        let gpu = self.lease.gpu.clone();
        gpu.check_alive()?;
        let (verdict, maps) = self.submit(steps);
        let fresh = arrays.outputs_are_fresh();
        if fresh {
            // New memory is slow to get, so the GPU must have started by then.
            flush().await;
            arrays.open_outputs()?;
        }
        for verdict in std::mem::take(&mut self.verdicts).into_iter().chain([verdict]) {
            gpu.until_ended(verdict).await?;
        }
        for (at, mapped) in maps.iter().enumerate() {
            if gpu.until_ended(Box::pin(mapped.wait())).await.is_err() {
                return gpu.explain_failed_map().await;
            }
            if fresh {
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

    fn submit(&self, steps: std::ops::Range<usize>) -> (Verdict, Vec<Signal>) {
        let gpu = &self.lease.gpu;
        let scopes = Scopes::push(&gpu.device);
        let submits = self.plan().submits(steps);
        for (at, steps) in submits.iter().enumerate() {
            let label = Some("wgsort");
            let mut encoder =
                gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            self.executor.record(&mut encoder, &self.groups, steps.clone());
            if at + 1 == submits.len() {
                for Readback { source, at, bytes, buffer, .. } in &self.readbacks {
                    encoder.copy_buffer_to_buffer(
                        source,
                        *at,
                        buffer,
                        0,
                        bytes.next_multiple_of(4),
                    );
                }
            }
            gpu.queue.submit([encoder.finish()]);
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
        let verdict = scopes.pop();
        gpu.host.poll(&gpu.device);
        (verdict, maps)
    }

    fn copy_out(&self, pieces: std::ops::Range<usize>, arrays: &mut dyn Arrays) -> Result<()> {
        let readbacks = &self.readbacks[pieces];
        self.lease.gpu.reading(&mut || {
            self.lease.check_whole()?;
            arrays.download(&readbacks.iter().map(Readback::piece).collect::<Vec<_>>())?;
            readbacks.iter().for_each(|readback| readback.buffer.unmap());
            Ok(())
        })
    }
}

fn upload(
    lease: &Lease,
    inputs: &[(Input, u64)],
    arrays: &mut dyn Arrays,
) -> Result<(Vec<Range>, Verdict)> {
    let device = &lease.gpu.device;
    let scopes = Scopes::push(device);
    let mut ranges = Vec::new();
    for &(input, bytes) in inputs {
        let buffer = lease.take(bytes, STORAGE);
        arrays.upload(input, device, &buffer)?;
        ranges.push(Range::new(Slot::Input(input), buffer, 0, bytes));
    }
    Ok((ranges, scopes.pop()))
}
