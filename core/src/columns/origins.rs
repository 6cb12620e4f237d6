//! Turns indices within rows into positions in the whole column.

use super::buffer::Buffer;
use crate::data::{NO_INDEX, Rows};
use crate::error::Result;

/// `offsets` bound ragged rows, and `rows` are those that took part. A result that `is_cut`, as top-k's
/// is, has as many places for each ragged row.
pub async fn origins_of(
    indices: &Buffer<'_>,
    layout: Rows,
    offsets: Option<&[u32]>,
    rows: Option<&[u32]>,
    is_cut: bool,
) -> Result<Buffer<'static>> {
    let indices = indices.load().await?;
    let (indices, length, inner) =
        (indices.words(), layout.longest() as usize, layout.inner() as usize);
    let (kept, mut row) = (indices.len() / layout.count().max(1) as usize, 0);
    let mut start_of = |place: usize| match offsets {
        Some(offsets) if is_cut => offsets[place / kept] as usize,
        Some(offsets) => {
            while offsets[row + 1] as usize <= place {
                row += 1;
            }
            offsets[row] as usize
        }
        None if layout.count() == 1 => 0,
        None => place / (kept * inner) * length * inner + place % inner,
    };
    let origins = Buffer::of_words(indices.len(), |place| match indices[place] {
        NO_INDEX => NO_INDEX,
        index => {
            let position = start_of(place) + index as usize * inner;
            rows.map_or(position as u32, |rows| rows.get(position).copied().unwrap_or(NO_INDEX))
        }
    });
    origins.await
}
