//! A column of a table: numbers, text, or a kept one.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use super::Kept;
use super::key::Key;
use crate::data::{DType, Texts};
use crate::{Nan, Nulls, Zeros};

/// A string type that [`Column::text`] takes: `&str` and `String`.
pub trait Text: sealed::Text {}

/// What a slice of keys is borrowed from: a slice, an array, a `Vec`, or a pointer to one. A reference to
/// any of them converts into a [`Column`].
pub trait Keys: sealed::Keys {}

mod sealed {
    pub trait Text: Sized {
        fn erase(texts: &[Self]) -> super::Texts<'_>;
    }

    pub trait Keys {
        fn column(&self) -> super::Column<'_>;
    }
}

impl<T: sealed::Text> Text for T {}
impl<T: sealed::Keys + ?Sized> Keys for T {}

impl sealed::Text for &str {
    fn erase(texts: &[Self]) -> Texts<'_> {
        Texts::Borrowed(texts)
    }
}

impl sealed::Text for String {
    fn erase(texts: &[Self]) -> Texts<'_> {
        Texts::Owned(texts)
    }
}

macro_rules! keys {
    ($([$($parameters:tt)+] $type:ty, $it:ident => $column:expr;)+) => {$(
        impl<$($parameters)+> sealed::Keys for $type {
            fn column(&self) -> Column<'_> {
                let $it = self;
                $column
            }
        }
    )+};
}

keys! {
    [K: Key] [K], keys => Column::new(keys);
    [K: Key, const N: usize] [K; N], keys => Column::new(keys);
    [K: Key] Vec<K>, keys => Column::new(keys);
    [K: Key] Cow<'_, [K]>, keys => Column::new(keys);
    [T: sealed::Keys + ?Sized] &T, keys => T::column(keys);
    [T: sealed::Keys + ?Sized] &mut T, keys => T::column(keys);
    [T: sealed::Keys + ?Sized] Box<T>, keys => T::column(keys);
    [T: sealed::Keys + ?Sized] Rc<T>, keys => T::column(keys);
    [T: sealed::Keys + ?Sized] Arc<T>, keys => T::column(keys);
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Held<'a> {
    Keys(DType, &'a [u8]),
    Text(Texts<'a>),
    Kept(&'a Kept),
}

/// One column of a table, and its order. A reference to [`Keys`] or to a [`Kept`] converts into one.
///
/// A call on a single column applies its [`Options`](crate::Options) on top: their order takes the
/// place of this one's, and their nulls add to its own.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Column<'a> {
    pub(super) held: Held<'a>,
    pub(super) validity: Option<&'a [u8]>,
    pub(super) descending: Option<bool>,
    pub(super) nan: Option<Nan>,
    pub(super) zeros: Option<Zeros>,
    pub(super) nulls: Option<Nulls>,
}

impl<'a> Column<'a> {
    /// A column in ascending order, with no nulls.
    pub fn new<K: Key>(keys: &'a [K]) -> Self {
        Self::of(Held::Keys(K::DTYPE, bytemuck::cast_slice(keys)))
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

    /// Where NaNs go, if not beside the nulls.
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

    fn of(held: Held<'a>) -> Self {
        Self { held, validity: None, descending: None, nan: None, zeros: None, nulls: None }
    }
}

impl<'a, T: Keys + ?Sized> From<&'a T> for Column<'a> {
    fn from(keys: &'a T) -> Self {
        keys.column()
    }
}

impl<'a, T: Keys + ?Sized> From<&'a mut T> for Column<'a> {
    fn from(keys: &'a mut T) -> Self {
        T::column(keys)
    }
}

impl<'a> From<&'a Kept> for Column<'a> {
    fn from(kept: &'a Kept) -> Self {
        Self::kept(kept)
    }
}
