//! Bitonic sort, in place on keys and the indices that break their ties.

use super::builder::{Builder, Pair, Source};
use super::kernel::Program;
use super::layout::{Layout, Share, longest};
use super::params::*;
use super::sort::Sort;

impl Builder<'_> {
    pub fn bitonic_sort(&mut self, sort: &Sort) {
        self.plan.algorithm = "bitonic";
        let layout = &sort.layout;
        let tile = self.tuning.bitonic;
        // Values cannot break ties, so addresses travel in their place and fetch them at the end.
        let mut sort = *sort;
        let values = sort.source.pair.payload.take().zip(sort.target.payload);
        if values.is_some() {
            sort.source.payload = ADDRESSES;
            sort.target.payload = Some(self.words(layout.rows.total().into()));
        }
        for mut share in self.divide(layout, self.tiles_of(tile)) {
            let mut source = sort.source;
            let mut target = sort.target;
            if share.bin == SPLIT_BIN {
                source.payload = source.payload.max(INDICES);
                target = sort.whole_target(self, true);
            } else if !layout.is_ragged() {
                share.team_threads = share.team_threads.next_power_of_two();
                share.works = share.rows.div_ceil(tile.threads / share.team_threads);
            }
            let mut tiles = self.over(Program::BitonicTile, tile, layout, &share);
            self.connect(&mut tiles, source, target);
            self.push(&tiles);
            if share.bin == SPLIT_BIN {
                self.show(layout, target.payload, || format!("Sort runs of {} keys", tile.keys()));
                self.bitonic_stages(layout, &share, target);
            }
        }
        if let Some((from, to)) = values {
            self.permute(layout, Pair { keys: Some(from), payload: sort.target.payload }, to, 32);
        }
    }

    fn bitonic_stages(&mut self, layout: &Layout, share: &Share, pair: Pair) {
        let tile = self.tuning.bitonic;
        let mut step = self.over(Program::BitonicStride, tile, layout, share);
        self.connect(&mut step, Source::written(pair), pair);
        let shortest = tile.keys().trailing_zeros();
        for stage in shortest..longest(layout.rows).next_power_of_two().trailing_zeros() {
            step.params.run = 1 << stage;
            let label = |stride: u32| {
                let action = if stride == stage { "mirror halves of" } else { "compare across" };
                format!("Runs of {}: {action} {}", 2 << stage, 1 << stride)
            };
            step.program = Program::BitonicStride;
            for stride in (shortest..=stage).rev() {
                step.params.shift = stride;
                self.push(&step);
                self.show(layout, pair.payload, || label(stride));
            }
            step.program = Program::BitonicTile;
            self.push(&step);
            self.show(layout, pair.payload, || label(shortest - 1));
        }
    }
}
