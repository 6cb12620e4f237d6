//! Compares single rows of any columns, with no rounding. It is for work that reads few of them.

use std::cmp::Ordering;

use super::column::{Column, Values};
use crate::cpu::key_at;
use crate::data::{Kind, Nulls, Order, Zeros, compare_bytes};

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Null,
    Integer(i128),
    Float(f64),
    Text(&'a [u8]),
}

impl Column<'_> {
    /// The column must have been loaded.
    #[inline]
    pub fn value(&self, row: usize) -> Value<'_> {
        if self.validity.as_ref().is_some_and(|validity| validity.bytes()[row] == 0) {
            return Value::Null;
        }
        let at = self.indices.as_ref().map_or(row, |indices| indices.words()[row] as usize);
        let Values::Numbers(numbers) = &self.values else {
            return Value::Text(self.values.texts().at(at));
        };
        let dtype = numbers.dtype;
        let (key, unused) = (key_at(dtype, numbers.bytes(), at), 64 - dtype.bits());
        match dtype.kind() {
            Kind::Unsigned => Value::Integer((key >> unused).into()),
            Kind::Signed => Value::Integer((key.cast_signed() >> unused).into()),
            Kind::Float { .. } => Value::Float(dtype.value_or_nan(key)),
        }
    }
}

/// By where the two belong in the order.
#[inline]
pub(crate) fn compare(a: Value, b: Value, order: Order) -> Ordering {
    let towards = |is_last: bool, distance: i8| if is_last { distance } else { -distance };
    let side = |value| match value {
        Value::Null => towards(order.nulls == Nulls::Last, 2),
        Value::Float(float) if float.is_nan() => towards(order.nan_is_last(), 1),
        _ => 0,
    };
    let float = |value| match value {
        Value::Integer(integer) => integer as f64,
        Value::Float(float) if order.zeros == Zeros::Signed => float,
        Value::Float(float) => float + 0.0,
        _ => 0.0,
    };
    // An integer that rounds to a float is told from it exactly, as that float is whole.
    let whole =
        |value| if let Value::Integer(integer) = value { integer } else { float(value) as i128 };
    let rising = match (a, b) {
        (Value::Text(a), Value::Text(b)) => compare_bytes(a, b),
        (Value::Integer(a), Value::Integer(b)) => a.cmp(&b),
        _ if side(a) != 0 || side(b) != 0 => return side(a).cmp(&side(b)),
        _ => float(a).total_cmp(&float(b)).then_with(|| whole(a).cmp(&whole(b))),
    };
    if order.descending { rising.reverse() } else { rising }
}
