//! What a call asks for: an operation, a key encoding and rows. A `Request` is always valid.

mod arguments;
mod dtype;
mod encoding;
pub(crate) mod quantile;
pub(crate) mod validate;

use std::sync::Arc;

pub use arguments::Backend;
pub(crate) use arguments::{Arguments, Array, Call, ColumnArguments};
#[cfg(all(target_family = "wasm", feature = "js"))]
pub(crate) use arguments::{Choice, Use};
pub use dtype::DType;
pub(crate) use encoding::{Encoding, Order};
pub use encoding::{Nan, Zeros};

/// The index that pads a top-k row with fewer than `k` keys.
pub const NO_INDEX: u32 = u32::MAX;

/// The most elements in one input or result.
pub(crate) const MAX_ELEMENTS: u32 = 1 << 27;

/// The method of a GPU sort. It changes the time, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest for the shape.
    #[default]
    Auto,
    /// A bitonic network that breaks ties by index.
    Bitonic,
    /// Sorted tiles, merged pairwise.
    Merge,
    /// Least-significant-digit radix sort.
    Radix,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Request {
    pub op: Op,
    /// For `Op::ArgsortBy`, that of the first column.
    pub encoding: Encoding,
    /// For `Op::ArgsortBy`, one flat row as long as the result.
    pub rows: Rows,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Sort {
        keys: bool,
        payload: Payload,
        algorithm: Algorithm,
    },
    /// Gives indices in place of keys if `indices`. A negative `kth` counts from each row's end.
    Partition {
        kth: i32,
        indices: bool,
    },
    /// The first `k` in the encoding's order, so "largest" is a descending encoding.
    TopK {
        k: u32,
        sorted: bool,
    },
    /// The encoding is `Encoding::for_quantiles`.
    Quantiles {
        qs: Arc<Vec<f64>>,
    },
    /// `selection` says that `Input::Selection` lists the table rows to order.
    ArgsortBy {
        columns: Vec<Column>,
        table_rows: u32,
        selection: bool,
    },
}

/// What a sort moves along with its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Payload {
    None,
    Indices,
    Values { bytes: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub encoding: Encoding,
    /// `None` for a column with no validity array.
    pub nulls: Option<Nulls>,
}

/// Where a column's nulls go, whatever the direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Nulls {
    /// Before every key.
    First,
    /// After every key.
    #[default]
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rows {
    /// Row-major `outer x length x inner`, worked on along the middle axis.
    Dense { outer: u32, length: u32, inner: u32 },
    /// `rows` rows over `total` keys, bounded by `Input::Offsets`.
    Ragged { rows: u32, total: u32 },
    /// One row, as long as `Input::Count` says but at most `capacity`. Only in prepared jobs.
    Counted { capacity: u32 },
}

impl Rows {
    pub const fn flat(length: u32) -> Self {
        Self::Dense { outer: 1, length, inner: 1 }
    }

    pub fn count(self) -> u32 {
        match self {
            Self::Dense { outer, inner, .. } => outer.saturating_mul(inner),
            Self::Ragged { rows, .. } => rows,
            Self::Counted { .. } => 1,
        }
    }

    /// The number of keys in all rows.
    pub fn total(self) -> u32 {
        match self {
            Self::Dense { length, .. } => self.count().saturating_mul(length),
            Self::Ragged { total, .. } => total,
            Self::Counted { capacity } => capacity,
        }
    }
}

/// An array that a request reads, packed as in a typed array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Keys,
    Values,
    /// One u32 more than there are rows.
    Offsets,
    /// One u32.
    Count,
    Column(usize),
    /// One byte a table row, 0 for null.
    Validity(usize),
    Selection,
}

/// An array that a request writes, packed as in a typed array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Keys,
    /// The values of `sortByKey`.
    Values,
    Indices,
    /// f64s, with the axis replaced by one entry per `q`.
    Quantiles,
}

impl Request {
    /// Each input with its exact size in bytes.
    pub fn inputs(&self) -> Vec<(Input, u64)> {
        let total = u64::from(self.rows.total());
        let mut inputs = Vec::new();
        if let Op::ArgsortBy { columns, table_rows, selection } = &self.op {
            let table_rows = u64::from(*table_rows);
            for (at, column) in columns.iter().enumerate() {
                let bytes = u64::from(column.encoding.dtype.bytes());
                inputs.push((Input::Column(at), table_rows * bytes));
                inputs.extend(column.nulls.map(|_| (Input::Validity(at), table_rows)));
            }
            inputs.extend(selection.then_some((Input::Selection, total * 4)));
            return inputs;
        }
        inputs.push((Input::Keys, total * u64::from(self.encoding.dtype.bytes())));
        if let Op::Sort { payload: Payload::Values { bytes }, .. } = self.op {
            inputs.push((Input::Values, total * u64::from(bytes)));
        }
        match self.rows {
            Rows::Dense { .. } => {}
            Rows::Ragged { rows, .. } => inputs.push((Input::Offsets, (u64::from(rows) + 1) * 4)),
            Rows::Counted { .. } => inputs.push((Input::Count, 4)),
        }
        inputs
    }

    /// The number of elements in each output.
    pub fn output_length(&self) -> u64 {
        let rows = u64::from(self.rows.count());
        match &self.op {
            Op::TopK { k, .. } => rows * u64::from(*k),
            Op::Quantiles { qs } => rows * qs.len() as u64,
            _ => u64::from(self.rows.total()),
        }
    }

    /// Each output with its exact size in bytes, keys first.
    pub fn outputs(&self) -> Vec<(Output, u64)> {
        let keys = Some((Output::Keys, self.encoding.dtype.bytes()));
        let indices = Some((Output::Indices, 4));
        let outputs = match self.op {
            Op::Sort { keys: wanted, payload, .. } => [
                keys.filter(|_| wanted),
                match payload {
                    Payload::None => None,
                    Payload::Indices => indices,
                    Payload::Values { bytes } => Some((Output::Values, bytes)),
                },
            ],
            Op::Partition { indices: false, .. } => [keys, None],
            Op::Partition { indices: true, .. } | Op::ArgsortBy { .. } => [None, indices],
            Op::TopK { .. } => [keys, indices],
            Op::Quantiles { .. } => [Some((Output::Quantiles, 8)), None],
        };
        let length = self.output_length();
        let sized = |(output, bytes)| (output, length * u64::from(bytes));
        outputs.into_iter().flatten().map(sized).collect()
    }
}
