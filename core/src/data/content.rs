//! What an array of positions may hold.

use crate::error::{Result, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Anything,
    /// The bounds of ragged rows.
    Offsets {
        total: u32,
    },
    /// The length of a counted row.
    Count,
    RowNumbers {
        below: u32,
    },
}

impl Content {
    /// Checks the words from `first` on, of `length` in all. Neighbouring calls must share a word.
    pub fn check(self, first: usize, words: &[u32], length: usize) -> Result<()> {
        let mut numbered = (first..).zip(words.iter().copied());
        match self {
            // The greatest is found without a branch for each word.
            Self::RowNumbers { below } if words.iter().fold(0, |a, b| a.max(*b)) >= below => {
                numbered.try_for_each(|(at, row)| check_row(at, row as usize, below as usize))
            }
            Self::Offsets { total } => numbered.try_fold(0, |previous, (at, word)| {
                let least = if at + 1 == length { total } else { previous };
                if word < least || word > if at == 0 { 0 } else { total } {
                    refuse!(
                        OutOfRange,
                        "offsets[{at}] is {word}, but offsets must start at 0, never fall, and end at \
                         {total}, the length of keys"
                    );
                }
                Ok(word)
            }).map(drop),
            _ => Ok(()),
        }
    }
}

#[inline]
pub(crate) fn check_row(at: usize, row: usize, below: usize) -> Result<()> {
    if row >= below {
        refuse!(OutOfRange, "rows[{at}] is {row}, but must be below {below}, the columns' length");
    }
    Ok(())
}
