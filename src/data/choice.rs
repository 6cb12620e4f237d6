//! Enums that JavaScript gives as strings.

use super::{DType, Nan, Nulls, Zeros};

/// One of a few values that each have a name.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const NAMES: &[&str];
    /// In the order of `NAMES`.
    const VALUES: &[Self];

    fn position(self) -> usize {
        Self::VALUES.iter().position(|value| *value == self).unwrap_or_default()
    }

    fn name(self) -> &'static str {
        Self::NAMES[self.position()]
    }
}

macro_rules! choices {
    ($($type:ident { $($value:ident $name:literal),+ })+) => {$(
        impl $crate::data::Choice for $type {
            const NAMES: &[&str] = &[$($name),+];
            const VALUES: &[Self] = &[$(Self::$value),+];
        }
    )+};
}
pub(crate) use choices;

choices! {
    DType {
        F32 "f32", I32 "i32", U32 "u32", F64 "f64", I64 "i64", U64 "u64",
        F16 "f16", Bf16 "bf16", I16 "i16", U16 "u16", I8 "i8", U8 "u8"
    }
    Nan { Largest "largest", First "first", Last "last" }
    Nulls { First "first", Last "last" }
    Zeros { Equal "equal", Signed "signed" }
}
