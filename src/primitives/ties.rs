//! Sorts long rows of 64-bit keys by their top digits, which tell most keys apart, and then sorts
//! the ties: short ones where they lie, and the others as ragged rows.

use std::sync::Arc;

use super::division::{Division, Part, Share};
use super::merge;
use super::radix::Radix;
use super::sorting::{Method, Sorting};
use super::source::Source;
use crate::data::{Encoding, Rows};
use crate::plan::exported::NOTE_WORDS;
use crate::plan::{Plan, Profile, Slot, Tile};

/// A tie that is longer than this part of a row is never a team's, so that a probe has some.
const TEAM_SHARE: u32 = 8;
/// Every longer tie needs a line of counts, and below this those could take a tenth of the keys' size.
const LEAST_TEAM_LIMIT: u32 = 1792;

pub(super) fn fits(profile: &Profile, encoding: &Encoding) -> bool {
    merge::roomy_tiles(profile, encoding)[1].keys() >= LEAST_TEAM_LIMIT
}

/// `top` sorts by the top digits.
pub(super) fn method(profile: &Profile, sort: &Sorting, rows: Rows, top: Radix) -> Method {
    let encoding = &sort.source.encoding;
    let teams = merge::roomy_tiles(profile, encoding)[1];
    let low =
        Radix::new(profile, encoding, Rows::Ragged { rows: 1, total: rows.total() }, top.span);
    let record = move |plan: &mut Plan, sort: &Sorting, share: &Share| {
        let rows = share.rows;
        let [target, spare] = sort.turns(plan, rows);
        let sort = Sorting { target, spare, ..*sort };
        let sorted = Sorting { source: sort.source.written_to(target), ..sort };

        let team_limit = teams.keys().min(rows.longest() / TEAM_SHARE);
        let division =
            Division { teams, team_limit, whole_limit: team_limit, span: low.span.keys() };
        let sorters = plan.profile.plain_tile();
        let spans = Division { span: sorters.keys().min(team_limit), ..division };
        let spans = spans.only(Part::Spans, 0).shares(plan, rows).swap_remove(0);
        let bounds = plan.words(4 * u64::from(spans.works));
        // The two radix sorts then share the memory for their counts.
        plan.scoped(|plan| {
            let notes = plan.words(NOTE_WORDS.into());
            top.passes(plan, &sort, share, Some(notes));
            sort_short_ties(plan, &spans, sorters, sorted.source, [notes, bounds]);
        });

        let ties = Rows::Ragged { rows: 2 * spans.works, total: rows.total() };
        for share in division.shares_within(plan, ties, Some(bounds)) {
            if share.part == Part::Teams {
                (merge::short(teams).record)(plan, &sorted, &share);
            } else {
                // A range this long is a single tie, whose high words are equal.
                low.passes(
                    plan,
                    &Sorting { source: low_words(sorted.source), ..sorted },
                    &share,
                    None,
                );
            }
        }
    };
    Method { record: Arc::new(record), ..top.long(sort) }
}

fn low_words(source: Source) -> Source {
    let (encoding, low) = (source.encoding, u64::from(u32::MAX));
    let encoding = Encoding { mask: encoding.mask & low, nan: encoding.nan & low, ..encoding };
    Source { encoding, ..source }
}

/// Leaves in `bounds` the ranges that are still to be sorted.
fn sort_short_ties(
    plan: &mut Plan,
    spans: &Share,
    tile: Tile,
    keys: Source,
    [notes, bounds]: [Slot; 2],
) {
    let buffers = [("notes", Some(notes)), ("bounds", Some(bounds))];
    let step = keys.give_keys(spans.step(plan, "ties/bound", tile)).bind(&buffers);
    step.set(&[("capacity", spans.works)]).workgroups = spans.works / tile.threads + 1;
    (keys.give_keys(spans.step(plan, "ties/sort", tile)).bind(&buffers))
        .bind(&[("payload", keys.payload.slot())])
        .set(&[("has_payload", keys.has_payload().into())]);
}
