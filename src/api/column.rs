//! A column of a table: numbers, text, or a kept one.

use super::Kept;
use super::key::{Key, array_of};
use crate::data::Array;
use crate::error::{Result, refuse};
use crate::ops::{Arguments, Value};
use crate::{Nan, Nulls, Zeros};

/// A string type that [`Column::text`] takes: `&str` and `String`.
pub trait Text: sealed::Sealed {}

pub(super) mod sealed {
    #[derive(Clone, Copy, Debug)]
    pub enum Texts<'a> {
        Borrowed(&'a [&'a str]),
        Owned(&'a [String]),
    }

    pub trait Sealed: Sized {
        fn erase(texts: &[Self]) -> Texts<'_>;
    }
}
pub(super) use sealed::Texts;

impl Text for &str {}
impl sealed::Sealed for &str {
    fn erase(texts: &[Self]) -> Texts<'_> {
        Texts::Borrowed(texts)
    }
}

impl Text for String {}
impl sealed::Sealed for String {
    fn erase(texts: &[Self]) -> Texts<'_> {
        Texts::Owned(texts)
    }
}

impl<'a> Texts<'a> {
    pub(super) fn at(self, row: usize) -> &'a str {
        match self {
            Self::Borrowed(texts) => texts[row],
            Self::Owned(texts) => &texts[row],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Held<'a> {
    Keys(Array, &'a [u8]),
    Text(Texts<'a>),
    Kept(&'a Kept),
}

/// One column of a table, and its order. A slice of keys and a [`Kept`] convert into one.
///
/// In a call on a single column, the [`Options`](crate::Options) may give the order instead.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Column<'a> {
    pub(super) held: Held<'a>,
    pub(super) validity: Option<&'a [u8]>,
    descending: Option<bool>,
    nan: Option<Nan>,
    zeros: Option<Zeros>,
    nulls: Option<Nulls>,
}

impl<'a> Column<'a> {
    /// A column in ascending order, with no nulls.
    pub fn new<K: Key>(keys: &'a [K]) -> Self {
        Self::of(Held::Keys(array_of(keys), bytemuck::cast_slice(keys)))
    }

    /// The same for text, in the order of its code points.
    pub fn text<T: Text>(texts: &'a [T]) -> Self {
        Self::of(Held::Text(T::erase(texts)))
    }

    /// The same for a kept column, which has the nulls that it was kept with.
    pub fn kept(kept: &'a Kept) -> Self {
        Self::of(Held::Kept(kept))
    }

    /// The largest key first.
    pub fn descending(self, descending: bool) -> Self {
        Self { descending: Some(descending), ..self }
    }

    /// Where NaNs go.
    pub fn nan(self, nan: Nan) -> Self {
        Self { nan: Some(nan), ..self }
    }

    /// Whether `-0.0` ties with `0.0`.
    pub fn zeros(self, zeros: Zeros) -> Self {
        Self { zeros: Some(zeros), ..self }
    }

    /// One byte for each key, 0 for null. Nulls are equal to each other.
    pub fn validity(self, validity: &'a [u8]) -> Self {
        Self { validity: Some(validity), ..self }
    }

    /// Where nulls go.
    pub fn nulls(self, nulls: Nulls) -> Self {
        Self { nulls: Some(nulls), ..self }
    }

    pub(super) fn of(held: Held<'a>) -> Self {
        Self { held, validity: None, descending: None, nan: None, zeros: None, nulls: None }
    }

    pub(super) fn len(&self) -> usize {
        match self.held {
            Held::Keys(array, _) => array.length as usize,
            Held::Text(Texts::Borrowed(texts)) => texts.len(),
            Held::Text(Texts::Owned(texts)) => texts.len(),
            Held::Kept(kept) => kept.len(),
        }
    }

    /// `arguments`, with what this column says of its order.
    pub(super) fn ordered(&self, mut arguments: Arguments) -> Result<Arguments> {
        let given = [
            ("descending", self.descending.map(Value::Flag)),
            ("nan", self.nan.map(Value::choice)),
            ("zeros", self.zeros.map(Value::choice)),
            ("nulls", self.nulls.map(Value::choice)),
        ];
        for (name, value) in given {
            let Some(value) = value else { continue };
            if arguments.get(name).is_some() {
                refuse!(
                    InvalidArgument,
                    "{name} is given twice, on the column and as an option: give one"
                );
            }
            arguments.set(name, value);
        }
        Ok(arguments)
    }
}

impl<'a, K: Key> From<&'a [K]> for Column<'a> {
    fn from(keys: &'a [K]) -> Self {
        Self::new(keys)
    }
}

impl<'a, K: Key, const N: usize> From<&'a [K; N]> for Column<'a> {
    fn from(keys: &'a [K; N]) -> Self {
        Self::new(keys)
    }
}

impl<'a, K: Key> From<&'a Vec<K>> for Column<'a> {
    fn from(keys: &'a Vec<K>) -> Self {
        Self::new(keys)
    }
}

impl<'a> From<&'a Kept> for Column<'a> {
    fn from(kept: &'a Kept) -> Self {
        Self::kept(kept)
    }
}
