//! Sorts long rows of 64-bit keys by 32-bit stand-ins, which tell most keys apart, and then sorts
//! the ties: short ones where they lie, and the others as ragged rows.

use std::sync::Arc;

use super::division::{Division, Part, Share};
use super::radix::{self, Radix};
use super::sorting::{Method, Sorting};
use super::source::{Pair, Payload, Source};
use super::{merge, rows};
use crate::data::{DType, Encoding, Order, Rows};
use crate::plan::{Plan, Profile, Slot, Tile};

/// A tie that is longer than this part of a row is never a team's, so that a probe has some.
const TEAM_SHARE: u32 = 8;
/// Every longer tie needs a line of counts, and below this those could take a tenth of the keys' size.
const LEAST_TEAM_LIMIT: u32 = 1792;
/// Enough to fill a GPU. Each adds to the same few words.
const RANGE_WORKGROUPS: u32 = 1024;

pub(super) fn fits(profile: &Profile, encoding: &Encoding) -> bool {
    merge::roomy_tiles(profile, encoding)[1].keys() >= LEAST_TEAM_LIMIT
}

/// `whole` would sort the keys themselves.
pub(super) fn method(profile: &Profile, sort: &Sorting, rows: Rows, whole: Radix) -> Method {
    let encoding = &sort.source.encoding;
    let teams = merge::roomy_tiles(profile, encoding)[1];
    let low =
        Radix::new(profile, encoding, Rows::Ragged { rows: 1, total: rows.total() }, whole.span);
    // If only the order is wanted, the keys need not move at all.
    let replaces = sort.source.payload == Payload::Indices && sort.target.keys.is_none();
    let words = unsigned(DType::U32);
    let top = match replaces {
        true => {
            Radix::new(profile, &words, rows, radix::span(profile, &words, rows.longest(), true))
        }
        false => whole.by_stand_ins(),
    };
    let record = move |plan: &mut Plan, sort: &Sorting, share: &Share| {
        let rows = share.rows;
        // The keys are read to the end, so their stand-ins cannot take their place.
        let sort = Sorting { spare_keys: sort.spare_keys.filter(|_| !replaces), ..*sort };
        let [target, spare] = sort.turns(plan, rows);
        let sort = Sorting { target, spare, ..sort };
        let mut sorted = Sorting { source: sort.source.written_to(target), ..sort };

        let team_limit = teams.keys().min(rows.longest() / TEAM_SHARE);
        let division =
            Division { teams, team_limit, whole_limit: team_limit, span: low.span.keys() };
        let span = plan.profile.plain_tile().keys().min(team_limit);
        let spans = Share::spans(rows, Tile { threads: span, items: 1 });
        let bounds = plan.words(4 * u64::from(spans.works));
        // The two radix sorts then share the memory for their counts.
        plan.scoped(|plan| {
            let notes = top.notes(plan, rows, &words);
            find_range(plan, rows, sort.source, notes);
            let (mut first, mut ties) =
                (sort, Ties { keys: sorted.source, replaced: None, notes, bounds });
            if replaces {
                let stand_ins = Pair { keys: spare.keys, ..target };
                let source = replace(plan, rows, sort.source, stand_ins, notes);
                first = Sorting {
                    source,
                    target: stand_ins,
                    spare: Pair { keys: target.keys, ..spare },
                    ..sort
                };
                ties.keys = Source { payload: ties.keys.payload, ..sort.source };
                ties.replaced = Some([spare.keys, target.keys]);
                sorted.source.encoding = unsigned(DType::U64);
            }
            top.passes(plan, &first, &Share::spans(rows, top.span), Some(notes));
            ties.sort_short(plan, &spans);
        });

        let ties = Rows::Ragged { rows: 2 * spans.works, total: rows.total() };
        for share in division.shares_within(plan, ties, Some(bounds)) {
            if share.part == Part::Teams {
                (merge::short(teams).record)(plan, &sorted, &share);
            } else {
                // A range this long is a single tie, whose high words are equal.
                let source = low_words(sorted.source);
                low.passes(plan, &Sorting { source, ..sorted }, &share, None);
            }
        }
    };
    Method { record: Arc::new(record), index_only_bits: replaces.then_some(64), ..whole.long(sort) }
}

fn unsigned(dtype: DType) -> Encoding {
    Encoding::new(dtype, Order::default())
}

fn low_words(source: Source) -> Source {
    let (encoding, low) = (source.encoding, u64::from(u32::MAX));
    let encoding = Encoding { mask: encoding.mask & low, nan: encoding.nan & low, ..encoding };
    Source { encoding, ..source }
}

fn find_range(plan: &mut Plan, rows: Rows, keys: Source, notes: Slot) {
    let step = keys.give_keys(rows::plain_step(plan, "ties/range", rows, rows.total()));
    step.workgroups = step.workgroups.min(RANGE_WORKGROUPS);
    step.bind(&[("new_notes", Some(notes))]);
}

/// Writes the stand-ins of `keys`, and returns them.
fn replace(plan: &mut Plan, rows: Rows, keys: Source, to: Pair, notes: Slot) -> Source {
    (keys.give_keys(rows::plain_step(plan, "ties/replace", rows, rows.total())))
        .bind(&[("notes", Some(notes)), ("stand_ins", to.keys)]);
    Source { keys: to.keys, encoding: unsigned(DType::U32), ..keys }
}

/// Rows that are sorted by their stand-ins.
struct Ties {
    keys: Source,
    /// If the keys have not moved: the sorted stand-ins, and room for keys in their order.
    replaced: Option<[Option<Slot>; 2]>,
    notes: Slot,
    bounds: Slot,
}

impl Ties {
    /// Leaves in `bounds` the ranges that are still to be sorted.
    fn sort_short(self, plan: &mut Plan, spans: &Share) {
        let Self { keys, replaced, notes, bounds } = self;
        let (tile, [stand_ins, keys_out]) =
            (plan.profile.plain_tile(), replaced.unwrap_or_default());
        let (is_replaced, capacity) = ([("REPLACED", replaced.is_some().into())], spans.works);
        let buffers = [("notes", Some(notes)), ("bounds", Some(bounds)), ("stand_ins", stand_ins)];
        let bound = keys.give_keys(spans.step(plan, "ties/bound", tile)).constants(&is_replaced);
        bound.bind(&buffers).set(&[("capacity", capacity)]).workgroups =
            capacity / tile.threads + 1;
        (keys.give_keys(spans.step(plan, "ties/sort", tile)).constants(&is_replaced))
            .bind(&buffers)
            .bind(&[("keys_out", keys_out), ("payload", keys.payload.slot())])
            .set(&[("has_payload", keys.has_payload().into())]);
    }
}
