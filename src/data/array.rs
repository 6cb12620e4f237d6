//! The arrays that a call reads and writes, packed as in a typed array.

use super::{Content, DType, MAX_ELEMENTS};
use crate::columns::Buffer;
use crate::error::{Result, refuse};

/// A typed array, a slice or a range of a buffer, without its contents.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub dtype: DType,
    pub length: u64,
}

impl Array {
    pub fn of(buffer: &Buffer) -> Self {
        Self { dtype: buffer.dtype, length: buffer.length as u64 }
    }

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

impl Input {
    pub fn new(name: &'static str, dtype: DType, length: u32) -> Self {
        Self {
            name,
            array: Array { dtype, length: length.into() },
            content: Content::Anything,
            kept: None,
        }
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
