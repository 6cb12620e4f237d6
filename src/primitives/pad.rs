//! Pads the results of rows that had too few keys to fill them.

use std::sync::Arc;

use super::rows;
use super::sample::{Sample, word};
use super::source::{Pair, Source};
use crate::data::{NO_INDEX, Rows};
use crate::plan::Plan;

/// `results` has `kept` places for each of `rows`. The spare ones get `key` and `NO_INDEX`.
pub(crate) fn pad(plan: &mut Plan, rows: Rows, source: Source, results: Pair, kept: u32, key: u64) {
    if rows.is_dense() {
        return;
    }
    record(plan, rows, source, results, kept, key);
    plan.add_probe(Arc::new(move |plan, fixture| {
        const KEPT: u32 = 300;
        let (sample, key) = (Sample::new(plan, fixture, source, rows, 200), fixture.random.u64(..));
        let mut output = |bits, padding: u64| {
            // The places before the padding must stay as they are.
            let marks = sample.elements(Some(KEPT), &|row| vec![0; row.keys.len()]);
            let expected: Vec<_> = marks.iter().map(|mark| mark.xor(Some(padding))).collect();
            Some(fixture.output(bits, &expected, None))
        };
        let keys = output(32 * source.encoding.words(), key);
        let results = Pair { keys, payload: output(32, word(NO_INDEX as usize)) };
        record(plan, sample.rows, source, results, KEPT, key);
    }));
}

fn record(plan: &mut Plan, rows: Rows, source: Source, results: Pair, kept: u32, key: u64) {
    let offsets = plan.offsets;
    let step = rows::plain_step(plan, "pad", rows, rows.count() * kept);
    (source.written_to(results).give_width(step))
        .bind(&[("offsets", offsets), ("keys_out", results.keys), ("indices_out", results.payload)])
        .set(&[("kept", kept), ("pad_low", key as u32), ("pad_high", (key >> 32) as u32)]);
}
