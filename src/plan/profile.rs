//! What planning needs to know about a device.

use super::Items;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Profile {
    /// The smaller of the limits on invocations and on size in x.
    pub max_threads: u32,
    pub workgroup_bytes: u32,
    pub max_workgroups: u32,
    /// If kernels may use subgroups, the most lanes that one can have.
    pub max_lanes: Option<u32>,
    /// Whether a warp's atomics tend to land in lane order, as on NVIDIA hardware. A wrong hint
    /// costs time, never correctness.
    pub ordered_atomics: bool,
    /// Whether workgroups tend to start in order and to keep running, so that one can take what an
    /// earlier one has counted. A wrong hint costs time here too.
    pub ordered_workgroups: bool,
    pub items: Items,
    /// Decides which keys a sample takes. It changes the time, never the result.
    pub seed: u32,
}

impl Profile {
    /// WebGPU's default limits.
    pub const DEFAULT: Self = Self {
        max_threads: 256,
        workgroup_bytes: 16384,
        max_workgroups: 65535,
        max_lanes: None,
        ordered_atomics: false,
        ordered_workgroups: false,
        items: Items::MANY,
        seed: 0,
    };

    /// The least that every operation can be planned for.
    pub const LEAST: Self =
        Self { max_threads: 128, workgroup_bytes: 16352, max_workgroups: 1, ..Self::DEFAULT };
    pub const STORAGE_BUFFERS: u32 = 7;

    /// The same limits, with only the kernels that any device can run.
    pub fn portable(self) -> Self {
        Self { max_lanes: None, ordered_atomics: false, ordered_workgroups: false, ..self }
    }

    pub fn memory_words(&self) -> u32 {
        self.workgroup_bytes / 4
    }

    /// A tile with the usual number of threads.
    pub fn tile(&self, items: u32) -> Tile {
        Tile { threads: if self.max_threads >= 256 { 256 } else { 128 }, items }
    }

    /// For kernels that hold little or nothing in workgroup memory.
    pub fn plain_tile(&self) -> Tile {
        self.tile(4)
    }
}

/// The keys that one workgroup holds at a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    /// A power of two.
    pub threads: u32,
    /// Keys a thread.
    pub items: u32,
}

impl Tile {
    pub const fn keys(self) -> u32 {
        self.threads * self.items
    }
}
