//! Copies inputs to the GPU, a slice of time after another.

use super::bindings::Range;
use super::memory::{Lease, STORAGE};
use super::recording::Ranges;
use super::scopes::Scopes;
use super::transfers::Transfers;
use super::turns::Turns;
use crate::error::Result;
use crate::task::Task;

/// These take a few milliseconds at most, after which the event loop can have a turn.
const UPLOADED_BYTES: usize = 4 << 20;

/// What the device will say of some of our calls.
pub(super) type Verdict = Task<'static, Result<()>>;

/// An input with a size of 0 is left out.
pub(super) async fn upload(
    lease: &Lease,
    sizes: &[u64],
    arrays: &mut dyn Transfers,
    turns: &mut Turns<'_>,
) -> Result<(Ranges, Vec<Verdict>)> {
    let (device, mut ranges, mut verdicts) = (lease.device(), Ranges::default(), Vec::new());
    let (mut input, mut at) = (0, 0);
    loop {
        // Scopes cannot stay open during a turn, so each slice has its own.
        verdicts.push({
            let scopes = Scopes::push(&device.raw);
            while let Some(&bytes) = sizes.get(input) {
                if at == 0 {
                    let range = || Range::new(&lease.take(bytes, STORAGE), 0, bytes);
                    ranges.inputs.push((bytes > 0).then(range));
                }
                let end = (bytes as usize).min(at + UPLOADED_BYTES);
                if let Some(range) = &ranges.inputs[input] {
                    arrays.upload(input, at..end, &device.queue, &range.buffer)?;
                }
                (input, at) = if end < bytes as usize { (input, end) } else { (input + 1, 0) };
                if turns.is_due() {
                    break;
                }
            }
            scopes.pop()
        });
        if input == sizes.len() {
            return Ok((ranges, verdicts));
        }
        turns.offer().await;
        device.check_alive()?;
    }
}
