//! Compares single rows of any columns, with no rounding. It is for work that reads few of them.

use std::cmp::Ordering;

use super::buffer::Buffer;
use super::column::{Column, Values};
use crate::cpu::key_at;
use crate::data::{DType, Kind, Nulls, Order, Scratch, Zeros, check_row, compare_bytes};
use crate::error::Result;

#[derive(Clone, Copy)]
pub enum Value<'a> {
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

    /// The place of each needle among these sorted rows, or else among all.
    pub async fn search(
        &self,
        rows: Option<&Buffer<'_>>,
        needles: &Column<'_>,
        order: Order,
        go_right: bool,
    ) -> Result<Buffer<'static>> {
        let (sorted, needles, below) = (self.load().await?, needles.load().await?, self.len());
        let rows = match rows {
            Some(rows) => Some(rows.load().await?),
            None => None,
        };
        let (rows, mut scratch) = (rows.as_ref().map(Buffer::words), Scratch::default());
        for (at, place) in scratch.take::<u32>(needles.len())?.iter_mut().enumerate() {
            let (needle, mut low, mut high) =
                (needles.value(at), 0, rows.map_or(below, <[_]>::len));
            while low < high {
                let middle = low.midpoint(high);
                let row = rows.map_or(middle, |rows| rows[middle] as usize);
                check_row(middle, row, below)?;
                let side = compare(sorted.value(row), needle, order);
                if side.is_lt() || side.is_eq() && go_right {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            *place = low as u32;
            if at % 1024 == 1023 {
                futures_lite::future::yield_now().await;
            }
        }
        Ok(Buffer::owned(DType::U32, needles.len(), scratch))
    }
}

/// By where the two belong in the order.
#[inline]
pub fn compare(a: Value, b: Value, order: Order) -> Ordering {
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
