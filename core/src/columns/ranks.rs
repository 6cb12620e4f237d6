//! Ranks: for each value, how many distinct ones are at most as large.

use std::cmp::Ordering;

use super::buffer::Buffer;
use super::column::{Column, Values};
use super::keys::Keys;
use crate::cpu::{BATCH, Orderer, Pace, Repeats, Runs, SortColumn, TextSorter, bits_of, code_at};
use crate::data::{DType, Encoding, Order, Scratch, Texts, compare_bytes};
use crate::error::Result;

/// With more, a rank and the number after it would not both be finite `f16`s.
const MOST_HALF_RANKS: u32 = 0x7c00 - 2;

/// What a kept column is sorted by.
///
/// Its ranks stay on the GPU, so they cannot be rewritten for each call's direction and nulls. But a
/// kernel can put NaN at either end of either direction. So they are stored as the bits of floats,
/// which for small numbers sort as the integers do, and a missing value is NaN.
#[derive(Clone)]
pub struct Ranks {
    pub keys: Buffer<'static>,
    /// The bits that they take, with a number to spare at either end.
    pub bits: u32,
    /// Whether the column has NaN of its own.
    pub has_nan: bool,
    /// Tells its nulls from its NaNs, if it has both.
    pub validity: Option<Buffer<'static>>,
}

impl Ranks {
    /// The column must come from `take`.
    pub async fn of(column: &Column<'_>) -> Result<Self> {
        let (first, last) = column.gathers();
        let (ranks, count, nan_rank) = match &column.values {
            Values::Numbers(numbers) => {
                let encoding = Encoding::new(numbers.dtype, Order::default());
                rank_numbers(&numbers.gather(first).await?, encoding).await?
            }
            text => {
                let (ranks, count) = rank_text(text.load().await?.texts(), first).await?;
                (ranks, count, None)
            }
        };
        let ranks =
            ranks.into_gathered(last).await?.fill_nulls(column.validity.as_ref(), 0).await?;

        let (dtype, mut has_nan) =
            (if count <= MOST_HALF_RANKS { DType::F16 } else { DType::F32 }, false);
        let keys = Buffer::generate(dtype, ranks.length, |some, out| {
            let ranks = &ranks.words()[some];
            let key =
                |rank: &u32| if *rank == 0 || Some(*rank) == nan_rank { u32::MAX } else { *rank };
            has_nan |= nan_rank.is_some_and(|nan| ranks.contains(&nan));
            if dtype == DType::F16 {
                bytemuck::cast_slice_mut(out)
                    .iter_mut()
                    .zip(ranks)
                    .for_each(|(out, rank)| *out = key(rank) as u16);
            } else {
                bytemuck::cast_slice_mut(out)
                    .iter_mut()
                    .zip(ranks)
                    .for_each(|(out, rank)| *out = key(rank));
            }
        });
        let keys = keys.await?;
        let validity = match &column.validity {
            Some(validity) if has_nan => Some(validity.to_owned().await?),
            _ => None,
        };
        Ok(Self { keys, bits: bits_of(u64::from(count) + 1), has_nan, validity })
    }

    /// From what `keep` gave.
    pub fn from_parts(
        id: u32,
        keys: Buffer<'static>,
        [bits, has_nan]: [u32; 2],
        validity: Option<Buffer<'static>>,
    ) -> Self {
        Self { keys: keys.kept_as(Some(id)), bits, has_nan: has_nan != 0, validity }
    }

    /// Those of some rows, or else of all, where they lie.
    pub async fn to_keys<'a>(&self, rows: Option<&Buffer<'a>>, order: Order) -> Result<Keys<'a>> {
        if self.validity.is_some() {
            let column = Column { validity: self.validity.clone(), ..self.keys.clone().into() };
            return column.take(rows).await?.to_keys(order, true).await;
        }
        let buffer = match rows {
            Some(rows) => self.keys.gather(Some(rows.words())).await?,
            None => self.keys.clone(),
        };
        let nan = if self.has_nan { order.nan } else { order.nulls.into() };
        Ok(Keys { buffer, order: Order { nan, key_bits: Some(self.bits), ..order }, numbers: None })
    }
}

/// `u32`s from 1, how many distinct ones there are, and that of NaN.
pub(super) async fn rank_numbers(
    numbers: &Buffer<'_>,
    encoding: Encoding,
) -> Result<(Buffer<'static>, u32, Option<u32>)> {
    let mut orderer = Orderer::default();
    let runs =
        orderer.runs_of(SortColumn { encoding, keys: numbers.bytes() }, numbers.length).await?;
    let last = numbers.length.checked_sub(1).map(|place| runs.order.at(place));
    let has_nan = last.is_some_and(|at| {
        encoding.is_float() && code_at(&encoding, numbers.bytes(), at) == encoding.nan
    });
    let (ranks, count) = ranks_of(runs).await?;
    Ok((ranks, count, has_nan.then_some(count)))
}

/// The same for all the strings, or else for those that are `chosen`. Repeats are sorted once.
pub(super) async fn rank_text(
    texts: Texts<'_>,
    chosen: Option<&[u32]>,
) -> Result<(Buffer<'static>, u32)> {
    let (length, mut sorter) = (chosen.map_or(texts.len(), <[u32]>::len), TextSorter::default());
    if let Some(ranks) = rank_if_ordered(texts, chosen).await? {
        return Ok(ranks);
    }
    let repeats = Repeats::find(texts, chosen).await?;
    let distinct = repeats.as_ref().map(|repeats| &repeats.firsts[..]).or(chosen);
    Pace::start(|pace| sorter.sort(texts, distinct, pace)).await?;
    let (ranks, count) = ranks_of(sorter.runs(distinct.map_or(length, <[u32]>::len))).await?;
    let entries = repeats.map(|repeats| Buffer::owned(DType::U32, length, repeats.entries));
    Ok((ranks.into_gathered(entries.as_ref().map(Buffer::words)).await?, count))
}

/// Gives up at the first string that shows them to be neither rising nor falling.
async fn rank_if_ordered(
    texts: Texts<'_>,
    chosen: Option<&[u32]>,
) -> Result<Option<(Buffer<'static>, u32)>> {
    let length = chosen.map_or(texts.len(), <[u32]>::len);
    let text = |at: usize| texts.at(chosen.map_or(at, |chosen| chosen[at] as usize));
    let falls = length > 0 && compare_bytes(text(0), text(length - 1)).is_gt();
    let (mut scratch, mut count, mut spent, mut last) = (Scratch::default(), 0, 0, None);
    let ranks = scratch.take::<u32>(length)?;
    for place in 0..length {
        let at = if falls { length - 1 - place } else { place };
        match last.replace(text(at)).map(|last| compare_bytes(last, text(at))) {
            Some(Ordering::Greater) => return Ok(None),
            Some(Ordering::Equal) => {}
            _ => count += 1,
        }
        ranks[at] = count;
        spent += 1 + text(at).len() / 32;
        if spent >= BATCH {
            spent = 0;
            futures_lite::future::yield_now().await;
        }
    }
    Ok(Some((Buffer::owned(DType::U32, length, scratch), count)))
}

async fn ranks_of(runs: Runs<'_>) -> Result<(Buffer<'static>, u32)> {
    let mut ranks = Scratch::default();
    let count = runs.write_ranks(ranks.take(runs.len())?).await?;
    Ok((Buffer::owned(DType::U32, runs.len(), ranks), count))
}
