//! Radix sort, least significant digit first: count, scan and scatter for each digit.

use super::builder::{Builder, Dispatch, Pair, Purpose, Source};
use super::kernel::{KeyFormat, Program, Radix, Ranking};
use super::layout::{Layout, Share, longest};
use super::params::*;
use super::sort::Sort;
use super::tuning::Tile;
use crate::request::Rows;

/// The words of the table for each tile.
const RADIX: u32 = 256;

impl Builder<'_> {
    pub fn radix_tile(&self, sort: &Sort) -> Tile {
        let tuning = &self.tuning.radix;
        let long = !sort.layout.is_ragged() && longest(sort.layout.like) >= tuning.long_total;
        if long && sort.has_payload() { tuning.long_pairs } else { tuning.tile }
    }

    /// How many groups a row's tiles are counted in, as `group_shift` in `passes.wgsl` has it.
    fn groups_per_row(&self, rows: Rows, tile: Tile) -> u32 {
        let tiles = longest(rows).div_ceil(tile.keys());
        let excess = ((rows.count() * tiles - 1) >> self.tuning.radix.group_bits).min(tiles - 1);
        tiles.div_ceil((excess + 1).next_power_of_two())
    }

    pub fn radix_sort(&mut self, sort: &Sort, share: &Share, sides: [Pair; 2]) {
        let layout = &sort.layout;
        let tuning = self.tuning.radix;
        let (tile, digit_bits) = (self.radix_tile(sort), tuning.digit_bits);
        let (shift, bits) = self.code_bits();
        let digits = bits.div_ceil(digit_bits);
        // An even count never reads and writes the target at once, and ends there.
        let steps = digits.next_multiple_of(2).max(2);

        let like_tiles =
            layout.like.count().saturating_mul(longest(layout.like).div_ceil(tile.keys()));
        let loops = layout.is_ragged() || like_tiles > self.profile.max_workgroups;
        let radix = Radix { digit_bits, loops };
        let ranking = match self.profile.subgroups {
            _ if self.profile.ordered_atomics => Ranking::Arrival,
            Some(subgroups) => Ranking::Ballots(subgroups),
            None => Ranking::Masks,
        };
        let program =
            |keys| Program::RadixScatter { radix, ranking, keys, payload: sort.has_payload() };
        let mut scatter = self.over(program(true), tile, layout, share);
        if !loops {
            scatter.workgroups = share.works;
        }
        let (group_bits, unscanned_groups) = (tuning.group_bits, tuning.unscanned_groups);
        scatter.params =
            Params { shift, digits, steps, group_bits, unscanned_groups, ..scatter.params };
        let scanned = layout.is_ragged() && layout.like.total() > unscanned_groups * tile.keys()
            || !layout.is_ragged() && self.groups_per_row(layout.like, tile) > unscanned_groups;
        if !scanned {
            scatter.params.unscanned_groups = u32::MAX;
        } else if self.purpose == Purpose::Probe {
            scatter.params.unscanned_groups = 1;
        }
        if share.bin == SPLIT_BIN {
            scatter.table = Some(self.words(u64::from(share.works) * u64::from(RADIX)));
            if digits > 2 && layout.like.total() >= tuning.skipping_total {
                let note = self.words(1);
                self.fill(note, 1, FILL_ZEROS);
                scatter.notes = Some(note);
                scatter.params.mode = RADIX_SKIPPING;
            }
        }

        let mut source = sort.source;
        for step in 0..steps {
            let target = if step + 1 == steps { sort.target } else { sides[1 - step as usize % 2] };
            self.connect(&mut scatter, source, target);
            scatter.program = program(target.keys.is_some());
            scatter.params.step = step;
            if share.bin == SPLIT_BIN && step < digits {
                self.count_digit(layout, &scatter, radix, scanned);
            }
            self.push(&scatter);
            if step < digits.max(1) {
                let low = step * digit_bits;
                let high = (low + digit_bits).min(bits).saturating_sub(1);
                self.show(layout, target.payload, || format!("Sort by bits {low} to {high}"));
            }
            source = Source::written(target);
        }
    }

    /// Fills the table that `scatter` reads.
    fn count_digit(&mut self, layout: &Layout, scatter: &Dispatch, radix: Radix, scanned: bool) {
        let mut count = *scatter;
        let noting = count.params.step == 0 && count.notes.is_some();
        count.program = Program::RadixCount { radix, noting };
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
            count.params.mode = 0;
        }
        self.push(&count);

        if scanned {
            scan.program = Program::RadixScan(Radix { loops: true, ..radix });
            scan.format = KeyFormat::WORDS;
            scan.from = Pair::default();
            if !layout.is_ragged() {
                scan.workgroups = layout.rows.count() * SCAN_SLICES;
            }
            self.push(&scan);
        }
    }
}
