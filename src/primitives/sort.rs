//! Sorts rows: chooses an algorithm, and brings strided rows into the form that it needs.

use super::division::{Division, Part};
pub(crate) use super::radix::SKIPPING_TOTAL;
use super::radix::{self, Radix};
use super::sorting::Sorting;
use super::source::{Pair, Payload, Source};
use super::{bitonic, merge, ties, transpose};
use crate::data::{Encoding, Rows, choices};
use crate::plan::{Plan, Profile, Tile};

/// Merging beats radix passes on rows up to this length, and on up to `MOST_MERGED` keys in all.
const LONGEST_MERGED: u32 = 1 << 14;
const MOST_MERGED: u32 = 1 << 19;
/// From this length on, ranking by arrival in one workgroup beats merging there.
const SHORTEST_WHOLE_RADIX: u32 = 1281;

/// A trace has small digits, and tiles that grow with the row so that it has at most this many.
const TRACE_DIGIT_BITS: u32 = 4;
const MOST_TRACE_TILES: u32 = 256;

/// The method of a GPU sort. It changes the time, never the result.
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
}

choices! {
    Algorithm { Auto "auto", Bitonic "bitonic", Merge "merge", Radix "radix" }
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
        Algorithm::Auto | Algorithm::Merge => {
            Some(merge::tile(&plan.profile, &source.encoding, rows))
        }
    };
    let steps = &|plan: &mut Plan, sort, rows| sort_as_they_lie(plan, sort, rows, algorithm);
    transposing(plan, Sorting::new(source, target), rows, teams, steps);
}

/// Writes the indices after each stage to the first output. It uses the real kernels, but splits
/// all rows into small tiles, so that they all go through the same many stages.
pub(crate) fn trace(plan: &mut Plan, rows: Rows, source: Source, mut algorithm: Algorithm) {
    let (profile, encoding) = (plan.profile, source.encoding);
    if algorithm == Algorithm::Auto {
        algorithm = fastest(&profile, &encoding, rows);
    }
    let keys = rows.longest().div_ceil(MOST_TRACE_TILES).next_power_of_two();
    let keys = keys.clamp(2, profile.tile(1).threads);
    let split = |tile| Division::into_tiles(tile).only(Part::Spans, 0);
    let target = Pair { keys: None, payload: Some(plan.words(rows.total().into())) };
    let sort = Sorting::new(Source { payload: Payload::Indices, ..source }, target);
    transposing(plan, Sorting { shown: Some(rows), ..sort }, rows, None, &|plan, sort, rows| {
        let (tile, method) = match algorithm {
            Algorithm::Bitonic => {
                return bitonic::sort(
                    plan,
                    sort,
                    rows,
                    split(Tile { threads: keys / 2, items: 2 }),
                );
            }
            Algorithm::Radix => {
                let tile = radix::span(&profile, &encoding, radix::pairs(sort.source, rows));
                let mut radix = Radix::new(&profile, &encoding, rows, tile);
                (radix.digit_bits, radix.skipping) = (TRACE_DIGIT_BITS, false);
                (tile, radix.long(&sort))
            }
            _ => (Tile { threads: keys, items: 1 }, merge::long()),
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
    let by_radix = match algorithm {
        Algorithm::Bitonic => {
            return bitonic::sort(
                plan,
                sort,
                rows,
                Division::into_tiles(bitonic::tile(profile, encoding)),
            );
        }
        Algorithm::Auto => fastest(profile, encoding, rows) == Algorithm::Radix,
        forced => forced == Algorithm::Radix,
    };
    plan.algorithm = if by_radix { "radix" } else { "merge" };
    let wide = merge::wide_tile(profile, rows);
    let tiles = Division::into_tiles(merge::tile(profile, encoding, rows));
    let whole = radix::whole_tile(profile, encoding, rows);
    let long = radix::span(profile, encoding, radix::pairs(sort.source, rows));
    let division = if !by_radix {
        wide.map_or(tiles, Division::into_tiles)
    } else if rows.is_ragged() && algorithm == Algorithm::Auto {
        Division { span: long.keys(), ..tiles }
    } else {
        Division { team_limit: 0, whole_limit: whole.keys(), span: long.keys(), ..tiles }
    };
    for share in division.shares(plan, rows) {
        let method = match share.part {
            Part::Teams => merge::short(division.teams),
            Part::Whole => Radix::new(profile, encoding, rows, whole).whole(&sort),
            Part::Spans if by_radix => {
                let radix = Radix::new(profile, encoding, rows, long);
                if ties::pays(profile, encoding, rows) {
                    ties::method(profile, &sort, rows, radix)
                } else {
                    radix.long(&sort)
                }
            }
            Part::Spans => wide.map_or_else(merge::long, merge::wide),
        };
        sort.by(plan, share, method);
    }
}

/// For ragged rows, the algorithm of the long ones. Short ones are merged in any case.
fn fastest(profile: &Profile, encoding: &Encoding, rows: Rows) -> Algorithm {
    let length = rows.longest();
    let by_radix = if rows.is_ragged() {
        length > merge::tile(profile, encoding, rows).keys()
    } else {
        let whole = SHORTEST_WHOLE_RADIX..=radix::whole_tile(profile, encoding, rows).keys();
        merge::wide_tile(profile, rows).is_none()
            && (profile.ordered_atomics && encoding.words() == 1 && whole.contains(&length)
                || length > LONGEST_MERGED && rows.total() > MOST_MERGED)
    };
    if by_radix { Algorithm::Radix } else { Algorithm::Merge }
}
