//! How workgroups divide rows among themselves.

use std::sync::Arc;

use super::sample::{word, words};
use super::{fill, rows};
use crate::data::Rows;
use crate::plan::exported::{
    FIRST_ROW_AT, FIRST_TILE_AT, KEPT_ROWS_AT, LIST_AT, SPAN_COUNT_AT, TILE_COUNT_AT, WHOLE_BIN,
};
use crate::plan::{Fixture, Plan, Slot, Step, Tile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// Short rows, many to a workgroup.
    Teams,
    /// A workgroup a row.
    Whole,
    /// A workgroup for each span of a row.
    Spans,
}

/// The longest rows of each part.
#[derive(Clone, Copy)]
pub(super) struct Division {
    /// The tile of the kernel that teams run.
    pub teams: Tile,
    pub team_limit: u32,
    pub whole_limit: u32,
    pub span: u32,
}

/// The rows of one part. For dense rows, that is all of them.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub rows: Rows,
    pub part: Part,
    pub division: Division,
    /// At most this many rows, and this many tiles or spans.
    pub most_rows: u32,
    pub works: u32,
    pub team_threads: u32,
    /// The lists of ragged rows.
    lists: Option<Slot>,
}

impl Division {
    /// Rows that fit `tile` go to teams, and longer ones are split into such tiles.
    pub fn into_tiles(tile: Tile) -> Self {
        Self { teams: tile, team_limit: tile.keys(), whole_limit: tile.keys(), span: tile.keys() }
    }

    /// The same, with all rows in `part`. None may be longer than `longest`.
    pub fn only(self, part: Part, longest: u32) -> Self {
        let team_limit = if part == Part::Teams { longest } else { 0 };
        Self { team_limit, whole_limit: if part == Part::Spans { 0 } else { longest }, ..self }
    }

    /// A share for each part that can have rows. Ragged rows are binned first.
    pub fn shares(self, plan: &mut Plan, rows: Rows) -> Vec<Share> {
        self.shares_within(plan, rows, None)
    }

    /// The same. If there are `ranges`, they hold each ragged row's start and end, in place of the
    /// plan's offsets.
    pub fn shares_within(self, plan: &mut Plan, rows: Rows, ranges: Option<Slot>) -> Vec<Share> {
        let Self { teams, team_limit, whole_limit, span } = self;
        let (count, total, length) = (rows.count(), rows.total(), rows.longest());
        let share = |part, most_rows, works| Share {
            rows,
            part,
            division: self,
            most_rows,
            works,
            team_threads: 0,
            lists: None,
        };
        if !rows.is_ragged() {
            return vec![if length <= team_limit {
                share(Part::Teams, count, 0).with_teams_of(length.div_ceil(teams.items).max(1))
            } else if length <= whole_limit {
                share(Part::Whole, count, count)
            } else {
                share(Part::Spans, count, count * length.div_ceil(span))
            }];
        }

        let longer_than = |limit: u32| count.min(total / (limit + 1));
        let mut shares = Vec::new();
        if team_limit > 0 {
            // A team has at most twice the threads that its row needs, and one more.
            let threads = 2 * total / teams.items + longer_than(0);
            shares.push(share(Part::Teams, longer_than(0), threads / teams.threads + WHOLE_BIN));
        }
        if whole_limit > team_limit && total > team_limit {
            shares.push(share(Part::Whole, longer_than(team_limit), longer_than(team_limit)));
        }
        // A row of several spans has more than half a span of keys for each.
        let least_keys = span.div_ceil(2).min(whole_limit + 1);
        let span_capacity = (longer_than(whole_limit) + total / span).min(total / least_keys);
        if total > whole_limit {
            shares.push(share(Part::Spans, longer_than(whole_limit), span_capacity));
        }
        let (lists, first) =
            (plan.words((spans_at(rows) + 2 * span_capacity).into()), plan.steps.len());
        self.bin(plan, rows, ranges, span_capacity, lists);
        plan.add_probe_since(first, Arc::new(probe_bins));
        shares.iter_mut().for_each(|share| share.lists = Some(lists));
        shares
    }

    fn bin(
        self,
        plan: &mut Plan,
        rows: Rows,
        ranges: Option<Slot>,
        span_capacity: u32,
        lists: Slot,
    ) {
        let offsets = plan.offsets;
        fill::zeros(plan, lists, LIST_AT);
        for listing in [0, 1] {
            rows::plain_step(plan, "rows/bin", rows, rows.count())
                .bind(&[("offsets", ranges.or(offsets)), ("lists", Some(lists))])
                .set(&[
                    ("listing", listing),
                    ("has_ends", ranges.is_some().into()),
                    ("tile_threads", self.teams.threads),
                    ("tile_items", self.teams.items),
                    ("team_limit", self.team_limit),
                    ("whole_limit", self.whole_limit),
                    ("span", self.span),
                    ("span_capacity", span_capacity),
                    ("spans_at", spans_at(rows)),
                ]);
        }
    }
}

/// Where the spans start in the lists. Wrong offsets can fill every bin to its limit, and those
/// limits sum to less than this.
fn spans_at(rows: Rows) -> u32 {
    LIST_AT + 3 * rows.count().min(3 * rows.total())
}

/// A row for each of four bins, and the longest once more, as only wrong offsets could have it.
fn probe_bins(plan: &mut Plan, fixture: &mut Fixture) {
    const BINS: [u32; 4] = [0, 2, WHOLE_BIN, WHOLE_BIN + 1];
    const SPANS: u32 = 7;
    let ranges = [[5, 8], [20, 29], [30, 80], [10, 80], [10, 80], [4, 4]];
    let (rows, teams) = (Rows::Ragged { rows: 6, total: 100 }, Tile { threads: 8, items: 4 });
    let division = Division { teams, team_limit: 32, whole_limit: 60, span: 10 };
    let given = Some(fixture.input(32, &words(ranges.as_flattened())));
    // One thread lists the spans, then the whole workgroup, and then they have too little room.
    for capacity in [16 * SPANS, SPANS, SPANS - 1, 0] {
        let mut lists = vec![None; (spans_at(rows) + 2 * capacity) as usize];
        let mut expect = |at: u32, value: u32| lists[at as usize] = Some(word(value as usize));
        expect(TILE_COUNT_AT, 2);
        expect(FIRST_TILE_AT, 1);
        for (bin, number) in BINS.into_iter().zip(0..) {
            let ([start, end], at) = (ranges[number as usize], LIST_AT + 3 * number);
            expect(KEPT_ROWS_AT + bin, 1);
            expect(FIRST_ROW_AT + bin, number);
            // Either of the two longest rows may be the one that is listed.
            if bin <= WHOLE_BIN {
                expect(at, number);
            }
            expect(at + 1, start);
            expect(at + 2, end - start);
        }
        let spans = if capacity < SPANS { 0 } else { SPANS };
        expect(SPAN_COUNT_AT, spans);
        (0..2 * spans).for_each(|at| expect(spans_at(rows) + at, at % 2 * (at / 2)));
        division.bin(plan, rows, given, capacity, fixture.partial_output(32, &lists));
    }
}

impl Share {
    /// Dense rows, cut into these spans however short they are.
    pub fn spans(rows: Rows, span: Tile) -> Self {
        let (division, most_rows) = (Division::into_tiles(span), rows.count());
        let works = most_rows * rows.longest().div_ceil(span.keys());
        Self { rows, part: Part::Spans, division, most_rows, works, team_threads: 0, lists: None }
    }

    /// Dense rows, with this many threads each.
    pub fn with_teams_of(self, team_threads: u32) -> Self {
        let works = self.most_rows.div_ceil(self.division.teams.threads / team_threads);
        Self { team_threads, works, ..self }
    }

    /// The same part, for the rows of a probe, none of them longer than `longest`.
    pub fn of(&self, plan: &mut Plan, rows: Rows, longest: u32) -> Self {
        self.division.only(self.part, longest).shares(plan, rows).swap_remove(0)
    }

    /// A step with a workgroup for each tile or span.
    pub fn step<'a>(&self, plan: &'a mut Plan, shader: &'static str, tile: Tile) -> &'a mut Step {
        let Division { whole_limit, span, .. } = self.division;
        let split = self.part == Part::Spans;
        rows::step(plan, shader, tile, self.rows, self.works).bind(&[("row_info", self.lists)]).set(
            &[
                ("split", split.into()),
                ("span", if split { span } else { whole_limit.min(self.rows.longest()) }),
                ("spans_at", self.lists.map_or(0, |_| spans_at(self.rows))),
            ],
        )
    }

    /// The same for a shader that imports `rows/teams`.
    pub fn team_step<'a>(&self, plan: &'a mut Plan, shader: &'static str) -> &'a mut Step {
        self.step(plan, shader, self.division.teams).set(&[("team_threads", self.team_threads)])
    }
}
