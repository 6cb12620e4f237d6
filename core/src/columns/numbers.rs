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
    let floats = if integers.dtype.bits() <= 16 { DType::F32 } else { DType::F64 };
    Ok(integers.convert(floats).await?.0)
}

impl Buffer<'_> {
    /// As `f64`s, unless that would round any.
    pub async fn to_exact_floats(&self) -> Result<Option<Self>> {
        if self.dtype == DType::F64 {
            return Ok(Some(self.clone()));
        }
        let (floats, are_exact) = self.load().await?.convert(DType::F64).await?;
        Ok(are_exact.then_some(floats))
    }

    /// To `f32` or `f64`. Also tells whether all are below 2^53, or floats already.
    async fn convert(&self, floats: DType) -> Result<(Buffer<'static>, bool)> {
        let mut are_exact = true;
        let converted = Buffer::generate(floats, self.length, |some, out| {
            are_exact &= write_floats(self.dtype, self.bytes_of(some), floats, out)
        });
        Ok((converted.await?, are_exact))
    }
}

fn write_floats(dtype: DType, keys: &[u8], floats: DType, out: &mut [u8]) -> bool {
    let value = |at| dtype.value_or_nan(key_at(dtype, keys, at));
    if floats == DType::F32 {
        bytemuck::cast_slice_mut(out)
            .iter_mut()
            .zip(0..)
            .for_each(|(float, at)| *float = value(at) as f32);
        return true;
    }
    let out = bytemuck::cast_slice_mut::<_, f64>(out);
    out.iter_mut().zip(0..).for_each(|(float, at)| *float = value(at));
    dtype.is_float() || out.iter().all(|float| float.abs() < (1u64 << 53) as f64)
}
