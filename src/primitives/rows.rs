//! Tells kernels where their rows are, as `rows/rows.wgsl` takes them.

use std::sync::Arc;

use super::sample::word;
use crate::data::Rows;
use crate::plan::{Placement, Plan, Slot, Step, Tile};

/// Where only the GPU knows how much work there is, this many workgroups loop over it.
const MOST_UNSURE_WORKGROUPS: u32 = 2048;

/// A step over `rows`, with at most `workgroups` that have something to do.
pub(super) fn step<'a>(
    plan: &'a mut Plan,
    shader: &'static str,
    tile: Tile,
    rows: Rows,
    workgroups: u32,
) -> &'a mut Step {
    let (counted, row_length) = (matches!(rows, Rows::Counted { .. }), plan.row_length);
    let step = plan.step(shader, tile, rows.total().max(rows.count()));
    step.workgroups =
        if rows.is_dense() { workgroups } else { workgroups.min(MOST_UNSURE_WORKGROUPS) };
    step.constants(&[("RAGGED", rows.is_ragged().into())])
        .with_trait("strided", rows.is_strided().into())
        .bind(&[("row_info", counted.then_some(row_length))])
        .set(&[
            ("counted", counted.into()),
            ("rows", rows.count()),
            ("length", rows.longest()),
            ("inner", rows.inner()),
            ("total", rows.total()),
        ])
}

/// A step that has `elements` to go through one by one.
pub(super) fn plain_step<'a>(
    plan: &'a mut Plan,
    shader: &'static str,
    rows: Rows,
    elements: u32,
) -> &'a mut Step {
    let tile = plan.profile.plain_tile();
    step(plan, shader, tile, rows, elements.div_ceil(tile.keys()))
}

/// Reads the length of a counted row from the caller's `count`.
pub(crate) fn read_count(plan: &mut Plan, count: Slot, capacity: u32) {
    plan.scratch[0] = 4;
    clamp(plan, count, capacity, Plan::ROW_LENGTH);
    plan.add_probe(Arc::new(|plan, fixture| {
        for (count, length) in [(7, 7), (900, 50)] {
            let count = fixture.input(32, &[Some(word(count))]);
            clamp(plan, count, 50, fixture.output(32, &[Some(word(length))], None));
        }
    }));
}

fn clamp(plan: &mut Plan, count: Slot, capacity: u32, length: Slot) {
    plan.step("rows/count", Tile { threads: 1, items: 1 }, 1)
        .bind(&[("count", Some(count)), ("row_length", Some(length))])
        .set(&[("capacity", capacity)])
        .place("count_at", Placement::FirstWord("count"));
}
