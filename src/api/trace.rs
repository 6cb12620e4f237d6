//! Watching the GPU sort.

use std::fmt;

use super::key::{Key, array_of};
use super::{Operation, Options, Sorter};
use crate::data::zeroed;
use crate::error::Error;
use crate::ops::Use;
use crate::sorter::Tracer;

impl Sorter {
    /// Runs an operation on the GPU one stage at a time, for pictures and debugging. It may use
    /// smaller tiles than a real call, to show more stages.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// use wgsort::{Operation, Options, Sorter};
    ///
    /// let sorter = Sorter::new().await;
    /// let mut trace = sorter.trace(Operation::Sort, &[30, 10, 20], &Options::new()).await?;
    /// let mut order = Vec::new();
    /// while let Some(stage) = trace.next_stage().await? {
    ///     println!("{}: {:?}", stage.label, stage.indices);
    ///     order = stage.indices;
    /// }
    /// assert_eq!(order, [1, 2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// A trace never falls back to the CPU, so any [`Error`] is possible.
    pub async fn trace<K: Key>(
        &self,
        operation: Operation,
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<Trace, Error> {
        let request = operation.request(Use::Trace, array_of(keys), options)?;
        // A trace reads no values, so the keys stand in for them.
        let inputs = request.inputs.len() - usize::from(options.offsets.is_some());
        let mut arrays = self.slices(vec![bytemuck::cast_slice(keys); inputs], Vec::new(), options);
        let tracer = self.engine().trace(&request, &mut arrays).await?;
        Ok(Trace { tracer, length: keys.len() as u64, sorter: self.clone() })
    }
}

/// An operation that is paused between two stages. Dropping it frees its GPU memory.
pub struct Trace {
    tracer: Tracer,
    length: u64,
    sorter: Sorter,
}

/// The arrangement of the keys after one stage.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// What the stage did. Labels may change between releases.
    pub label: String,
    /// For each position, where in its row the key that is now there started.
    pub indices: Vec<u32>,
}

impl Trace {
    /// Runs the next stage, or returns `None` after the last.
    ///
    /// # Errors
    ///
    /// Fails if the device does. The trace cannot go on after that, or after a dropped future.
    pub async fn next_stage(&mut self) -> Result<Option<Stage>, Error> {
        let mut indices = zeroed(self.length)?;
        let outputs = vec![bytemuck::cast_slice_mut(&mut indices)];
        let mut arrays = self.sorter.slices(Vec::new(), outputs, &Options::new());
        let label = self.tracer.next(&mut arrays).await?;
        Ok(label.map(|label| Stage { label, indices }))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Trace").field("length", &self.length).finish_non_exhaustive()
    }
}
