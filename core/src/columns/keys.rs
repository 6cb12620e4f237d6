//! Turns a column into plain keys, which the engine sorts as the column should be.
//!
//! The engine knows nothing of nulls. Where there are any, each key becomes its distance from the least,
//! and the nulls and NaNs get numbers of their own on either side.

use std::ops::RangeInclusive;

use super::buffer::Buffer;
use super::column::{Column, Values};
use super::ranks::{rank_numbers, rank_text};
use crate::cpu::{KeyRange, bits_of, key_at};
use crate::data::{DType, Encoding, Nan, Nulls, Order};
use crate::error::Result;

/// The numbers that are set aside on each side: for NaN, and beyond that for null.
const SPARE: u64 = 2;
/// Fewer keys are sorted in less time than narrowing saves.
const FEWEST_NARROWED: usize = 1024;

pub struct Keys<'a> {
    pub buffer: Buffer<'a>,
    /// What to sort them by. The direction is the one that was asked for.
    pub order: Order,
    /// If the keys were rewritten, those that stand for neither a null nor NaN.
    pub numbers: Option<RangeInclusive<u64>>,
}

impl Keys<'_> {
    pub fn encoding(&self) -> Encoding {
        Encoding::new(self.buffer.dtype, self.order)
    }

    /// Takes an `f64` for each key, and puts NaN where a rewritten key stands for a null or for NaN.
    pub async fn blank_missing<'b>(&self, floats: Buffer<'b>) -> Result<Buffer<'b>> {
        let Some(numbers) = self.numbers.as_ref().filter(|numbers| *numbers.start() > 0) else {
            return Ok(floats);
        };
        let (dtype, keys) = (self.buffer.dtype, self.buffer.bytes());
        let is_number = |at| numbers.contains(&(key_at(dtype, keys, at) >> (64 - dtype.bits())));
        let validity = Buffer::generate(DType::U8, floats.length, |some, out| {
            out.iter_mut().zip(some).for_each(|(byte, at)| *byte = is_number(at).into())
        });
        floats.fill_nulls(Some(&validity.await?), f64::NAN.to_bits()).await
    }
}

impl<'a> Column<'a> {
    /// It must come from `take`. With `narrows`, keys are also rewritten if that halves their width.
    pub async fn to_keys(&self, mut order: Order, narrows: bool) -> Result<Keys<'a>> {
        let (first, last) = self.gathers();
        let mut values = match &self.values {
            Values::Numbers(numbers) => numbers.gather(first).await?,
            text => rank_text(text.load().await?.texts(), first).await?.0,
        };
        let (has_nulls, narrows) =
            (self.validity.is_some(), narrows && self.len() >= FEWEST_NARROWED);
        let as_it_is = async |values: Buffer<'a>| {
            Ok(Keys { buffer: values.gather(last).await?, order, numbers: None })
        };
        if !has_nulls && !narrows {
            return as_it_is(values).await;
        }

        let rising = Order { descending: false, nan: Nan::Last, ..order };
        let (dtype, encoding) = (values.dtype, Encoding::new(values.dtype, rising));
        // Floats have numbers to spare whatever their range. Integers may have to be read to the end.
        let most_bits = if has_nulls && !dtype.is_float() { 64 } else { dtype.bits() / 2 };
        let mut range = KeyRange::of(encoding, values.bytes(), most_bits).await?;
        let spare = if has_nulls || dtype.is_float() { SPARE } else { 0 };
        if !has_nulls && bits_of(range.span().saturating_add(2 * spare)) > most_bits {
            return as_it_is(values).await;
        }
        if range.span().checked_add(2 * spare).is_none() {
            values = rank_numbers(&values, encoding).await?.0;
            range = KeyRange::of(Encoding::new(DType::U32, Order::default()), values.bytes(), 32)
                .await?;
        }

        let (least, most) = (spare, spare + range.span());
        // The engine applies the direction, so for a falling order the sides change places.
        let beyond = |is_last: bool, distance: u64| {
            if is_last == order.descending { least.wrapping_sub(distance) } else { most + distance }
        };
        let (nan, null) = (beyond(order.nan_is_last(), 1), beyond(order.nulls == Nulls::Last, 2));
        let bits = bits_of(most + spare);
        let unsigned = [DType::U8, DType::U16, DType::U32].into_iter().find(|it| bits <= it.bits());
        let codes = Buffer::generate(unsigned.unwrap_or(DType::U64), values.length, |some, out| {
            range.write(values.bytes_of(some), [least, nan], out);
        });
        let codes = codes.await?;
        drop(values);
        let codes = codes.into_gathered(last).await?;
        order.key_bits = Some(bits);
        let buffer = codes.fill_nulls(self.validity.as_ref(), null).await?;
        Ok(Keys { buffer, order, numbers: Some(least..=most) })
    }
}
