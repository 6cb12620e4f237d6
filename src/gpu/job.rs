//! A program on the caller's buffers, recorded into the caller's encoder.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::bindings::{ALIGNMENT, Range, Ranges};
use super::memory::{Lease, Memory, Owner};
use super::pipelines::Program;
use super::recording::Recording;
use super::scopes::{Errors, Scopes};
use crate::data::{Content, Input, Output};
use crate::error::{Result, Shown, refuse};
use crate::task::lock;

/// How many sets of buffers keep their bind groups, which in turn keep those buffers alive.
const CACHED_GROUPS: usize = 16;

/// An input or an output, by its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Input(&'static str),
    Output(&'static str),
}

impl Role {
    pub const VISIBLE: Self = Self::Output(Output::VISIBLE);
}

/// One of the caller's buffers, not yet checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound<'a> {
    pub role: Role,
    /// What the caller calls it.
    pub name: &'a str,
    pub buffer: &'a wgpu::Buffer,
    pub offset: f64,
}

struct Groups {
    ranges: Ranges,
    groups: Vec<wgpu::BindGroup>,
}

pub(crate) struct Job {
    pub outputs: Vec<Output>,
    /// Those of the last recording.
    inputs: Vec<Input>,
    /// The second, which only a flat row has, takes a count as one more input.
    recordings: Vec<Recording>,
    /// The least recently used first.
    cache: Mutex<Vec<Arc<Groups>>>,
    destroyed: AtomicBool,
    lease: Lease,
}

impl Job {
    pub async fn new(
        memory: &Arc<Memory>,
        inputs: Vec<Input>,
        outputs: Vec<Output>,
        programs: Vec<Program>,
    ) -> Result<Self> {
        let lease = memory.lease(Owner::App, 0).await?;
        let (recordings, errors) = allocate(&lease, programs);
        lease.device().until_ended(errors).await?;
        Ok(Self {
            outputs,
            inputs,
            recordings,
            cache: Mutex::default(),
            destroyed: false.into(),
            lease,
        })
    }

    /// Records nothing unless every check passes.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, given: &[Bound<'_>]) -> Result<()> {
        if self.destroyed.load(Ordering::Relaxed) {
            refuse!(Destroyed, "the job was destroyed: prepare a new one");
        }
        self.lease.device().check_alive()?;
        let ranges = self.check(given)?;
        let has_all = ranges.inputs.iter().all(Option::is_some);
        let recording = &self.recordings[if has_all { self.recordings.len() - 1 } else { 0 }];
        let groups = &self.bind(recording, ranges).groups;
        recording.record(encoder, groups, 0..groups.len());
        Ok(())
    }

    pub fn destroy(&self) {
        self.destroyed.store(true, Ordering::Relaxed);
        lock(&self.cache).clear();
        self.lease.destroy();
    }

    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn device(&self) -> &wgpu::Device {
        &self.lease.device().raw
    }

    fn bind(&self, recording: &Recording, ranges: Ranges) -> Arc<Groups> {
        let mut cache = lock(&self.cache);
        let cached = cache.iter().position(|it| it.ranges == ranges).map(|at| cache.remove(at));
        drop(cache);
        let groups = cached.unwrap_or_else(|| {
            let steps = recording.bindings(&ranges);
            let groups = steps.iter().map(|step| step.create_group(&self.lease.device().raw));
            Arc::new(Groups { groups: groups.collect(), ranges })
        });
        let mut cache = lock(&self.cache);
        if cache.len() >= CACHED_GROUPS {
            cache.remove(0);
        }
        cache.push(groups.clone());
        groups
    }

    fn check(&self, given: &[Bound<'_>]) -> Result<Ranges> {
        let find = |role| given.iter().position(|bound| bound.role == role);
        let inputs: Vec<_> = self.inputs.iter().map(|it| find(Role::Input(it.name))).collect();
        let outputs: Vec<_> = self.outputs.iter().map(|it| find(Role::Output(it.name))).collect();
        let is_missing = |(input, at): &(&Input, &Option<usize>)| {
            at.is_none() && input.content != Content::Count
        };
        if let Some((input, _)) = self.inputs.iter().zip(&inputs).find(is_missing) {
            refuse!(InvalidArgument, "this job needs a buffer for {}", input.name);
        }
        if let Some(at) = outputs.iter().position(Option::is_none) {
            if self.outputs[at].name == Output::VISIBLE {
                refuse!(
                    InvalidArgument,
                    "visible is missing, but a job with cull needs a u32 for the number of keys \
                     that are left"
                );
            }
            refuse!(
                InvalidArgument,
                "this job needs a buffer for the {} that it puts out",
                self.outputs[at].name
            );
        }
        let replaces = |output, input| {
            let mut outputs = self.outputs.iter().zip(&outputs);
            outputs.any(|(it, at)| {
                *at == Some(output) && it.replaces.and_then(|it| inputs[it]) == Some(input)
            })
        };
        let mut ranges: Vec<Range> = Vec::with_capacity(given.len());
        for (at, bound) in given.iter().enumerate() {
            let range = self.check_one(bound)?;
            for (other, earlier) in ranges.iter().enumerate() {
                // No step binds `visible` with another of these, so only its own bytes matter.
                let is_exact = [bound.role, given[other].role].contains(&Role::VISIBLE);
                let start = |it: &Range| if is_exact { it.offset } else { it.start() };
                let overlaps = range.buffer == earlier.buffer
                    && start(&range).max(start(earlier)) < range.end().min(earlier.end());
                if overlaps
                    && !(range.starts_with(earlier) && (replaces(at, other) || replaces(other, at)))
                {
                    let show = |it: &Range| format!("(bytes {} to {})", start(it), it.end());
                    refuse!(
                        OutOfRange,
                        "{} {} overlaps {} {}: only the output of a sort may, by being exactly \
                         the input that it replaces",
                        bound.name,
                        show(&range),
                        given[other].name,
                        show(earlier)
                    );
                }
            }
            ranges.push(range);
        }
        let ranges = |found: &[Option<usize>]| {
            found.iter().map(|at| at.map(|at| ranges[at].clone())).collect()
        };
        Ok(Ranges { inputs: ranges(&inputs), outputs: ranges(&outputs) })
    }

    fn check_one(&self, &Bound { role, name, buffer, offset }: &Bound<'_>) -> Result<Range> {
        let (is_count, is_visible) = (role == Role::Input("count"), role == Role::VISIBLE);
        let array = match role {
            Role::Input(name) => self.inputs.iter().find(|it| it.name == name).map(|it| it.array),
            Role::Output(name) => self.outputs.iter().find(|it| it.name == name).map(|it| it.array),
        };
        let bytes = match array {
            Some(array) => array.bytes().next_multiple_of(4),
            None if is_count => {
                refuse!(InvalidArgument, "count applies only to a job over one flat row")
            }
            None if is_visible => {
                refuse!(InvalidArgument, "visible applies only to a job prepared with cull")
            }
            None => refuse!(InvalidArgument, "{name} does not apply to this job: leave it out"),
        };
        if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            refuse!(InvalidArgument, "{name} is a buffer without STORAGE usage, but must have it");
        }
        let (at, alignment) = (offset as u64, if is_count || is_visible { 4 } else { ALIGNMENT });
        if at as f64 != offset || !at.is_multiple_of(alignment) {
            let offset = Shown(offset);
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
        Ok(Range::new(buffer, at, bytes))
    }
}

impl Drop for Job {
    // The last recording may not have been submitted yet.
    fn drop(&mut self) {
        self.lease.abandon();
    }
}

fn allocate(lease: &Lease, programs: Vec<Program>) -> (Vec<Recording>, Errors) {
    let scopes = Scopes::push(&lease.device().raw);
    let plans: Vec<_> = programs.iter().map(|program| &program.plan).collect();
    let scratch = Recording::take_scratch(lease, &plans);
    let recordings = programs.into_iter().map(|program| Recording::new(lease, program, &scratch));
    (recordings.collect(), scopes.pop())
}
