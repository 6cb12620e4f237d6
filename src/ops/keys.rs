//! The arguments of an operation that works on rows of keys.

use super::arguments::{Argument, Arguments, Form, GROUPS, ROW_NUMBERS, Use, VALIDITY, whole};
use crate::data::{Array, Choice, DType, Kind, MAX_ELEMENTS, Nan, Order, Rows, Zeros};
use crate::error::{Number, Result, joined, refuse};
use crate::plan::Slot;

const MAX_DIMENSIONS: u32 = 32;

pub(super) const KEYS: Argument = Argument::new("keys", Form::Array(None));
pub(super) const KEYS_SLOT: Slot = Slot::Input(0);

pub(super) const SHAPE: Argument = Argument::new("shape", Form::Numbers { most: MAX_DIMENSIONS });

pub(super) const ROWS: &[Argument] = &[
    SHAPE,
    Argument::new("axis", Form::Number),
    Argument::new("offsets", Form::Positions).only(&[Use::Call, Use::Trace]),
    Argument::new("segments", Form::Number).only(&[Use::Spec]),
    VALIDITY,
    ROW_NUMBERS,
    GROUPS,
];

pub(super) const DESCENDING: Argument = Argument::new("descending", Form::Flag);
pub(super) const NAN: Argument = Argument::choice::<Nan>("nan");
pub(super) const ZEROS: Argument = Argument::choice::<Zeros>("zeros");
pub(super) const DTYPE: Argument = Argument::choice::<DType>("dtype");

/// For those that take `descending`.
pub(super) const NOT_LARGEST: &[(&[&str], &str)] = &[(&["largest"], "use descending instead")];

pub(super) struct Keys {
    pub dtype: DType,
    pub rows: Rows,
    /// The length of dense rows, which in an empty array may not fit a u32.
    pub axis_length: Option<f64>,
}

impl Keys {
    pub fn new(arguments: &Arguments) -> Result<Self> {
        let shape = arguments.numbers("shape").map(|shape| &shape[..]);
        let Some(keys) = arguments.array("keys") else { return Self::of_spec(arguments, shape) };
        let (dtype, total) = (dtype_of("dtype", keys, arguments)?, keys.checked_length("keys")?);
        if let Some(offsets) = arguments.array("offsets") {
            if let Some(given) =
                ["shape", "axis"].into_iter().find(|it| arguments.get(it).is_some())
            {
                refuse!(
                    InvalidArgument,
                    "{given} is given with offsets, which takes the place of shape and axis"
                );
            }
            let Some(rows) = offsets.checked_length("offsets")?.checked_sub(1) else {
                refuse!(OutOfRange, "offsets is empty, but must start at 0 and end at {total}");
            };
            return Ok(Self { dtype, rows: Rows::Ragged { rows, total }, axis_length: None });
        }
        let flat = [f64::from(total)];
        let shape = shape.unwrap_or(&flat);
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

    fn of_spec(arguments: &Arguments, shape: Option<&[f64]>) -> Result<Self> {
        let Some(dtype) = arguments.choice("dtype") else {
            refuse!(InvalidArgument, "dtype is missing, but a spec needs one, such as 'f32'");
        };
        let Some(shape) = shape else {
            refuse!(InvalidArgument, "shape is missing, but a spec needs one, such as [1000]");
        };
        if arguments.get("segments").is_none() {
            return Self::dense(dtype, shape, arguments);
        }
        if arguments.get("axis").is_some() {
            refuse!(InvalidArgument, "segments and axis are both given, but ragged rows have none");
        }
        let &[length] = shape else {
            refuse!(OutOfRange, "shape is {}, but with segments must be [length]", show(shape));
        };
        let most = f64::from(MAX_ELEMENTS);
        let total = whole("shape[0]", length, 0.0, most)? as u32;
        let rows = arguments.whole("segments", 0.0, most - 1.0)? as u32;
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
        if let Some(at) = shape.iter().position(|&size| whole("", size, 0.0, f64::MAX).is_err()) {
            let size = Number(shape[at]);
            refuse!(OutOfRange, "shape[{at}] is {size}, but must be a whole number, 0 or more");
        }
        let product =
            |sizes: &[f64]| sizes.iter().fold(1u32, |all, &size| all.saturating_mul(size as u32));
        if product(shape) > MAX_ELEMENTS {
            let shape = show(shape);
            refuse!(OutOfRange, "shape {shape} holds more than the limit of {MAX_ELEMENTS} (2^27)");
        }
        let axes = dimensions as f64;
        let axis = whole("axis", arguments.number("axis").unwrap_or(-1.0), -axes, axes - 1.0)?;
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

/// The order that `descending`, `nan` and `zeros` give.
pub(crate) fn order(arguments: &Arguments) -> Order {
    Order {
        descending: arguments.flag("descending").unwrap_or(false),
        nan: arguments.choice("nan").unwrap_or_default(),
        zeros: arguments.choice("zeros").unwrap_or_default(),
        key_bits: None,
    }
}

/// The same with `keyBits`.
pub(crate) fn order_of(dtype: DType, arguments: &Arguments) -> Result<Order> {
    let mut order = order(arguments);
    if arguments.get("keyBits").is_some() {
        if dtype.kind() != Kind::Unsigned {
            refuse!(
                InvalidArgument,
                "keyBits applies to unsigned keys only, but these are {}",
                dtype.name()
            );
        }
        order.key_bits = Some(arguments.whole("keyBits", 0.0, dtype.bits().into())? as u32);
    }
    Ok(order)
}

/// The type that `keys` are read as. `name` is that of the option `dtype`, for the message.
pub(super) fn dtype_of(name: &str, keys: Array, arguments: &Arguments) -> Result<DType> {
    let (stored, dtype) = (keys.dtype, arguments.choice("dtype").unwrap_or(keys.dtype));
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

fn show(shape: &[f64]) -> String {
    let sizes: Vec<_> = shape.iter().map(|&size| Number(size).to_string()).collect();
    format!("[{}]", joined(&sizes, ", "))
}
