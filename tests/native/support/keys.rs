//! Arrays whose type is chosen at run time.

use wgsort::{DType, Key, bf16, f16};

use super::{Bf16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

pub const DTYPES: [DType; 12] = [F32, I32, U32, F64, I64, U64, F16, Bf16, I16, U16, I8, U8];

/// Evaluates `$body` with `$K` as the Rust type of `$dtype`.
macro_rules! with_type {
    ($dtype:expr, $K:ident => $body:expr) => {
        with_type!($dtype, $K => $body; F32 f32, I32 i32, U32 u32, F64 f64, I64 i64, U64 u64,
            F16 wgsort::f16, Bf16 wgsort::bf16, I16 i16, U16 u16, I8 i8, U8 u8)
    };
    ($dtype:expr, $K:ident => $body:expr; $($variant:ident $type:ty),+) => {
        match $dtype {
            $(wgsort::DType::$variant => {
                type $K = $type;
                $body
            })+
            other => panic!("the tests do not cover {other:?} here"),
        }
    };
}
pub(crate) use with_type;

/// The value of a key. Only numbers of one kind are ever compared.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

#[derive(Clone, Debug)]
pub struct Keys {
    pub dtype: DType,
    /// Each key's bits, in the low end of a word.
    pub bits: Vec<u64>,
}

impl Keys {
    pub fn of<K: Key>(keys: &[K]) -> Self {
        Self::from_bytes(K::DTYPE, bytemuck::cast_slice(keys))
    }

    fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let word = |key: &[u8]| key.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        Self { dtype, bits: bytes.chunks(Self::width(dtype) / 8).map(word).collect() }
    }

    /// Keeps as many low bits as the type has.
    pub fn from_bits(dtype: DType, bits: impl IntoIterator<Item = u64>) -> Self {
        let mask = u64::MAX >> (64 - Self::width(dtype));
        Self { dtype, bits: bits.into_iter().map(|bits| bits & mask).collect() }
    }

    /// Floats round, and integers drop fractions and wrap.
    pub fn from_numbers(dtype: DType, numbers: impl IntoIterator<Item = f64>) -> Self {
        let bits = |number: f64| match dtype {
            F64 => number.to_bits(),
            F32 => (number as f32).to_bits().into(),
            F16 => f16::from_f64(number).to_bits().into(),
            Bf16 => bf16::from_f64(number).to_bits().into(),
            _ => number as i64 as u64,
        };
        Self::from_bits(dtype, numbers.into_iter().map(bits))
    }

    /// In bits.
    pub fn width(dtype: DType) -> usize {
        8 * with_type!(dtype, K => size_of::<K>())
    }

    pub fn len(&self) -> usize {
        self.bits.len()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let size = Self::width(self.dtype) / 8;
        let mut bytes = Vec::with_capacity(self.len() * size);
        self.bits.iter().for_each(|bits| bytes.extend_from_slice(&bits.to_le_bytes()[..size]));
        bytes
    }

    pub fn typed<K: Key>(&self) -> Vec<K> {
        assert_eq!(K::DTYPE, self.dtype);
        bytemuck::pod_collect_to_vec(&self.bytes())
    }

    pub fn number(&self, at: usize) -> Number {
        let bits = self.bits[at];
        match self.dtype {
            F64 => Number::Float(f64::from_bits(bits)),
            F32 => Number::Float(f32::from_bits(bits as u32).into()),
            F16 => Number::Float(f16::from_bits(bits as u16).into()),
            Bf16 => Number::Float(bf16::from_bits(bits as u16).into()),
            I64 => Number::Signed(bits as i64),
            I32 => Number::Signed((bits as i32).into()),
            I16 => Number::Signed((bits as i16).into()),
            I8 => Number::Signed((bits as i8).into()),
            _ => Number::Unsigned(bits),
        }
    }
}
