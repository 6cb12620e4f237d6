//! Checks a call's arguments against each other, and makes them a `Request`.

use super::arguments::{Arguments, Array, Call, Choice, ColumnArguments, Use};
use super::dtype::Kind;
use super::{Column, DType, Encoding, Input, MAX_ELEMENTS, Op, Order, Payload, Request, Rows};
use crate::error::{Number, Result, refuse};

pub(crate) const MAX_DIMENSIONS: usize = 32;

impl Arguments {
    /// The request of any call on arrays but `argsortBy`. `values` belongs to `sortByKey`.
    pub fn for_arrays(&self, call: Call, keys: Array, values: Option<Array>) -> Result<Request> {
        self.check_applicable(call, Use::Arrays)?;
        let request = self.over_keys(call, keys, values.map(|values| values.dtype))?;
        if let Some(values) = values {
            check_same_length("values", values.length, "keys", keys.length)?;
        }
        Ok(request)
    }

    /// The request of `trace`, whose spec may leave out what the keys tell.
    pub fn for_trace(&self, call: Call, keys: Array) -> Result<Request> {
        self.check_applicable(call, Use::Trace)?;
        self.over_keys(call, keys, self.value_dtype)
    }

    /// The request of `prepare` or `explain`.
    pub fn for_spec(&self, call: Call) -> Result<Request> {
        self.check_applicable(call, Use::Spec)?;
        let Some(dtype) = self.dtype else {
            refuse!(InvalidArgument, "dtype is missing, but a spec needs one, such as 'f32'");
        };
        let Some(shape) = &self.shape else {
            refuse!(InvalidArgument, "shape is missing, but a spec needs one, such as [1000]");
        };
        if self.segments.is_some() {
            return self.for_segments(call, dtype, shape);
        }
        self.over_rows(call, dtype, self.value_dtype, dense_rows(shape, self.axis)?)
    }

    /// The request of `argsortBy`. `selection` is the length of `rows`.
    pub fn for_table(&self, given: &[ColumnArguments], selection: Option<u64>) -> Result<Request> {
        self.check_applicable(Call::ArgsortBy, Use::Arrays)?;
        let Some(first) = given.first() else {
            refuse!(OutOfRange, "columns is empty, but must have at least one column");
        };
        let table_rows = check_length("columns[0]", first.keys.length)?;
        let mut columns = Vec::new();
        for (at, column) in given.iter().enumerate() {
            let name = format!("columns[{at}]");
            check_same_length(&name, column.keys.length, "columns[0]", first.keys.length)?;
            if let Some(validity) = column.validity {
                check_same_length(&format!("{name}.validity"), validity, &name, first.keys.length)?;
            }
            let dtype = read_as(&format!("{name}.dtype"), column.keys.dtype, column.dtype)?;
            let order = Order {
                descending: column.descending.unwrap_or(false),
                nan: column.nan.unwrap_or_default(),
                zeros: column.zeros.unwrap_or_default(),
                key_bits: None,
            };
            let nulls = column.validity.map(|_| column.nulls.unwrap_or_default());
            columns.push(Column { encoding: Encoding::new(dtype, order), nulls });
        }
        let length = selection.map_or(Ok(table_rows), |length| check_length("rows", length))?;
        let encoding = columns[0].encoding;
        let op = Op::ArgsortBy { columns, table_rows, selection: selection.is_some() };
        Ok(Request { op, encoding, rows: Rows::flat(length) })
    }

    fn for_segments(&self, call: Call, dtype: DType, shape: &[f64]) -> Result<Request> {
        if self.axis.is_some() {
            refuse!(InvalidArgument, "segments and axis are both given, but ragged rows have none");
        }
        let &[length] = shape else {
            refuse!(
                OutOfRange,
                "shape is {}, but with segments must be [length]",
                show_shape(shape)
            );
        };
        let most = f64::from(MAX_ELEMENTS);
        let total = whole("shape[0]", length, 0.0, most)? as u32;
        let rows = whole("segments", self.segments.unwrap_or(0.0), 0.0, most - 1.0)? as u32;
        if rows == 0 && total != 0 {
            refuse!(OutOfRange, "segments is 0, but must be at least 1 to hold {total} keys");
        }
        self.over_rows(call, dtype, self.value_dtype, (Rows::Ragged { rows, total }, None))
    }

    fn over_keys(&self, call: Call, keys: Array, values: Option<DType>) -> Result<Request> {
        let dtype = read_as("dtype", keys.dtype, self.dtype)?;
        let total = check_length("keys", keys.length)?;
        let rows = if let Some(offsets) = self.offsets {
            if self.shape.is_some() || self.axis.is_some() {
                let given = if self.shape.is_some() { "shape" } else { "axis" };
                refuse!(
                    InvalidArgument,
                    "{given} is given with offsets, which takes the place of shape and axis"
                );
            }
            let Some(rows) = check_length("offsets", offsets)?.checked_sub(1) else {
                refuse!(OutOfRange, "offsets is empty, but must start at 0 and end at {total}");
            };
            (Rows::Ragged { rows, total }, None)
        } else {
            let flat = [f64::from(total)];
            let shape = self.shape.as_deref().unwrap_or(&flat);
            let rows = dense_rows(shape, self.axis)?;
            let held = rows.0.total();
            if held != total {
                let shape = show_shape(shape);
                refuse!(OutOfRange, "shape {shape} holds {held} elements, but keys has {total}");
            }
            rows
        };
        self.over_rows(call, dtype, values, rows)
    }

    fn over_rows(
        &self,
        call: Call,
        dtype: DType,
        values: Option<DType>,
        (rows, axis_length): (Rows, Option<f64>),
    ) -> Result<Request> {
        let op = self.op(call, values.unwrap_or(DType::U32), axis_length)?;
        let encoding = match op {
            Op::Quantiles { .. } => Encoding::for_quantiles(dtype),
            _ => Encoding::new(dtype, self.order(call, dtype)?),
        };
        let request = Request { op, encoding, rows };
        let name = if call == Call::TopK { "the result for this k" } else { "the result for qs" };
        if rows.count() > MAX_ELEMENTS && request.output_length() > 0 {
            refuse!(OutOfRange, "{name} has more rows than the limit of {MAX_ELEMENTS} (2^27)");
        }
        check_length(name, request.output_length())?;
        Ok(request)
    }

    fn op(&self, call: Call, values: DType, axis_length: Option<f64>) -> Result<Op> {
        let algorithm = self.algorithm.unwrap_or_default();
        let sort = |keys, payload| Op::Sort { keys, payload, algorithm };
        Ok(match call {
            Call::Sort => sort(true, Payload::None),
            Call::Argsort | Call::ArgsortBy => sort(false, Payload::Indices),
            Call::SortWithIndices => sort(true, Payload::Indices),
            Call::SortByKey => sort(true, Payload::Values { bytes: values.bytes() }),
            Call::Partition | Call::Argpartition => {
                // Ragged and empty rows take any position, and are left alone if they lack it.
                let length = axis_length.filter(|length| *length > 0.0).unwrap_or(f64::INFINITY);
                let kth = whole("kth", required("kth", self.kth)?, -length, length - 1.0)?;
                let most = f64::from(MAX_ELEMENTS + 1);
                let kth = kth.max(-most).min(most) as i32;
                Op::Partition { kth, indices: call == Call::Argpartition }
            }
            Call::TopK => {
                let most = axis_length.unwrap_or(f64::from(MAX_ELEMENTS));
                let k = whole("k", required("k", self.k)?, 0.0, most)? as u32;
                Op::TopK { k, sorted: self.sorted.unwrap_or(true) }
            }
            Call::Quantiles => {
                let qs = self.qs.clone().unwrap_or_default();
                if let Some(at) = qs.iter().position(|q| !(0.0..=1.0).contains(q)) {
                    refuse!(OutOfRange, "qs[{at}] is {}, but must be from 0 to 1", Number(qs[at]));
                }
                Op::Quantiles { qs }
            }
        })
    }

    fn order(&self, call: Call, dtype: DType) -> Result<Order> {
        if self.key_bits.is_some() && dtype.kind() != Kind::Unsigned {
            let dtype = dtype.name();
            refuse!(
                InvalidArgument,
                "keyBits applies to unsigned keys only, but these are {dtype}"
            );
        }
        let key_bits = self.key_bits.map(|bits| whole("keyBits", bits, 0.0, dtype.bits().into()));
        Ok(Order {
            descending: self.descending.or(self.largest).unwrap_or(call == Call::TopK),
            nan: self.nan.unwrap_or_default(),
            zeros: self.zeros.unwrap_or_default(),
            key_bits: key_bits.transpose()?.map(|bits| bits as u32),
        })
    }
}

impl Request {
    /// Checks consecutive words of `offsets` or `rows`, the first of which has index `first`.
    /// Neighbouring chunks must share a word. Other inputs may hold anything.
    pub fn check_words(&self, input: Input, first: usize, words: &[u32]) -> Result<()> {
        match (input, &self.op, self.rows) {
            (Input::Selection, &Op::ArgsortBy { table_rows, .. }, _) => {
                if let Some(at) = words.iter().position(|row| *row >= table_rows) {
                    let (row, at) = (words[at], first + at);
                    refuse!(
                        OutOfRange,
                        "rows[{at}] is {row}, but must be below {table_rows}, the length of columns[0]"
                    );
                }
            }
            (Input::Offsets, _, Rows::Ragged { rows, total }) => {
                let mut previous = 0;
                for (at, &offset) in (first..).zip(words) {
                    let least = if at == rows as usize { total } else { previous };
                    let most = if at == 0 { 0 } else { total };
                    if offset < least || offset > most {
                        refuse!(
                            OutOfRange,
                            "offsets[{at}] is {offset}, but offsets must start at 0, never fall, \
                             and end at {total}, the length of keys"
                        );
                    }
                    previous = offset;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Narrows one entry of an `offsets` that is not held as u32s.
#[cfg(all(target_family = "wasm", feature = "js"))]
pub(crate) fn narrow_offset(at: usize, offset: f64) -> Result<u32> {
    let narrow = offset as u32;
    if f64::from(narrow) != offset {
        let offset = Number(offset);
        refuse!(OutOfRange, "offsets[{at}] is {offset}, but must be a whole position in keys");
    }
    Ok(narrow)
}

/// Refuses an array past the stated limit.
pub(crate) fn check_length(name: &str, length: u64) -> Result<u32> {
    if length > u64::from(MAX_ELEMENTS) {
        refuse!(OutOfRange, "{name} has {length} elements, but the limit is {MAX_ELEMENTS} (2^27)");
    }
    Ok(length as u32)
}

pub(crate) fn check_same_length(name: &str, length: u64, other: &str, wanted: u64) -> Result<()> {
    if length != wanted {
        refuse!(OutOfRange, "{name} has length {length}, but must have {wanted} to match {other}");
    }
    Ok(())
}

fn required(name: &str, value: Option<f64>) -> Result<f64> {
    match value {
        Some(value) => Ok(value),
        None => refuse!(InvalidArgument, "{name} is missing, but must be a whole number"),
    }
}

fn whole(name: &str, value: f64, least: f64, most: f64) -> Result<f64> {
    if !(value.is_finite() && value.trunc() == value && least <= value && value <= most) {
        if most.is_infinite() {
            refuse!(OutOfRange, "{name} is {}, but must be a whole number", Number(value));
        }
        let (value, least, most) = (Number(value), Number(least), Number(most));
        refuse!(OutOfRange, "{name} is {value}, but must be a whole number from {least} to {most}");
    }
    Ok(value)
}

/// The key type of an array that stores `stored`.
fn read_as(name: &str, stored: DType, wanted: Option<DType>) -> Result<DType> {
    let dtype = wanted.unwrap_or(stored);
    if dtype != stored && !(stored == DType::U16 && matches!(dtype, DType::F16 | DType::Bf16)) {
        let (dtype, stored) = (dtype.name(), stored.name());
        refuse!(
            InvalidArgument,
            "{name} is '{dtype}', but the keys are {stored}: only u16 keys can be read as \
             another type, 'f16' or 'bf16'"
        );
    }
    Ok(dtype)
}

/// The rows along an axis, and its length, which in an empty array may not fit a u32.
fn dense_rows(shape: &[f64], axis: Option<f64>) -> Result<(Rows, Option<f64>)> {
    let rank = shape.len();
    if rank == 0 || rank > MAX_DIMENSIONS {
        refuse!(OutOfRange, "shape has {rank} dimensions, but must have 1 to {MAX_DIMENSIONS}");
    }
    if let Some(at) = shape.iter().position(|&size| whole("", size, 0.0, f64::MAX).is_err()) {
        let size = Number(shape[at]);
        refuse!(OutOfRange, "shape[{at}] is {size}, but must be a whole number, 0 or more");
    }
    let product =
        |sizes: &[f64]| sizes.iter().fold(1u32, |all, &size| all.saturating_mul(size as u32));
    if product(shape) > MAX_ELEMENTS {
        let shape = show_shape(shape);
        refuse!(OutOfRange, "shape {shape} holds more than the limit of {MAX_ELEMENTS} (2^27)");
    }
    let axis = whole("axis", axis.unwrap_or(-1.0), -(rank as f64), rank as f64 - 1.0)?;
    let axis = if axis < 0.0 { axis + rank as f64 } else { axis } as usize;
    let (outer, inner) = (product(&shape[..axis]), product(&shape[axis + 1..]));
    Ok((Rows::Dense { outer, length: shape[axis] as u32, inner }, Some(shape[axis])))
}

fn show_shape(shape: &[f64]) -> String {
    let sizes: Vec<_> = shape.iter().map(|&size| Number(size).to_string()).collect();
    format!("[{}]", sizes.join(", "))
}
