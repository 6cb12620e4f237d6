//! Ranks the keys of each row.

use super::OnCpu;
use crate::cpu::{BATCH, Counter, Orderer, Resumable, RowWalk, SortColumn, code_at};
use crate::data::{Encoding, Scratch};
use crate::error::Result;

/// Twice a key's rank is the weighted sum of its run's first and last places, the number of that run,
/// and its own place.
pub fn rank<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: Encoding,
    weights: [u32; 4],
) -> Result<Resumable<'a>> {
    let [by_first, by_last, by_run, by_own] = weights;
    let (mut orderer, mut lasts, mut run) = (Orderer::default(), Scratch::default(), (0, 0));
    let mut counter = Counter::default();
    Ok(RowWalk::new(arrays.rows, arrays.inputs, arrays.outputs, None)?.each(move |row, pace| {
        let (keys, length) = (row.input(0), row.length);
        if let Some(counts) = counter.count(encoding, keys, pace)? {
            return counts.write_ranks(weights, row.output(0).as_chunks_mut().0, pace);
        }
        let column = SortColumn { encoding, keys };
        let runs = orderer.find_runs(&[column], None, length, pace)?;
        let lasts = lasts.take::<u32>(if by_last > 0 { length } else { 0 })?;
        pace.each(lasts.len(), |range| {
            for at in range.map(|done| length - 1 - done) {
                lasts[at] = if at + 1 < length && !runs.starts_at(at + 1) {
                    lasts[at + 1]
                } else {
                    at as u32
                };
            }
        })?;
        let is_number = |at| !encoding.is_float() || code_at(&encoding, keys, at) != encoding.nan;
        let (numbers, ranks) =
            (runs.order.count_first(&is_number), row.output(0).as_chunks_mut().0);
        // In fresh memory, one batch of scattered writes would wait for every page.
        let unwritten = if length > BATCH { length } else { 0 };
        pace.each_in_batches(unwritten, &mut |range| ranks[range].fill([0; 8]))?;
        pace.each(length, |range| {
            let (mut first, mut number) = if range.start == 0 { (0, u32::MAX) } else { run };
            for at in range {
                if runs.starts_at(at) {
                    (first, number) = (at as u32, number.wrapping_add(1));
                }
                let last = lasts.get(at).unwrap_or(&0);
                let twice =
                    by_first * first + by_last * last + by_run * number + by_own * at as u32;
                let rank = if at < numbers { f64::from(twice) / 2.0 } else { f64::NAN };
                ranks[runs.order.at(at)] = rank.to_ne_bytes();
            }
            run = (first, number);
        })
    }))
}
