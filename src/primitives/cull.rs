//! Drops the marked keys of one flat row, and keeps the others in their order.

use std::sync::Arc;

use super::rows;
use super::sample::{LONG, counted_row, words};
use super::source::{Pair, Payload, Source};
use crate::data::Rows;
use crate::plan::{Fixture, Placement, Plan, Slot, Tile};

/// The most keys a thread whose tile fits the least workgroup memory. An odd number keeps the
/// threads' runs in different banks.
const MOST_ITEMS: u32 = 11;

/// A key is marked if its `tested_bits` come to more than `greatest`.
#[derive(Clone, Copy)]
struct Mark {
    tested_bits: u32,
    greatest: u32,
}

const NAN: Mark = Mark { tested_bits: u32::MAX >> 1, greatest: f32::INFINITY.to_bits() };
const ALL_BITS: Mark = Mark { tested_bits: u32::MAX, greatest: u32::MAX - 1 };

#[derive(Clone, Copy)]
struct Cull {
    mark: Mark,
    keys: Option<Slot>,
    values: Option<Slot>,
    target: Pair,
    /// Both get the number of keys that are left: for later steps, and for the caller.
    length: Slot,
    visible: Slot,
}

/// Makes the visible 32-bit keys of `source` the plan's counted row, and writes their number to
/// `visible`. As indices, they keep the positions that they had among all keys.
pub(crate) fn cull(plan: &mut Plan, rows: Rows, source: Source, visible: Slot) -> (Rows, Source) {
    let capacity = rows.total();
    let (target, length) = (source.completed(plan, Pair::default(), capacity), plan.words(1));
    let mark = if source.encoding.is_float() { NAN } else { ALL_BITS };
    let cull =
        Cull { mark, keys: source.keys, values: source.payload.slot(), target, length, visible };
    plan.scoped(|plan| cull.record(plan, rows));
    plan.add_probe(Arc::new(probe));
    plan.row_length = length;
    (Rows::Counted { capacity }, source.written_to(target))
}

fn tile(plan: &Plan) -> Tile {
    plan.profile.tile(plan.profile.items.merge[0].min(MOST_ITEMS))
}

impl Cull {
    fn record(self, plan: &mut Plan, rows: Rows) {
        let Self { mark, keys, values, target, length, visible } = self;
        let tile = tile(plan);
        let tiles = rows.total().div_ceil(tile.keys());
        let counts = plan.words(tiles.into());
        let mark = [("tested_bits", mark.tested_bits), ("greatest", mark.greatest)];
        rows::step(plan, "cull/count", tile, rows, tiles)
            .bind(&[("keys_in", keys), ("counts", Some(counts))])
            .set(&mark);
        sum(plan, rows, tile.keys(), counts, length, visible);
        rows::step(plan, "cull/compact", tile, rows, tiles)
            .bind(&[("keys_in", keys), ("payload_in", values), ("starts", Some(counts))])
            .bind(&[("keys_out", target.keys), ("payload_out", target.payload)])
            .set(&mark)
            .set(&[("reads_payload", values.is_some().into())])
            .set(&[("writes_payload", target.payload.is_some().into())]);
    }
}

/// This step binds no other buffer of the caller's, so `visible` may lie right beside any of them.
fn sum(plan: &mut Plan, rows: Rows, span: u32, counts: Slot, length: Slot, visible: Slot) {
    let tile = tile(plan);
    rows::step(plan, "cull/sum", tile, rows, 1)
        .bind(&[("counts", Some(counts)), ("row_length", Some(length)), ("visible", Some(visible))])
        .set(&[("span", span)])
        .place("visible_at", Placement::FirstWord("visible"))
        .work = rows.total().div_ceil(span).into();
}

fn probe(plan: &mut Plan, fixture: &mut Fixture) {
    let values: Vec<_> = (0..LONG).map(|_| fixture.random.u32(..)).collect();
    let given = Payload::Values(fixture.input(32, &words(&values)));
    for (mark, payload) in [(NAN, Payload::Indices), (ALL_BITS, given), (NAN, Payload::None)] {
        let keys = probe_keys(fixture, mark, tile(plan).keys());
        let rows =
            if payload == given { counted_row(plan, fixture, LONG - 3) } else { Rows::flat(LONG) };
        let is_visible = |at: &u32| keys[*at as usize] & mark.tested_bits <= mark.greatest;
        let left: Vec<_> =
            (0..if rows.is_dense() { LONG } else { LONG - 3 }).filter(is_visible).collect();
        let mut output = |of: &dyn Fn(usize) -> u32| {
            let mut expected = words(&Vec::from_iter(left.iter().map(|at| of(*at as usize))));
            expected.resize(LONG as usize, None);
            fixture.output(32, &expected, None)
        };
        let moved = |at| if payload == given { values[at] } else { at as u32 };
        let target = Pair {
            keys: Some(output(&|at| keys[at])),
            payload: (payload != Payload::None).then(|| output(&moved)),
        };
        let [length, visible] = totals(fixture, left.len() as u32);
        let keys = Some(fixture.input(32, &words(&keys)));
        Cull { mark, keys, values: payload.slot(), target, length, visible }.record(plan, rows);
    }

    // Only millions of keys would have more than a tile of counts.
    let (counts, mut total) = (Vec::from_iter(values.iter().map(|it| it >> 20)), 0);
    let mut starts = Vec::new();
    for count in &counts {
        starts.push(total);
        total += count;
    }
    let counts = fixture.input(32, &words(&counts));
    fixture.output(32, &words(&starts), Some(counts));
    let [length, visible] = totals(fixture, total);
    sum(plan, Rows::flat(LONG), 1, counts, length, visible);
}

fn totals(fixture: &mut Fixture, total: u32) -> [Slot; 2] {
    [(); 2].map(|()| fixture.output(32, &words(&[total]), None))
}

/// The second tile is all marked, and the third not at all. The others mix keys from both sides of the mark.
fn probe_keys(fixture: &mut Fixture, Mark { tested_bits, greatest }: Mark, tile: u32) -> Vec<u32> {
    let key = |at: u32| {
        let bits = fixture.random.u32(..);
        let tested = match (at / tile, bits % 4) {
            (1, _) => greatest + 1,
            (2, _) | (_, 0) => bits % greatest,
            (_, 1) => greatest,
            (_, 2) => greatest + 1,
            _ => bits,
        };
        tested & tested_bits | bits & !tested_bits
    };
    (0..LONG).map(key).collect()
}
