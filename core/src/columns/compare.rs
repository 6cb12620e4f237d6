//! Compares single rows of any columns, with no rounding. It is for work that reads few of them.

use std::cmp::Ordering;

use super::buffer::Buffer;
use super::column::{Column, Values};
use crate::cpu::key_at;
use crate::data::{DType, Kind, Nulls, Order, Scratch, Texts, Zeros, check_row, compare_bytes};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Integer(i128),
    Float(f64),
    Text(&'a [u8]),
}

/// A column that has been loaded, with its buffers at hand.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    validity: Option<&'a [u8]>,
    indices: Option<&'a [u32]>,
    numbers: Option<(DType, &'a [u8])>,
    texts: Texts<'a>,
}

impl<'a> Cells<'a> {
    pub fn of(column: &'a Column) -> Self {
        let numbers = if let Values::Numbers(it) = &column.values { Some(it) } else { None };
        Self {
            validity: column.validity.as_ref().map(Buffer::bytes),
            indices: column.indices.as_ref().map(Buffer::words),
            numbers: numbers.map(|numbers| (numbers.dtype, numbers.bytes())),
            texts: column.values.texts(),
        }
    }

    #[inline(always)]
    pub fn value(&self, row: usize) -> Value<'a> {
        if self.validity.is_some_and(|validity| validity[row] == 0) {
            return Value::Null;
        }
        let at = self.indices.map_or(row, |indices| indices[row] as usize);
        let Some((dtype, keys)) = self.numbers else { return Value::Text(self.texts.at(at)) };
        let (key, unused) = (key_at(dtype, keys, at), 64 - dtype.bits());
        match dtype.kind() {
            Kind::Unsigned => Value::Integer((key >> unused).into()),
            Kind::Signed => Value::Integer((key.cast_signed() >> unused).into()),
            Kind::Float { .. } => Value::Float(dtype.value_or_nan(key)),
        }
    }

    /// How many of these sorted rows, or else of the first `length`, go before the needle.
    fn place_of(
        &self,
        needle: Value,
        rows: Option<&[u32]>,
        length: usize,
        order: Order,
        go_right: bool,
    ) -> Result<u32> {
        let (mut low, mut high) = (0, rows.map_or(length, <[_]>::len));
        while low < high {
            let middle = low.midpoint(high);
            let row = rows.map_or(middle, |rows| rows[middle] as usize);
            check_row(middle, row, length)?;
            let side = compare(self.value(row), needle, order);
            (low, high) = if side.is_lt() || side.is_eq() && go_right {
                (middle + 1, high)
            } else {
                (low, middle)
            };
        }
        Ok(low as u32)
    }
}

impl Column<'_> {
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
        let (keys, wanted) = (Cells::of(&sorted), Cells::of(&needles));
        for (at, place) in scratch.take::<u32>(needles.len())?.iter_mut().enumerate() {
            *place = keys.place_of(wanted.value(at), rows, below, order, go_right)?;
            if at % 1024 == 1023 {
                futures_lite::future::yield_now().await;
            }
        }
        Ok(Buffer::owned(DType::U32, needles.len(), scratch))
    }
}

/// By where the two belong in the order.
#[inline(always)]
pub(super) fn compare(a: Value, b: Value, order: Order) -> Ordering {
    let rising = match (a, b) {
        (Value::Text(a), Value::Text(b)) => compare_bytes(a, b),
        (Value::Integer(a), Value::Integer(b)) => a.cmp(&b),
        _ => return compare_others(a, b, order),
    };
    if order.descending { rising.reverse() } else { rising }
}

fn compare_others(a: Value, b: Value, order: Order) -> Ordering {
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
    if side(a) != 0 || side(b) != 0 {
        return side(a).cmp(&side(b));
    }
    let rising = float(a).total_cmp(&float(b)).then_with(|| whole(a).cmp(&whole(b)));
    if order.descending { rising.reverse() } else { rising }
}
