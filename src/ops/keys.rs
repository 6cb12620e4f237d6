//! The arguments of an operation that works on rows of keys.

use super::arguments::*;
use crate::data::{Array, DType, MAX_ELEMENTS, Rows, check_same_length};
use crate::error::{Result, Shown, refuse};
use crate::plan::Slot;

pub(super) const KEYS_SLOT: Slot = Slot::Input(0);

/// How the keys are divided into rows, and which of them take part.
pub(super) const LAYOUT: &[Argument] = &[SHAPE, AXIS, OFFSETS, SEGMENTS, VALIDITY, ROWS, GROUPS];
pub(super) const ORDER: &[Argument] = &[DESCENDING, NAN, ZEROS, DTYPE, NULLS, COLLATOR];
/// For a call whose result has a known length.
pub(super) const EXECUTION: &[Argument] = &[BACKEND, SIGNAL, OUT];

/// For those that take `descending`.
pub(super) const NOT_LARGEST: &[(&[&str], &str)] = &[(&["largest"], "use descending instead")];

/// The type of some keys, and their rows.
pub(super) struct Layout {
    pub dtype: DType,
    pub rows: Rows,
    /// The length of dense rows, which in an empty array may not fit a u32.
    pub axis_length: Option<f64>,
}

impl Layout {
    pub fn new(arguments: &Arguments) -> Result<Self> {
        let Some(keys) = arguments.keys else { return Self::of_spec(arguments) };
        let (dtype, length) = (arguments.checked_dtype(keys, "")?, keys.checked_length("keys")?);
        if let Some(validity) = arguments.validity {
            check_same_length("validity", validity.length, "keys", keys.length)?;
        }
        let is_given = |name: &str| arguments.names().any(|given| given == name);
        for (name, others) in [
            (
                arguments.groups.as_ref().map(|_| "groups"),
                &["rows", "offsets", "shape", "axis"][..],
            ),
            (arguments.rows.map(|_| "rows"), &["shape"]),
            (arguments.offsets.map(|_| "offsets"), &["shape", "axis"]),
        ] {
            if let Some((name, other)) =
                name.and_then(|name| Some((name, others.iter().find(|it| is_given(it))?)))
            {
                refuse!(InvalidArgument, "{name} and {other} are both given, but only one may be");
            }
        }

        let Arguments { rows, offsets, .. } =
            arguments.groups.as_ref().and_then(|it| it.first()).unwrap_or(arguments);
        let total = rows.map_or(Ok(length), |rows| rows.checked_length("rows"))?;
        if let Some(offsets) = offsets {
            let Some(rows) = offsets.checked_length("offsets")?.checked_sub(1) else {
                refuse!(OutOfRange, "offsets is empty, but must start at 0 and end at {total}");
            };
            return Ok(Self { dtype, rows: Rows::Ragged { rows, total }, axis_length: None });
        }
        let flat = [f64::from(total)];
        let shape = arguments.shape.as_ref().map_or(&flat[..], |shape| shape);
        let dense = Self::dense(dtype, shape, arguments)?;
        let held = dense.rows.total();
        if held != total {
            refuse!(
                OutOfRange,
                "shape {} holds {held} elements, but keys has {total}",
                show(shape)
            );
        }
        Ok(dense)
    }

    fn of_spec(arguments: &Arguments) -> Result<Self> {
        let Some(dtype) = arguments.dtype else {
            refuse!(InvalidArgument, "dtype is missing, but a spec needs one, such as 'f32'");
        };
        let Some(shape) = &arguments.shape else {
            refuse!(InvalidArgument, "shape is missing, but a spec needs one, such as [1000]");
        };
        if arguments.segments.is_none() {
            return Self::dense(dtype, shape, arguments);
        }
        if arguments.axis.is_some() {
            refuse!(InvalidArgument, "segments and axis are both given, but ragged rows have none");
        }
        let [length] = shape[..] else {
            refuse!(OutOfRange, "shape is {}, but with segments must be [length]", show(shape));
        };
        let most = f64::from(MAX_ELEMENTS);
        let total = whole("shape[0]", Some(length), 0.0, most)? as u32;
        let rows = whole("segments", arguments.segments, 0.0, most - 1.0)? as u32;
        if rows == 0 && total != 0 {
            refuse!(OutOfRange, "segments is 0, but must be at least 1 to hold {total} keys");
        }
        Ok(Self { dtype, rows: Rows::Ragged { rows, total }, axis_length: None })
    }

    fn dense(dtype: DType, shape: &[f64], arguments: &Arguments) -> Result<Self> {
        let dimensions = shape.len();
        if dimensions == 0 || dimensions > MAX_DIMENSIONS as usize {
            refuse!(
                OutOfRange,
                "shape has {dimensions} dimensions, but must have 1 to {MAX_DIMENSIONS}"
            );
        }
        let check = |name: &str, at: usize| whole(name, Some(shape[at]), 0.0, f64::INFINITY);
        if let Some(at) = (0..dimensions).find(|at| check("", *at).is_err()) {
            check(&format!("shape[{at}]"), at)?;
        }
        let product =
            |sizes: &[f64]| sizes.iter().fold(1u32, |all, &size| all.saturating_mul(size as u32));
        if product(shape) > MAX_ELEMENTS {
            let shape = show(shape);
            refuse!(OutOfRange, "shape {shape} holds more than the limit of {MAX_ELEMENTS} (2^27)");
        }
        let axes = dimensions as f64;
        let axis = whole("axis", arguments.axis.or(Some(-1.0)), -axes, axes - 1.0)?;
        let axis = if axis < 0.0 { axis + axes } else { axis } as usize;
        let (outer, inner) = (product(&shape[..axis]), product(&shape[axis + 1..]));
        let rows = Rows::Dense { outer, length: shape[axis] as u32, inner };
        Ok(Self { dtype, rows, axis_length: Some(shape[axis]) })
    }

    /// Refuses a result of `per_row` elements a row that is past the limit.
    pub fn check_result(&self, name: &str, per_row: u64) -> Result<()> {
        if self.rows.count() > MAX_ELEMENTS && per_row > 0 {
            refuse!(OutOfRange, "{name} has more rows than the limit of {MAX_ELEMENTS} (2^27)");
        }
        let length = u64::from(self.rows.count()) * per_row;
        Array { dtype: self.dtype, length }.checked_length(name).map(drop)
    }
}

fn show(shape: &[f64]) -> String {
    let sizes: Vec<_> = shape.iter().map(|&size| Shown(size).to_string()).collect();
    format!("[{}]", sizes.join(", "))
}
