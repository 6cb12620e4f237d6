//! Bitonic sort, in place on keys and the indices that break their ties.

use std::sync::Arc;

use super::division::{Division, Part, Share};
use super::gather::Gather;
use super::sample::LONG;
use super::sorting::{Method, Sorting};
use super::source::{Pair, Payload, Source};
use crate::data::{Encoding, Rows};
use crate::plan::{Plan, Profile, Tile};

pub(super) fn tile(profile: &Profile, encoding: &Encoding) -> Tile {
    let roomy = profile.tile(8);
    if profile.memory_words() >= roomy.keys() * (encoding.words() + 1) {
        roomy
    } else {
        profile.tile(4)
    }
}

pub(super) fn sort(plan: &mut Plan, mut sort: Sorting, rows: Rows, division: Division) {
    plan.algorithm = "bitonic";
    // Values cannot break ties, so addresses travel in their place and fetch them at the end.
    let values = sort.source.payload.slot().zip(sort.target.payload);
    if values.is_some() {
        sort.target.payload = Some(plan.words(rows.total().into()));
    }
    for share in division.shares(plan, rows) {
        let method = match share.part {
            Part::Teams => Method::new(division.teams.keys(), Arc::new(sort_short)),
            _ => Method::new(LONG, Arc::new(sort_long)),
        };
        sort.by(plan, share, method);
    }
    if let Some((from, to)) = values {
        Gather::new(Some(from), 32, sort.target.payload).in_place(plan, rows, to);
    }
}

fn sort_tiles(plan: &mut Plan, share: &Share, source: Source, target: Pair, finishing: bool) {
    let by_address = source.payload.slot().is_some();
    let step = share.team_step(plan, "bitonic/tile");
    (Source { payload: Payload::Indices, ..source }.connect_in_place(step, target))
        .set(&[("by_address", by_address.into()), ("finishing", finishing.into())]);
}

fn sort_short(plan: &mut Plan, sort: &Sorting, share: &Share) {
    let threads = share.team_threads.next_power_of_two();
    let share = if share.rows.is_ragged() { *share } else { share.with_teams_of(threads) };
    sort_tiles(plan, &share, sort.source, sort.target, false);
}

fn sort_long(plan: &mut Plan, sort: &Sorting, share: &Share) {
    let (rows, tile) = (share.rows, share.division.teams);
    let indexed = Source { payload: Payload::Indices, ..sort.source };
    let pair = Sorting { source: indexed, ..*sort }.whole_target(plan, rows);
    sort_tiles(plan, share, sort.source, pair, false);
    sort.show(plan, pair, &|| format!("Sort runs of {} keys", tile.keys()));
    let (sorted, shortest) = (sort.source.written_to(pair), tile.keys().trailing_zeros());
    for phase in shortest..rows.longest().next_power_of_two().trailing_zeros() {
        for stride in (shortest - 1..=phase).rev() {
            if stride < shortest {
                sort_tiles(plan, share, sorted, pair, true);
            } else {
                (sorted.give_encoding(share.step(plan, "bitonic/stride", tile)))
                    .bind(&[("keys", pair.keys), ("indices", pair.payload)])
                    .set(&[("stride", 1 << stride), ("mirrors", (stride == phase).into())]);
            }
            let action = if stride == phase { "mirror halves of" } else { "compare across" };
            sort.show(plan, pair, &|| format!("Runs of {}: {action} {}", 2 << phase, 1 << stride));
        }
    }
}
