//! The one place that chooses how to sort, from the rows, the bits of their keys and the device.

use super::sample_sort::Shape;
use super::sort::Algorithm;
use super::{merge, radix, ties};
use crate::data::{Encoding, Rows};
use crate::plan::{Profile, Tile};

/// Merging beats radix passes on rows up to this length, and on up to `MOST_MERGED` keys in all.
const LONGEST_MERGED: u32 = 1 << 14;
const MOST_MERGED: u32 = 1 << 19;
/// From this length on, ranking by arrival in one workgroup beats merging there.
const SHORTEST_WHOLE_RADIX: u32 = 1281;
/// Codes of up to this many bits take two radix passes, which nothing beats on a long row.
const TWO_PASS_BITS: u32 = 16;
/// For keys of one word. Past this, a sample sort gains little on radix passes, and loses more than
/// that on keys whose buckets must be merged. Passes that need a scan each move the limit up.
const LONGEST_SAMPLED: u32 = 1 << 19;
const LONGEST_SAMPLED_BESIDE_SCANS: u32 = 1 << 20;
/// Finding and sorting the ties of stand-ins costs about a pass, and passes are saved in pairs.
const LEAST_STAND_IN_BITS: u32 = 49;
const LONGEST_BY_ALL_DIGITS: u32 = 1 << 20;

/// How the longest rows are sorted. Under a radix sort, short ragged rows may still be merged.
#[derive(Clone, Copy)]
pub(super) enum Strategy {
    Bitonic,
    /// Tiles like this are sorted, and one step joins them all.
    MergeAtOnce(Tile),
    MergeInPairs,
    Sample(Shape),
    Radix,
    /// A radix sort by 32-bit stand-ins for the keys, and then a sort of their ties.
    StandIns,
}

impl Strategy {
    pub fn choose(profile: &Profile, encoding: &Encoding, rows: Rows, asked: Algorithm) -> Self {
        let (length, bits) = (rows.longest(), encoding.code_bits());
        let merge = merge::wide_tile(profile, rows).map_or(Self::MergeInPairs, Self::MergeAtOnce);
        let sample = Shape::new(profile, encoding, rows).map(Self::Sample);
        let stand_ins_pay = bits >= LEAST_STAND_IN_BITS
            && !rows.is_ragged()
            && length > LONGEST_BY_ALL_DIGITS
            && ties::fits(profile, encoding);
        let radix = if stand_ins_pay { Self::StandIns } else { Self::Radix };
        match (asked, sample) {
            (Algorithm::Bitonic, _) => return Self::Bitonic,
            (Algorithm::Merge, _) => return merge,
            (Algorithm::Radix, _) => return radix,
            (Algorithm::Sample, Some(sample)) => return sample,
            (Algorithm::Auto | Algorithm::Sample, _) => {}
        }

        if rows.is_ragged() {
            let fits_teams = length <= merge::tile(profile, encoding, rows).keys();
            return if fits_teams { merge } else { radix };
        }
        if matches!(merge, Self::MergeAtOnce(_)) {
            return merge;
        }
        if length <= LONGEST_MERGED {
            let whole = SHORTEST_WHOLE_RADIX..=radix::whole_tile(profile, encoding, rows).keys();
            let by_arrival = profile.ordered_atomics && encoding.words() == 1;
            return if by_arrival && whole.contains(&length) { radix } else { merge };
        }
        if bits <= TWO_PASS_BITS {
            return radix;
        }
        let otherwise = if rows.total() <= MOST_MERGED { merge } else { radix };
        let longest =
            if profile.ordered_workgroups { LONGEST_SAMPLED } else { LONGEST_SAMPLED_BESIDE_SCANS };
        let sample_pays = encoding.words() == 2 || length <= longest;
        sample.filter(|_| sample_pays).unwrap_or(otherwise)
    }

    pub fn algorithm(self) -> Algorithm {
        match self {
            Self::Bitonic => Algorithm::Bitonic,
            Self::MergeAtOnce(_) | Self::MergeInPairs => Algorithm::Merge,
            Self::Sample(_) => Algorithm::Sample,
            Self::Radix | Self::StandIns => Algorithm::Radix,
        }
    }
}
