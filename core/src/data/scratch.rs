//! Working memory that grows to fit the longest row so far.

use bytemuck::Pod;

use crate::error::{Failure, Result};

#[derive(Default)]
pub struct Scratch(Vec<u64>);

impl Scratch {
    /// Room for `length` elements. They are as they were left, unless it had to grow.
    #[inline]
    pub fn take<T: Pod>(&mut self, length: usize) -> Result<&mut [T]> {
        let words = (length as u64 * size_of::<T>() as u64).div_ceil(8);
        if words > self.0.len() as u64 {
            self.grow(words)?;
        }
        Ok(&mut self.all()[..length])
    }

    #[inline]
    pub fn all<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    #[cfg(not(target_family = "wasm"))]
    fn grow(&mut self, words: u64) -> Result<()> {
        self.0 = Vec::new();
        self.0 = zeroed(words)?;
        Ok(())
    }

    /// WASM's allocator would write every zero, in one go that cannot pause. Left as it is, the
    /// memory of earlier calls is reused for nothing.
    #[cfg(target_family = "wasm")]
    #[inline(never)]
    fn grow(&mut self, words: u64) -> Result<()> {
        self.0 = Vec::new();
        let length = usize::try_from(words).unwrap_or(usize::MAX);
        self.0.try_reserve_exact(length).map_err(|_| Failure::no_memory(8 * words))?;
        std::hint::black_box(self.0.as_mut_ptr());
        // SAFETY: the capacity is there. Every byte of linear memory has a value, any value is a
        // `u64`, and the line above keeps the compiler from taking these for unwritten.
        unsafe { self.0.set_len(length) };
        Ok(())
    }
}

/// Zeros, or a failure where a plain allocation would abort.
pub fn zeroed<T: bytemuck::Zeroable>(length: u64) -> Result<Vec<T>> {
    let zeros = usize::try_from(length).ok().and_then(|it| bytemuck::try_zeroed_vec(it).ok());
    zeros.ok_or_else(|| Failure::no_memory(length * size_of::<T>() as u64))
}
