//! A program on the caller's buffers, recorded into the caller's encoder.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::executor::{ALIGNMENT, Executor, Range, replaced_by};
use super::memory::Lease;
use super::{Gpu, Program, Purpose, Scopes, Task, lock};
use crate::error::{Number, Result, refuse};
use crate::plan::Slot;
use crate::request::{Input, Op, Output, Request};

/// How many sets of buffers keep their bind groups, which in turn keep those buffers alive.
const CACHED_BINDINGS: usize = 16;

const COUNT: Slot = Slot::Input(Input::Count);

/// One of the caller's buffers, not yet checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound<'a> {
    pub slot: Slot,
    /// What the caller calls it.
    pub name: &'static str,
    pub buffer: &'a wgpu::Buffer,
    pub offset: f64,
}

struct Binding {
    ranges: Vec<Range>,
    groups: Vec<wgpu::BindGroup>,
}

pub(crate) struct Job {
    request: Request,
    /// Every slot that `encode` needs, with its size in bytes.
    slots: Vec<(Slot, u64)>,
    /// The second, which only a flat row has, reads its length from a count.
    executors: Vec<Executor>,
    /// The least recently used first.
    bindings: Mutex<Vec<Arc<Binding>>>,
    destroyed: AtomicBool,
    lease: Lease,
}

impl Job {
    /// `programs` are that of the request and, for a flat row, that of its counted twin.
    pub async fn new(gpu: &Arc<Gpu>, request: Request, programs: Vec<Program>) -> Result<Self> {
        let lease = gpu.lease(Purpose::Held, 0).await?;
        let (executors, verdict) = allocate(&lease, programs);
        gpu.until_ended(verdict).await?;
        let inputs = request.inputs().into_iter().map(|(it, bytes)| (Slot::Input(it), bytes));
        let outputs = request.outputs().into_iter().map(|(it, bytes)| (Slot::Output(it), bytes));
        let (slots, bindings, destroyed) =
            (inputs.chain(outputs).collect(), Mutex::default(), false.into());
        Ok(Self { request, slots, executors, bindings, destroyed, lease })
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn device(&self) -> &wgpu::Device {
        &self.lease.gpu.device
    }

    /// Records nothing unless every check passes.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, given: &[Bound<'_>]) -> Result<()> {
        if self.destroyed.load(Ordering::Relaxed) {
            refuse!(Destroyed, "the job was destroyed: prepare a new one");
        }
        self.lease.gpu.check_alive()?;
        let ranges = self.check(given)?;
        let executor = &self.executors[usize::from(given.iter().any(|it| it.slot == COUNT))];
        let binding = self.bind(executor, ranges);
        executor.record(encoder, &binding.groups, 0..binding.groups.len());
        Ok(())
    }

    pub fn destroy(&self) {
        self.destroyed.store(true, Ordering::Relaxed);
        lock(&self.bindings).clear();
        self.lease.destroy();
    }

    fn bind(&self, executor: &Executor, ranges: Vec<Range>) -> Arc<Binding> {
        let mut bindings = lock(&self.bindings);
        let cached =
            bindings.iter().position(|it| it.ranges == ranges).map(|at| bindings.remove(at));
        drop(bindings);
        let binding = cached.unwrap_or_else(|| {
            let steps = executor.bindings(&ranges);
            let groups = steps.iter().map(|step| step.create_group(&self.lease.gpu)).collect();
            Arc::new(Binding { groups, ranges })
        });
        let mut bindings = lock(&self.bindings);
        if bindings.len() >= CACHED_BINDINGS {
            bindings.remove(0);
        }
        bindings.push(binding.clone());
        binding
    }

    fn check(&self, given: &[Bound<'_>]) -> Result<Vec<Range>> {
        for (slot, _) in &self.slots {
            if !given.iter().any(|bound| bound.slot == *slot) {
                refuse!(InvalidArgument, "this job needs a buffer for {}", describe(*slot));
            }
        }
        let is_sort = matches!(self.request.op, Op::Sort { .. });
        let replaces =
            |a: &Range, b: &Range| replaced_by(a.slot) == Some(b.slot) && a.starts_with(b);
        let mut ranges: Vec<Range> = Vec::with_capacity(given.len());
        for bound in given {
            let range = self.check_one(bound)?;
            for (other, earlier) in given.iter().zip(&ranges) {
                let overlaps = range.buffer == earlier.buffer
                    && range.start().max(earlier.start()) < range.end().min(earlier.end());
                if overlaps
                    && !(is_sort && (replaces(&range, earlier) || replaces(earlier, &range)))
                {
                    let show = |it: &Range| format!("(bytes {} to {})", it.start(), it.end());
                    refuse!(
                        OutOfRange,
                        "{} {} overlaps {} {}: only the output of a sort may, by being exactly \
                         the input that it replaces",
                        bound.name,
                        show(&range),
                        other.name,
                        show(earlier)
                    );
                }
            }
            ranges.push(range);
        }
        Ok(ranges)
    }

    fn check_one(&self, &Bound { slot, name, buffer, offset }: &Bound<'_>) -> Result<Range> {
        let (bytes, alignment) = match self.slots.iter().find(|(needed, _)| *needed == slot) {
            Some(&(_, bytes)) => (bytes.next_multiple_of(4), ALIGNMENT),
            None if slot == COUNT && self.executors.len() > 1 => (4, 4),
            None if slot == COUNT => {
                refuse!(InvalidArgument, "count applies only to a job over one flat row")
            }
            None => refuse!(InvalidArgument, "{name} does not apply to this job: leave it out"),
        };
        if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            refuse!(InvalidArgument, "{name} is a buffer without STORAGE usage, but must have it");
        }
        let at = offset as u64;
        if at as f64 != offset || !at.is_multiple_of(alignment) {
            let offset = Number(offset);
            refuse!(
                OutOfRange,
                "the offset of {name} is {offset}, but must be 0 or a positive multiple of {alignment}"
            );
        }
        let size = buffer.size();
        if at.saturating_add(bytes) > size {
            refuse!(
                OutOfRange,
                "{name} is a buffer of {size} bytes, but must hold {bytes} from offset {at} on"
            );
        }
        Ok(Range::new(slot, buffer.clone(), at, bytes))
    }
}

impl Drop for Job {
    // The last recording may not have been submitted yet.
    fn drop(&mut self) {
        self.lease.abandon();
    }
}

fn allocate(lease: &Lease, programs: Vec<Program>) -> (Vec<Executor>, Task<'static, Result<()>>) {
    let scopes = Scopes::push(&lease.gpu.device);
    let plans: Vec<_> = programs.iter().map(|program| &program.plan).collect();
    let scratch = Executor::take_scratch(lease, &plans);
    let executors = programs.into_iter().map(|program| Executor::new(lease, program, &scratch));
    (executors.collect(), scopes.pop())
}

fn describe(slot: Slot) -> &'static str {
    match slot {
        Slot::Input(Input::Keys) => "keys",
        Slot::Input(Input::Values) => "values",
        Slot::Input(_) => "offsets",
        Slot::Output(Output::Keys) => "the keys that it puts out",
        Slot::Output(Output::Values) => "the values that it puts out",
        _ => "the indices that it puts out",
    }
}
