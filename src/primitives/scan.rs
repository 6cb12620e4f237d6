//! A prefix sum over the whole device, which counts and lists marked positions.

use std::sync::Arc;

use super::sample::{LONG, words};
use crate::plan::exported::{SCAN_SUMS, SCAN_TILES, SUM_TILES};
use crate::plan::{Plan, Slot};

/// Replaces each of `length` marks, 0 or 1, with the sum up to it. `listed` gets the marked
/// positions and then `length`, and `count` how many were marked.
pub(crate) fn scan(plan: &mut Plan, marks: Slot, length: u32, listed: Slot, count: Option<Slot>) {
    record(plan, marks, length, listed, count);
    plan.add_probe(Arc::new(|plan, fixture| {
        let (mut marks, mut sums, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        for at in 0..LONG {
            let mark = fixture.random.bool();
            marks.push(mark.into());
            listed.extend(mark.then_some(at));
            sums.push(listed.len() as u32);
        }
        let count = fixture.output(32, &words(&[listed.len() as u32]), None);
        listed.push(LONG);
        let [marks, tile_sums] = [(); 2].map(|()| {
            let marks = fixture.input(32, &words(&marks));
            fixture.output(32, &words(&sums), Some(marks));
            marks
        });
        // Only a million marks would have more than a tile of sums.
        scan_sums(plan, tile_sums, LONG);
        record(plan, marks, LONG, fixture.output(32, &words(&listed), None), Some(count));
    }));
}

fn record(plan: &mut Plan, marks: Slot, length: u32, listed: Slot, count: Option<Slot>) {
    let tile = plan.profile.plain_tile();
    let tiles = length.div_ceil(tile.keys());
    let sums = plan.words(tiles.into());
    for phase in [SUM_TILES, SCAN_TILES] {
        if phase == SCAN_TILES {
            scan_sums(plan, sums, tiles);
        }
        plan.step("scan", tile, length)
            .bind(&[("marks", Some(marks)), ("sums", Some(sums))])
            .bind(&[("listed", Some(listed)), ("listed_count", count)])
            .set(&[("phase", phase), ("length", length)]);
    }
}

fn scan_sums(plan: &mut Plan, sums: Slot, length: u32) {
    let step = plan.step("scan", plan.profile.plain_tile(), length).bind(&[("marks", Some(sums))]);
    step.set(&[("phase", SCAN_SUMS), ("length", length)]).workgroups = 1;
}
