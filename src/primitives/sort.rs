//! Sorts rows by their strategy, and brings strided rows into the form that it needs.

use super::division::{Division, Part, Share};
pub(crate) use super::radix::SKIPPING_TOTAL;
use super::radix::{self, Radix};
pub(crate) use super::sorting::Culling;
use super::sorting::Sorting;
use super::source::{Pair, Payload, Source};
use super::strategy::Strategy;
use super::{bitonic, merge, sample_sort, ties, transpose};
use crate::data::{Choice, Rows, choices};
use crate::plan::{Plan, Tile};

/// The tiles of a trace grow with the row, so that it has at most this many.
const MOST_TRACE_TILES: u32 = 256;

/// The method of a GPU sort. It changes the time, never the result. A job that culls always uses `Radix`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest for the shape.
    #[default]
    Auto,
    /// A bitonic network that breaks ties by index.
    Bitonic,
    /// Sorted tiles, merged pairwise.
    Merge,
    /// Least-significant-digit radix sort.
    Radix,
    /// Splitters from a sample divide the keys into buckets, each sorted by one workgroup. It takes one
    /// flat row of up to 2^21 keys, as the device allows. Other rows are sorted as with `Auto`.
    Sample,
}

choices! {
    Algorithm { Auto "auto", Bitonic "bitonic", Merge "merge", Radix "radix", Sample "sample" }
}

/// Each half of `target` may be the buffer that it replaces in `source`.
pub(crate) fn sort(
    plan: &mut Plan,
    rows: Rows,
    source: Source,
    target: Pair,
    algorithm: Algorithm,
) {
    let teams = match algorithm {
        Algorithm::Radix => None,
        Algorithm::Bitonic => Some(bitonic::tile(&plan.profile, &source.encoding)),
        Algorithm::Auto | Algorithm::Merge | Algorithm::Sample => {
            Some(merge::tile(&plan.profile, &source.encoding, rows))
        }
    };
    let steps = &|plan: &mut Plan, sort, rows| sort_as_they_lie(plan, sort, rows, algorithm);
    transposing(plan, Sorting::new(source, target), rows, teams, steps);
}

/// Sorts the 32-bit keys of one flat row that are not marked, and makes them the plan's counted row.
/// It is always a radix sort, whose first pass drops the others.
pub(crate) fn sort_visible(
    plan: &mut Plan,
    rows: Rows,
    source: Source,
    target: Pair,
    culling: Culling,
) {
    let sort = Sorting { culling: Some(culling), ..Sorting::new(source, target) };
    let (profile, encoding) = (&plan.profile, &source.encoding);
    // Few keys may be left, and would not fill the GPU in long tiles.
    let span = radix::span(profile, encoding, 0, false);
    let radix = Radix::culling(profile, encoding, Rows::flat(rows.total().max(1)), span);
    let method = if radix::can_pack(&sort, rows) { radix.packed() } else { radix.long(&sort) };
    plan.algorithm = Algorithm::Radix.name();
    let share = Share::spans(rows, span);
    sort.by(plan, share, method);
}

/// Writes the indices after each stage to the first output. It uses the real kernels, but splits
/// all rows into small tiles, so that they all go through the same many stages.
pub(crate) fn trace(plan: &mut Plan, rows: Rows, source: Source, algorithm: Algorithm) {
    let (profile, encoding) = (plan.profile, source.encoding);
    let strategy = Strategy::choose(&profile, &encoding, rows, algorithm);
    let keys = rows.longest().div_ceil(MOST_TRACE_TILES).next_power_of_two();
    let keys = keys.clamp(2, profile.tile(1).threads);
    let split = |tile| Division::into_tiles(tile).only(Part::Spans, 0);
    let target = Pair { keys: None, payload: Some(plan.words(rows.total().into())) };
    let sort = Sorting::new(Source { payload: Payload::Indices, ..source }, target);
    transposing(plan, Sorting { shown: Some(rows), ..sort }, rows, None, &|plan, sort, rows| {
        let (tile, method) = match strategy {
            Strategy::Sample(shape) => return sample_sort::trace(plan, &sort, rows, shape, keys),
            Strategy::Bitonic => {
                return bitonic::sort(
                    plan,
                    sort,
                    rows,
                    split(Tile { threads: keys / 2, items: 2 }),
                );
            }
            Strategy::Radix | Strategy::StandIns => {
                let tile = radix::span_for(&profile, &sort, rows);
                (tile, Radix::traced(&profile, &encoding, rows, tile).long(&sort))
            }
            Strategy::MergeAtOnce(_) | Strategy::MergeInPairs => {
                (Tile { threads: keys, items: 1 }, merge::long())
            }
        };
        for share in split(tile).shares(plan, rows) {
            sort.by(plan, share, method.clone());
        }
    });
}

fn transposing(
    plan: &mut Plan,
    sort: Sorting,
    rows: Rows,
    teams: Option<Tile>,
    steps: &dyn Fn(&mut Plan, Sorting, Rows),
) {
    if !transpose::is_needed(rows, teams) {
        return steps(plan, sort, rows);
    }
    // The rows are sorted in place in their transposed copy, with the target to alternate with.
    let Sorting { source, target, .. } = sort;
    let copy = source.completed(plan, Pair::default(), rows.total());
    let read = Pair { payload: source.payload.slot().and(copy.payload), ..copy };
    let written = Pair { keys: target.keys.and(copy.keys), ..copy };
    transpose::forth(plan, rows, source, read);
    let payload = read.payload.map_or(source.payload, Payload::Values);
    let source = Source { payload, ..source.written_to(read) };
    let sort = Sorting { source, target: written, spare_keys: copy.keys, spare: target, ..sort };
    steps(plan, sort, rows.contiguous());
    transpose::back(plan, rows, source.written_to(written), target);
}

fn sort_as_they_lie(plan: &mut Plan, sort: Sorting, rows: Rows, algorithm: Algorithm) {
    let (profile, encoding) = (&plan.profile.clone(), &sort.source.encoding);
    let strategy = Strategy::choose(profile, encoding, rows, algorithm);
    plan.algorithm = strategy.algorithm().name();
    let tiles = Division::into_tiles(merge::tile(profile, encoding, rows));
    let whole = radix::whole_tile(profile, encoding, rows);
    let long = radix::span_for(profile, &sort, rows);
    let radix = |tile| Radix::new(profile, encoding, rows, tile);
    let by_radix = if rows.is_ragged() && algorithm != Algorithm::Radix {
        Division { span: long.keys(), ..tiles }
    } else {
        Division { team_limit: 0, whole_limit: whole.keys(), span: long.keys(), ..tiles }
    };
    let (division, spans) = match strategy {
        Strategy::Bitonic => {
            let division = Division::into_tiles(bitonic::tile(profile, encoding));
            return bitonic::sort(plan, sort, rows, division);
        }
        Strategy::Sample(shape) => return sample_sort::sort(plan, &sort, rows, shape),
        Strategy::MergeAtOnce(tile) => (Division::into_tiles(tile), merge::wide(tile)),
        Strategy::MergeInPairs => (tiles, merge::long()),
        Strategy::Radix if radix::can_pack(&sort, rows) => (by_radix, radix(long).packed()),
        Strategy::Radix => (by_radix, radix(long).long(&sort)),
        Strategy::StandIns => (by_radix, ties::method(profile, &sort, rows, radix(long))),
    };
    for share in division.shares(plan, rows) {
        let method = match share.part {
            Part::Teams => merge::short(division.teams),
            Part::Whole => radix(whole).whole(&sort),
            Part::Spans => spans.clone(),
        };
        sort.by(plan, share, method);
    }
}
