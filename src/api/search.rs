//! Searches a sorted column of any kind.

use std::cmp::Ordering;

use super::column::{Column, Held};
use super::reading::{check_row, row_at};
use super::{Options, Side, Sorter};
use crate::cpu::key_at;
use crate::data::{Kind, Nan, Nulls, Order, Zeros, zeroed};
use crate::error::{Error, Result, refuse};
use crate::ops::{self, Backend, Value};

/// With fewer needles than one for this many keys, no copy or upload of the keys can pay.
const KEYS_A_SEARCH: usize = 512;

/// One row's value, with no rounding.
#[derive(Clone, Copy)]
enum Exact<'a> {
    Null,
    Integer(i128),
    Float(f64),
    Text(&'a str),
}

impl Sorter {
    /// For each needle, how many of the sorted keys go before it, or with [`Side::Right`] before or
    /// with it. The options describe the order that the keys have, directly or through `rows`.
    /// Needles may be of another width, and compare exactly. Only the keys visited are read.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// assert_eq!(sorter.searchsorted(&[1, 2, 3], &[2.5, 1.0], &Default::default()).await?, [2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// As for the calls on slices, and if only one of the two columns is text.
    pub async fn searchsorted<'a, 'b>(
        &self,
        sorted: impl Into<Column<'a>>,
        needles: impl Into<Column<'b>>,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        let (sorted, needles) = (options.complete(sorted.into())?, needles.into());
        let mut arguments = sorted.ordered(options.arguments.clone());
        ops::check_names("searchsorted", &arguments)?;
        sorted.check("sorted")?;
        needles.check("needles")?;
        self.engine().check_not_destroyed()?;
        let length = options.rows.map_or(sorted.len(), <[u32]>::len);
        let are_many = needles.len() >= length / KEYS_A_SEARCH
            || arguments.choice("backend") == Some(Backend::Gpu);
        if let (Held::Keys(keys, haystack), Held::Keys(wanted, bytes)) = (sorted.held, needles.held)
            && keys.dtype == wanted.dtype
            && (are_many
                && options.rows.is_none()
                && sorted.validity.or(needles.validity).is_none())
        {
            arguments.set("keys", Value::Array(keys)).set("needles", Value::Array(wanted));
            let request = ops::request("searchsorted", &arguments)?;
            return Ok(self.run::<u32, u8>(&request, vec![haystack, bytes], options).await?.0);
        }
        if sorted.is_text() != needles.is_text() {
            let wanted = if sorted.is_text() { "text" } else { "numbers" };
            refuse!(InvalidArgument, "needles must be {wanted}, as the keys are");
        }
        let (order, nulls) =
            (ops::order(&arguments), arguments.choice("nulls").unwrap_or_default());
        let least = if arguments.choice("side") == Some(Side::Right) {
            Ordering::Greater
        } else {
            Ordering::Equal
        };
        let mut places = zeroed::<u32>(needles.len() as u64)?;
        for (at, place) in places.iter_mut().enumerate() {
            let (needle, mut low, mut high) = (needles.exact(at), 0, length);
            while low < high {
                let middle = low.midpoint(high);
                let key =
                    sorted.exact(check_row(middle, row_at(options.rows, middle), sorted.len())?);
                if compare(key, needle, order, nulls) < least {
                    low = middle + 1
                } else {
                    high = middle
                }
            }
            *place = low as u32;
        }
        Ok(places)
    }
}

impl<'a> Column<'a> {
    fn is_text(&self) -> bool {
        match self.held {
            Held::Kept(kept) => kept.source().is_text(),
            held => matches!(held, Held::Text(_)),
        }
    }

    fn exact(&self, row: usize) -> Exact<'a> {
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
fn compare(a: Exact, b: Exact, order: Order, nulls: Nulls) -> Ordering {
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
