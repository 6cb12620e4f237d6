//! Compares single values of any columns, with no rounding.

use std::cmp::Ordering;

use super::column::{Column, Held};
use crate::cpu::key_at;
use crate::data::{Kind, Nan, Nulls, Order, Zeros};

/// One row's value, with no rounding.
#[derive(Clone, Copy)]
pub(super) enum Exact<'a> {
    Null,
    Integer(i128),
    Float(f64),
    Text(&'a str),
}

impl<'a> Column<'a> {
    pub(super) fn is_text(&self) -> bool {
        match self.held {
            Held::Kept(kept) => kept.source().is_text(),
            held => matches!(held, Held::Text(_)),
        }
    }

    pub(super) fn exact(&self, row: usize) -> Exact<'a> {
        match self.held {
            _ if self.is_null(row) => Exact::Null,
            Held::Text(texts) => Exact::Text(texts.at(row)),
            Held::Kept(kept) if self.is_text() => {
                kept.source().exact(kept.ranks()[row] as usize - 1)
            }
            Held::Kept(kept) => kept.source().exact(row),
            Held::Keys(array, bytes) => {
                let (key, unused) = (key_at(array.dtype, bytes, row), 64 - array.dtype.bits());
                match array.dtype.kind() {
                    Kind::Unsigned => Exact::Integer((key >> unused).into()),
                    Kind::Signed => Exact::Integer((key.cast_signed() >> unused).into()),
                    Kind::Float { .. } => Exact::Float(array.dtype.value_or_nan(key)),
                }
            }
        }
    }
}

/// By where the two belong in the order.
pub(super) fn compare(a: Exact, b: Exact, order: Order, nulls: Nulls) -> Ordering {
    let nan_is_first = order.nan == Nan::First || order.nan == Nan::Largest && order.descending;
    let side = |value| match value {
        Exact::Null => {
            if nulls == Nulls::First {
                -2
            } else {
                2
            }
        }
        Exact::Float(float) if float.is_nan() => {
            if nan_is_first {
                -1
            } else {
                1
            }
        }
        _ => 0,
    };
    // The whole part, which saturates far past any integer's, and then the number as a float.
    let number = |value| match value {
        Exact::Integer(integer) => (integer, integer as f64),
        Exact::Float(float) => {
            (float.floor() as i128, if order.zeros == Zeros::Signed { float } else { float + 0.0 })
        }
        _ => (0, 0.0),
    };
    let rising = match (a, b) {
        _ if side(a) != 0 || side(b) != 0 => return side(a).cmp(&side(b)),
        (Exact::Text(a), Exact::Text(b)) => a.cmp(b),
        _ => number(a).0.cmp(&number(b).0).then(number(a).1.total_cmp(&number(b).1)),
    };
    if order.descending { rising.reverse() } else { rising }
}
