//! Turns a key into a code: an unsigned number that sorts where the key should.
//!
//! Keys and codes are aligned to the top of a word, so that one formula serves every width.
//! `shaders/common/key32.wgsl` and `shaders/common/key64.wgsl` apply the same formula to the same fields.

use super::dtype::{DType, Kind};

const SIGN: u64 = 1 << 63;

/// Where NaNs go. All NaNs are equal, whatever their sign or payload. Unless a call says otherwise,
/// they go to the same end as its [`Nulls`], between those and the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Nan {
    /// Above positive infinity: last when ascending, first when descending.
    Largest,
    /// First in the output, whatever the direction.
    First,
    /// Last in the output, whatever the direction.
    #[default]
    Last,
}

/// How the two zeros of a float compare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Zeros {
    /// `-0.0` ties with `0.0`.
    #[default]
    Equal,
    /// `-0.0` is below `0.0`.
    Signed,
}

/// Where a column's nulls go, whatever the direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Nulls {
    /// Before every key.
    First,
    /// After every key.
    #[default]
    Last,
}

/// The order that a caller asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Order {
    pub descending: bool,
    pub nan: Nan,
    pub nulls: Nulls,
    pub zeros: Zeros,
    /// How many of each key's low bits count, if not all.
    pub key_bits: Option<u32>,
}

impl Order {
    pub fn nan_is_last(self) -> bool {
        self.nan == Nan::Last || self.nan == Nan::Largest && !self.descending
    }
}

impl From<Nulls> for Nan {
    fn from(nulls: Nulls) -> Self {
        if nulls == Nulls::First { Self::First } else { Self::Last }
    }
}

/// One key type in one order. Two keys tie exactly when their codes are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub dtype: DType,
    /// XORed into the code: it moves the sign and reverses the direction.
    pub flip: u64,
    /// The bits that a code can have set. They are contiguous.
    pub mask: u64,
    /// For floats, the bits of positive infinity. For integers, 0.
    pub infinity: u64,
    /// The code of every NaN.
    pub nan: u64,
    pub signed_zeros: bool,
}

impl Encoding {
    pub fn new(dtype: DType, order: Order) -> Self {
        let mask = Self::mask_of(dtype, order.key_bits.unwrap_or(dtype.bits()));
        let (sign, infinity) = match dtype.kind() {
            Kind::Unsigned => (0, 0),
            Kind::Signed => (SIGN, 0),
            Kind::Float { exponent_bits } => (SIGN, !(u64::MAX >> exponent_bits) >> 1),
        };
        Self {
            dtype,
            flip: if order.descending { !sign } else { sign },
            mask,
            infinity,
            nan: if order.nan_is_last() { mask } else { 0 },
            signed_zeros: order.zeros == Zeros::Signed,
        }
    }

    /// The low `key_bits` bits of a top-aligned key.
    pub fn mask_of(dtype: DType, key_bits: u32) -> u64 {
        u64::MAX.unbounded_shr(64 - key_bits) << (64 - dtype.bits())
    }

    /// The words that a key takes on the GPU.
    pub fn words(&self) -> u32 {
        self.dtype.bits().div_ceil(32)
    }

    /// The first for keys of one word, and the second for keys of two.
    pub fn by_width(&self, [narrow, wide]: [u32; 2]) -> u32 {
        if self.words() == 1 { narrow } else { wide }
    }

    /// How many bits a code can have set.
    pub fn code_bits(&self) -> u32 {
        self.mask.count_ones()
    }

    /// The lowest of those, within its words.
    pub fn low_bit(&self) -> u32 {
        (self.mask >> (64 - 32 * self.words())).trailing_zeros() % 64
    }

    pub fn is_float(&self) -> bool {
        self.infinity != 0
    }

    /// The code of a top-aligned key.
    pub fn encode(&self, key: u64) -> u64 {
        let mut ordered = key;
        if self.is_float() {
            let magnitude = key & !SIGN;
            if magnitude > self.infinity {
                return self.nan;
            }
            if key & SIGN != 0 {
                ordered = (!magnitude).wrapping_add(u64::from(!self.signed_zeros));
            }
        }
        (ordered ^ self.flip) & self.mask
    }

    /// A top-aligned key with this code. Of keys that tie, it gives +0 and one particular NaN.
    pub fn decode(&self, code: u64) -> u64 {
        let ordered = (code ^ self.flip) & self.mask;
        if !self.is_float() || ordered & SIGN == 0 {
            ordered
        } else if code == self.nan {
            self.mask
        } else {
            let magnitude = if self.signed_zeros { !ordered } else { ordered.wrapping_neg() };
            (SIGN | magnitude) & self.mask
        }
    }

    /// A top-aligned key that no other sorts after.
    pub fn last_key(&self) -> u64 {
        if !self.is_float() || self.nan != 0 {
            return self.decode(self.mask);
        }
        let descending = self.flip & SIGN == 0;
        if descending { SIGN | self.infinity } else { self.infinity }
    }
}

/// Defines an `Encoding` of keys of one width, in a form that vectorises: with no branch, and only
/// signed comparisons.
macro_rules! lane_encoding {
    ($name:ident, $word:ty) => {
        #[derive(Clone, Copy)]
        pub struct $name {
            flip: $word,
            mask: $word,
            infinity: $word,
            nan: $word,
            /// The bits that a negative key has inverted, and what is then added to it.
            negated: $word,
            carry: $word,
        }

        impl $name {
            const MAGNITUDE: $word = <$word>::MAX >> 1;

            #[inline]
            pub fn new(encoding: &Encoding) -> Self {
                let top = |bits: u64| (bits >> (64 - <$word>::BITS)) as $word;
                let is_float = encoding.is_float();
                // Opaque, or the compiler would turn the arithmetic back into slower selects.
                std::hint::black_box(Self {
                    flip: top(encoding.flip),
                    mask: top(encoding.mask),
                    infinity: if is_float { top(encoding.infinity) } else { Self::MAGNITUDE },
                    nan: top(encoding.nan),
                    negated: if is_float { Self::MAGNITUDE } else { 0 },
                    carry: (is_float && !encoding.signed_zeros).into(),
                })
            }

            #[inline(always)]
            pub fn encode(self, key: $word) -> $word {
                let is_nan = (key & Self::MAGNITUDE).cast_signed() > self.infinity.cast_signed();
                if is_nan { self.nan } else { (self.order(key) ^ self.flip) & self.mask }
            }

            /// The same in fewer steps, for keys that are no floats.
            #[inline(always)]
            pub fn encode_integer(self, key: $word) -> $word {
                (key ^ self.flip) & self.mask
            }

            /// The code of NaN gives an unspecified key.
            #[inline(always)]
            pub fn decode(self, code: $word) -> $word {
                self.order((code ^ self.flip) & self.mask) & self.mask
            }

            /// Turns sign and magnitude into two's complement, or back.
            #[inline(always)]
            fn order(self, key: $word) -> $word {
                let negative = (key.cast_signed() >> (<$word>::BITS - 1)).cast_unsigned();
                (key ^ (negative & self.negated)).wrapping_add(negative & self.carry)
            }
        }
    };
}

lane_encoding!(NarrowEncoding, u32);
lane_encoding!(WideEncoding, u64);
