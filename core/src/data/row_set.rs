//! A set of a table's rows, with a bit for each.

use super::zeroed;
use crate::error::Result;

/// It ignores rows that it has no room for.
pub struct RowSet {
    words: Vec<u64>,
}

impl RowSet {
    pub fn new(length: usize) -> Result<Self> {
        Ok(Self { words: zeroed(length.div_ceil(64) as u64)? })
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut words = zeroed(self.words.len() as u64)?;
        words.copy_from_slice(&self.words);
        Ok(Self { words })
    }

    #[inline]
    pub fn contains(&self, row: u32) -> bool {
        self.words.get(row as usize / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    #[inline]
    pub fn insert(&mut self, row: u32) {
        if let Some(word) = self.words.get_mut(row as usize / 64) {
            *word |= 1 << (row % 64);
        }
    }

    /// Rising.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().zip((0..).step_by(64)).flat_map(|(&word, first)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|rest| *rest != 0)
                .map(move |rest| first + rest.trailing_zeros())
        })
    }
}
