//! Every argument that a call can have, as its caller gave it. Rust's types see to each one's form, and
//! JavaScript's binding checks that by the same table.

use std::sync::Arc;

use super::rank::Ties;
use super::searchsorted::Side;
use crate::data::{Array, Choice, DType, Kind, MAX_ELEMENTS, Nan, Nulls, Order, Zeros, choices};
use crate::error::{Result, Shown, refuse};
use crate::primitives::sort::Algorithm;

pub(super) const MAX_DIMENSIONS: u32 = 32;

/// Where a call runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The side that has been faster on this machine, and the CPU whenever the GPU cannot serve.
    #[default]
    Auto,
    /// The GPU at any size, or an error.
    Gpu,
    /// The CPU, on the calling thread.
    Cpu,
}

choices! {
    Backend { Auto "auto", Gpu "gpu", Cpu "cpu" }
}

/// What arguments are given to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Use {
    #[default]
    Call,
    Trace,
    /// For `prepare` and `explain`, which have no arrays.
    Spec,
}

const ANY: &[Use] = &[Use::Call, Use::Trace, Use::Spec];
const CALL: &[Use] = &[Use::Call];
const SPEC: &[Use] = &[Use::Spec];

#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
pub(crate) struct Argument {
    /// In JavaScript, and in messages.
    pub name: &'static str,
    /// The name that `Arguments` knows it by, which is the same unless a call has its own word for it.
    pub field: &'static str,
    pub form: Form,
    pub uses: &'static [Use],
}

/// What JavaScript may give for an argument.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
pub(crate) enum Form {
    Flag,
    Number,
    Numbers {
        most: u32,
    },
    Choice(&'static [&'static str]),
    /// A column of any kind.
    Column,
    /// A typed array of this type.
    Array(DType),
    /// An array of u32s, which may be given as any numbers.
    Positions,
    /// A list of records with these fields. A column by itself stands for the first.
    Records(&'static [Argument]),
    /// `{ rows, offsets }`.
    Groups,
    /// An object with a method of this name, and what to call it. The engine only notes that it is there.
    Object(&'static str, &'static str),
    /// Arrays for the result, which tells what they must be.
    Out,
}

/// Shared, since it may be too long for a copy that cannot report failure.
pub(crate) type Numbers = Arc<Vec<f64>>;

/// An argument of any type, on its way from or to JavaScript.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Flag(bool),
    /// An f64 because JavaScript's numbers are, so it may be a fraction or NaN.
    Number(f64),
    Numbers(Numbers),
    /// A position among the names.
    Choice(usize),
    Array(Array),
    Records(Arc<[Arguments]>),
}

impl Value {
    pub fn choice(choice: impl Choice) -> Self {
        Self::Choice(choice.position())
    }
}

trait Field: Sized {
    fn from_value(value: &Value) -> Option<Self>;
    fn to_value(&self) -> Value;
}

macro_rules! fields {
    ($($variant:ident($type:ty)),+) => {$(
        impl Field for $type {
            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant(field) = value { Some(field.clone()) } else { None }
            }

            fn to_value(&self) -> Value {
                Value::$variant(self.clone())
            }
        }
    )+};
}

fields!(Flag(bool), Number(f64), Numbers(Numbers), Array(Array), Records(Arc<[Arguments]>));

impl<T: Choice> Field for T {
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Choice(at) = value { T::VALUES.get(*at).copied() } else { None }
    }

    fn to_value(&self) -> Value {
        Value::choice(*self)
    }
}

/// Each line gives a constant for signatures, a field of `Arguments`, and its name in JavaScript.
macro_rules! arguments {
    ($($(#[$doc:meta])* $constant:ident $field:ident $name:literal: $type:ty, $form:expr, $uses:expr;)+) => {
        $(pub(crate) const $constant: Argument = Argument { name: $name, field: $name, form: $form, uses: $uses };)+

        #[derive(Clone, Debug, Default)]
        pub(crate) struct Arguments {
            pub usage: Use,
            $($(#[$doc])* pub $field: Option<$type>,)+
        }

        #[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
        impl Arguments {
            /// The names of those that are given.
            pub fn names(&self) -> impl Iterator<Item = &'static str> {
                const NAMES: &[&str] = &[$($name),+];
                NAMES.iter().zip([$(self.$field.is_some()),+]).filter(|it| it.1).map(|it| *it.0)
            }

            pub fn set(&mut self, name: &str, value: Value) {
                $(if name == $name && let Some(field) = Field::from_value(&value) {
                    return self.$field = Some(field);
                })+
            }

            pub fn get(&self, name: &str) -> Option<Value> {
                $(if name == $name && let Some(field) = &self.$field {
                    return Some(field.to_value());
                })+
                None
            }
        }
    };
}

const COLUMN_FIELDS: &[Argument] =
    &[KEYS, VALIDITY, DESCENDING, NAN, ZEROS, DTYPE, NULLS, COLLATOR, USED_BITS];
const KEY_FIELDS: &[Argument] = &[Argument { name: "key", ..KEYS }, DESCENDING, NULLS, COLLATOR];
pub(super) const BY: Argument = Argument { name: "by", form: Form::Records(KEY_FIELDS), ..COLUMNS };

arguments! {
    KEYS keys "keys": Array, Form::Column, ANY;
    VALUES values "values": Array, Form::Column, ANY;
    NEEDLES needles "needles": Array, Form::Column, ANY;
    COLUMNS columns "columns": Arc<[Arguments]>, Form::Records(COLUMN_FIELDS), CALL;
    ORDER earlier_order "order": Array, Form::Positions, CALL;
    CHANGED changed "changed": Array, Form::Positions, CALL;
    K k "k": f64, Form::Number, ANY;
    KTH kth "kth": f64, Form::Number, ANY;
    QS qs "qs": Numbers, Form::Numbers { most: MAX_ELEMENTS }, ANY;

    SHAPE shape "shape": Numbers, Form::Numbers { most: MAX_DIMENSIONS }, ANY;
    AXIS axis "axis": f64, Form::Number, ANY;
    OFFSETS offsets "offsets": Array, Form::Positions, &[Use::Call, Use::Trace];
    SEGMENTS segments "segments": f64, Form::Number, SPEC;
    NEEDLE_COUNT needle_count "needles": f64, Form::Number, SPEC;
    ROWS rows "rows": Array, Form::Array(DType::U32), CALL;
    /// The rows and the offsets of a result of `groupBy`.
    GROUPS groups "groups": Arc<[Arguments]>, Form::Groups, CALL;
    SKIP skip "skip": f64, Form::Number, CALL;
    LIMIT limit "limit": f64, Form::Number, CALL;

    DTYPE dtype "dtype": DType, Form::Choice(DType::NAMES), ANY;
    VALUE_DTYPE value_dtype "valueDtype": DType, Form::Choice(DType::NAMES), &[Use::Spec, Use::Trace];
    VALIDITY validity "validity": Array, Form::Array(DType::U8), CALL;
    COLLATOR collator "collator": bool, Form::Object("compare", "an Intl.Collator"), CALL;
    KEY_BITS key_bits "keyBits": f64, Form::Number, ANY;
    /// How many low bits a table's column takes, of any type. It is no part of the API.
    USED_BITS used_bits "#usedBits": f64, Form::Number, CALL;

    DESCENDING descending "descending": bool, Form::Flag, ANY;
    LARGEST largest "largest": bool, Form::Flag, ANY;
    SORTED sorted "sorted": bool, Form::Flag, ANY;
    NAN nan "nan": Nan, Form::Choice(Nan::NAMES), ANY;
    NULLS nulls "nulls": Nulls, Form::Choice(Nulls::NAMES), CALL;
    ZEROS zeros "zeros": Zeros, Form::Choice(Zeros::NAMES), ANY;
    TIES ties "ties": Ties, Form::Choice(Ties::NAMES), ANY;
    SIDE side "side": Side, Form::Choice(Side::NAMES), ANY;

    CULL cull "cull": bool, Form::Flag, SPEC;
    ALGORITHM algorithm "algorithm": Algorithm, Form::Choice(Algorithm::NAMES), ANY;
    BACKEND backend "backend": Backend, Form::Choice(Backend::NAMES), CALL;
    SIGNAL signal "signal": bool, Form::Object("addEventListener", "an AbortSignal"), CALL;
    OUT out "out": bool, Form::Out, CALL;
}

impl Arguments {
    /// The order that they ask for. `keyBits` must have been checked.
    pub fn order(&self) -> Order {
        let nulls = self.nulls.unwrap_or_default();
        Order {
            descending: self.descending.or(self.largest).unwrap_or(self.k.is_some()),
            nan: self.nan.unwrap_or(nulls.into()),
            nulls,
            zeros: self.zeros.unwrap_or_default(),
            key_bits: self.key_bits.or(self.used_bits).map(|bits| bits as u32),
        }
    }

    /// The type that `keys` are read as. `path` goes before `dtype` in the message.
    pub fn checked_dtype(&self, keys: Array, path: &str) -> Result<DType> {
        let (stored, dtype) = (keys.dtype, self.dtype.unwrap_or(keys.dtype));
        if dtype != stored && !(stored == DType::U16 && matches!(dtype, DType::F16 | DType::Bf16)) {
            let (dtype, stored) = (dtype.name(), stored.name());
            refuse!(
                InvalidArgument,
                "{path}dtype is '{dtype}', but the keys are {stored}: only u16 keys can be read as \
                 another type, 'f16' or 'bf16'"
            );
        }
        Ok(dtype)
    }

    pub(super) fn check_key_bits(&self, dtype: DType) -> Result<()> {
        if self.key_bits.is_some() && dtype.kind() != Kind::Unsigned {
            let dtype = dtype.name();
            refuse!(
                InvalidArgument,
                "keyBits applies to unsigned keys only, but these are {dtype}"
            );
        }
        whole("keyBits", self.key_bits.or(Some(0.0)), 0.0, dtype.bits().into()).map(drop)
    }
}

/// A whole number that must be given. Either bound may be infinite.
pub(super) fn whole(name: &str, value: Option<f64>, least: f64, most: f64) -> Result<f64> {
    let Some(value) = value else {
        refuse!(InvalidArgument, "{name} is missing, but must be a whole number")
    };
    if value.is_finite() && value.trunc() == value && least <= value && value <= most {
        return Ok(value);
    }
    let bounds = match (least.is_finite(), most.is_finite()) {
        (true, true) => format!(" from {} to {}", Shown(least), Shown(most)),
        (true, false) => format!(", {} or more", Shown(least)),
        _ => String::new(),
    };
    refuse!(OutOfRange, "{name} is {}, but must be a whole number{bounds}", Shown(value))
}
