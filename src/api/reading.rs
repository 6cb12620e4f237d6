//! Reads some rows of any column into keys that the engine sorts as the column should be.

use std::borrow::Cow;
use std::collections::HashMap;

use super::column::{Column, Held, Texts};
use crate::cpu::{code_at, key_at};
use crate::data::{Array, DType, Encoding, Nan, Nulls, check_same_length, zeroed};
use crate::error::{Error, Result, refuse};
use crate::ops::{self, Arguments, Value};

/// The positions to take, in order. Without any, all are taken.
pub(super) type RowNumbers<'a> = Option<&'a [u32]>;

/// In a column of ranks. As a float it is NaN, and so goes where `nan` says.
pub(super) const NULL_RANK: u32 = u32::MAX;

enum Bytes<'a> {
    Borrowed(&'a [u8]),
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
    Gathered(Vec<u8>),
}

pub(super) struct Keys<'a> {
    pub array: Array,
    bytes: Bytes<'a>,
    /// The call's arguments, as they must be for these keys.
    pub arguments: Arguments,
    pub kept: Option<u32>,
    /// If they are ranks, the bits that those take.
    pub rank_bits: Option<u32>,
}

impl Keys<'_> {
    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Borrowed(bytes) => bytes,
            Bytes::Narrow(words) => bytemuck::cast_slice(words),
            Bytes::Wide(words) => bytemuck::cast_slice(words),
            Bytes::Gathered(bytes) => bytes,
        }
    }
}

/// What a call needs of a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Order,
    /// The order of all but nulls and NaNs, which must come last.
    OrderOfValues,
    /// The numbers themselves, with NaN for a null.
    Numbers,
}

/// A new vector, or `OutOfMemory`.
pub(super) fn filled<T: bytemuck::Zeroable>(
    length: usize,
    mut at: impl FnMut(usize) -> T,
) -> Result<Vec<T>> {
    let mut values = zeroed(length as u64)?;
    values.iter_mut().enumerate().for_each(|(position, value)| *value = at(position));
    Ok(values)
}

pub(super) fn row_at(rows: RowNumbers, at: usize) -> usize {
    rows.map_or(at, |rows| rows[at] as usize)
}

pub(super) fn check_row(at: usize, row: usize, length: usize) -> Result<usize> {
    if row >= length {
        refuse!(OutOfRange, "rows[{at}] is {row}, but must be below {length}, the columns' length");
    }
    Ok(row)
}

pub(super) fn check_rows(rows: RowNumbers, length: usize) -> Result<()> {
    let rows = rows.unwrap_or_default();
    super::key::array_of(rows).checked_length("rows")?;
    rows.iter().enumerate().try_for_each(|(at, row)| check_row(at, *row as usize, length).map(drop))
}

impl<'a> Column<'a> {
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let length = self.len() as u64;
        Array { dtype: DType::U8, length }.checked_length(name)?;
        match (self.validity, self.held) {
            (Some(_), Held::Kept(_)) => {
                refuse!(
                    InvalidArgument,
                    "validity is given for {name}, which is kept: give it to keep instead"
                )
            }
            (Some(validity), _) => {
                check_same_length("validity", validity.len() as u64, name, length)
            }
            (None, _) => Ok(()),
        }
    }

    pub(super) fn is_null(&self, row: usize) -> bool {
        match self.held {
            Held::Kept(kept) => kept.ranks()[row] == NULL_RANK,
            _ => self.validity.is_some_and(|validity| validity[row] == 0),
        }
    }

    /// The column and its rows must have been checked.
    pub(super) fn read(
        &self,
        rows: RowNumbers,
        mut arguments: Arguments,
        need: Need,
    ) -> Result<Keys<'a>> {
        let length = rows.map_or(self.len(), <[u32]>::len);
        let keys = |dtype, bytes, mut arguments: Arguments| {
            let array = Array { dtype, length: length as u64 };
            arguments.set("keys", Value::Array(array));
            Keys { array, bytes, arguments, kept: None, rank_bits: None }
        };
        let is_null = |at| self.is_null(row_at(rows, at));
        let nulls = arguments.choice("nulls").unwrap_or_default();
        let (ranks, bits, kept) = match self.held {
            Held::Kept(kept) if kept.ranks_serve(&arguments, need) => {
                (Cow::Borrowed(kept.ranks()), kept.bits(), Some(kept.id()))
            }
            Held::Kept(kept) => {
                let mut keys = kept.source().read(rows, arguments, need)?;
                keys.kept = (need == Need::Numbers && rows.is_none()).then(|| kept.id() + 1);
                return Ok(keys);
            }
            Held::Text(_) if need == Need::Numbers => {
                refuse!(InvalidArgument, "the column holds text, but quantiles need numbers")
            }
            Held::Text(texts) => {
                let (ranks, distinct) = rank_text(texts, length, rows, &is_null)?;
                (Cow::Owned(ranks), rank_bits(distinct), None)
            }
            Held::Keys(Array { dtype, .. }, bytes) => {
                let width = dtype.bytes() as usize;
                return Ok(if self.validity.is_none() || !(0..length).any(is_null) {
                    let gathered = rows.map(|rows| gather_bytes(bytes, width, rows)).transpose()?;
                    keys(dtype, gathered.map_or(Bytes::Borrowed(bytes), Bytes::Gathered), arguments)
                } else if need == Need::Numbers {
                    let number = |at| dtype.value_or_nan(key_at(dtype, bytes, row_at(rows, at)));
                    let bits = |at| if is_null(at) { f64::NAN } else { number(at) }.to_bits();
                    keys(DType::F64, Bytes::Wide(filled(length, bits)?), arguments)
                } else {
                    let mut order = ops::order_of(dtype, &arguments)?;
                    order.nan = if need == Need::Order { order.nan } else { Nan::Last };
                    let encoding = Encoding::new(dtype, order);
                    let mut codes =
                        filled(length, |at| code_at(&encoding, bytes, row_at(rows, at)))?;
                    set_nulls_apart(&mut codes, &is_null, nulls)?;
                    // The engine will apply the direction once more.
                    codes.iter_mut().filter(|_| order.descending).for_each(|code| *code = !*code);
                    arguments.remove("keyBits");
                    keys(DType::U64, Bytes::Wide(codes), arguments)
                });
            }
        };
        if need == Need::Order {
            arguments.set(
                "nan",
                Value::choice(if nulls == Nulls::First { Nan::First } else { Nan::Last }),
            );
        }
        let bytes = match (ranks, rows) {
            (Cow::Borrowed(ranks), None) => Bytes::Borrowed(bytemuck::cast_slice(ranks)),
            (Cow::Borrowed(ranks), Some(rows)) => {
                Bytes::Narrow(filled(length, |at| ranks[rows[at] as usize])?)
            }
            (Cow::Owned(ranks), _) => Bytes::Narrow(ranks),
        };
        let kept = kept.filter(|_| rows.is_none());
        Ok(Keys { kept, rank_bits: Some(bits), ..keys(DType::F32, bytes, arguments) })
    }
}

/// The bits that ranks from 1 to `most` take, with a code to spare at either end.
pub(super) fn rank_bits(most: u32) -> u32 {
    (most + 1).ilog2() + 1
}

fn gather_bytes(bytes: &[u8], width: usize, rows: &[u32]) -> Result<Vec<u8>> {
    let mut gathered = zeroed((rows.len() * width) as u64)?;
    for (key, row) in gathered.chunks_exact_mut(width).zip(rows) {
        key.copy_from_slice(&bytes[*row as usize * width..][..width]);
    }
    Ok(gathered)
}

/// Gives the nulls a code of their own at one end, and moves the codes that were there inwards.
fn set_nulls_apart(codes: &mut [u64], is_null: &dyn Fn(usize) -> bool, nulls: Nulls) -> Result<()> {
    let end = if nulls == Nulls::First { 0 } else { u64::MAX };
    // Of one more codes than there are keys, one is free.
    let mut is_taken = zeroed::<u8>(codes.len() as u64 + 1)?;
    for code in &*codes {
        let distance = usize::try_from(code ^ end).unwrap_or(usize::MAX);
        is_taken.get_mut(distance).into_iter().for_each(|taken| *taken = 1);
    }
    let free = is_taken.iter().take_while(|taken| **taken != 0).count() as u64;
    for (at, code) in codes.iter_mut().enumerate() {
        let distance = *code ^ end;
        *code = end ^ if is_null(at) { 0 } else { distance + u64::from(distance < free) };
    }
    Ok(())
}

/// Each string's rank among the distinct ones, from 1, and how many those are.
pub(super) fn rank_text(
    texts: Texts,
    length: usize,
    rows: RowNumbers,
    is_null: &dyn Fn(usize) -> bool,
) -> Result<(Vec<u32>, u32)> {
    let (mut ranks, mut ids) = (zeroed::<u32>(length as u64)?, HashMap::new());
    let no_memory = |_| Error::no_memory(32 * length as u64);
    for (at, rank) in ranks.iter_mut().enumerate() {
        ids.try_reserve(1).map_err(no_memory)?;
        let next = ids.len() as u32;
        *rank = if is_null(at) {
            NULL_RANK
        } else {
            *ids.entry(texts.at(row_at(rows, at))).or_insert(next)
        };
    }
    let mut distinct = Vec::new();
    distinct.try_reserve_exact(ids.len()).map_err(no_memory)?;
    distinct.extend(ids);
    // The order of UTF-8's bytes is that of the code points.
    distinct.sort_unstable();
    let mut rank_of = zeroed::<u32>(distinct.len() as u64)?;
    distinct.iter().zip(1..).for_each(|((_, id), rank)| rank_of[*id as usize] = rank);
    for rank in &mut ranks {
        *rank = rank_of.get(*rank as usize).copied().unwrap_or(NULL_RANK);
    }
    Ok((ranks, distinct.len() as u32))
}
