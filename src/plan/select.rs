//! Partition and top-k by radix select.

use super::builder::{Builder, Dispatch, Pair, Purpose, Source};
use super::kernel::Program;
use super::layout::{Division, Layout, Share, longest};
use super::params::*;
use super::tuning::Tile;
use super::{Limits, Slot};
use crate::request::{Algorithm, Input, Rows};

/// `digits.wgsl` marks a thread's keys in the halves of a word.
const ITEMS: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Selection {
    Partition {
        kth: i32,
    },
    /// `like_k` is to `k` what `Layout::like` is to the rows.
    Top {
        k: u32,
        like_k: u32,
        sorted: bool,
    },
}

impl Builder<'_> {
    /// Writes widened keys and indices, whichever `target` has, from packed `keys`.
    pub fn select(&mut self, layout: &Layout, keys: Slot, target: Pair, selection: Selection) {
        let pair = Pair { keys: Some(keys), payload: None };
        let source = Source { pair, packed: true, payload: INDICES };
        let length = longest(layout.like);
        let teams = if self.sorts_instead(layout, selection) {
            Some(self.merge_tile(layout))
        } else {
            (length <= self.tuning.select.longest_short).then_some(self.tuning.select.short)
        };
        if !layout.is_strided()
            || teams.is_some_and(|tile| !self.too_long_for_strides(layout, tile))
        {
            return self.select_as_it_lies(layout, source, target, selection);
        }
        let copy = Pair { keys: Some(self.keys(layout.rows.total())), payload: None };
        self.transpose(layout, source, copy);
        let transposed = layout.transposed();
        let results = match selection {
            Selection::Partition { .. } => transposed,
            Selection::Top { k, like_k, .. } => transposed.cut(k, like_k),
        };
        let total = results.rows.total();
        let written = Pair {
            keys: target.keys.map(|_| self.keys(total)),
            payload: target.payload.map(|_| self.words(total.into())),
        };
        let source = Source { pair: copy, packed: false, ..source };
        self.select_as_it_lies(&transposed, source, written, selection);
        if let Some(back) = results.transposed_back() {
            self.transpose(&back, Source::written(written), target);
        }
    }

    /// Whether one sort of each row is faster than selecting and then sorting the winners.
    fn sorts_instead(&self, layout: &Layout, selection: Selection) -> bool {
        let Selection::Top { like_k, sorted: true, .. } = selection else { return false };
        let length = longest(layout.like);
        // An input too small to fill the GPU gains more from one dispatch than from less work.
        let merge = &self.tuning.merge;
        let small = layout.like.total() <= merge.quick_total && length <= merge.quick.keys();
        !layout.is_ragged()
            && length <= self.merge_tile(layout).keys()
            && (small || length <= self.tuning.select.longest_sorted || 2 * like_k > length)
    }

    fn select_as_it_lies(
        &mut self,
        layout: &Layout,
        source: Source,
        target: Pair,
        selection: Selection,
    ) {
        let Selection::Top { k, like_k, sorted } = selection else {
            return self.select_rows(layout, source, target, selection);
        };
        if self.sorts_instead(layout, selection) {
            self.plan.algorithm = "merge";
            let tile = self.merge_tile(layout);
            for share in self.divide(layout, self.tiles_of(tile)) {
                self.sort_tiles(tile, layout, &share, source, target, k);
            }
        } else {
            self.scoped(|builder| builder.select_rows(layout, source, target, selection));
            if sorted && like_k > 1 {
                // Padding is sorted along with the winners, so for now it must sort last.
                self.pad(layout, target, k, self.encoding.last_key());
                let row = std::mem::take(&mut self.plan.limits).row;
                self.sort(&layout.cut(k, like_k), Source::written(target), target, Algorithm::Auto);
                self.plan.limits = Limits { row, winners: self.plan.limits.row };
                self.plan.algorithm = "select";
            }
        }
        self.pad(layout, target, k, 0);
    }

    fn pad(&mut self, layout: &Layout, target: Pair, k: u32, key: u64) {
        if layout.is_dense() {
            return;
        }
        let mut pad = self.dispatch(Program::Pad, layout, layout.rows.count() * k);
        pad.format.stored_bits = self.format(false).stored_bits;
        pad.from.payload = layout.is_ragged().then_some(Slot::Input(Input::Offsets));
        pad.to = target;
        pad.params = Params { k, pad_low: key as u32, pad_high: (key >> 32) as u32, ..pad.params };
        self.push(&pad);
    }

    /// The tile and the width of a digit for rows of `length`.
    pub fn select_tile(&self, length: u32) -> (Tile, u32) {
        let threads = self.tuning.plain.threads;
        if length <= self.tuning.select.longest_narrow {
            (Tile { threads: length.div_ceil(ITEMS).next_power_of_two().max(64), items: ITEMS }, 8)
        } else {
            // Wide digits pay only where they save a pass.
            (Tile { threads, items: ITEMS }, if self.encoding.dtype.bits() <= 16 { 8 } else { 11 })
        }
    }

    pub fn select_division(&self, layout: &Layout) -> Division {
        let tuning = &self.tuning.select;
        let keys = self.select_tile(u32::MAX).0.keys();
        let whole_limit = match layout.like {
            Rows::Ragged { total, .. } if self.purpose == Purpose::Run => {
                (total / 8).clamp(tuning.longest_whole, tuning.longest_ragged_whole)
            }
            rows @ Rows::Dense { .. } if rows.count() >= tuning.many_rows => u32::MAX,
            _ => tuning.longest_whole,
        };
        Division {
            teams: tuning.short,
            team_limit: tuning.longest_short,
            whole_limit,
            span: (layout.rows.total() / tuning.spans).next_multiple_of(keys).clamp(keys, 8 * keys),
        }
    }

    fn select_rows(&mut self, layout: &Layout, source: Source, target: Pair, selection: Selection) {
        self.plan.algorithm = "select";
        let (mode, k, kth) = match selection {
            Selection::Partition { kth } => (SELECT_PARTITION, 0, kth.cast_unsigned()),
            Selection::Top { k, .. } => (SELECT_TOP, k, 0),
        };
        let top = mode == SELECT_TOP;
        let (tile, digit_bits) = self.select_tile(longest(layout.like));
        for share in self.divide(layout, self.select_division(layout)) {
            let (program, tile) = match share.bin {
                TEAM_BINS => (Program::SelectShort { top }, self.tuning.select.short),
                WHOLE_BIN => (Program::SelectWhole { digit_bits, top }, tile),
                _ => (Program::SelectSplit { digit_bits, placing: true, top }, tile),
            };
            let mut select = self.over(program, tile, layout, &share);
            self.connect(&mut select, source, target);
            let (shift, bits) = self.code_bits();
            let digits = bits.div_ceil(digit_bits);
            select.params = Params { mode, k, kth, shift, digits, ..select.params };
            if share.bin == SPLIT_BIN {
                self.search_spans(&mut select, &share, digit_bits, None);
                select.notes = select.table.take();
            }
            self.push(&select);
        }
    }

    /// The words of the table that `split.wgsl` needs for one search.
    pub fn search_words(&self, digit_bits: u32) -> u32 {
        PIVOT_WORDS + self.code_bits().1.div_ceil(digit_bits) * ((1 << digit_bits) + PIVOT_WORDS)
    }

    /// Gives `select` its table, and finds its pivots. Quantiles write them to `answers`.
    pub fn search_spans(
        &mut self,
        select: &mut Dispatch,
        share: &Share,
        digit_bits: u32,
        answers: Option<Slot>,
    ) {
        let tallies_at = share.rows * select.params.searches * self.search_words(digit_bits);
        let table = self.words((tallies_at + 2 * share.works).into());
        self.fill(table, tallies_at, FILL_ZEROS);
        select.table = Some(table);
        select.params.tallies_at = tallies_at;
        let mut search = *select;
        search.program = Program::SelectSplit { digit_bits, placing: false, top: false };
        search.to = Pair { keys: None, payload: answers };
        for step in 0..=select.params.digits {
            search.params.step = step;
            self.push(&search);
        }
    }
}
