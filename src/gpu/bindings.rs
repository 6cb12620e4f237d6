//! Ranges of buffers, and the bind groups made of them.

use std::num::NonZeroU64;

/// The alignment that a binding's offset needs on any device.
pub(super) const ALIGNMENT: u64 = 256;

/// Whole words of a buffer.
#[derive(Clone, PartialEq)]
pub(super) struct Range {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Range {
    pub fn new(buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> Self {
        Self { buffer: buffer.clone(), offset, size: bytes.next_multiple_of(4) }
    }

    /// Where its binding starts. Only `count` and `visible` can lie past that.
    pub fn start(&self) -> u64 {
        self.offset - self.offset % ALIGNMENT
    }

    pub fn end(&self) -> u64 {
        self.offset + self.size
    }

    pub fn starts_with(&self, other: &Self) -> bool {
        self.buffer == other.buffer && self.offset == other.offset
    }
}

/// Where a plan's inputs and outputs are. An input that it does not read may be nowhere.
#[derive(Default, PartialEq)]
pub(super) struct Ranges {
    pub inputs: Vec<Option<Range>>,
    pub outputs: Vec<Option<Range>>,
}

/// All that makes up the bind group of one step.
#[derive(PartialEq)]
pub(super) struct Bindings {
    pub layout: wgpu::BindGroupLayout,
    pub ranges: Vec<Range>,
}

impl Bindings {
    pub fn create_group(&self, device: &wgpu::Device) -> wgpu::BindGroup {
        let entries = self.ranges.iter().zip(0..).map(|(range, binding)| {
            let (offset, size) = (range.start(), NonZeroU64::new(range.end() - range.start()));
            let range = wgpu::BufferBinding { buffer: &range.buffer, offset, size };
            wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
        });
        let (layout, entries) = (&self.layout, &entries.collect::<Vec<_>>());
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgsort"),
            layout,
            entries,
        })
    }
}
