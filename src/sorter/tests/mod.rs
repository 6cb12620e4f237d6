//! The engine on a real device, behind a host that a test can rig.

mod policy;
mod rankings;
mod rig;
mod tunings;
