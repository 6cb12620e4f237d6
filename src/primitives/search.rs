//! Binary searches of one sorted row.

use std::sync::Arc;

use super::rows;
use super::sample::{Row, Sample, counted_row, word};
use super::source::Source;
use crate::data::Rows;
use crate::plan::{Plan, Slot};

/// A workgroup takes this many, which pays for loading the first steps of their searches.
const NEEDLES: u32 = 2048;
/// More than a workgroup holds, so that a probe's searches go on in the buffer.
const PROBED_KEYS: u32 = 2500;

#[derive(Clone, Copy)]
pub(crate) struct Needles {
    /// Stored as the keys are.
    pub keys: Option<Slot>,
    pub count: u32,
    /// Whether each goes after the keys that it ties with.
    pub go_right: bool,
}

/// Writes how many keys go before each needle.
pub(crate) fn search(plan: &mut Plan, rows: Rows, sorted: Source, needles: Needles, places: Slot) {
    record(plan, rows, sorted, needles, places);
    plan.add_probe(Arc::new(move |plan, fixture| {
        let sample = Sample::new(plan, fixture, sorted, Rows::flat(1), PROBED_KEYS);
        let (source, length) = (sample.source, sample.rows.longest());
        // The first row is searched for its own keys.
        let keys = sample.elements(None, &|row| row.keys_at(&row.order));
        let sorted = Source { keys: Some(fixture.input(source.stored_bits(), &keys)), ..source };
        for go_right in [false, true] {
            let places = sample.elements(None, &|row: &Row| {
                let goes_before = |own: u64, other: u64| other < own || go_right && other == own;
                let place =
                    |&own: &u64| row.order.partition_point(|at| goes_before(own, row.codes[*at]));
                row.codes.iter().map(place).map(word).collect()
            });
            let needles = Needles { keys: source.keys, count: length, go_right };
            let places = fixture.output(32, &places[..length as usize], None);
            let rows =
                if go_right { counted_row(plan, fixture, length) } else { Rows::flat(length) };
            record(plan, rows, sorted, needles, places);
        }
    }));
}

fn record(plan: &mut Plan, rows: Rows, sorted: Source, needles: Needles, places: Slot) {
    let tile = plan.profile.tile(sorted.encoding.by_width([8, 4]));
    let step = rows::step(plan, "search", tile, rows, 0);
    (step.workgroups, step.work) = (needles.count.div_ceil(NEEDLES), needles.count.into());
    (sorted.give_keys(step))
        .bind(&[("needles", needles.keys), ("places", Some(places))])
        .set(&[("needle_count", needles.count), ("right", needles.go_right.into())]);
}
