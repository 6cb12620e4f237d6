//! The one shape that every kind of column is brought into.

use super::buffer::Buffer;
use crate::cpu::in_batches;
use crate::data::Texts;
use crate::error::{Result, refuse};

#[derive(Clone)]
pub enum Values<'a> {
    Numbers(Buffer<'a>),
    /// Text or binary values, with `u32` offsets.
    Bytes {
        offsets: Buffer<'a>,
        bytes: Buffer<'a>,
    },
    /// A Rust caller's strings, which need no copy.
    Strings(Texts<'a>),
}

#[derive(Clone)]
pub struct Column<'a> {
    pub values: Values<'a>,
    /// A `u32` for each row: which of the values it has. A dictionary has these, and so has a column
    /// of chosen rows. Under a null, one may be anything.
    pub indices: Option<Buffer<'a>>,
    /// A byte for each row, 0 for a null.
    pub validity: Option<Buffer<'a>>,
}

impl<'a> Values<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.length,
            Self::Bytes { offsets, .. } => offsets.length.saturating_sub(1),
            Self::Strings(texts) => texts.len(),
        }
    }

    /// They must have been loaded. Numbers have no text.
    pub fn texts(&self) -> Texts<'_> {
        match self {
            Self::Numbers(_) => Texts::Borrowed(&[]),
            Self::Bytes { offsets, bytes } => {
                Texts::Packed { offsets: offsets.words(), bytes: bytes.bytes() }
            }
            Self::Strings(texts) => *texts,
        }
    }

    pub async fn load(&self) -> Result<Self> {
        Ok(match self {
            Self::Numbers(numbers) => Self::Numbers(numbers.load().await?),
            Self::Bytes { offsets, bytes } => {
                Self::Bytes { offsets: offsets.load().await?, bytes: bytes.load().await? }
            }
            Self::Strings(texts) => Self::Strings(*texts),
        })
    }
}

impl<'a> From<Buffer<'a>> for Column<'a> {
    fn from(numbers: Buffer<'a>) -> Self {
        Self { values: Values::Numbers(numbers), indices: None, validity: None }
    }
}

impl<'a> Column<'a> {
    pub fn len(&self) -> usize {
        self.indices.as_ref().map_or(self.values.len(), |indices| indices.length)
    }

    pub fn is_text(&self) -> bool {
        !matches!(self.values, Values::Numbers(_))
    }

    /// Those rows, or else all, with their indices and validity loaded. The values stay where they are.
    pub async fn take(&self, rows: Option<&Buffer<'a>>) -> Result<Self> {
        let mut taken = Self { indices: rows.cloned(), ..self.clone() };
        let rows = rows.map(Buffer::words);
        if let Some(indices) = &self.indices {
            taken.indices = Some(indices.gather(rows).await?);
        }
        if let Some(validity) = &self.validity {
            taken.validity = Some(validity.gather(rows).await?);
        }
        Ok(taken)
    }

    /// Refuses a row of a dictionary that is not null, and names no entry.
    pub async fn check_indices(&self) -> Result<()> {
        let (Some(indices), entries) = (&self.indices, self.values.len()) else { return Ok(()) };
        let is_valid =
            |row: usize| self.validity.as_ref().is_none_or(|validity| validity.bytes()[row] != 0);
        let (indices, mut odd) = (indices.words(), None);
        in_batches(indices.len(), |mut rows| {
            if indices[rows.clone()].iter().fold(0, |most, index| most.max(*index)) as usize
                >= entries
            {
                odd = odd.or(rows.find(|row| indices[*row] as usize >= entries && is_valid(*row)));
            }
        })
        .await?;
        let Some(index) = odd.map(|row| indices[row].cast_signed()) else { return Ok(()) };
        refuse!(
            InvalidArgument,
            "an Arrow dictionary has {entries} entries, but a row has the index {index}"
        )
    }

    /// All of it, in our memory.
    pub async fn load(&self) -> Result<Self> {
        Ok(Self { values: self.values.load().await?, ..self.take(None).await? })
    }

    /// The indices, as work on the values wants them. If there are fewer rows than values, it is best to
    /// gather first, and otherwise last, so that each value is handled once.
    pub(super) fn gathers(&self) -> (Option<&[u32]>, Option<&[u32]>) {
        let indices = self.indices.as_ref().map(Buffer::words);
        if self.len() < self.values.len() { (indices, None) } else { (None, indices) }
    }
}
