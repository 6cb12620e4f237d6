//! A typed array, wherever it lies.

use std::any::Any;
use std::ops::{Deref, Range};
use std::sync::Arc;

use futures_lite::future::yield_now as pause;

use crate::cpu::{BATCH, in_batches};
use crate::data::{Content, DType, Scratch};
use crate::error::Result;
use crate::task::{Sendable, Shareable};

/// With fewer of a column's rows than one in this many, fetching just those beats copying it whole.
pub const SPARSE: usize = 8;
const COPIED_BYTES: usize = 1 << 20;

/// Memory that is not ours, as JavaScript's is not. It is copied only when the CPU needs it.
pub trait Outside: Shareable + Any {
    /// Copies the bytes from `at` on.
    fn copy(&self, at: usize, into: &mut [u8]) -> Result<()>;

    /// Whether it lies in one piece, as `gather` needs.
    fn gathers(&self) -> bool;

    fn gather(&self, positions: &[u32], into: &mut [u8]) -> Result<()>;
}

#[derive(Clone)]
enum Memory<'a> {
    Borrowed(&'a [u8]),
    Owned(Arc<Scratch>),
    Outside(Arc<dyn Outside>),
}

/// A clone shares its memory, which is aligned for its type.
/// It is one pointer, because every future that holds one has code to move and to drop it.
#[derive(Clone)]
pub struct Buffer<'a>(Arc<View<'a>>);

#[derive(Clone)]
pub struct View<'a> {
    pub dtype: DType,
    pub length: usize,
    /// The number under which it may stay on the GPU, if it never changes.
    pub kept: Option<u32>,
    memory: Memory<'a>,
}

impl<'a> Deref for Buffer<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.0
    }
}

impl<'a> Buffer<'a> {
    #[inline(never)]
    fn new(dtype: DType, length: usize, kept: Option<u32>, memory: Memory<'a>) -> Self {
        Self(Arc::new(View { dtype, length, kept, memory }))
    }

    /// The same, which may stay on the GPU under this number.
    pub fn kept_as(&self, kept: Option<u32>) -> Self {
        Self::new(self.dtype, self.length, kept, self.memory.clone())
    }

    pub fn borrowed(dtype: DType, bytes: &'a [u8]) -> Self {
        let length = bytes.len() / dtype.bytes() as usize;
        Self::new(dtype, length, None, Memory::Borrowed(bytes))
    }

    pub fn owned(dtype: DType, length: usize, scratch: Scratch) -> Self {
        Self::new(dtype, length, None, Memory::Owned(Arc::new(scratch)))
    }

    pub fn outside(dtype: DType, length: usize, memory: impl Outside) -> Self {
        Self::new(dtype, length, None, Memory::Outside(Arc::new(memory)))
    }

    /// A new one. `fill` gets a batch of positions, and the bytes of those elements.
    pub async fn generate(
        dtype: DType,
        length: usize,
        mut fill: impl FnMut(Range<usize>, &mut [u8]) + Sendable,
    ) -> Result<Self> {
        let (width, mut scratch) = (dtype.bytes() as usize, Scratch::default());
        let bytes = scratch.take(length * width)?;
        in_batches(length, |range| {
            fill(range.clone(), &mut bytes[range.start * width..range.end * width])
        })
        .await?;
        Ok(Self::owned(dtype, length, scratch))
    }

    /// A new one of `u32`s. `word_at` gets each position in turn.
    pub async fn of_words(
        length: usize,
        mut word_at: impl FnMut(usize) -> u32 + Sendable,
    ) -> Result<Self> {
        Self::generate(DType::U32, length, |range, bytes| {
            bytemuck::cast_slice_mut(bytes)
                .iter_mut()
                .zip(range)
                .for_each(|(word, at)| *word = word_at(at));
        })
        .await
    }

    pub fn width(&self) -> usize {
        self.dtype.bytes() as usize
    }

    /// It must have been loaded.
    pub fn bytes(&self) -> &[u8] {
        let bytes = match &self.memory {
            Memory::Borrowed(bytes) => bytes,
            Memory::Owned(scratch) => scratch.bytes(),
            Memory::Outside(_) => &[],
        };
        &bytes[..self.length * self.width()]
    }

    /// The bytes of some elements.
    pub fn bytes_of(&self, range: Range<usize>) -> &[u8] {
        &self.bytes()[range.start * self.width()..range.end * self.width()]
    }

    /// Its type must be of 32 bits.
    pub fn words(&self) -> &[u32] {
        bytemuck::try_cast_slice(self.bytes()).unwrap_or_default()
    }

    pub fn as_outside(&self) -> Option<&dyn Outside> {
        if let Memory::Outside(outside) = &self.memory { Some(&**outside) } else { None }
    }

    /// `None` if it is borrowed.
    pub fn to_static(&self) -> Option<Buffer<'static>> {
        let memory = match &self.memory {
            Memory::Borrowed(_) => return None,
            Memory::Owned(scratch) => Memory::Owned(scratch.clone()),
            Memory::Outside(outside) => Memory::Outside(outside.clone()),
        };
        Some(Buffer::new(self.dtype, self.length, self.kept, memory))
    }

    /// The same bits as another type of their width.
    pub fn viewed_as(&self, dtype: DType) -> Self {
        Self::new(dtype, self.length, self.kept, self.memory.clone())
    }

    /// Its first elements.
    pub fn cut(&self, length: usize) -> Self {
        Self::new(self.dtype, length.min(self.length), None, self.memory.clone())
    }

    /// Some of its elements.
    pub async fn slice(&self, range: Range<usize>) -> Result<Self> {
        if range.start == 0 {
            return Ok(self.cut(range.end));
        }
        let whole = self.load().await?;
        Buffer::borrowed(self.dtype, whole.bytes_of(range)).to_owned().await
    }

    /// The same in our memory, once it is known to hold what it may.
    pub async fn checked(&self, content: Content) -> Result<Self> {
        let loaded = self.load().await?;
        let words = if content == Content::Anything { &[] } else { loaded.words() };
        for first in (0..words.len()).step_by(BATCH) {
            if first > 0 {
                pause().await;
            }
            content.check(first, &words[first..words.len().min(first + BATCH + 1)], words.len())?;
        }
        Ok(loaded)
    }

    /// Of `u32`s: how far each is from the next.
    pub async fn differences(&self) -> Result<Self> {
        let loaded = self.load().await?;
        let words = loaded.words();
        Self::of_words(words.len().saturating_sub(1), |at| words[at + 1] - words[at]).await
    }

    /// The same in our memory.
    pub async fn load(&self) -> Result<Self> {
        if self.as_outside().is_none() {
            return Ok(self.clone());
        }
        Ok(self.to_owned().await?.kept_as(self.kept))
    }

    /// A copy that outlives what it was made from.
    pub async fn to_owned(&self) -> Result<Buffer<'static>> {
        Ok(Buffer::owned(self.dtype, self.length, self.copy().await?))
    }

    /// Its bytes, in memory that may be written.
    pub async fn into_scratch(mut self) -> Result<Scratch> {
        if let Some(View { memory: Memory::Owned(scratch), .. }) = Arc::get_mut(&mut self.0)
            && let Some(scratch) = Arc::get_mut(scratch)
        {
            return Ok(std::mem::take(scratch));
        }
        self.copy().await
    }

    async fn copy(&self) -> Result<Scratch> {
        let mut scratch = Scratch::default();
        let bytes = scratch.take(self.length * self.width())?;
        for (piece, at) in bytes.chunks_mut(COPIED_BYTES).zip((0..).step_by(COPIED_BYTES)) {
            match self.as_outside() {
                Some(outside) => outside.copy(at, piece)?,
                None => piece.copy_from_slice(&self.bytes()[at..at + piece.len()]),
            }
            if piece.len() >= BATCH {
                pause().await;
            }
        }
        Ok(scratch)
    }

    /// The element at each position, or else all. One past the end gives 0.
    pub async fn gather(&self, positions: Option<&[u32]>) -> Result<Self> {
        let Some(positions) = positions else { return self.load().await };
        let are_few = positions.len() < self.length / SPARSE;
        if let Some(outside) = self.as_outside().filter(|outside| are_few && outside.gathers()) {
            let mut outcome = Ok(());
            let gathered = Self::generate(self.dtype, positions.len(), |range, out| {
                outcome = outcome.clone().and(outside.gather(&positions[range], out));
            });
            return gathered.await.and_then(|gathered| outcome.map(|()| gathered));
        }
        let source = self.load().await?;
        let gather =
            [gather::<1>, gather::<2>, gather::<4>, gather::<8>][self.width().ilog2() as usize];
        Self::generate(self.dtype, positions.len(), |range, out| {
            gather(source.bytes(), &positions[range], out)
        })
        .await
    }

    /// Like `gather`, but with no positions the memory stays its own, so that it may be written.
    pub async fn into_gathered(self, positions: Option<&[u32]>) -> Result<Self> {
        self.gather(positions).await
    }

    /// Puts each of these `f64`s at its position among `length` NaNs.
    pub async fn scatter_floats(
        &self,
        positions: &[u32],
        length: usize,
    ) -> Result<Buffer<'static>> {
        let (floats, mut scratch) = (self.load().await?, Scratch::default());
        let (floats, scattered) = (floats.bytes().as_chunks().0, scratch.take::<[u8; 8]>(length)?);
        in_batches(length, |range| scattered[range].fill(f64::NAN.to_ne_bytes())).await?;
        in_batches(positions.len(), |range| {
            range.for_each(|at| scattered[positions[at] as usize] = floats[at])
        })
        .await?;
        Ok(Buffer::owned(DType::F64, length, scratch))
    }

    /// The same with `value` wherever `validity` has a 0. Both must be loaded.
    pub async fn fill_nulls(self, validity: Option<&Buffer<'_>>, value: u64) -> Result<Self> {
        let Some(validity) = validity else { return Ok(self) };
        let (dtype, length, width) = (self.dtype, self.length, self.width());
        let fill = [fill::<1>, fill::<2>, fill::<4>, fill::<8>][width.ilog2() as usize];
        let mut scratch = self.into_scratch().await?;
        let bytes = scratch.all();
        in_batches(length, |range| {
            fill(&mut bytes[range.start * width..], validity.bytes_of(range), value)
        })
        .await?;
        Ok(Self::owned(dtype, length, scratch))
    }
}

fn gather<const WIDTH: usize>(source: &[u8], positions: &[u32], out: &mut [u8]) {
    let source = source.as_chunks::<WIDTH>().0;
    for (element, &at) in out.as_chunks_mut().0.iter_mut().zip(positions) {
        *element = source.get(at as usize).copied().unwrap_or([0; WIDTH]);
    }
}

/// Nulls are seldom many, so they are looked for eight at a time.
fn fill<const WIDTH: usize>(elements: &mut [u8], validity: &[u8], value: u64) {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let (elements, (words, rest)) = (elements.as_chunks_mut::<WIDTH>().0, validity.as_chunks());
    let value = std::array::from_fn(|byte| value.to_le_bytes()[byte]);
    let mut last = [1; 8];
    last[..rest.len()].copy_from_slice(rest);
    for (word, first) in words.iter().chain([&last]).zip((0..).step_by(8)) {
        let word = u64::from_le_bytes(*word);
        let mut zeros = !(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
        while zeros != 0 {
            elements[first + zeros.trailing_zeros() as usize / 8] = value;
            zeros &= zeros - 1;
        }
    }
}
