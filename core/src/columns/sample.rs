//! What a sample of a column tells.

use super::buffer::Buffer;
use super::keys::Keys;
use crate::cpu::{Orderer, SortColumn};
use crate::error::Result;

/// Up to 1,024 rising positions below `length`, with no period that a table's could match.
pub async fn sample_of(length: usize) -> Result<Buffer<'static>> {
    let (count, mut random) = (length.min(1024), fastrand::Rng::with_seed(0));
    let start = |at: usize| (at as u64 * length as u64 / count as u64) as u32;
    Buffer::of_words(count, |at| random.u32(start(at)..start(at + 1))).await
}

impl Keys<'_> {
    /// The positions of a few keys, in order.
    pub async fn order_few(&self) -> Result<Vec<u32>> {
        let (keys, mut orderer) = (self.buffer.load().await?, Orderer::default());
        let column = SortColumn { encoding: self.encoding(), keys: keys.bytes() };
        let order = orderer.runs_of(column, keys.length).await?.order;
        Ok((0..keys.length).map(|place| order.at(place) as u32).collect())
    }

    /// About how likely two of the keys are to tie.
    pub async fn chance_of_a_tie(&self) -> Result<f64> {
        let (positions, mut orderer) = (sample_of(self.buffer.length).await?, Orderer::default());
        let sample = self.buffer.gather(Some(positions.words())).await?;
        let column = SortColumn { encoding: self.encoding(), keys: sample.bytes() };
        let runs = orderer.runs_of(column, sample.length).await?;
        let (mut pairs, mut earlier) = (0, 0);
        for place in 0..runs.len() {
            earlier = if runs.starts_at(place) { 0 } else { earlier + 1 };
            pairs += earlier;
        }
        Ok(2.0 * f64::from(pairs) / (sample.length * sample.length).max(1) as f64)
    }
}
