//! Chooses a sort's algorithm, and brings strided rows into the form that it needs.

use super::builder::{Builder, Pair, Purpose, Source};
use super::layout::{Division, Layout, longest};
use super::params::*;
use super::tuning::{Tile, Tuning};
use crate::request::Algorithm;

/// One sort of 32- or 64-bit keys, or of narrow ones into widened scratch.
/// Each half of `target` may be the buffer that it replaces in `source`.
#[derive(Clone, Copy)]
pub(super) struct Sort {
    pub layout: Layout,
    pub source: Source,
    pub target: Pair,
    /// What stands in for keys that the target lacks. It may be the source's.
    pub spare_target: Pair,
    /// Buffers for the other side, in place of new scratch.
    pub spare: Pair,
}

impl Sort {
    /// The two sides that passes alternate between. The first holds the result.
    pub fn sides(&self, builder: &mut Builder) -> [Pair; 2] {
        let spare = builder.completed(self.spare, self.has_payload(), self.layout.rows.total());
        [self.whole_target(builder, self.has_payload()), spare]
    }

    /// The target, with room for whatever passes need and nobody asked for.
    pub fn whole_target(&self, builder: &mut Builder, payload: bool) -> Pair {
        let keys = self.target.keys.or(self.spare_target.keys);
        builder.completed(Pair { keys, ..self.target }, payload, self.layout.rows.total())
    }

    pub fn has_payload(&self) -> bool {
        self.source.payload != NO_PAYLOAD
    }
}

impl Builder<'_> {
    pub fn sort(&mut self, layout: &Layout, source: Source, target: Pair, algorithm: Algorithm) {
        let none = Pair::default();
        let sort = Sort { layout: *layout, source, target, spare_target: none, spare: none };
        let teams = match algorithm {
            _ if self.purpose == Purpose::Trace => None,
            Algorithm::Radix => None,
            Algorithm::Bitonic => Some(self.tuning.bitonic),
            Algorithm::Auto | Algorithm::Merge => Some(self.merge_tile(layout)),
        };
        if !layout.is_strided()
            || teams.is_some_and(|tile| !self.too_long_for_strides(layout, tile))
        {
            return self.sort_as_it_lies(&sort, algorithm);
        }
        // The rows are sorted in place in their transposed copy, with the target as the other side.
        let copy = self.completed(none, sort.has_payload(), layout.rows.total());
        let read = Pair { payload: source.pair.payload.and(copy.payload), ..copy };
        let written = Pair { keys: target.keys.and(copy.keys), ..copy };
        self.transpose(layout, source, read);
        let sort = Sort {
            layout: layout.transposed(),
            source: Source { pair: read, packed: false, ..source },
            target: written,
            spare_target: copy,
            spare: target,
        };
        self.sort_as_it_lies(&sort, algorithm);
        if let Some(back) = sort.layout.transposed_back() {
            self.transpose(&back, Source::written(written), target);
        }
    }

    fn sort_as_it_lies(&mut self, sort: &Sort, algorithm: Algorithm) {
        let layout = &sort.layout;
        let (merge, radix) = (self.merge_tile(layout), self.radix_tile(sort));
        let by_radix = match algorithm {
            Algorithm::Bitonic => return self.bitonic_sort(sort),
            Algorithm::Merge => false,
            Algorithm::Radix => true,
            Algorithm::Auto => self.fastest_sort(layout) == Algorithm::Radix,
        };
        self.plan.algorithm = if by_radix { "radix" } else { "merge" };
        if let Some(tile) = self.wide_merge_tile(layout)
            && !by_radix
            && self.purpose != Purpose::Trace
        {
            return self.merge_wide(sort, tile);
        }
        let tiles = self.tiles_of(merge);
        let whole_limit = self.whole_radix_tile(layout).keys();
        let division = if !by_radix {
            tiles
        } else if self.purpose == Purpose::Trace
            || layout.is_ragged() && algorithm == Algorithm::Auto
        {
            Division { span: radix.keys(), ..tiles }
        } else {
            Division { team_limit: 0, whole_limit, span: radix.keys(), ..tiles }
        };
        for share in self.divide(layout, division) {
            match share.bin {
                TEAM_BINS => self.sort_tiles(merge, layout, &share, sort.source, sort.target, 0),
                WHOLE_BIN => self.radix_sort_whole(sort, &share),
                _ if by_radix => self.radix_sort(sort, &share),
                _ => self.merge_sort(sort, &share),
            }
        }
    }

    /// Rows that fit `tile` go to teams, and longer ones are split into such tiles.
    /// A trace splits all rows, so that they all go through the same stages.
    pub fn tiles_of(&self, tile: Tile) -> Division {
        let limit = if self.purpose == Purpose::Trace { 0 } else { tile.keys() };
        Division { teams: tile, team_limit: limit, whole_limit: limit, span: tile.keys() }
    }

    /// For ragged rows, the algorithm of the long ones. Short ones are merged in any case.
    pub fn fastest_sort(&self, layout: &Layout) -> Algorithm {
        let length = longest(layout.like);
        let Tuning { merge, radix, .. } = &self.tuning;
        let by_radix = if layout.is_ragged() {
            length > self.merge_tile(layout).keys()
        } else if self.wide_merge_tile(layout).is_some() {
            false
        } else {
            (radix.shortest_whole..=self.whole_radix_tile(layout).keys()).contains(&length)
                || length > merge.longest && layout.like.total() > merge.most_keys
        };
        if by_radix { Algorithm::Radix } else { Algorithm::Merge }
    }
}
