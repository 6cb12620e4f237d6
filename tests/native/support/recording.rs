//! Runs prepared jobs on buffers whose every byte is checked afterwards.

use std::ops::Range;

use pollster::block_on;
use wgsort::wgpu::{self, BufferUsages, util::DeviceExt};
use wgsort::{Buffers, Job};

use super::reference::Reference;
use super::{Case, Keys, Layout, Op, Target, assert_same};

/// Fills outputs beforehand, and the space around every range.
const GUARD: u8 = 0xa5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// All ranges lie in one buffer.
    pub shared: bool,
    /// A sort's keys and values are written over its inputs.
    pub in_place: bool,
    pub count: Option<u32>,
}

#[derive(Clone)]
struct Place {
    buffer: usize,
    bytes: Range<usize>,
}

/// The buffers of one recording, and what they must hold once it has run.
pub struct Recording {
    what: String,
    buffers: Vec<wgpu::Buffer>,
    expected: Vec<Vec<u8>>,
    outputs: Vec<Place>,
}

pub fn prepare(target: &Target, case: &Case, op: Op) -> Job {
    let options = case.options(op, case.layout.spec());
    block_on(target.sorter().prepare(op.operation(), case.keys.dtype, &options))
        .unwrap_or_else(|error| panic!("preparing {op:?} of {case}\n{error:?}"))
}

/// Prepares a job, records it once for each placement, submits them together and checks each.
#[track_caller]
pub fn check_job(target: &Target, case: &Case, op: Op, placements: &[Placement]) {
    let job = prepare(target, case, op);
    let recordings = submit(target, |encoder| {
        let record = |&placement| Recording::new(target, &job, encoder, case, op, placement);
        placements.iter().map(record).collect::<Vec<_>>()
    });
    recordings.iter().for_each(|recording| recording.verify(target));
    job.destroy();
}

pub fn submit<T>(target: &Target, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    let (device, queue) = target.gpu();
    let mut encoder = device.create_command_encoder(&Default::default());
    let recorded = record(&mut encoder);
    queue.submit([encoder.finish()]);
    recorded
}

pub fn upload(target: &Target, contents: &[u8]) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
    target.gpu().0.create_buffer_init(&descriptor)
}

pub fn download(target: &Target, buffer: &wgpu::Buffer) -> Vec<u8> {
    let (device, queue) = target.gpu();
    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
        sender.send(bytes.unwrap().to_vec()).unwrap();
    });
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

impl Recording {
    pub fn new(
        target: &Target,
        job: &Job,
        encoder: &mut wgpu::CommandEncoder,
        case: &Case,
        op: Op,
        placement: Placement,
    ) -> Self {
        Self::with_offsets(target, job, encoder, case, op, placement, None)
    }

    /// Gives the GPU `wrong_offsets` in place of the case's own.
    pub fn with_offsets(
        target: &Target,
        job: &Job,
        encoder: &mut wgpu::CommandEncoder,
        case: &Case,
        op: Op,
        placement: Placement,
        wrong_offsets: Option<&[u32]>,
    ) -> Self {
        let mut contents: Vec<Vec<u8>> = Vec::new();
        let mut place = |skipped: usize, bytes: &[u8]| {
            if contents.is_empty() || !placement.shared {
                contents.push(vec![GUARD; 256]);
            }
            let (buffer, content) = (contents.len() - 1, contents.last_mut().unwrap());
            let start = content.len() + skipped;
            content.resize(start, GUARD);
            content.extend(bytes);
            content.resize((content.len() + 1).next_multiple_of(256), GUARD);
            Place { buffer, bytes: start..start + bytes.len() }
        };
        let keys = place(0, &case.keys.bytes());
        let values = case.values(op).map(|values| place(0, &values.bytes()));
        let offsets = match &case.layout {
            Layout::Ragged(own) => {
                Some(place(0, bytemuck::cast_slice(wrong_offsets.unwrap_or(own))))
            }
            Layout::Dense { .. } => None,
        };
        let count = placement.count.map(|count| place(12, &count.to_le_bytes()));
        let whole = Reference::new(case).answer(op);
        let mut output = |result: &Option<Keys>, input: Option<&Place>| {
            let blank = vec![GUARD; result.as_ref()?.bytes().len()];
            Some(input.filter(|_| placement.in_place).cloned().unwrap_or_else(|| place(0, &blank)))
        };
        let out_indices = output(&whole.indices, None);
        let out_keys = output(&whole.keys, Some(&keys));
        let out_values = output(&whole.values, values.as_ref());

        let buffers: Vec<_> = contents.iter().map(|content| upload(target, content)).collect();
        let range = |place: &Place| (&buffers[place.buffer], place.bytes.start as u64);
        let mut bound = Buffers::new(range(&keys));
        bound = values.iter().map(range).fold(bound, Buffers::values);
        bound = offsets.iter().map(range).fold(bound, Buffers::offsets);
        bound = count.iter().map(range).fold(bound, Buffers::count);
        bound = out_indices.iter().map(range).fold(bound, Buffers::out_indices);
        bound = out_keys.iter().map(range).fold(bound, Buffers::out_keys);
        bound = out_values.iter().map(range).fold(bound, Buffers::out_values);
        let what = format!("a job for {op:?}, {placement:?}, on {} of {case}", target.name);
        job.encode(encoder, &bound).unwrap_or_else(|error| panic!("{what}\n{error:?}"));

        let answer = placement.count.map_or(whole, |count| {
            let mut counted = case.clone();
            counted.keys.bits.truncate(count as usize);
            counted.layout = Layout::ragged([counted.keys.len()]);
            Reference::new(&counted).answer(op)
        });
        let outputs = [out_indices, out_keys, out_values];
        for ((_, result), place) in answer.arrays().into_iter().zip(&outputs) {
            if let (Some(result), Some(place)) = (result.map(Keys::bytes), place) {
                contents[place.buffer][place.bytes.start..][..result.len()]
                    .copy_from_slice(&result);
            }
        }
        let outputs: Vec<_> = outputs.into_iter().flatten().collect();
        let starts: Vec<_> = outputs.iter().map(|it| (it.buffer, it.bytes.start)).collect();
        let what = format!("{what}, with outputs at (buffer, byte) {starts:?}");
        Self { what, buffers, expected: contents, outputs }
    }

    #[track_caller]
    pub fn verify(&self, target: &Target) {
        self.verify_all_but(target, &[]);
    }

    #[track_caller]
    pub fn verify_outside_outputs(&self, target: &Target) {
        self.verify_all_but(target, &self.outputs);
    }

    #[track_caller]
    fn verify_all_but(&self, target: &Target, unspecified: &[Place]) {
        for (at, (buffer, want)) in self.buffers.iter().zip(&self.expected).enumerate() {
            let mut got = download(target, buffer);
            for Place { bytes, .. } in unspecified.iter().filter(|place| place.buffer == at) {
                got[bytes.clone()].copy_from_slice(&want[bytes.clone()]);
            }
            assert_same(&got, want, &format!("the bytes of buffer {at} after {}", self.what));
        }
    }
}
