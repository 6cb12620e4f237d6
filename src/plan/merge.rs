//! Merge sort: tiles sorted in workgroup memory, then merged within each row.

use super::builder::{Builder, Pair, Source};
use super::kernel::Program;
use super::layout::{Layout, Share, longest};
use super::sort::Sort;
use super::tuning::Tile;

impl Builder<'_> {
    pub fn merge_tile(&self, layout: &Layout) -> Tile {
        let tuning = &self.tuning.merge;
        let length = longest(layout.like);
        let fits = |tile: Tile| length <= tile.keys();
        if layout.like.total() <= tuning.tiny_total && fits(tuning.tiny) {
            tuning.tiny
        } else if layout.like.total() <= tuning.quick_total
            && (fits(tuning.quick) || !fits(tuning.largest))
        {
            tuning.quick
        } else if !fits(tuning.roomy) && fits(tuning.largest) {
            tuning.largest
        } else {
            tuning.roomy
        }
    }

    /// The tile whose runs `merge_wide` should join, if the input is small enough for that.
    pub fn wide_merge_tile(&self, layout: &Layout) -> Option<Tile> {
        let tuning = &self.tuning.merge;
        let (length, total) = (longest(layout.like), layout.like.total());
        let suits = length > tuning.quick.keys() && total <= tuning.tiny_total;
        if !suits || layout.is_ragged() || layout.is_strided() {
            return None;
        }
        let is_cheap = |tile: &Tile| total * length.div_ceil(tile.keys()) <= tuning.most_searches;
        [tuning.tiny, tuning.quick].into_iter().find(is_cheap)
    }

    /// Sorts tiles, and then joins all the runs of each row in one step.
    pub fn merge_wide(&mut self, sort: &Sort, tile: Tile) {
        let layout = &sort.layout;
        let run = tile.keys();
        // The longest row that comes here has fewer runs than a workgroup has threads.
        let most_runs = (self.tuning.merge.most_searches / run).isqrt() + 1;
        self.plan.limits.row = self.plan.limits.row.min(most_runs * run);
        let runs = self.completed(sort.spare, sort.has_payload(), layout.rows.total());
        let (length, count) = (longest(layout.rows), layout.rows.count());
        let searchers = self.tuning.merge.tiny;
        let span = searchers.threads / length.div_ceil(run).max(1);
        let share = |span| Share::split(count, length, span);
        self.sort_tiles(tile, layout, &share(run), sort.source, runs, 0);
        let mut merge = self.over(Program::MergeWide, searchers, layout, &share(span));
        self.connect(&mut merge, Source::written(runs), sort.target);
        merge.params.run = run;
        self.push(&merge);
    }

    /// Sorts each short row or tile of `share`. Unless `k` is 0, it writes only the first `k` keys.
    pub fn sort_tiles(
        &mut self,
        tile: Tile,
        layout: &Layout,
        share: &Share,
        source: Source,
        target: Pair,
        k: u32,
    ) {
        let program = Program::MergeTile { narrow: self.encoding.dtype.bits() <= 16 };
        let mut tiles = self.over(program, tile, layout, share);
        self.connect(&mut tiles, source, target);
        tiles.params.k = k;
        self.push(&tiles);
    }

    pub fn merge_sort(&mut self, sort: &Sort, share: &Share) {
        let sides = sort.sides(self);
        let layout = &sort.layout;
        let tile = self.merge_tile(layout);
        let passes =
            longest(layout.rows).div_ceil(tile.keys()).next_power_of_two().trailing_zeros();
        // Counting back from the last pass puts the result in the target.
        let side = |pass: u32| {
            if pass == passes { sort.target } else { sides[(passes - pass) as usize % 2] }
        };
        self.sort_tiles(tile, layout, share, sort.source, side(0), 0);
        self.show(layout, side(0).payload, || format!("Sort runs of {} keys", tile.keys()));
        for pass in 0..passes {
            let run = tile.keys() << pass;
            let mut merge = self.over(Program::MergePass, tile, layout, share);
            self.connect(&mut merge, Source::written(side(pass)), side(pass + 1));
            merge.params.run = run;
            self.push(&merge);
            self.show(layout, side(pass + 1).payload, || format!("Merge runs of {run} in pairs"));
        }
    }
}
