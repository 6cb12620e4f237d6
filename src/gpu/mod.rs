//! Runs plans on one wgpu device, and owns its memory. It knows no operation and no kernel.

mod bindings;
mod device;
mod execution;
mod host;
mod job;
mod memory;
mod pipelines;
mod recording;
mod resident;
mod scopes;
mod slices;
pub(crate) mod transfers;
mod turns;
mod upload;

pub(crate) use device::Device;
pub(crate) use execution::{Execution, execute};
pub(crate) use host::{Adapter, Host, Mapped};
pub(crate) use job::{Bound, Job, Role};
pub(crate) use memory::{Memory, Owner};
pub(crate) use pipelines::{Pipelines, Program};
pub(crate) use resident::Resident;
pub(crate) use scopes::Scopes;
pub(crate) use slices::Slices;
pub(crate) use transfers::Transfers;
pub(crate) use turns::Turns;
