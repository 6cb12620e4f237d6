//! What a Rust caller can say about a call.

use super::key::{Key, array_of};
use crate::request::{Arguments, Call, ColumnArguments};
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
    pub fn shape(mut self, shape: &[usize]) -> Self {
        self.arguments.shape = Some(shape.iter().map(|&size| size as f64).collect());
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
        (self.arguments.offsets, self.offsets) = (Some(offsets.len() as u64), Some(offsets));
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

    /// Where NaNs go. Integer keys ignore it.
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
    pub(super) fn with(self, options: &Options<'_>) -> (Call, Arguments) {
        let mut arguments = options.arguments.clone();
        match self {
            Self::Sort | Self::Argsort | Self::SortWithIndices => {}
            Self::SortByKey { values } => arguments.value_dtype = Some(values),
            Self::Partition { kth } | Self::Argpartition { kth } => {
                arguments.kth = Some(kth as f64)
            }
            Self::TopK { k } => arguments.k = Some(k as f64),
        }
        let call = match self {
            Self::Sort => Call::Sort,
            Self::Argsort => Call::Argsort,
            Self::SortWithIndices => Call::SortWithIndices,
            Self::SortByKey { .. } => Call::SortByKey,
            Self::Partition { .. } => Call::Partition,
            Self::Argpartition { .. } => Call::Argpartition,
            Self::TopK { .. } => Call::TopK,
        };
        (call, arguments)
    }
}

/// One column of a table, and its order, for [`Sorter::argsort_by`](crate::Sorter::argsort_by).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Column<'a> {
    pub(super) arguments: ColumnArguments,
    pub(super) keys: &'a [u8],
    pub(super) validity: Option<&'a [u8]>,
}

impl<'a> Column<'a> {
    /// A column in ascending order, with no nulls.
    pub fn new<K: Key>(keys: &'a [K]) -> Self {
        let arguments = ColumnArguments::new(array_of(keys));
        Self { arguments, keys: bytemuck::cast_slice(keys), validity: None }
    }

    /// The largest key first.
    pub fn descending(mut self, descending: bool) -> Self {
        self.arguments.descending = Some(descending);
        self
    }

    /// Where NaNs go.
    pub fn nan(mut self, nan: Nan) -> Self {
        self.arguments.nan = Some(nan);
        self
    }

    /// Whether `-0.0` ties with `0.0`.
    pub fn zeros(mut self, zeros: Zeros) -> Self {
        self.arguments.zeros = Some(zeros);
        self
    }

    /// One byte for each key, 0 for null. Nulls are equal to each other.
    pub fn validity(mut self, validity: &'a [u8]) -> Self {
        (self.arguments.validity, self.validity) = (Some(validity.len() as u64), Some(validity));
        self
    }

    /// Where nulls go.
    pub fn nulls(mut self, nulls: Nulls) -> Self {
        self.arguments.nulls = Some(nulls);
        self
    }
}
