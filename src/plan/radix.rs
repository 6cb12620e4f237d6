//! Radix sort, least significant digit first: count, scan and scatter for each digit.

use super::builder::{Builder, Dispatch, Pair, Purpose, Source};
use super::kernel::{KeyFormat, Program, Radix, Ranking};
use super::layout::{Layout, Share, longest};
use super::params::*;
use super::probe;
use super::sort::Sort;
use super::tuning::{RadixTuning, Tile};
use crate::request::Rows;

/// The words of the table for each tile.
const RADIX: u32 = 256;

impl Builder<'_> {
    pub fn radix_tile(&self, sort: &Sort) -> Tile {
        let tuning = &self.tuning.radix;
        let long = !sort.layout.is_ragged() && longest(sort.layout.like) >= tuning.long_total;
        if long && sort.has_payload() { tuning.long_pairs } else { tuning.tile }
    }

    /// How many groups a row's tiles are counted in, as `group_bits` in `passes.wgsl` has it.
    fn groups_per_row(&self, rows: Rows, tile: Tile) -> u32 {
        let tiles = longest(rows).div_ceil(tile.keys());
        let excess = ((rows.count() * tiles - 1) >> self.tuning.radix.group_bits).min(tiles - 1);
        tiles.div_ceil((excess + 1).next_power_of_two())
    }

    /// The first tile that holds a whole row, or else the largest.
    pub fn whole_radix_tile(&self, layout: &Layout) -> Tile {
        let tiles = self.tuning.radix.whole;
        let fitting = tiles.into_iter().find(|tile| longest(layout.like) <= tile.keys());
        fitting
            .or(tiles.into_iter().max_by_key(|tile| tile.keys()))
            .unwrap_or(self.tuning.radix.tile)
    }

    /// A dispatch of the ranking kernel that `program` names, with a workgroup for each tile.
    fn over_radix_tiles(
        &self,
        tile: Tile,
        layout: &Layout,
        share: &Share,
        program: impl FnOnce(Radix, Ranking) -> Program,
    ) -> Dispatch {
        let like_tiles =
            layout.like.count().saturating_mul(longest(layout.like).div_ceil(tile.keys()));
        let loops =
            layout.is_ragged() || like_tiles.max(probe::MOST_TILES) > self.profile.max_workgroups;
        let radix = Radix {
            digit_bits: self.tuning.radix.digit_bits,
            tile_keys: tile.keys(),
            loops,
            skipping: false,
        };
        let ranking = match self.profile.subgroups {
            _ if self.profile.ordered_atomics => Ranking::Arrival,
            Some(subgroups) => Ranking::Ballots(subgroups),
            None => Ranking::Masks,
        };
        let mut dispatch = self.over(program(radix, ranking), tile, layout, share);
        if !loops {
            dispatch.workgroups = share.works;
        }
        let (shift, bits) = self.code_bits();
        dispatch.params.shift = shift;
        dispatch.params.digits = bits.div_ceil(radix.digit_bits);
        dispatch
    }

    pub fn radix_sort_whole(&mut self, sort: &Sort, share: &Share) {
        let payload = sort.has_payload();
        let program = |radix, ranking| Program::RadixWhole { radix, ranking, payload };
        let tile = self.whole_radix_tile(&sort.layout);
        let mut rows = self.over_radix_tiles(tile, &sort.layout, share, program);
        self.connect(&mut rows, sort.source, sort.target);
        self.push(&rows);
    }

    pub fn radix_sort(&mut self, sort: &Sort, share: &Share) {
        let (layout, tile, payload) = (&sort.layout, self.radix_tile(sort), sort.has_payload());
        let RadixTuning { digit_bits, group_bits, unscanned_groups, skipping_total, .. } =
            self.tuning.radix;
        let sides = sort.sides(self);
        let skipping = self.code_bits().1 > 2 * digit_bits && layout.like.total() >= skipping_total;
        let program = |radix, ranking| Program::RadixScatter {
            radix: Radix { skipping, ..radix },
            ranking,
            keys: true,
            payload,
        };
        let mut scatter = self.over_radix_tiles(tile, layout, share, program);
        let digits = scatter.params.digits;
        // An even count never reads and writes the target at once, and ends there.
        let steps = digits.next_multiple_of(2).max(2);
        let groups = if layout.is_ragged() {
            layout.like.total().div_ceil(tile.keys())
        } else {
            self.groups_per_row(layout.like, tile)
        };
        let scanned = groups > unscanned_groups;
        let RadixTuning { scan, short_scan, .. } = self.tuning.radix;
        let is_short = groups <= short_scan.keys() * SCAN_SLICES / RADIX;
        let scan_tile = scanned.then_some(if is_short { short_scan } else { scan });
        let unscanned_groups = match self.purpose {
            _ if !scanned => u32::MAX,
            Purpose::Probe => 1,
            _ => unscanned_groups,
        };
        scatter.params = Params { steps, group_bits, unscanned_groups, ..scatter.params };
        scatter.table = Some(self.words(u64::from(share.works) * u64::from(RADIX)));
        if skipping {
            let note = self.words(1);
            self.fill(note, 1, FILL_ZEROS);
            scatter.notes = Some(note);
        }

        let mut source = sort.source;
        for step in 0..steps {
            let target = if step + 1 == steps { sort.target } else { sides[1 - step as usize % 2] };
            self.connect(&mut scatter, source, target);
            if let Program::RadixScatter { keys, .. } = &mut scatter.program {
                *keys = target.keys.is_some();
            }
            scatter.params.step = step;
            // When digits drop out, the step that would have copied may get one of the others.
            if step < digits || skipping {
                self.count_digit(layout, &scatter, scan_tile);
            }
            self.push(&scatter);
            if step < digits.max(1) {
                let low = step * digit_bits;
                let high = (low + digit_bits).min(self.code_bits().1).saturating_sub(1);
                self.show(layout, target.payload, || format!("Sort by bits {low} to {high}"));
            }
            source = Source::written(target);
        }
    }

    /// Fills the table that `scatter` reads.
    fn count_digit(&mut self, layout: &Layout, scatter: &Dispatch, scan_tile: Option<Tile>) {
        let Program::RadixScatter { radix, .. } = scatter.program else { return };
        let mut count = *scatter;
        let noting = count.params.step == 0 && count.notes.is_some();
        let skipping = radix.skipping && !noting;
        count.program = Program::RadixCount { radix: Radix { skipping, ..radix }, noting };
        // The second binding reads whole tiles of the keys as vectors.
        count.from.payload = count.from.keys.filter(|_| layout.rows.total() >= count.tile.keys());
        count.to = Pair::default();
        let mut scan = count;
        if layout.is_dense() {
            count.workgroups = layout.rows.count() * self.groups_per_row(layout.rows, count.tile);
        } else if !layout.is_ragged() {
            count.workgroups = count.workgroups.min(1 << self.tuning.radix.group_bits);
        }
        if noting {
            count.to.payload = count.notes.take();
        }
        self.push(&count);

        if let Some(tile) = scan_tile {
            scan.program = Program::RadixScan(Radix { loops: true, ..radix });
            scan.tile = tile;
            scan.format = KeyFormat::WORDS;
            scan.from = Pair::default();
            if !layout.is_ragged() {
                scan.workgroups = layout.rows.count() * SCAN_SLICES;
            }
            self.push(&scan);
        }
    }
}
