//! Rows as the planner sees them, and how workgroups divide them.

use super::Slot;
use super::builder::{Builder, Dispatch};
use super::kernel::Program;
use super::params::*;
use super::tuning::Tile;
use crate::request::{Input, Rows};

/// Where only the GPU knows how much work there is, this many workgroups loop over it.
const MOST_UNSURE_WORKGROUPS: u32 = 2048;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub rows: Rows,
    /// The rows that kernels are chosen for. A probe is small, but chooses as its original does.
    pub like: Rows,
    /// The strided rows that these were transposed from.
    strided: Option<Rows>,
}

/// The longest that a row can be.
pub(super) fn longest(rows: Rows) -> u32 {
    match rows {
        Rows::Dense { length, .. } => length,
        Rows::Ragged { .. } | Rows::Counted { .. } => rows.total(),
    }
}

/// The rows of a top-k result.
fn cut(rows: Rows, length: u32) -> Rows {
    match rows {
        Rows::Dense { outer, inner, .. } => Rows::Dense { outer, length, inner },
        _ => Rows::Dense { outer: rows.count(), length, inner: 1 },
    }
}

impl Layout {
    pub fn new(rows: Rows, like: Rows) -> Self {
        Self { rows, like, strided: None }
    }

    pub fn of(rows: Rows) -> Self {
        Self::new(rows, rows)
    }

    pub fn is_ragged(&self) -> bool {
        matches!(self.rows, Rows::Ragged { .. })
    }

    pub fn is_dense(&self) -> bool {
        matches!(self.rows, Rows::Dense { .. })
    }

    pub fn is_strided(&self) -> bool {
        matches!(self.rows, Rows::Dense { inner: 2.., .. })
    }

    pub fn cut(&self, k: u32, like_k: u32) -> Self {
        let strided = self.strided.map(|rows| cut(rows, k));
        Self { rows: cut(self.rows, k), like: cut(self.like, like_k), strided }
    }

    /// These strided rows, once they have been made contiguous.
    pub fn transposed(&self) -> Self {
        let contiguous =
            |rows: Rows| Rows::Dense { outer: rows.count(), length: longest(rows), inner: 1 };
        Self { rows: contiguous(self.rows), like: contiguous(self.like), strided: Some(self.rows) }
    }

    /// The layout whose transposition makes these rows strided again, if they were.
    pub fn transposed_back(&self) -> Option<Self> {
        let Rows::Dense { outer, length, inner } = self.strided? else { return None };
        Some(Self::of(Rows::Dense { outer, length: inner, inner: length }))
    }

    pub fn enough_workgroups(&self, most: u32) -> u32 {
        if self.is_dense() { most } else { most.min(MOST_UNSURE_WORKGROUPS) }
    }
}

/// Which rows go to teams, to whole workgroups, or in spans to several.
#[derive(Clone, Copy)]
pub(super) struct Division {
    /// The tile of the kernel that teams run.
    pub teams: Tile,
    pub team_limit: u32,
    pub whole_limit: u32,
    pub span: u32,
}

/// The rows of one bin. For dense rows, that is all of them.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub bin: u32,
    /// At most this many rows, and this many tiles or spans.
    pub rows: u32,
    pub works: u32,
    pub team_threads: u32,
    span: u32,
    lists: Option<(Slot, u32)>,
}

impl Share {
    /// `rows` rows of `length`, each in spans of `span`.
    pub fn split(rows: u32, length: u32, span: u32) -> Self {
        let works = rows * length.div_ceil(span);
        Self { bin: SPLIT_BIN, rows, works, team_threads: 0, span, lists: None }
    }
}

impl Builder<'_> {
    /// Gives a share for each bin that can have rows, after the steps that bin ragged ones.
    pub fn divide(&mut self, layout: &Layout, division: Division) -> Vec<Share> {
        let Division { teams, team_limit, whole_limit, span } = division;
        let (count, total) = (layout.rows.count(), layout.rows.total());
        let share =
            |bin, rows, works| Share { bin, rows, works, team_threads: 0, span, lists: None };
        for limit in [team_limit, whole_limit] {
            if longest(layout.like).max(1) <= limit {
                self.plan.limits.row = self.plan.limits.row.min(limit);
            }
        }
        if !layout.is_ragged() {
            let length = longest(layout.rows);
            return vec![if longest(layout.like) <= team_limit {
                let team_threads = length.div_ceil(teams.items).max(1);
                let tiles = count.div_ceil(teams.threads / team_threads);
                Share { team_threads, ..share(TEAM_BINS, count, tiles) }
            } else if longest(layout.like) <= whole_limit {
                Share { span: length, ..share(WHOLE_BIN, count, count) }
            } else {
                Share::split(count, length, span)
            }];
        }

        let longer_than = |limit: u32| count.min(total / (limit + 1));
        let mut shares = Vec::new();
        if team_limit > 0 {
            // A team has at most twice the threads that its row needs, and one more.
            let threads = 2 * total / teams.items + longer_than(0);
            shares.push(share(TEAM_BINS, longer_than(0), threads / teams.threads + WHOLE_BIN));
        }
        if whole_limit > team_limit && layout.like.total() > team_limit {
            let rows = longer_than(team_limit);
            shares.push(Share { span: whole_limit, ..share(WHOLE_BIN, rows, rows) });
        }
        let span_capacity = longer_than(whole_limit) + total / span;
        if layout.like.total() > whole_limit {
            shares.push(share(SPLIT_BIN, longer_than(whole_limit), span_capacity));
        }

        // Wrong offsets can fill every bin to its limit, and those limits sum to less than this.
        let spans_at = LIST_AT + 3 * count.min(3 * total);
        let lists = self.words((spans_at + 2 * span_capacity).into());
        self.fill(lists, LIST_AT, FILL_ZEROS);
        let mut bin = self.dispatch(Program::Bin, layout, count);
        bin.from.payload = Some(Slot::Input(Input::Offsets));
        bin.table = Some(lists);
        bin.params = Params {
            team_threads: teams.threads,
            team_items: teams.items,
            team_limit,
            whole_limit,
            span,
            span_capacity,
            spans_at,
            ..bin.params
        };
        for mode in [BIN_COUNT, BIN_LIST] {
            bin.params.mode = mode;
            self.push(&bin);
        }
        for share in &mut shares {
            share.lists = Some((lists, spans_at));
        }
        shares
    }

    /// A dispatch with a workgroup for each tile or span of `share`.
    pub fn over(&self, program: Program, tile: Tile, layout: &Layout, share: &Share) -> Dispatch {
        let mut dispatch = self.dispatch(program, layout, 0);
        dispatch.tile = tile;
        dispatch.workgroups = layout.enough_workgroups(share.works);
        dispatch.params.bin = share.bin;
        dispatch.params.team_threads = share.team_threads;
        dispatch.params.span = share.span;
        if let Some((lists, spans_at)) = share.lists {
            dispatch.bins = Some(lists);
            dispatch.params.spans_at = spans_at;
        }
        dispatch
    }

    /// Whether strided rows must be transposed before teams of `tile` can read them coalesced.
    pub fn too_long_for_strides(&self, layout: &Layout, tile: Tile) -> bool {
        longest(layout.like) > tile.keys() / self.tuning.fewest_strided_teams
    }
}
