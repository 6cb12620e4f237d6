//! GPU work as plain data: scratch sizes and a list of steps. Nothing here touches a GPU, or knows
//! any kernel.

mod builder;
mod fixture;
mod probe;
mod profile;
mod shader;
mod step;
mod tuning;

pub(crate) use builder::{Finish, Plan, Prober, Subject};
pub(crate) use fixture::Fixture;
pub(crate) use probe::Probe;
pub(crate) use profile::{Profile, Tile};
pub(crate) use shader::{Buffer, Dialect, Kernel, Module, Param};
pub(crate) use step::{Placement, Slot, Step, Written};
pub(crate) use tuning::{Items, Platform, Vendor};

/// The constants that shaders mark with `@export`.
pub(crate) mod exported {
    include!(concat!(env!("OUT_DIR"), "/exported.rs"));
}
