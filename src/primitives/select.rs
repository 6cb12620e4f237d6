//! Radix select: finds the key at a rank, and places the others around it in input order.

use std::sync::Arc;

use super::division::{Division, Part, Share};
use super::sample::{LONG, Row, Sample, counted_if, word};
use super::source::{Pair, Source};
use super::{fill, transpose};
use crate::data::{Encoding, Rows};
use crate::plan::exported::PIVOT_WORDS;
use crate::plan::{Fixture, Plan, Profile, Slot, Step, Tile};

const SHORT_THREADS: u32 = 128;
/// `short.wgsl` counts in ten bits.
const LONGEST_SHORT: u32 = 1023;
/// Rows up to this length get just enough threads for one tile, and 8-bit digits.
const LONGEST_NARROW: u32 = 2048;
/// Longer rows are split, unless there are `MANY_ROWS` of them.
const LONGEST_WHOLE: u32 = 1 << 14;
const MANY_ROWS: u32 = 256;
/// A ragged row that may be split needs histograms, so a large input splits only longer ones.
const LONGEST_RAGGED_WHOLE: u32 = 1 << 17;
/// Rows are split into about this many spans in all.
const SPANS: u32 = 512;
const MOST_SPAN_ITEMS: u32 = 128;
const TRACE_DIGIT_BITS: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Writes keys or else indices. A negative rank counts from the row's end.
    Around { rank: i32 },
    /// Writes the first `kept` keys of the order, with their indices.
    First { kept: u32 },
}

fn tile(profile: &Profile, encoding: &Encoding) -> Tile {
    profile.tile(encoding.by_width(profile.items.select))
}

/// The tile of the teams that would take these rows.
pub(crate) fn teams(profile: &Profile, encoding: &Encoding, rows: Rows) -> Option<Tile> {
    let Division { teams, team_limit, .. } = division(profile, encoding, rows);
    (rows.longest() <= team_limit).then_some(teams)
}

/// Partitions rows of any layout.
pub(crate) fn around(plan: &mut Plan, rows: Rows, source: Source, target: Pair, rank: i32) {
    let results = (target, rows.longest());
    transpose::around(
        plan,
        (rows, teams(&plan.profile, &source.encoding, rows)),
        source,
        results,
        &mut |plan, rows, source, target| {
            select(plan, rows, source, target, Goal::Around { rank });
        },
    );
}

/// Writes the indices after each digit to the first output. With only its top digits counted, a
/// partition has the undecided keys as its middle group.
pub(crate) fn trace(plan: &mut Plan, rows: Rows, source: Source, rank: i32) {
    let (encoding, target) = (source.encoding, Pair { keys: None, payload: Some(Slot::Output(0)) });
    for bits in (TRACE_DIGIT_BITS..=encoding.dtype.bits()).step_by(TRACE_DIGIT_BITS as usize) {
        let top = !u64::MAX.unbounded_shr(bits);
        let encoding = Encoding { mask: encoding.mask & top, nan: encoding.nan & top, ..encoding };
        plan.scoped(|plan| around(plan, rows, Source { encoding, ..source }, target, rank));
        plan.end_stage(format!("Decide by the top {bits} bits"));
    }
}

/// Strided rows must be ones that `teams` can take where they are.
pub(crate) fn select(plan: &mut Plan, rows: Rows, source: Source, target: Pair, goal: Goal) {
    plan.algorithm = "select";
    let histograms = Histograms::new(&plan.profile, &source.encoding, rows.longest());
    for share in division(&plan.profile, &source.encoding, rows).shares(plan, rows) {
        record(plan, histograms, &share, source, target, goal);
        plan.add_probe(Arc::new(move |plan, fixture| {
            for is_second in [false, true] {
                probe(plan, fixture, histograms, share, source, goal, is_second);
            }
        }));
    }
}

pub(super) fn division(profile: &Profile, encoding: &Encoding, rows: Rows) -> Division {
    let tile = tile(profile, encoding);
    let (keys, teams) = (tile.keys(), Tile { threads: SHORT_THREADS, ..tile });
    let whole_limit = match rows {
        Rows::Ragged { total, .. } => (total / 8).clamp(LONGEST_WHOLE, LONGEST_RAGGED_WHOLE),
        Rows::Dense { .. } if rows.count() >= MANY_ROWS => u32::MAX,
        _ => LONGEST_WHOLE,
    };
    let span =
        (rows.total() / SPANS).next_multiple_of(keys).clamp(keys, tile.threads * MOST_SPAN_ITEMS);
    Division { teams, team_limit: teams.keys().min(LONGEST_SHORT), whole_limit, span }
}

/// The choices that make the kernels for rows too long for teams.
#[derive(Clone, Copy)]
pub(super) struct Histograms {
    pub tile: Tile,
    digit_bits: u32,
}

impl Histograms {
    pub fn new(profile: &Profile, encoding: &Encoding, length: u32) -> Self {
        let tile = tile(profile, encoding);
        if length <= LONGEST_NARROW {
            let threads = length.div_ceil(tile.items).next_power_of_two().clamp(64, tile.threads);
            return Self { tile: Tile { threads, ..tile }, digit_bits: 8 };
        }
        // Wide digits pay only where they save a round.
        Self { tile, digit_bits: if encoding.dtype.bits() <= 16 { 8 } else { 11 } }
    }

    fn digits(self, encoding: &Encoding) -> u32 {
        encoding.code_bits().div_ceil(self.digit_bits)
    }

    /// The state of one search, as `tallies.wgsl` describes it.
    pub fn search_words(self, encoding: &Encoding) -> u32 {
        PIVOT_WORDS + self.digits(encoding) * ((1 << self.digit_bits) + PIVOT_WORDS)
    }

    /// A step that imports `select/digits`.
    fn step<'a>(
        self,
        plan: &'a mut Plan,
        shader: &'static str,
        share: &Share,
        source: Source,
    ) -> &'a mut Step {
        let encoding = &source.encoding;
        (source.give_keys(share.step(plan, shader, self.tile)))
            .constants(&[("DIGIT_BITS", self.digit_bits)])
            .set(&[("low_bit", encoding.low_bit()), ("digits", self.digits(encoding))])
    }

    /// Finds `searches` pivots in each split row, at the ranks that `aim` tells each step. Returns
    /// their state, and the parameters that describe it.
    pub fn search(
        self,
        plan: &mut Plan,
        share: &Share,
        source: Source,
        searches: u32,
        aim: &dyn Fn(&mut Step),
    ) -> (Slot, [(&'static str, u32); 2]) {
        let search_words = self.search_words(&source.encoding);
        let tallies_at = share.most_rows * searches * search_words;
        let state = plan.words((tallies_at + 2 * share.works).into());
        let layout = [("search_words", search_words), ("tallies_at", tallies_at)];
        fill::zeros(plan, state, tallies_at);
        for round in 0..=self.digits(&source.encoding) {
            let step = self.step(plan, "select/search", share, source);
            (step.workgroups, step.work) =
                (step.workgroups * searches, step.work * u64::from(searches));
            aim(step
                .bind(&[("state", Some(state))])
                .set(&layout)
                .set(&[("round", round), ("searches", searches)]));
        }
        (state, layout)
    }
}

fn record(
    plan: &mut Plan,
    histograms: Histograms,
    share: &Share,
    source: Source,
    target: Pair,
    goal: Goal,
) {
    let wanted = match goal {
        Goal::Around { rank } => [("kth", rank.cast_unsigned())],
        Goal::First { kept } => [("kept", kept)],
    };
    let step = match share.part {
        Part::Teams => (source.give_keys(share.team_step(plan, "select/short")))
            .constants(&[("PLANES", 16)])
            .set(&[("low_bit", source.encoding.low_bit())]),
        Part::Whole => histograms.step(plan, "select/whole", share, source),
        Part::Spans => {
            let (state, layout) =
                histograms.search(plan, share, source, 1, &|step| _ = step.set(&wanted));
            let place = share.step(plan, "select/place", histograms.tile);
            source.give_keys(place).bind(&[("state", Some(state))]).set(&layout)
        }
    };
    step.constants(&[("TOP", matches!(goal, Goal::First { .. }).into())])
        .bind(&[("keys_out", target.keys), ("indices_out", target.payload)])
        .set(&wanted)
        .set(&[("writes_keys", target.keys.is_some().into())]);
}

/// The second run has a counted row, and a rank among few keys or, for teams, past the row's end.
fn probe(
    plan: &mut Plan,
    fixture: &mut Fixture,
    histograms: Histograms,
    mut share: Share,
    source: Source,
    like: Goal,
    is_second: bool,
) {
    let longest = if share.part == Part::Teams { LONGEST_SHORT / 3 } else { LONG };
    let sample = Sample::new(plan, fixture, source, counted_if(is_second, share.rows), longest);
    share.division.span = 2 * histograms.tile.keys();
    let share = share.of(plan, sample.rows, longest);
    let rank = match share.part {
        Part::Teams if is_second => longest,
        _ => sample.hard_ranks()[usize::from(is_second)],
    };
    let (goal, kept) = match like {
        Goal::Around { .. } => (Goal::Around { rank: rank.cast_signed() }, None),
        Goal::First { .. } => (Goal::First { kept: rank + 1 }, Some(rank + 1)),
    };
    let positions = |row: &Row| -> Vec<usize> {
        let all = 0..row.keys.len();
        let Some(&pivot) = row.order.get(rank as usize) else { return all.collect() };
        let side = |at: usize| row.codes[at].cmp(&row.codes[pivot]) as i8;
        if kept.is_some() {
            return all.filter(|&at| (side(at), at) <= (0, pivot)).collect();
        }
        (-1..=1).flat_map(|wanted| all.clone().filter(move |&at| side(at) == wanted)).collect()
    };
    let keys = sample.elements(kept, &|row| row.keys_at(&positions(row)));
    let indices = sample.elements(kept, &|row| positions(row).into_iter().map(word).collect());
    let keys = Some(fixture.output(32 * source.encoding.words(), &keys, None));
    let payload = Some(fixture.output(32, &indices, None));
    let both = [Pair { keys, payload }];
    let halves = [Pair { keys, payload: None }, Pair { keys: None, payload }];
    for target in if kept.is_some() { &both[..] } else { &halves } {
        record(plan, histograms, &share, sample.source, *target, goal);
    }
}
