//! What a Rust caller can say about a call.

use std::sync::Arc;

use super::Groups;
use super::key::array_of;
use crate::data::Array;
use crate::error::Result;
use crate::ops::{self, Arguments, Request, Signature, Use};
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
}

impl<'a> Options<'a> {
    /// No option set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The row-major dimensions of the keys: 1 to 32 of them.
    pub fn shape(mut self, shape: &[usize]) -> Self {
        self.arguments.shape = Some(Arc::new(shape.iter().map(|&size| size as f64).collect()));
        self
    }

    /// The axis to work along. A negative one counts from the end, and the default is -1.
    pub fn axis(mut self, axis: isize) -> Self {
        self.arguments.axis = Some(axis as f64);
        self
    }

    /// Ragged rows, in place of a shape: row `r` is `offsets[r]..offsets[r + 1]`. The offsets start
    /// at 0, never fall, and end at the number of keys.
    pub fn offsets(mut self, offsets: &'a [u32]) -> Self {
        (self.offsets, self.arguments.offsets) = (Some(offsets), Some(array_of(offsets)));
        self
    }

    /// The row numbers to work on, in place of all rows. Repeats are allowed, and ties keep the order
    /// given here. `offsets`, `k` and `kth` then go by these, and indices in a result are row numbers.
    pub fn rows(mut self, rows: &'a [u32]) -> Self {
        (self.rows, self.arguments.rows) = (Some(rows), Some(array_of(rows)));
        self
    }

    /// Works on each group: it takes the place of [`rows`](Self::rows) and [`offsets`](Self::offsets).
    pub fn groups(mut self, groups: &'a Groups) -> Self {
        let layout = Self::new().rows(&groups.rows).offsets(&groups.offsets);
        self.arguments.groups = Some(Arc::new([layout.arguments]));
        Self { rows: layout.rows, offsets: layout.offsets, ..self }
    }

    /// One byte for each key, 0 for null. Nulls tie with each other. Top-k takes them last, and
    /// quantiles and ranks skip them.
    pub fn validity(mut self, validity: &'a [u8]) -> Self {
        self.validity = Some(validity);
        self
    }

    /// Where nulls go, whatever the direction.
    pub fn nulls(mut self, nulls: Nulls) -> Self {
        self.arguments.nulls = Some(nulls);
        self
    }

    /// For `argsort_by`: how many rows of the order to leave out at its start.
    pub fn skip(mut self, rows: usize) -> Self {
        self.arguments.skip = Some(rows as f64);
        self
    }

    /// For `argsort_by`: the most rows to give.
    pub fn limit(mut self, rows: usize) -> Self {
        self.arguments.limit = Some(rows as f64);
        self
    }

    /// For `rank`: the rank of keys that tie.
    pub fn ties(mut self, ties: Ties) -> Self {
        self.arguments.ties = Some(ties);
        self
    }

    /// For `searchsorted`: where a needle goes among the keys that it ties with.
    pub fn side(mut self, side: Side) -> Self {
        self.arguments.side = Some(side);
        self
    }

    /// For a job: the number of ragged rows, whose offsets will be in a buffer. The shape is then
    /// the number of keys.
    pub fn segments(mut self, segments: usize) -> Self {
        self.arguments.segments = Some(segments as f64);
        self
    }

    /// For sorts and partitions: the largest key first. Equal keys still keep their input order.
    pub fn descending(mut self, descending: bool) -> Self {
        self.arguments.descending = Some(descending);
        self
    }

    /// For top-k: `false` takes the smallest keys.
    pub fn largest(mut self, largest: bool) -> Self {
        self.arguments.largest = Some(largest);
        self
    }

    /// For top-k: `false` gives the same winners in input order.
    pub fn sorted(mut self, sorted: bool) -> Self {
        self.arguments.sorted = Some(sorted);
        self
    }

    /// Where NaNs go, if not beside the nulls. Integer keys ignore it.
    pub fn nan(mut self, nan: Nan) -> Self {
        self.arguments.nan = Some(nan);
        self
    }

    /// Whether `-0.0` ties with `0.0`. Integer keys ignore it.
    pub fn zeros(mut self, zeros: Zeros) -> Self {
        self.arguments.zeros = Some(zeros);
        self
    }

    /// For sorts of unsigned keys: order by this many low bits alone, in fewer passes.
    pub fn key_bits(mut self, bits: u32) -> Self {
        self.arguments.key_bits = Some(bits.into());
        self
    }

    /// For a job that sorts one flat row of `f32` or `u32`: leaves out each key that is NaN or
    /// `u32::MAX`, whatever [`key_bits`](Self::key_bits) says. The others fill the start of the
    /// outputs, whose rest is unspecified, and [`visible`](crate::Buffers::visible) gets their number.
    pub fn cull(mut self, cull: bool) -> Self {
        self.arguments.cull = Some(cull);
        self
    }

    /// For sorts: the method on the GPU.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.arguments.algorithm = Some(algorithm);
        self
    }

    /// For calls on slices: where to run, in place of the sorter's default.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.arguments.backend = Some(backend);
        self
    }

    /// Whether the engine can take the keys as they are.
    pub(super) fn are_plain(&self) -> bool {
        self.rows.is_none() && self.validity.is_none()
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
    /// Its signature, and the options with what it says itself.
    pub(super) fn with(self, options: &Options<'_>) -> (&'static Signature, Arguments) {
        let mut arguments = options.arguments.clone();
        match self {
            Self::Partition { kth } | Self::Argpartition { kth } => {
                arguments.kth = Some(kth as f64)
            }
            Self::TopK { k } => arguments.k = Some(k as f64),
            Self::SortByKey { values } => arguments.value_dtype = Some(values),
            Self::SearchSorted { needles } => arguments.needle_count = Some(needles as f64),
            _ => {}
        }
        let signature = match self {
            Self::Sort => &ops::SORT,
            Self::Argsort => &ops::ARGSORT,
            Self::SortWithIndices => &ops::SORT_WITH_INDICES,
            Self::SortByKey { .. } => &ops::SORT_BY_KEY,
            Self::Partition { .. } => &ops::PARTITION,
            Self::Argpartition { .. } => &ops::ARGPARTITION,
            Self::TopK { .. } => &ops::TOPK,
            Self::SearchSorted { .. } => &ops::SEARCHSORTED,
        };
        (signature, arguments)
    }

    /// The request on these keys, or for a spec on keys of this type.
    pub(super) fn request(self, usage: Use, keys: Array, options: &Options<'_>) -> Result<Request> {
        let (signature, mut arguments) = self.with(options);
        (arguments.usage, arguments.dtype) = (usage, Some(keys.dtype));
        arguments.keys = (usage != Use::Spec).then_some(keys);
        arguments.validity = options.validity.map(array_of);
        signature.request(&arguments)
    }
}
