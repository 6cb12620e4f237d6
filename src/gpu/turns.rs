//! Gives a page its thread back during a long call.

use super::host::Host;

/// Two of these and a slow batch still fit a frame.
const SLICE_MS: f64 = 6.0;

/// The turns that one call gives to the event loop.
pub(crate) struct Turns<'a> {
    host: &'a dyn Host,
    slice_start: f64,
    yielded: f64,
}

impl<'a> Turns<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self::since(host, host.now())
    }

    /// For a call that has had the thread for some time already.
    pub fn since(host: &'a dyn Host, slice_start: f64) -> Self {
        Self { host, slice_start, yielded: 0.0 }
    }

    /// Milliseconds on a clock that stands still during the turns.
    pub fn clock(&self) -> f64 {
        self.host.now() - self.yielded
    }

    pub fn is_due(&self) -> bool {
        self.host.now() - self.slice_start >= SLICE_MS
    }

    /// The call has waited for something that the event loop had to bring.
    pub fn note_wait(&mut self) {
        self.slice_start = self.host.now();
    }

    /// Gives a turn if the last one was long enough ago.
    pub async fn offer(&mut self) {
        if self.is_due() {
            let start = self.host.now();
            if let Some(turn) = self.host.turn() {
                turn.await;
            }
            self.slice_start = self.host.now();
            self.yielded += self.slice_start - start;
        }
    }
}
