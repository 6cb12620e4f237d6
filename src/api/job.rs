//! Sorting data that stays on the GPU.

use std::fmt;

use super::{Operation, Options, Sorter};
use crate::data::{Array, DType};
use crate::error::Error;
use crate::gpu::{self, Bound, Role};
use crate::ops::{Request, Use};
use crate::sorter::Explanation;

impl Sorter {
    /// Compiles, checks and allocates all that an operation on GPU buffers needs. The options must
    /// have a [`shape`](Options::shape).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// use wgsort::{Buffers, DType, Operation, Options, Sorter, wgpu};
    ///
    /// let sorter = Sorter::new().await;
    /// let device = sorter.device().expect("this example needs a GPU");
    /// let depths = device.create_buffer(&wgpu::BufferDescriptor {
    ///     label: None,
    ///     size: 4 * 1000,
    ///     usage: wgpu::BufferUsages::STORAGE,
    ///     mapped_at_creation: false,
    /// });
    /// let job = sorter.prepare(Operation::Sort, DType::F32, &Options::new().shape(&[1000])).await?;
    ///
    /// let mut encoder = device.create_command_encoder(&Default::default());
    /// job.encode(&mut encoder, &Buffers::new(&depths).out_keys(&depths))?;
    /// device.queue().submit([encoder.finish()]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// A job never falls back to the CPU, so any [`Error`] is possible. Data larger than one binding
    /// is [`Error::TooLarge`].
    pub async fn prepare(
        &self,
        operation: Operation,
        keys: DType,
        options: &Options<'_>,
    ) -> Result<Job, Error> {
        let job = self.engine().prepare(spec(operation, keys, options)?).await?;
        Ok(Job { job, _sorter: self.clone() })
    }

    /// Describes the job that [`prepare`](Self::prepare) would make, and runs nothing. Without a
    /// device it assumes WebGPU's default limits.
    ///
    /// # Errors
    ///
    /// Fails if the options do not fit, the data is too large, or the sorter is destroyed.
    pub fn explain(
        &self,
        operation: Operation,
        keys: DType,
        options: &Options<'_>,
    ) -> Result<Explanation, Error> {
        self.engine().explain(&spec(operation, keys, options)?)
    }
}

fn spec(operation: Operation, keys: DType, options: &Options<'_>) -> Result<Request, Error> {
    operation.request(Use::Spec, Array { dtype: keys, length: 0 }, options)
}

/// An operation of one shape, ready to be recorded between your own passes.
///
/// Dropping it frees its memory once no recording needs that any more.
pub struct Job {
    job: gpu::Job,
    _sorter: Sorter,
}

impl Job {
    /// Records one compute pass. It submits nothing and creates no buffer, and may be called many
    /// times before one submit, each time with other buffers.
    ///
    /// # Errors
    ///
    /// Nothing is recorded if a buffer is missing, does not apply, lacks `STORAGE` usage, is too
    /// small, is misaligned or overlaps another, or if the job is destroyed or its device lost. A
    /// buffer that is destroyed, mapped or of another device is for wgpu to report.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffers: &Buffers<'_>,
    ) -> Result<(), Error> {
        self.job.encode(encoder, &buffers.0)
    }

    /// Frees the job's memory now. Its last recording must have been submitted.
    pub fn destroy(&self) {
        self.job.destroy();
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Job").field("outputs", &self.job.outputs).finish_non_exhaustive()
    }
}

/// A place in a buffer, made from `&buffer` or from `(&buffer, offset_in_bytes)`.
#[derive(Clone, Copy, Debug)]
pub struct BufferAt<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
}

impl<'a> From<&'a wgpu::Buffer> for BufferAt<'a> {
    fn from(buffer: &'a wgpu::Buffer) -> Self {
        Self { buffer, offset: 0 }
    }
}

impl<'a> From<(&'a wgpu::Buffer, u64)> for BufferAt<'a> {
    fn from((buffer, offset): (&'a wgpu::Buffer, u64)) -> Self {
        Self { buffer, offset }
    }
}

/// The buffers of one recording of a [`Job`].
///
/// Each needs only `STORAGE` usage, holds its data packed as in a slice, in whole 4-byte words, and
/// starts at a multiple of 256 bytes. Ranges may share a buffer but not overlap, except that the
/// output of a sort may be exactly the input that it replaces.
#[derive(Clone, Debug)]
#[must_use]
pub struct Buffers<'a>(Vec<Bound<'a>>);

impl<'a> Buffers<'a> {
    /// Starts with the keys to read.
    pub fn new(keys: impl Into<BufferAt<'a>>) -> Self {
        Self(Vec::new()).with(Role::Input("keys"), "keys", keys.into())
    }

    /// The values of [`Operation::SortByKey`].
    pub fn values(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Input("values"), "values", at.into())
    }

    /// The needles of [`Operation::SearchSorted`].
    pub fn needles(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Input("needles"), "needles", at.into())
    }

    /// The bounds of ragged rows: one `u32` more than there are [`segments`](Options::segments).
    /// Wrong ones give an unspecified order, but no write outside the outputs.
    pub fn offsets(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Input("offsets"), "offsets", at.into())
    }

    /// For one flat row: a `u32`, read on the GPU, that says how many keys take part. It is clamped
    /// to the prepared length. The output past it is left alone, or by top-k padded.
    ///
    /// Its offset need only be a multiple of 4, but its range starts at the multiple of 256 below.
    pub fn count(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Input("count"), "count", at.into())
    }

    /// For a job that [culls](Options::cull): a `u32` that gets the number of keys that are left,
    /// such as the instance count of an indirect draw.
    ///
    /// Its offset need only be a multiple of 4. It may lie beside any other range, but not in one.
    pub fn visible(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::VISIBLE, "visible", at.into())
    }

    /// Where to write keys.
    pub fn out_keys(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Output("keys"), "out_keys", at.into())
    }

    /// Where to write the values of [`Operation::SortByKey`].
    pub fn out_values(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Output("values"), "out_values", at.into())
    }

    /// Where to write indices, as `u32`s.
    pub fn out_indices(self, at: impl Into<BufferAt<'a>>) -> Self {
        self.with(Role::Output("indices"), "out_indices", at.into())
    }

    fn with(mut self, role: Role, name: &'static str, at: BufferAt<'a>) -> Self {
        self.0.retain(|bound| bound.role != role);
        self.0.push(Bound { role, name, buffer: at.buffer, offset: at.offset as f64 });
        self
    }
}
