//! Makes strided rows contiguous, and strided again.

use std::sync::Arc;

use super::sample::{Sample, word};
use super::source::{Pair, Payload, Source};
use crate::data::Rows;
use crate::plan::{Fixture, Plan, Tile};

/// With this many rows a workgroup, teams read strided rows well enough where they are.
const FEWEST_STRIDED_TEAMS: u32 = 4;

/// Whether a kernel needs `rows` transposed. `teams` is its tile, if teams would take the rows.
pub(super) fn is_needed(rows: Rows, teams: Option<Tile>) -> bool {
    rows.is_strided()
        && teams.is_none_or(|tile| rows.longest() > tile.keys() / FEWEST_STRIDED_TEAMS)
}

/// Copies strided `rows` so that they become contiguous.
pub(super) fn forth(plan: &mut Plan, rows: Rows, source: Source, target: Pair) {
    let (length, inner) = (rows.longest(), rows.inner());
    let tile = plan.profile.plain_tile();
    // A tile is 32 wide, unless a short side would leave most of it empty.
    let width = (tile.keys() / length.next_power_of_two().min(32)).max(32);
    let width = width.min(inner.next_power_of_two());
    let outer = rows.count() / inner;
    let step = plan.step("transpose", tile, rows.total());
    step.workgroups = outer * inner.div_ceil(width) * length.div_ceil(tile.keys() / width);
    (source.give_pairs(source.give_width(step), target))
        .bind(&[("keys_in", source.keys)])
        .set(&[("outer", outer), ("length", length), ("inner", inner)])
        .set(&[("width_bits", width.trailing_zeros())]);
    plan.add_probe(Arc::new(move |plan, fixture| probe(plan, fixture, source)));
}

/// Copies contiguous rows so that they become the strided `rows`.
pub(super) fn back(plan: &mut Plan, rows: Rows, source: Source, target: Pair) {
    let (outer, length, inner) = (rows.count() / rows.inner(), rows.inner(), rows.longest());
    forth(plan, Rows::Dense { outer, length, inner }, source, target);
}

/// A contiguous copy of the keys of strided `rows`.
pub(super) fn keys(plan: &mut Plan, rows: Rows, source: Source) -> Source {
    let copy = Pair { keys: Some(source.scratch(plan, rows.total())), payload: None };
    forth(plan, rows, source, copy);
    source.written_to(copy)
}

/// Runs `steps` on the rows as they are, or else between two transposes. They read only keys, and
/// write `kept` results a row.
pub(crate) fn around(
    plan: &mut Plan,
    (rows, teams): (Rows, Option<Tile>),
    source: Source,
    (target, kept): (Pair, u32),
    steps: &mut dyn FnMut(&mut Plan, Rows, Source, Pair),
) {
    if !is_needed(rows, teams) {
        return steps(plan, rows, source, target);
    }
    let copy = Source { payload: source.payload, ..keys(plan, rows, source) };
    let results = rows.cut(kept);
    let written = Pair {
        keys: target.keys.map(|_| source.scratch(plan, results.total())),
        payload: target.payload.map(|_| plan.words(results.total().into())),
    };
    steps(plan, rows.contiguous(), copy, written);
    back(plan, results, source.written_to(written), target);
}

fn probe(plan: &mut Plan, fixture: &mut Fixture, source: Source) {
    let mut sample =
        Sample::new(plan, fixture, source, Rows::Dense { outer: 1, length: 1, inner: 2 }, 1500);
    let (strided, mut source) = (sample.rows, sample.source);
    let values = |row: &super::sample::Row| row.order.iter().map(|at| word(*at)).collect();
    source.payload = Payload::Values(fixture.input(32, &sample.elements(None, &values)));
    sample.rows = strided.contiguous();
    let keys = sample.elements(None, &|row| row.keys.clone());
    let keys = Some(fixture.output(32 * source.encoding.words(), &keys, None));
    let payload = Some(fixture.output(32, &sample.elements(None, &values), None));
    forth(plan, strided, source, Pair { keys, payload });
}
