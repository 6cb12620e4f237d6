//! What a Rust caller can say about a call.

use super::key::{Key, array_of};
use crate::data::Array;
use crate::error::Result;
use crate::ops::{self, Arguments, Request, Use, Value};
use crate::{Algorithm, Backend, DType, Nan, Nulls, Zeros};

/// The rows and the order of a call. By default, one row in ascending order.
///
/// An option that does not apply to a call makes it fail with
/// [`Error::InvalidArgument`](crate::Error::InvalidArgument).
///
/// ```
/// # pollster::block_on(async {
/// use wgsort::{Options, Sorter};
///
/// let columns = Options::new().shape(&[2, 3]).axis(0).descending(true);
/// let sorted = Sorter::new().await.sort(&[1, 5, 3, 4, 2, 6], &columns).await?;
/// assert_eq!(sorted, [4, 5, 6, 1, 2, 3]);
/// # Ok::<_, wgsort::Error>(()) }).unwrap();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options<'a> {
    pub(super) arguments: Arguments,
    pub(super) offsets: Option<&'a [u32]>,
}

impl<'a> Options<'a> {
    /// No option set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The row-major dimensions of the keys: 1 to 32 of them.
    pub fn shape(self, shape: &[usize]) -> Self {
        let shape: Vec<_> = shape.iter().map(|&size| size as f64).collect();
        self.with("shape", Value::Numbers(shape.into()))
    }

    /// The axis to work along. A negative one counts from the end, and the default is -1.
    pub fn axis(self, axis: isize) -> Self {
        self.with("axis", Value::Number(axis as f64))
    }

    /// Ragged rows, in place of a shape: row `r` is `offsets[r]..offsets[r + 1]`. The offsets start
    /// at 0, never fall, and end at the number of keys.
    pub fn offsets(mut self, offsets: &'a [u32]) -> Self {
        self.offsets = Some(offsets);
        self.with("offsets", Value::Array(array_of(offsets)))
    }

    /// For a job: the number of ragged rows, whose offsets will be in a buffer. The shape is then
    /// the number of keys.
    pub fn segments(self, segments: usize) -> Self {
        self.with("segments", Value::Number(segments as f64))
    }

    /// For sorts and partitions: the largest key first. Equal keys still keep their input order.
    pub fn descending(self, descending: bool) -> Self {
        self.with("descending", Value::Flag(descending))
    }

    /// For top-k: `false` takes the smallest keys.
    pub fn largest(self, largest: bool) -> Self {
        self.with("largest", Value::Flag(largest))
    }

    /// For top-k: `false` gives the same winners in input order.
    pub fn sorted(self, sorted: bool) -> Self {
        self.with("sorted", Value::Flag(sorted))
    }

    /// Where NaNs go. Integer keys ignore it.
    pub fn nan(self, nan: Nan) -> Self {
        self.with("nan", Value::choice(nan))
    }

    /// Whether `-0.0` ties with `0.0`. Integer keys ignore it.
    pub fn zeros(self, zeros: Zeros) -> Self {
        self.with("zeros", Value::choice(zeros))
    }

    /// For sorts of unsigned keys: order by this many low bits alone, in fewer passes.
    pub fn key_bits(self, bits: u32) -> Self {
        self.with("keyBits", Value::Number(bits.into()))
    }

    /// For sorts: the method on the GPU.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        self.with("algorithm", Value::choice(algorithm))
    }

    /// For calls on slices: where to run, in place of the sorter's default.
    pub fn backend(self, backend: Backend) -> Self {
        self.with("backend", Value::choice(backend))
    }

    pub(super) fn with(mut self, name: &'static str, value: Value) -> Self {
        self.arguments.set(name, value);
        self
    }
}

/// What a job, an explanation or a trace is of. Each is the [`Sorter`](crate::Sorter) call of that
/// name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Puts out keys.
    Sort,
    /// Puts out indices.
    Argsort,
    /// Puts out keys and indices.
    SortWithIndices,
    /// Puts out keys and values.
    SortByKey {
        /// The type of the values. Only its size matters.
        values: DType,
    },
    /// Puts out keys.
    Partition {
        /// The position to split around. A negative one counts from the row's end.
        kth: isize,
    },
    /// Puts out indices.
    Argpartition {
        /// The position to split around. A negative one counts from the row's end.
        kth: isize,
    },
    /// Puts out `k` keys and indices a row.
    TopK {
        /// How many to take.
        k: usize,
    },
}

impl Operation {
    /// The request on these keys, or for a spec on keys of this type.
    pub(super) fn request(self, usage: Use, keys: Array, options: &Options<'_>) -> Result<Request> {
        let (name, own) = match self {
            Self::Sort => ("sort", None),
            Self::Argsort => ("argsort", None),
            Self::SortWithIndices => ("sortWithIndices", None),
            Self::SortByKey { values } => {
                ("sortByKey", Some(("valueDtype", Value::choice(values))))
            }
            Self::Partition { kth } => ("partition", Some(("kth", Value::Number(kth as f64)))),
            Self::Argpartition { kth } => {
                ("argpartition", Some(("kth", Value::Number(kth as f64))))
            }
            Self::TopK { k } => ("topk", Some(("k", Value::Number(k as f64)))),
        };
        let mut arguments = options.arguments.clone();
        arguments.usage = usage;
        let keys = match usage {
            Use::Spec => ("dtype", Value::choice(keys.dtype)),
            _ => ("keys", Value::Array(keys)),
        };
        own.into_iter().chain([keys]).for_each(|(name, value)| _ = arguments.set(name, value));
        ops::request(name, &arguments)
    }
}

/// One column of a table, and its order, for [`Sorter::argsort_by`](crate::Sorter::argsort_by).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Column<'a> {
    array: Array,
    descending: bool,
    nan: Nan,
    zeros: Zeros,
    nulls: Nulls,
    pub(super) keys: &'a [u8],
    pub(super) validity: Option<&'a [u8]>,
}

impl<'a> Column<'a> {
    /// A column in ascending order, with no nulls.
    pub fn new<K: Key>(keys: &'a [K]) -> Self {
        let (descending, nan, zeros, nulls, validity) = Default::default();
        let (array, keys) = (array_of(keys), bytemuck::cast_slice(keys));
        Self { array, descending, nan, zeros, nulls, keys, validity }
    }

    /// The largest key first.
    pub fn descending(mut self, descending: bool) -> Self {
        self.descending = descending;
        self
    }

    /// Where NaNs go.
    pub fn nan(mut self, nan: Nan) -> Self {
        self.nan = nan;
        self
    }

    /// Whether `-0.0` ties with `0.0`.
    pub fn zeros(mut self, zeros: Zeros) -> Self {
        self.zeros = zeros;
        self
    }

    /// One byte for each key, 0 for null. Nulls are equal to each other.
    pub fn validity(mut self, validity: &'a [u8]) -> Self {
        self.validity = Some(validity);
        self
    }

    /// Where nulls go.
    pub fn nulls(mut self, nulls: Nulls) -> Self {
        self.nulls = nulls;
        self
    }

    pub(super) fn arguments(&self) -> Arguments {
        let mut arguments = Arguments::default();
        (arguments.set("keys", Value::Array(self.array)))
            .set("descending", Value::Flag(self.descending))
            .set("nan", Value::choice(self.nan))
            .set("zeros", Value::choice(self.zeros))
            .set("nulls", Value::choice(self.nulls));
        self.validity.inspect(|it| _ = arguments.set("validity", Value::Array(array_of(it))));
        arguments
    }
}
