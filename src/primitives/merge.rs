//! Merge sort: tiles sorted in workgroup memory, then merged within each row.

use std::sync::Arc;

use super::division::{Division, Part, Share};
use super::sample::LONG;
use super::sorting::{Method, Sorting};
use super::source::{Pair, Source};
use crate::data::{Encoding, Rows};
use crate::plan::exported::COMPARED_RUN;
use crate::plan::{Plan, Profile, Step, Tile};

/// Few keys a thread finish sooner, which suits inputs too small to fill the GPU.
const QUICK_ITEMS: u32 = 5;
const QUICK_TOTAL: u32 = 1 << 18;
const TINY_TOTAL: u32 = 1 << 15;
/// Ragged rows that are this short on average fill their threads better with fewer keys each.
const SHORT_MEAN: u32 = 64;
const SHORT_ITEMS: u32 = 9;
/// Up to `TINY_TOTAL` keys, all runs are merged at once if keys times runs is at most this.
const MOST_SEARCHES: u32 = 1 << 18;

/// Many keys a thread do less work in all. The second tile is the largest that the device holds.
pub(super) fn roomy_tiles(profile: &Profile, encoding: &Encoding) -> [Tile; 2] {
    let words = encoding.words();
    // Merging wants an odd count, and two words beside the tile.
    let fitting = |threads: u32| ((profile.memory_words() - 2) / words / threads - 1) | 1;
    let threads = profile.tile(1).threads;
    let roomy =
        Tile { threads, items: fitting(threads).min(encoding.by_width(profile.items.merge)) };
    let can_double = 2 * threads <= profile.max_threads && roomy.items <= fitting(2 * threads);
    [roomy, Tile { threads: if can_double { 2 * threads } else { threads }, ..roomy }]
}

pub(crate) fn tile(profile: &Profile, encoding: &Encoding, rows: Rows) -> Tile {
    let ([roomy, largest], tiny) = (roomy_tiles(profile, encoding), profile.tile(1));
    let fits = |tile: Tile| rows.longest() <= tile.keys();
    let is_one_run = rows.longest() <= COMPARED_RUN && rows.total() <= 2 * TINY_TOTAL;
    if rows.total() <= TINY_TOTAL && fits(tiny) || is_one_run {
        tiny
    } else if is_quick(profile, rows) || rows.total() <= QUICK_TOTAL && !fits(largest) {
        profile.tile(QUICK_ITEMS)
    } else if !fits(roomy) && fits(largest) {
        largest
    } else if rows.is_ragged() && rows.total() / SHORT_MEAN < rows.count() {
        Tile { items: roomy.items.min(SHORT_ITEMS), ..roomy }
    } else {
        roomy
    }
}

/// Whether one short dispatch sorts the rows, and leaves much of the GPU idle.
pub(crate) fn is_quick(profile: &Profile, rows: Rows) -> bool {
    rows.total() <= QUICK_TOTAL && rows.longest() <= profile.tile(QUICK_ITEMS).keys()
}

/// The tile whose runs `wide` should join, if the input is small enough for that.
pub(super) fn wide_tile(profile: &Profile, rows: Rows) -> Option<Tile> {
    let (length, total, quick) = (rows.longest(), rows.total(), profile.tile(QUICK_ITEMS));
    if length <= quick.keys() || total > TINY_TOTAL || rows.is_ragged() || rows.is_strided() {
        return None;
    }
    let is_cheap = |tile: &Tile| total * length.div_ceil(tile.keys()) <= MOST_SEARCHES;
    [profile.tile(1), quick].into_iter().find(is_cheap)
}

/// Sorts rows that fit `tile`, and writes only the first `kept` keys of each.
pub(crate) fn first_keys(
    plan: &mut Plan,
    tile: Tile,
    rows: Rows,
    source: Source,
    target: Pair,
    kept: u32,
) {
    plan.algorithm = "merge";
    for share in Division::into_tiles(tile).shares(plan, rows) {
        Sorting { kept: Some(kept), ..Sorting::new(source, target) }.by(plan, share, short(tile));
    }
}

pub(super) fn short(tile: Tile) -> Method {
    let record = |plan: &mut Plan, sort: &Sorting, share: &Share| {
        sort_tiles(plan, share, sort.source, sort.target)
            .set(&[("kept", sort.kept.unwrap_or(0))])
            .with_trait("cut", sort.kept.is_some().into());
    };
    Method::new(tile.keys(), Arc::new(record))
}

/// Sorts tiles, and then merges runs in pairs.
pub(super) fn long() -> Method {
    Method::new(LONG, Arc::new(merge_in_pairs))
}

/// Sorts tiles, and then joins all the runs of each row in one step.
pub(super) fn wide(tile: Tile) -> Method {
    // A row that comes here has fewer runs than a workgroup has threads.
    let most_runs = (MOST_SEARCHES / tile.keys()).isqrt() + 1;
    Method::new(most_runs * tile.keys(), Arc::new(merge_at_once))
}

fn sort_tiles<'a>(plan: &'a mut Plan, share: &Share, source: Source, target: Pair) -> &'a mut Step {
    let narrow = source.encoding.dtype.bits() <= 16;
    let step = share.team_step(plan, "merge/tile");
    source.connect_in_place(step, target).constants(&[("NARROW", narrow.into())])
}

fn merge_at_once(plan: &mut Plan, sort: &Sorting, share: &Share) {
    let (rows, run, searchers) = (share.rows, share.division.span, plan.profile.tile(1));
    let runs = sort.source.completed(plan, sort.spare, rows.total());
    sort_tiles(plan, share, sort.source, runs);
    let span = searchers.threads / rows.longest().div_ceil(run).max(1);
    for share in (Division { span, ..share.division }).only(Part::Spans, 0).shares(plan, rows) {
        let step = share.step(plan, "merge/wide", searchers);
        sort.source.written_to(runs).connect(step, sort.target).set(&[("run", run)]);
    }
}

fn merge_in_pairs(plan: &mut Plan, sort: &Sorting, share: &Share) {
    let (turns, tile) = (sort.turns(plan, share.rows), share.division.teams);
    let passes = share.rows.longest().div_ceil(tile.keys()).next_power_of_two().trailing_zeros();
    // Only an even count sorts the tiles in place.
    let passes = if plan.is_probe { passes.next_multiple_of(2) } else { passes };
    // Counting back from the last pass puts the result in the target.
    let after =
        |done: u32| if done == passes { sort.target } else { turns[(passes - done) as usize % 2] };
    sort_tiles(plan, share, sort.source, after(0));
    sort.show(plan, after(0), &|| format!("Sort runs of {} keys", tile.keys()));
    for pass in 0..passes {
        let (run, step) = (tile.keys() << pass, share.step(plan, "merge/pass", tile));
        sort.source.written_to(after(pass)).connect(step, after(pass + 1)).set(&[("run", run)]);
        sort.show(plan, after(pass + 1), &|| format!("Merge runs of {run} in pairs"));
    }
}
