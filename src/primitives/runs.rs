//! The runs of sorted keys that tie, and the ranks that follow from them.

use std::sync::Arc;

use super::rows;
use super::sample::{Row, Sample, word};
use super::scan::scan;
use super::source::{Payload, Source};
use crate::data::Rows;
use crate::plan::{Fixture, Plan, Slot, Step};

/// Twice a rank is a sum of these times: the position of its run's first key, that of its last, the
/// run's number in its row, and the key's own position.
pub(crate) type Weights = [u32; 4];

/// Marks where each run starts, row after row. With `adds`, marks that are there stay.
pub(crate) fn mark(plan: &mut Plan, rows: Rows, sorted: Source, marks: Slot, adds: bool) {
    record_marks(plan, rows, sorted, marks, adds);
    plan.add_probe(Arc::new(move |plan, fixture| {
        let (mut sample, sorted) = sorted_sample(plan, fixture, sorted, rows);
        let rows = sample.rows;
        if rows.is_strided() {
            sample.rows = rows.contiguous();
        }
        let marks = |row: &Row| {
            (0..row.keys.len()).map(|at| word((run_of(row, at).0 == at).into())).collect()
        };
        record_marks(
            plan,
            rows,
            sorted,
            fixture.output(32, &sample.elements(None, &marks), None),
            false,
        );
    }));
}

/// Writes each key's rank as an f64, or NaN for a NaN. `sorted` has the keys' indices with them.
pub(crate) fn rank(plan: &mut Plan, rows: Rows, sorted: Source, weights: Weights, ranks: Slot) {
    record_ranks(plan, rows, sorted, weights, ranks);
    plan.add_probe(Arc::new(move |plan, fixture| {
        let (sample, sorted) = sorted_sample(plan, fixture, sorted, rows);
        let encoding = sorted.encoding;
        let ranks = sample.elements(None, &|row| {
            let mut ranks = vec![f64::NAN.to_bits(); row.keys.len()];
            for (at, &position) in row.order.iter().enumerate() {
                let (first, end) = run_of(row, at);
                if !encoding.is_float() || row.codes[position] != encoding.nan {
                    ranks[position] = ((first + end - 1) as f64 / 2.0).to_bits();
                }
            }
            ranks
        });
        record_ranks(plan, sample.rows, sorted, [1, 1, 0, 0], fixture.output(64, &ranks, None));
    }));
}

fn step<'a>(plan: &'a mut Plan, shader: &'static str, rows: Rows, sorted: Source) -> &'a mut Step {
    let offsets = plan.offsets;
    sorted
        .give_keys(rows::plain_step(plan, shader, rows, rows.total()))
        .bind(&[("offsets", offsets)])
}

fn record_marks(plan: &mut Plan, rows: Rows, sorted: Source, marks: Slot, adds: bool) {
    step(plan, "runs/marks", rows, sorted)
        .bind(&[("marks", Some(marks))])
        .set(&[("adds", adds.into())]);
}

fn record_ranks(plan: &mut Plan, rows: Rows, sorted: Source, weights: Weights, ranks: Slot) {
    let ([first, last, run, own], total) = (weights, rows.total());
    let (runs, starts) = (plan.words(total.into()), plan.words((total + 1).into()));
    mark(plan, rows, sorted, runs, false);
    scan(plan, runs, total, starts, None);
    step(plan, "runs/ranks", rows, sorted)
        .bind(&[("indices", sorted.payload.slot()), ("ranks", Some(ranks))])
        .bind(&[("runs", Some(runs)), ("starts", Some(starts))])
        .set(&[
            ("first_weight", first),
            ("last_weight", last),
            ("run_weight", run),
            ("own_weight", own),
        ]);
}

/// A probe's rows, and their keys in order with their indices.
fn sorted_sample(
    plan: &mut Plan,
    fixture: &mut Fixture,
    like: Source,
    rows: Rows,
) -> (Sample, Source) {
    let sample = Sample::new(plan, fixture, like, rows, 1000);
    let keys = sample.elements(None, &|row| row.keys_at(&row.order));
    let indices = sample.elements(None, &|row| row.order.iter().map(|at| word(*at)).collect());
    let (keys, indices) = (fixture.input(like.stored_bits(), &keys), fixture.input(32, &indices));
    let sorted = Source { keys: Some(keys), payload: Payload::Values(indices), ..sample.source };
    (sample, sorted)
}

/// The bounds of the run that has the sorted key at `at`.
fn run_of(row: &Row, at: usize) -> (usize, usize) {
    let code = row.codes[row.order[at]];
    let count = |test: &dyn Fn(u64) -> bool| row.order.partition_point(|at| test(row.codes[*at]));
    (count(&|other| other < code), count(&|other| other <= code))
}
