//! A call's arguments as the caller gave them, before they are checked against each other.

use std::sync::Arc;

use super::{Algorithm, DType, Nan, Nulls, Zeros};
use crate::error::{Result, refuse};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Call {
    Sort,
    Argsort,
    SortWithIndices,
    SortByKey,
    Partition,
    Argpartition,
    TopK,
    Quantiles,
    ArgsortBy,
}

impl Call {
    /// Like `parse`, for the `op` of a spec: any call but the last two.
    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn parse_op(text: Option<&str>, shown: &dyn Fn() -> String) -> Result<Self> {
        let names = &Self::NAMES[..Self::Quantiles as usize];
        position_of(names, "spec.op", text, shown).map(|at| Self::VALUES[at])
    }

    pub fn is_sort(self) -> bool {
        matches!(self, Self::Sort | Self::Argsort | Self::SortWithIndices | Self::SortByKey)
    }

    pub fn is_partition(self) -> bool {
        matches!(self, Self::Partition | Self::Argpartition)
    }
}

/// One of a few values that each have a name.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const NAMES: &[&str];
    /// In the order of `NAMES`.
    const VALUES: &[Self];

    fn name(self) -> &'static str {
        let at = Self::VALUES.iter().position(|value| *value == self);
        at.map_or("", |at| Self::NAMES[at])
    }

    /// `text` is `None` for a value that is no string, and `shown` describes the value.
    #[cfg(all(target_family = "wasm", feature = "js"))]
    fn parse(argument: &str, text: Option<&str>, shown: &dyn Fn() -> String) -> Result<Self> {
        position_of(Self::NAMES, argument, text, shown).map(|at| Self::VALUES[at])
    }
}

#[cfg(all(target_family = "wasm", feature = "js"))]
fn position_of(
    names: &[&str],
    argument: &str,
    text: Option<&str>,
    shown: &dyn Fn() -> String,
) -> Result<usize> {
    match names.iter().position(|name| Some(*name) == text) {
        Some(at) => Ok(at),
        None => {
            let (shown, names) = (shown(), names.join("', '"));
            refuse!(InvalidArgument, "{argument} is {shown}, but must be one of '{names}'")
        }
    }
}

macro_rules! choices {
    ($($type:ident { $($value:ident $name:literal),+ })+) => {$(
        impl Choice for $type {
            const NAMES: &[&str] = &[$($name),+];
            const VALUES: &[Self] = &[$(Self::$value),+];
        }
    )+};
}

choices! {
    Algorithm { Auto "auto", Bitonic "bitonic", Merge "merge", Radix "radix" }
    Backend { Auto "auto", Gpu "gpu", Cpu "cpu" }
    Nan { Largest "largest", First "first", Last "last" }
    Nulls { First "first", Last "last" }
    Zeros { Equal "equal", Signed "signed" }
    DType {
        F32 "f32", I32 "i32", U32 "u32", F64 "f64", I64 "i64", U64 "u64",
        F16 "f16", Bf16 "bf16", I16 "i16", U16 "u16", I8 "i8", U8 "u8"
    }
    Call {
        Sort "sort", Argsort "argsort", SortWithIndices "sortWithIndices", SortByKey "sortByKey",
        Partition "partition", Argpartition "argpartition", TopK "topk", Quantiles "quantiles",
        ArgsortBy "argsortBy"
    }
}

/// What validation needs to know of a typed array or a slice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub dtype: DType,
    pub length: u64,
}

/// The options of a call or the fields of a spec, and the call's `k`, `kth` or `qs`. Numbers are
/// f64 because JavaScript's are, so they may be fractions or NaN.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub shape: Option<Vec<f64>>,
    pub axis: Option<f64>,
    /// The length of `offsets`. Its contents are checked as they are read.
    pub offsets: Option<u64>,
    pub segments: Option<f64>,
    pub descending: Option<bool>,
    pub largest: Option<bool>,
    pub sorted: Option<bool>,
    pub nan: Option<Nan>,
    pub zeros: Option<Zeros>,
    pub dtype: Option<DType>,
    pub value_dtype: Option<DType>,
    pub key_bits: Option<f64>,
    pub algorithm: Option<Algorithm>,
    pub backend: Option<Backend>,
    pub k: Option<f64>,
    pub kth: Option<f64>,
    /// Shared, since it may be too long for a copy that cannot report failure.
    pub qs: Option<Arc<Vec<f64>>>,
}

/// One column of `argsortBy`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnArguments {
    pub keys: Array,
    /// The length of `validity`.
    pub validity: Option<u64>,
    pub descending: Option<bool>,
    pub nan: Option<Nan>,
    pub zeros: Option<Zeros>,
    pub dtype: Option<DType>,
    pub nulls: Option<Nulls>,
}

impl ColumnArguments {
    pub fn new(keys: Array) -> Self {
        let (validity, descending, nan, zeros, dtype, nulls) = Default::default();
        Self { keys, validity, descending, nan, zeros, dtype, nulls }
    }
}

/// What arguments are given to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Arrays,
    Trace,
    Spec,
}

impl Arguments {
    /// Each argument's name, whether it is given, and whether it applies.
    fn list(&self, call: Call, usage: Use) -> [(&'static str, bool, bool); 16] {
        let has_rows = call != Call::ArgsortBy;
        let has_order = has_rows && call != Call::Quantiles;
        let (is_sort, is_topk) = (call.is_sort(), call == Call::TopK);
        let has_value_dtype = call == Call::SortByKey && usage != Use::Arrays;
        [
            ("shape", self.shape.is_some(), has_rows),
            ("axis", self.axis.is_some(), has_rows),
            ("offsets", self.offsets.is_some(), has_rows && usage != Use::Spec),
            ("segments", self.segments.is_some(), usage == Use::Spec),
            ("descending", self.descending.is_some(), is_sort || call.is_partition()),
            ("largest", self.largest.is_some(), is_topk),
            ("sorted", self.sorted.is_some(), is_topk),
            ("nan", self.nan.is_some(), has_order),
            ("zeros", self.zeros.is_some(), has_order),
            ("dtype", self.dtype.is_some(), has_rows),
            ("valueDtype", self.value_dtype.is_some(), has_value_dtype),
            ("keyBits", self.key_bits.is_some(), is_sort),
            ("algorithm", self.algorithm.is_some(), is_sort),
            ("backend", self.backend.is_some(), usage == Use::Arrays),
            ("k", self.k.is_some(), is_topk),
            ("kth", self.kth.is_some(), call.is_partition()),
        ]
    }

    /// False only for the name of an argument that does not apply.
    #[cfg(all(target_family = "wasm", feature = "js"))]
    pub fn applies(name: &str, call: Call, usage: Use) -> bool {
        Self::default()
            .list(call, usage)
            .iter()
            .all(|&(listed, _, applies)| applies || listed != name)
    }

    /// Refuses the first argument that is given but does not apply.
    pub(super) fn check_applicable(&self, call: Call, usage: Use) -> Result<()> {
        let arguments = self.list(call, usage);
        let Some((name, ..)) = arguments.iter().find(|(_, given, applies)| *given && !applies)
        else {
            return Ok(());
        };
        let hint = match *name {
            "descending" | "nan" | "zeros" | "dtype" if call == Call::ArgsortBy => {
                "put it on a column"
            }
            "descending" if call == Call::TopK => "use largest instead",
            "largest" if call.is_sort() || call.is_partition() => "use descending instead",
            "offsets" if usage == Use::Spec => "give segments here, and the offsets to encode",
            "segments" if usage == Use::Trace => "a trace takes offsets alone",
            _ => "leave it out",
        };
        let (place, call) = (if usage == Use::Arrays { "" } else { "a spec for " }, call.name());
        refuse!(InvalidArgument, "the option {name} does not apply to {place}{call}: {hint}")
    }
}
