//! Arrow's decimals of 128 and 256 bits, which no key type holds.

use super::{Buffer, Values};
use crate::data::DType;
use crate::error::Result;

/// As 64-bit integers if all fit, as nearly all do, and otherwise as bytes that sort as they do. Each is
/// `count` words, the least significant first.
pub async fn read_decimals(words: &Buffer<'_>, count: usize) -> Result<Values<'static>> {
    let (length, mut fit) = (words.length / count, true);
    let decimals = |range: std::ops::Range<usize>| {
        words.words()[range.start * count..range.end * count].chunks_exact(count)
    };
    let integers = Buffer::generate(DType::I64, length, |range, out| {
        for (integer, decimal) in
            bytemuck::cast_slice_mut::<_, [u32; 2]>(out).iter_mut().zip(decimals(range))
        {
            let sign = (decimal[1].cast_signed() >> 31).cast_unsigned();
            *integer = [decimal[0], decimal[1]];
            fit &= decimal[2..].iter().all(|word| *word == sign);
        }
    });
    let integers = integers.await?;
    if fit {
        return Ok(Values::Numbers(integers));
    }
    drop(integers);
    let turned = Buffer::generate(DType::U32, length * count, |range, out| {
        turn(&words.words()[range], count, bytemuck::cast_slice_mut(out))
    });
    let bytes = Buffer::owned(DType::U8, 4 * length * count, turned.await?.into_scratch().await?);
    Ok(Values::Bytes {
        offsets: Buffer::of_words(length + 1, |at| (4 * count * at) as u32).await?,
        bytes,
    })
}

/// Puts the most significant byte of each first, with its sign flipped. A batch holds whole decimals.
fn turn(words: &[u32], count: usize, out: &mut [u32]) {
    for (out, decimal) in out.chunks_exact_mut(count).zip(words.chunks_exact(count)) {
        out.iter_mut().zip(decimal.iter().rev()).for_each(|(out, word)| *out = word.to_be());
        out[0] ^= (1u32 << 31).to_be();
    }
}
