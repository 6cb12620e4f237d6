//! Copies inputs to the GPU, piece by piece.

use futures_lite::future::yield_now;

use super::bindings::{Range, Ranges};
use super::memory::{Lease, STORAGE};
use super::scopes::{Errors, Scopes};
use super::transfers::Transfers;
use super::turns::Turns;
use crate::error::Result;

/// These take a few milliseconds at most, after which the event loop can have a turn. Chromium is
/// much slower with smaller pieces.
const UPLOADED_BYTES: usize = 4 << 20;

/// An input with a size of 0 is left out.
pub(super) async fn upload(
    lease: &Lease,
    sizes: &[u64],
    arrays: &mut dyn Transfers,
    turns: &mut Turns<'_>,
) -> Result<(Ranges, Vec<Errors>)> {
    let (device, mut ranges, mut scope_errors) = (lease.device(), Ranges::default(), Vec::new());
    for (input, &bytes) in sizes.iter().enumerate() {
        let mut range = None;
        for at in (0..bytes as usize).step_by(UPLOADED_BYTES) {
            turns.offer().await;
            device.check_alive()?;
            // Scopes cannot stay open during a turn, so each piece has its own.
            scope_errors.push({
                let scopes = Scopes::push(&device.raw);
                let take = || Range::new(&lease.take(bytes, STORAGE), 0, bytes);
                let piece = at..(bytes as usize).min(at + UPLOADED_BYTES);
                let target = &range.get_or_insert_with(take).buffer;
                arrays.upload(input, piece, &device.queue, target)?;
                scopes.pop()
            });
            // A browser sends its commands once other tasks have run. The GPU then takes in this
            // piece while we copy the next, or set up the rest.
            yield_now().await;
        }
        ranges.inputs.push(range);
    }
    Ok((ranges, scope_errors))
}
