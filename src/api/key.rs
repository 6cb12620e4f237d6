//! The Rust types of keys and values.

use half::{bf16, f16};

use crate::data::{Array, DType};

/// A type that can be sorted, or moved as a value: the 8- to 64-bit integers, `f32`, `f64`,
/// [`f16`](struct@f16) and [`bf16`].
///
/// Other crates cannot implement it. View a value of your own as an integer of its size.
pub trait Key: Copy + Send + Sync + 'static + sealed::Sealed {
    /// The name of this type in [`Sorter::prepare`](crate::Sorter::prepare).
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed: bytemuck::Pod {}
}

macro_rules! keys {
    ($($type:ty: $dtype:ident),+) => {$(
        impl sealed::Sealed for $type {}
        impl Key for $type {
            const DTYPE: DType = DType::$dtype;
        }
    )+};
}

keys!(f32: F32, i32: I32, u32: U32, f64: F64, i64: I64, u64: U64);
keys!(f16: F16, bf16: Bf16, i16: I16, u16: U16, i8: I8, u8: U8);

pub(super) fn array_of<K: Key>(keys: &[K]) -> Array {
    Array { dtype: K::DTYPE, length: keys.len() as u64 }
}
