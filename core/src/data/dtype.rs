//! The types that keys and values can have.

/// The type of the elements in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// IEEE 754 single precision.
    F32,
    /// 32-bit signed integer.
    I32,
    /// 32-bit unsigned integer.
    U32,
    /// IEEE 754 double precision.
    F64,
    /// 64-bit signed integer.
    I64,
    /// 64-bit unsigned integer.
    U64,
    /// IEEE 754 half precision.
    F16,
    /// bfloat16: the high half of an `f32`.
    Bf16,
    /// 16-bit signed integer.
    I16,
    /// 16-bit unsigned integer.
    U16,
    /// 8-bit signed integer.
    I8,
    /// 8-bit unsigned integer.
    U8,
}

/// How the bits of a key stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Unsigned,
    Signed,
    Float { exponent_bits: u32 },
}

#[doc(hidden)]
impl DType {
    pub const fn bits(self) -> u32 {
        match self {
            Self::F64 | Self::I64 | Self::U64 => 64,
            Self::F32 | Self::I32 | Self::U32 => 32,
            Self::F16 | Self::Bf16 | Self::I16 | Self::U16 => 16,
            Self::I8 | Self::U8 => 8,
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    pub const fn kind(self) -> Kind {
        match self {
            Self::U64 | Self::U32 | Self::U16 | Self::U8 => Kind::Unsigned,
            Self::I64 | Self::I32 | Self::I16 | Self::I8 => Kind::Signed,
            Self::F64 => Kind::Float { exponent_bits: 11 },
            Self::F32 | Self::Bf16 => Kind::Float { exponent_bits: 8 },
            Self::F16 => Kind::Float { exponent_bits: 5 },
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self.kind(), Kind::Float { .. })
    }

    /// The value of any top-aligned key.
    pub fn value_or_nan(self, key: u64) -> f64 {
        match self.kind() {
            Kind::Float { exponent_bits } if key << 1 > !(u64::MAX >> exponent_bits) => f64::NAN,
            _ => self.value_of(key),
        }
    }

    /// The value of a top-aligned key that is not NaN.
    pub fn value_of(self, key: u64) -> f64 {
        let unused_bits = 64 - self.bits();
        match self.kind() {
            _ if self == Self::F32 => f32::from_bits((key >> 32) as u32).into(),
            Kind::Unsigned => (key >> unused_bits) as f64,
            Kind::Signed => (key.cast_signed() >> unused_bits) as f64,
            Kind::Float { exponent_bits } => {
                let sign = key & (1 << 63);
                let fields = (key ^ sign) >> (11 - exponent_bits);
                let bias = (1 << (exponent_bits - 1)) - 1;
                let magnitude = if fields >> 52 == 2 * bias + 1 {
                    f64::INFINITY
                } else {
                    // Scaling by a power of two corrects the exponent's bias, for subnormals too.
                    f64::from_bits(fields) * f64::from_bits((2046 - bias) << 52)
                };
                f64::from_bits(sign | magnitude.to_bits())
            }
        }
    }
}
