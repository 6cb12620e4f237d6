//! What a Rust caller can say about a call.

use super::key::array_of;
use super::{Column, Groups};
use crate::data::Array;
use crate::error::{Result, refuse};
use crate::ops::{self, Arguments, Request, Use, Value};
use crate::{Algorithm, Backend, DType, Nan, Nulls, Side, Ties, Zeros};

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
    pub(super) rows: Option<&'a [u32]>,
    pub(super) validity: Option<&'a [u8]>,
    /// `rows` or `offsets`, if it was given by itself and not through `groups`.
    pub(super) own_layout: Option<&'static str>,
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
        (self.offsets, self.own_layout) = (Some(offsets), Some("offsets"));
        self.with("offsets", Value::Array(array_of(offsets)))
    }

    /// The row numbers to work on, in place of all rows. Repeats are allowed, and ties keep the order
    /// given here. `offsets`, `k` and `kth` then go by these, and indices in a result are row numbers.
    pub fn rows(mut self, rows: &'a [u32]) -> Self {
        (self.rows, self.own_layout) = (Some(rows), Some("rows"));
        self.with("rows", Value::Array(array_of(rows)))
    }

    /// Works on each group: it takes the place of [`rows`](Self::rows) and [`offsets`](Self::offsets).
    pub fn groups(self, groups: &'a Groups) -> Self {
        let own_layout = self.own_layout;
        let named = self.with("groups", Value::Flag(true));
        Self { own_layout, ..named.rows(&groups.rows).offsets(&groups.offsets) }
    }

    /// One byte for each key, 0 for null. Nulls tie with each other. Top-k takes them last, and
    /// quantiles and ranks skip them.
    pub fn validity(mut self, validity: &'a [u8]) -> Self {
        self.validity = Some(validity);
        self.with("validity", Value::Array(array_of(validity)))
    }

    /// Where nulls go, whatever the direction.
    pub fn nulls(self, nulls: Nulls) -> Self {
        self.with("nulls", Value::choice(nulls))
    }

    /// For `argsort_by`: how many rows of the order to leave out at its start.
    pub fn skip(self, rows: usize) -> Self {
        self.with("skip", Value::Number(rows as f64))
    }

    /// For `argsort_by`: the most rows to give.
    pub fn limit(self, rows: usize) -> Self {
        self.with("limit", Value::Number(rows as f64))
    }

    /// For `rank`: the rank of keys that tie.
    pub fn ties(self, ties: Ties) -> Self {
        self.with("ties", Value::choice(ties))
    }

    /// For `searchsorted`: where a needle goes among the keys that it ties with.
    pub fn side(self, side: Side) -> Self {
        self.with("side", Value::choice(side))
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

    /// Whether keys must be read before the engine can take them.
    pub(super) fn need_reading(&self) -> bool {
        self.rows.is_some() || self.validity.is_some()
    }

    /// The column, with the validity that these options have.
    pub(super) fn complete(&self, column: Column<'a>) -> Result<Column<'a>> {
        if self.validity.is_some() && column.validity.is_some() {
            refuse!(
                InvalidArgument,
                "validity is given twice, on the column and as an option: give one"
            );
        }
        Ok(self.validity.map_or(column, |validity| column.validity(validity)))
    }

    pub(super) fn check_layout(&self) -> Result<()> {
        if let (Some(_), Some(other)) = (self.arguments.get("groups"), self.own_layout) {
            refuse!(InvalidArgument, "groups and {other} are both given, but only one may be");
        }
        if self.rows.is_some() && self.arguments.get("shape").is_some() {
            refuse!(InvalidArgument, "rows and shape are both given, but only one may be");
        }
        Ok(())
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
    /// Puts out an index for each needle.
    SearchSorted {
        /// How many there are, of the keys' type.
        needles: usize,
    },
}

impl Operation {
    pub(super) fn name_and_argument(self) -> (&'static str, Option<(&'static str, Value)>) {
        match self {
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
            Self::SearchSorted { needles } => {
                ("searchsorted", Some(("needles", Value::Number(needles as f64))))
            }
        }
    }

    /// The request on these keys, or for a spec on keys of this type.
    pub(super) fn request(self, usage: Use, keys: Array, options: &Options<'_>) -> Result<Request> {
        let (name, own) = self.name_and_argument();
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
