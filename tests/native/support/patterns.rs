//! The named inputs.

use std::sync::LazyLock;

use fastrand::Rng;
use wgsort::DType;

use super::{Bf16, F16, F32, F64, Keys};

pub static SEED: LazyLock<u64> = LazyLock::new(|| {
    std::env::var("WGSORT_SEED").map_or(1, |seed| seed.parse().expect("WGSORT_SEED is a number"))
});

/// A generator that depends only on the seed and on `stream`.
pub fn rng(stream: usize) -> Rng {
    Rng::with_seed(Rng::with_seed(*SEED).u64(..) ^ stream as u64)
}

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Pattern { $($(#[$doc])* $name),+ }

        pub const PATTERNS: &[Pattern] = &[$(Pattern::$name),+];
    };
}

patterns! {
    /// Random bits, so floats include NaNs.
    Random,
    /// Evenly spread numbers on both sides of zero, so floats crowd into few exponents.
    AroundZero,
    Rising,
    Falling,
    /// Falls, but with ties, so that reversing it is wrong.
    FallingSteps,
    Sawtooth,
    Equal,
    /// Equal but for the last key, which a partly filled tile holds.
    OddOneOut,
    /// The largest unsigned key, and a NaN, which padding may be mistaken for.
    AllBitsSet,
    /// NaNs of every sign and payload. For integers, keys at the ends of the range.
    Nans,
    SixteenDistinct,
    /// Zeros, subnormals, infinities, NaNs and the ends of the integer range.
    Extremes,
    LowHalfVaries,
    HighHalfVaries,
    /// Constant digits between two that vary.
    EndBytesVary,
    /// Each key has a random number of leading zeros, so most share their top digits.
    Skewed,
    /// Random bits with many ties, and a quarter of extremes.
    Hard,
}

impl Pattern {
    pub fn keys(self, dtype: DType, length: usize, rng: &mut Rng) -> Keys {
        let width = Keys::width(dtype);
        let sign = 1u64 << (width - 1);
        let infinity = match dtype {
            F64 | F32 | F16 | Bf16 => Keys::from_numbers(dtype, [f64::INFINITY]).bits[0],
            _ => sign - 4,
        };
        let extremes = [0, 1, infinity - 1, infinity, infinity + 1, sign - 1];
        let extremes = extremes.map(|magnitude| [magnitude, magnitude | sign]).concat();
        let low_half = (1 << (width / 2)) - 1;

        let numbers = |number: &dyn Fn(usize) -> usize| {
            Keys::from_numbers(dtype, (0..length).map(|at| number(at) as f64))
        };
        let mut pool_rng = rng.fork();
        let mut pool = |size| (0..size).map(|_| pool_rng.u64(..)).collect::<Vec<_>>();
        let mut random = |bits: &dyn Fn(u64) -> u64| {
            Keys::from_bits(dtype, (0..length).map(|_| bits(rng.u64(..))))
        };
        let pick = |choices: &[u64], word: u64| choices[word as usize % choices.len()];
        let varying = |mask: u64| move |word: u64| word & mask | 0x4141_4141_4141_4141 & !mask;
        match self {
            Self::Random => random(&|word| word),
            Self::AroundZero => {
                Keys::from_numbers(dtype, (0..length).map(|_| rng.f64() * 2000.0 - 1000.0))
            }
            Self::Rising => numbers(&|at| at),
            Self::Falling => numbers(&|at| length - at),
            Self::FallingSteps => numbers(&|at| (length - at) / 3),
            Self::Sawtooth => numbers(&|at| at % 5),
            Self::Equal => numbers(&|_| 7),
            Self::OddOneOut => numbers(&|at| if at + 1 == length { 3 } else { 7 }),
            Self::AllBitsSet => random(&|_| u64::MAX),
            Self::Nans => random(&|word| word | infinity | 1),
            Self::SixteenDistinct => {
                let choices = pool(16);
                random(&|word| pick(&choices, word))
            }
            Self::Extremes => random(&|word| pick(&extremes, word)),
            Self::LowHalfVaries => random(&varying(low_half)),
            Self::HighHalfVaries => random(&varying(!low_half)),
            Self::EndBytesVary => random(&varying(0xff | 0xff << (width - 8))),
            Self::Skewed => random(&|word| word >> (64 - width + word as usize % width)),
            Self::Hard => {
                let choices = pool(16 + length / 4);
                random(&|word| pick(if word >> 62 == 0 { &extremes } else { &choices }, word))
            }
        }
    }
}

/// The offsets of ragged rows with these lengths.
pub fn offsets_of(lengths: impl IntoIterator<Item = usize>) -> Vec<u32> {
    let mut offsets = vec![0];
    for length in lengths {
        offsets.push(offsets[offsets.len() - 1] + length as u32);
    }
    offsets
}
