//! The calls that give keys, which take them in slices.

use bytemuck::{cast_slice, cast_slice_mut};

use super::key::{Key, array_of};
use super::runner::to_vec;
use super::{Operation, Options, Sorter};
use crate::data::zeroed;
use crate::error::{Error, refuse};
use crate::gpu::{Slices, Turns};
use crate::ops::{self, Arguments, Request, Signature, Use};

/// Every call works on each row that its [`Options`] describe, and counts indices within the row.
///
/// # Errors
///
/// A call fails with [`Error::InvalidArgument`] or [`Error::OutOfRange`] if its arguments do not
/// fit, and with [`Error::OutOfMemory`] or [`Error::Destroyed`]. Only under
/// [`Backend::Gpu`](crate::Backend::Gpu) does it report the errors of a device.
impl Sorter {
    /// The keys in stable order, with their own bits.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let rows = wgsort::Options::new().offsets(&[0, 3, 5]);
    /// assert_eq!(sorter.sort(&[9u8, 2, 4, 7, 1], &rows).await?, [2, 4, 9, 1, 7]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn sort<K: Key>(&self, keys: &[K], options: &Options<'_>) -> Result<Vec<K>, Error> {
        self.call(Operation::Sort, keys, options).await.map(|(keys, _)| keys)
    }

    /// Sorts the keys where they are. After an error they are as they were.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let mut keys = [2.5, -1.0, 0.0];
    /// sorter.sort_in_place(&mut keys, &wgsort::Options::new()).await?;
    /// assert_eq!(keys, [-1.0, 0.0, 2.5]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn sort_in_place<K: Key>(
        &self,
        keys: &mut [K],
        options: &Options<'_>,
    ) -> Result<(), Error> {
        if options.rows.is_some() {
            refuse!(InvalidArgument, "the option rows does not apply to sort_in_place: use sort");
        }
        if !options.are_plain() {
            let sorted = self.sort(keys, options).await?;
            keys.copy_from_slice(&sorted);
            return Ok(());
        }
        let request = Operation::Sort.request(Use::Call, array_of(keys), options)?;
        let mut arrays = self.slices(vec![&[]], vec![cast_slice_mut(keys)], options);
        arrays.in_place = true;
        self.run_on(&request, arrays, &options.arguments).await
    }

    /// The results of [`sort`](Self::sort) and [`argsort`](Self::argsort), in one call.
    pub async fn sort_with_indices<K: Key>(
        &self,
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<(Vec<K>, Vec<u32>), Error> {
        self.call(Operation::SortWithIndices, keys, options).await
    }

    /// The sorted keys, and the values that were beside them.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let (years, grades) = sorter.sort_by_key(&[2021, 1999], b"ab", &Default::default()).await?;
    /// assert_eq!((years, grades), (vec![1999, 2021], b"ba".to_vec()));
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn sort_by_key<K: Key, V: Key>(
        &self,
        keys: &[K],
        values: &[V],
        options: &Options<'_>,
    ) -> Result<(Vec<K>, Vec<V>), Error> {
        let mut arguments =
            Arguments { values: Some(array_of(values)), ..options.arguments.clone() };
        if !options.are_plain() {
            let (_, origins) = self.arrange((&ops::SORT_BY_KEY, arguments), keys, options).await?;
            return Ok((gather(keys, &origins)?, gather(values, &origins)?));
        }
        arguments.keys = Some(array_of(keys));
        self.run(
            &ops::SORT_BY_KEY.request(&arguments)?,
            vec![cast_slice(keys), cast_slice(values)],
            options,
        )
        .await
    }

    /// The keys that sort before the one at position `kth`, then those equal to it, then the rest,
    /// each group in input order. A negative `kth` counts from the row's end, and a ragged row
    /// without that position is left as it is.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let split = sorter.partition(&[8, 2, 5, 7, 1], 2, &Default::default()).await?;
    /// assert_eq!(split, [2, 1, 5, 8, 7]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn partition<K: Key>(
        &self,
        keys: &[K],
        kth: isize,
        options: &Options<'_>,
    ) -> Result<Vec<K>, Error> {
        let operation = Operation::Partition { kth };
        self.call(operation, keys, options).await.map(|(keys, _)| keys)
    }

    /// The `k` largest keys of each row, and their positions. The lower position wins a tie. One
    /// flat row with fewer keys gives all that it has, and a ragged one is padded with 0 and
    /// [`NO_INDEX`](crate::NO_INDEX).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let batch = wgsort::Options::new().shape(&[2, 3]);
    /// let (best, tokens) = sorter.topk(&[0.1f32, 0.7, 0.2, 0.5, 0.1, 0.4], 1, &batch).await?;
    /// assert_eq!((best, tokens), (vec![0.7, 0.5], vec![1, 0]));
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn topk<K: Key>(
        &self,
        keys: &[K],
        k: usize,
        options: &Options<'_>,
    ) -> Result<(Vec<K>, Vec<u32>), Error> {
        self.call(Operation::TopK { k }, keys, options).await
    }

    /// Returns the keys and the indices, which are empty if the operation lacks them.
    async fn call<K: Key>(
        &self,
        operation: Operation,
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<(Vec<K>, Vec<u32>), Error> {
        if options.are_plain() {
            let request = operation.request(Use::Call, array_of(keys), options)?;
            return self.run(&request, vec![cast_slice(keys)], options).await;
        }
        let (indices, origins) = self.arrange(operation.with(options), keys, options).await?;
        Ok((gather(keys, &origins)?, indices))
    }

    /// Returns the indices, and each one's position in the whole slice.
    async fn arrange<K: Key>(
        &self,
        call: (&'static Signature, Arguments),
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<(Vec<u32>, Vec<u32>), Error> {
        let found = self.on_column(call, keys.into(), None, options).await?;
        Ok((to_vec(&found[0])?, to_vec(&found[1])?))
    }

    /// Returns the request's outputs. The second is empty if it has only one.
    pub(super) async fn run<A: Key, B: Key>(
        &self,
        request: &Request,
        inputs: Vec<&[u8]>,
        options: &Options<'_>,
    ) -> Result<(Vec<A>, Vec<B>), Error> {
        let length = |at: usize| request.outputs.get(at).map_or(0, |output| output.array.length);
        let (mut first, mut second) = (zeroed(length(0))?, zeroed(length(1))?);
        let mut outputs = vec![cast_slice_mut(&mut first), cast_slice_mut(&mut second)];
        outputs.truncate(request.outputs.len());
        self.run_on(request, self.slices(inputs, outputs, options), &options.arguments).await?;
        Ok((first, second))
    }

    pub(super) async fn run_on(
        &self,
        request: &Request,
        mut arrays: Slices<'_>,
        arguments: &Arguments,
    ) -> Result<(), Error> {
        let engine = self.engine();
        engine.run(request, arguments.backend, &mut arrays, &mut Turns::new(engine.host())).await
    }

    pub(super) fn slices<'a>(
        &'a self,
        mut inputs: Vec<&'a [u8]>,
        outputs: Vec<&'a mut [u8]>,
        options: &Options<'a>,
    ) -> Slices<'a> {
        inputs.extend(options.offsets.map(cast_slice::<u32, u8>));
        Slices::new(self.engine().host(), inputs, outputs)
    }
}

/// A position past the end is padding.
fn gather<T: Key>(elements: &[T], positions: &[u32]) -> Result<Vec<T>, Error> {
    let mut gathered = zeroed(positions.len() as u64)?;
    for (element, &at) in gathered.iter_mut().zip(positions) {
        *element = elements.get(at as usize).copied().unwrap_or(T::zeroed());
    }
    Ok(gathered)
}
