//! The engine on a real device, behind a host that a test can rig.

mod blocks;
mod policy;
mod probes;
mod rankings;
mod rig;
mod samples;
mod tunings;
