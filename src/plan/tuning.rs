//! Tile sizes, and the thresholds between kernels, as tuned on NVIDIA's H100 and H200.

use super::Profile;

/// The keys that one workgroup holds at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    /// A power of two.
    pub threads: u32,
    /// Keys a thread.
    pub items: u32,
}

impl Tile {
    pub const fn keys(self) -> u32 {
        self.threads * self.items
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// For kernels that hold little or nothing in workgroup memory.
    pub plain: Tile,
    pub merge: MergeTuning,
    pub bitonic: Tile,
    pub radix: RadixTuning,
    pub select: SelectTuning,
    /// Strided rows are read in place if a workgroup takes this many, and transposed otherwise.
    pub fewest_strided_teams: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MergeTuning {
    /// Few keys a thread finish sooner, which suits inputs too small to fill the GPU.
    pub quick: Tile,
    pub quick_total: u32,
    pub tiny: Tile,
    pub tiny_total: u32,
    /// Many keys a thread do less work in all.
    pub roomy: Tile,
    /// The largest tile that the device can hold.
    pub largest: Tile,
    /// `Algorithm::Auto` merges rows up to this length, or of up to `most_keys` in all.
    pub longest: u32,
    pub most_keys: u32,
    /// Up to `tiny_total` keys, all runs are merged at once if keys times runs is at most this.
    pub most_searches: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RadixTuning {
    pub tile: Tile,
    /// Pairs gain from longer runs, once there are `long_total` of them to fill the GPU.
    pub long_pairs: Tile,
    pub long_total: u32,
    /// The tiles for rows that one workgroup sorts.
    pub whole: [Tile; 4],
    /// From this length on, `Algorithm::Auto` prefers those to merging.
    pub shortest_whole: u32,
    pub scan: Tile,
    /// For as many groups as it takes at once.
    pub short_scan: Tile,
    pub digit_bits: u32,
    /// The tiles of all rows are counted in about `2^group_bits` groups.
    pub group_bits: u32,
    pub unscanned_groups: u32,
    /// Looking for constant digits costs a dispatch, which pays from this many keys on.
    pub skipping_total: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SelectTuning {
    /// `short.wgsl` needs 16 items.
    pub short: Tile,
    /// Less than 1,024.
    pub longest_short: u32,
    /// Rows up to this length get just enough threads for one tile, and 8-bit digits.
    pub longest_narrow: u32,
    /// Longer rows are split, unless there are `many_rows` of them.
    pub longest_whole: u32,
    pub many_rows: u32,
    /// A ragged row that may be split needs histograms, so a large input splits only longer ones.
    pub longest_ragged_whole: u32,
    /// Rows are split into about this many spans in all.
    pub spans: u32,
    /// Up to this length a sorted top-k is a sort that writes only `k` keys a row.
    pub longest_sorted: u32,
    /// More quantiles than this are read from a sort.
    pub most_quantiles: usize,
}

impl Tuning {
    /// For codes of `words` words.
    pub fn new(profile: &Profile, words: u32) -> Self {
        let threads = if profile.max_threads >= 256 { 256 } else { 128 };
        let tile = |items| Tile { threads, items };
        let memory_words = profile.workgroup_bytes / 4;
        // Merging wants an odd count, and two words beside the tile.
        let merge_items = |threads: u32| (((memory_words - 2) / words / threads - 1) | 1).min(17);
        let roomy = tile(merge_items(threads).min(if words == 1 { 17 } else { 9 }));
        let doubled = Tile { threads: 2 * threads, items: roomy.items };
        let can_double =
            doubled.threads <= profile.max_threads && doubled.items <= merge_items(doubled.threads);
        // Beside its tile, a scatter keeps a word for each digit.
        let radix_items = ((memory_words - 256) / threads - 1) | 1;
        let radix = tile(radix_items.min(if words == 1 { 15 } else { 11 }));
        let whole = |threads: u32, items: u32| {
            // Ranking by masks takes as much memory as 14 keys a thread.
            let fits =
                threads <= profile.max_threads && threads * items.max(14) + 256 <= memory_words;
            if fits && (words == 1 || items < 9) { Tile { threads, items } } else { radix }
        };
        Self {
            plain: tile(4),
            merge: MergeTuning {
                quick: tile(5),
                quick_total: 1 << 18,
                tiny: tile(1),
                tiny_total: 1 << 15,
                roomy,
                largest: if can_double { doubled } else { roomy },
                longest: 1 << 14,
                most_keys: 1 << 19,
                most_searches: 1 << 18,
            },
            bitonic: tile(if memory_words >= threads * 8 * (words + 1) { 8 } else { 4 }),
            radix: RadixTuning {
                tile: radix,
                long_pairs: tile(radix_items.min(if words == 1 { 23 } else { 11 })),
                long_total: 1 << 22,
                whole: [whole(128, 3), whole(256, 9), whole(256, 17), whole(512, 17)],
                shortest_whole: if profile.ordered_atomics && words == 1 { 1281 } else { u32::MAX },
                scan: tile(9),
                short_scan: tile(5),
                digit_bits: 8,
                group_bits: 10,
                unscanned_groups: 12,
                skipping_total: if words == 1 { 1 << 21 } else { 0 },
            },
            select: SelectTuning {
                short: Tile { threads: 128, items: 16 },
                longest_short: 1023,
                longest_narrow: 2048,
                longest_whole: 1 << 14,
                many_rows: 256,
                longest_ragged_whole: 1 << 17,
                spans: 512,
                longest_sorted: 128,
                most_quantiles: 8,
            },
            fewest_strided_teams: 4,
        }
    }
}
