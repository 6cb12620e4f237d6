//! How workgroups divide rows among themselves.

use super::{fill, rows};
use crate::data::Rows;
use crate::plan::exported::{LIST_AT, WHOLE_BIN};
use crate::plan::{Plan, Slot, Step, Tile};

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
    /// The lists of ragged rows, and where the spans start in them.
    lists: Option<(Slot, u32)>,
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

    /// A share for each part that can have rows. Ragged rows are binned first, by steps that the
    /// probe of the first share vouches for.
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
        let lists = Some(self.bin(plan, rows, ranges, span_capacity));
        shares.iter_mut().for_each(|share| share.lists = lists);
        shares
    }

    fn bin(
        self,
        plan: &mut Plan,
        rows: Rows,
        ranges: Option<Slot>,
        span_capacity: u32,
    ) -> (Slot, u32) {
        // Wrong offsets can fill every bin to its limit, and those limits sum to less than this.
        let spans_at = LIST_AT + 3 * rows.count().min(3 * rows.total());
        let (lists, offsets) = (plan.words((spans_at + 2 * span_capacity).into()), plan.offsets);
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
                    ("spans_at", spans_at),
                ]);
        }
        (lists, spans_at)
    }
}

impl Share {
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
        let (lists, spans_at) = self.lists.unzip();
        rows::step(plan, shader, tile, self.rows, self.works).bind(&[("row_info", lists)]).set(&[
            ("split", split.into()),
            ("span", if split { span } else { whole_limit.min(self.rows.longest()) }),
            ("spans_at", spans_at.unwrap_or(0)),
        ])
    }

    /// The same for a shader that imports `rows/teams`.
    pub fn team_step<'a>(&self, plan: &'a mut Plan, shader: &'static str) -> &'a mut Step {
        self.step(plan, shader, self.division.teams).set(&[("team_threads", self.team_threads)])
    }
}
