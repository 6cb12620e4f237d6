//! Merge sort: tiles sorted in workgroup memory, then merged pairwise within each row.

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

    /// Sorts each short row or tile of `share`. Unless `k` is 0, it writes only the first `k` keys.
    pub fn sort_tiles(
        &mut self,
        layout: &Layout,
        share: &Share,
        source: Source,
        target: Pair,
        k: u32,
    ) {
        let program = Program::MergeTile { narrow: self.encoding.dtype.bits() <= 16 };
        let mut tiles = self.over(program, self.merge_tile(layout), layout, share);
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
        self.sort_tiles(layout, share, sort.source, side(0), 0);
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
