//! A set of a table's rows, with a bit for each.

use super::zeroed;
use crate::error::Result;

/// It ignores rows that it has no room for.
pub(crate) struct RowSet {
    words: Vec<u64>,
}

impl RowSet {
    pub fn new(length: usize, is_full: bool) -> Result<Self> {
        let mut words = zeroed(length as u64 / 64 + 1)?;
        if is_full {
            words.fill(u64::MAX);
            words[length / 64] = (1 << (length % 64)) - 1;
        }
        Ok(Self { words })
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

    /// Returns false if it was there already.
    #[inline]
    pub fn insert(&mut self, row: u32) -> bool {
        let Some(word) = self.words.get_mut(row as usize / 64) else { return true };
        let before = *word;
        *word |= 1 << (row % 64);
        *word != before
    }

    #[inline]
    pub fn remove(&mut self, row: u32) {
        if let Some(word) = self.words.get_mut(row as usize / 64) {
            *word &= !(1 << (row % 64));
        }
    }

    /// Removes the rows that are in both of these.
    pub fn remove_common(&mut self, a: &Self, b: &Self) {
        for (word, (a, b)) in self.words.iter_mut().zip(a.words.iter().zip(&b.words)) {
            *word &= !(a & b);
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
