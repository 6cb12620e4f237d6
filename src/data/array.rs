//! The arrays that a call reads and writes, packed as in a typed array.

use super::dtype::DType;
use crate::error::{Error, Result, refuse};

/// The index that pads a top-k row with fewer than `k` keys.
pub const NO_INDEX: u32 = u32::MAX;

/// The most elements in one input or result.
pub(crate) const MAX_ELEMENTS: u32 = 1 << 27;

/// A typed array, a slice or a range of a buffer, without its contents.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub dtype: DType,
    pub length: u64,
}

impl Array {
    pub fn bytes(self) -> u64 {
        self.length * u64::from(self.dtype.bytes())
    }

    /// Refuses an array past the stated limit.
    pub fn checked_length(self, name: &str) -> Result<u32> {
        let length = self.length;
        if length > u64::from(MAX_ELEMENTS) {
            refuse!(
                OutOfRange,
                "{name} has {length} elements, but the limit is {MAX_ELEMENTS} (2^27)"
            );
        }
        Ok(length as u32)
    }
}

pub(crate) fn check_same_length(name: &str, length: u64, other: &str, wanted: u64) -> Result<()> {
    if length != wanted {
        refuse!(OutOfRange, "{name} has length {length}, but must have {wanted} to match {other}");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub name: &'static str,
    pub array: Array,
    pub content: Content,
    /// The number of the kept column that it is, which never changes and so may stay on the GPU.
    pub kept: Option<u32>,
}

/// What an input may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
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

impl Input {
    pub fn new(name: &'static str, dtype: DType, length: u32) -> Self {
        Self {
            name,
            array: Array { dtype, length: length.into() },
            content: Content::Anything,
            kept: None,
        }
    }

    /// Checks consecutive words of the input, the first of which has index `first`. Neighbouring
    /// chunks must share a word.
    pub fn check_words(&self, first: usize, words: &[u32]) -> Result<()> {
        let (name, mut previous) = (self.name, 0);
        for (at, &word) in (first..).zip(words) {
            match self.content {
                Content::RowNumbers { below } if word >= below => refuse!(
                    OutOfRange,
                    "{name}[{at}] is {word}, but must be below {below}, the columns' length"
                ),
                Content::Offsets { total } => {
                    let least = if at as u64 + 1 == self.array.length { total } else { previous };
                    if word < least || word > if at == 0 { 0 } else { total } {
                        refuse!(
                            OutOfRange,
                            "{name}[{at}] is {word}, but offsets must start at 0, never fall, and \
                             end at {total}, the length of keys"
                        );
                    }
                    previous = word;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    /// What it holds. With the name of an input, it holds elements of that input.
    pub name: &'static str,
    /// Its name in a JavaScript result that has several outputs.
    #[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
    pub field: &'static str,
    pub array: Array,
    /// The input whose memory it may share.
    pub replaces: Option<usize>,
    /// Whether it holds only as many u32s as the first output counts, and one more.
    pub is_cut: bool,
}

impl Output {
    /// The name of the u32 in which a job that culls counts the other keys. It is the last output.
    pub const VISIBLE: &str = "visible";

    pub fn new(name: &'static str, dtype: DType, length: u64) -> Self {
        Self { name, field: name, array: Array { dtype, length }, replaces: None, is_cut: false }
    }
}

/// How many of the `bytes` of a cut output are in use, given the bytes of its count.
pub(crate) fn cut_bytes(bytes: u64, count: &[u8]) -> u64 {
    bytes.min(4 * u64::from(bytemuck::pod_read_unaligned::<u32>(count)) + 4)
}

/// Zeros, or `OutOfMemory` where a plain allocation would abort.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: u64) -> Result<Vec<T>> {
    let zeros = usize::try_from(length).ok().and_then(|it| bytemuck::try_zeroed_vec(it).ok());
    zeros.ok_or_else(|| Error::no_memory(length * size_of::<T>() as u64))
}
