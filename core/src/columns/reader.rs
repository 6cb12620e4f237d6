//! How a call gets at a column that its caller holds.

use super::buffer::Buffer;
use super::column::Column;
use super::ranks::Ranks;
use crate::error::Result;
use crate::task::{Shareable, Task};

/// What a call needs of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Anything that sorts as its values do.
    Order,
    /// The values themselves.
    Values,
}

/// What the owner of a kept column holds besides its snapshot.
#[derive(Clone)]
pub struct Kept {
    /// Its ranks stay on the GPU under this number, and its numbers under the next.
    pub id: u32,
    /// Unless they do not stand for this call's reading of it.
    pub ranks: Option<Ranks>,
    /// Once a call has needed them.
    pub numbers: Option<Buffer<'static>>,
}

pub trait Reader: Shareable {
    /// Whether it is an array of numbers, which `dtype` and `keyBits` could apply to.
    fn is_typed(&self) -> bool;

    /// Whether making keys of it is far more work than a copy, as it is for text.
    fn is_costly(&self) -> bool;

    fn kept(&self) -> Option<&Kept>;

    /// Those rows, or else all, as `Column::take` gives them.
    fn read<'a>(&'a self, rows: Option<&'a Buffer<'a>>, need: Need)
    -> Task<'a, Result<Column<'a>>>;
}
