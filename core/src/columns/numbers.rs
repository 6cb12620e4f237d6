//! Turns a column into the numbers that it holds, for work that needs more than their order.

use super::buffer::Buffer;
use super::column::{Column, Values};
use crate::cpu::{KeyRange, key_at};
use crate::data::{DType, Encoding, Order};
use crate::error::Result;

impl<'a> Column<'a> {
    /// In the narrowest type that holds them exactly, with NaN for a null. `None` for text. It must come
    /// from `take`.
    pub async fn to_numbers(&self) -> Result<Option<Buffer<'a>>> {
        let (Values::Numbers(values), (first, last)) = (&self.values, self.gathers()) else {
            return Ok(None);
        };
        let mut numbers = values.clone();
        if first.is_some() {
            numbers = numbers.gather(first).await?;
        }
        if matches!(numbers.dtype, DType::I64 | DType::U64) {
            numbers = narrowed(numbers.load().await?).await?;
        }
        if self.validity.is_some() && !numbers.dtype.is_float() {
            numbers = as_floats(numbers.load().await?).await?;
        }
        if last.is_some() {
            numbers = numbers.gather(last).await?;
        }
        // Every float type takes all ones for NaN.
        numbers.fill_nulls(self.validity.as_ref(), u64::MAX).await.map(Some)
    }
}

/// Of 64-bit integers.
async fn narrowed(integers: Buffer<'_>) -> Result<Buffer<'_>> {
    let encoding = Encoding::new(integers.dtype, Order::default());
    let range = KeyRange::of(encoding, integers.bytes(), 32).await?;
    let range = KeyRange { shift: 0, ..range };
    let [least, most] = [range.least, range.most].map(|code| encoding.decode(code));
    let furthest = [least, most].map(|key| integers.dtype.value_of(key).abs());
    let holds =
        |dtype: &DType| furthest.iter().all(|it| *it < f64::from(1u32 << (dtype.bits() - 1)));
    let Some(dtype) = [DType::I16, DType::I32].into_iter().find(holds) else { return Ok(integers) };
    Buffer::generate(dtype, integers.length, |some, out| {
        range.write(integers.bytes_of(some), [least, 0], out)
    })
    .await
}

async fn as_floats(integers: Buffer<'_>) -> Result<Buffer<'_>> {
    let (dtype, bytes) = (integers.dtype, integers.bytes());
    let value = |at| dtype.value_of(key_at(dtype, bytes, at));
    if dtype.bits() <= 16 {
        let floats = Buffer::of_words(integers.length, |at| (value(at) as f32).to_bits());
        return Ok(floats.await?.viewed_as(DType::F32));
    }
    Buffer::generate(DType::F64, integers.length, |some, out| {
        bytemuck::cast_slice_mut(out)
            .iter_mut()
            .zip(some)
            .for_each(|(float, at)| *float = value(at));
    })
    .await
}
