//! Calls on slices.

use bytemuck::{cast_slice, cast_slice_mut};

use super::key::{Key, array_of};
use super::{Column, Operation, Options, Sorter};
use crate::error::Error;
use crate::gpu::{Slices, zeroed};
use crate::request::{Arguments, Call, Input, Output, Request};

type Inputs<'a> = Vec<(Input, &'a [u8])>;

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
        self.call::<K, K, u8>(Operation::Sort, keys, options).await.map(|(keys, _)| keys)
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
        let request = options.arguments.for_arrays(Call::Sort, array_of(keys), None)?;
        let outputs = vec![(Output::Keys, cast_slice_mut(keys))];
        let mut arrays =
            Slices::new(self.engine().host(), with_offsets(Vec::new(), options), outputs);
        self.engine().run(&request, options.arguments.backend, &mut arrays).await
    }

    /// The positions of the keys in stable order.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let far_first = wgsort::Options::new().descending(true);
    /// assert_eq!(sorter.argsort(&[2.0f32, 8.0, 2.0], &far_first).await?, [1, 0, 2]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn argsort<K: Key>(
        &self,
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        self.call::<K, u32, u8>(Operation::Argsort, keys, options).await.map(|(order, _)| order)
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
        let arrays = (array_of(keys), Some(array_of(values)));
        let request = options.arguments.for_arrays(Call::SortByKey, arrays.0, arrays.1)?;
        let inputs = vec![(Input::Keys, cast_slice(keys)), (Input::Values, cast_slice(values))];
        self.run(&request, inputs, options).await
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
        self.call::<K, K, u8>(operation, keys, options).await.map(|(keys, _)| keys)
    }

    /// The positions of the keys that [`partition`](Self::partition) gives.
    pub async fn argpartition<K: Key>(
        &self,
        keys: &[K],
        kth: isize,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        let operation = Operation::Argpartition { kth };
        self.call::<K, u32, u8>(operation, keys, options).await.map(|(order, _)| order)
    }

    /// The `k` largest keys of each row, and their positions. The lower position wins a tie. A
    /// ragged row with fewer keys is padded with 0 and [`NO_INDEX`](crate::NO_INDEX).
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

    /// For each row and each `q` from 0 to 1, that quantile, interpolated linearly between ranks.
    /// NaNs are skipped, and a row with no number gives NaN.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let delays = [30.0, f64::NAN, 10.0];
    /// assert_eq!(sorter.quantiles(&delays, &[0.5, 1.0], &Default::default()).await?, [20.0, 30.0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn quantiles<K: Key>(
        &self,
        keys: &[K],
        qs: &[f64],
        options: &Options<'_>,
    ) -> Result<Vec<f64>, Error> {
        crate::request::validate::check_length("qs", qs.len() as u64)?;
        let mut copy = Vec::new();
        copy.try_reserve_exact(qs.len()).map_err(|_| Error::no_memory(size_of_val(qs) as u64))?;
        copy.extend_from_slice(qs);
        let arguments = Arguments { qs: Some(copy.into()), ..options.arguments.clone() };
        let request = arguments.for_arrays(Call::Quantiles, array_of(keys), None)?;
        let inputs = vec![(Input::Keys, cast_slice(keys))];
        self.run::<f64, u8>(&request, inputs, options).await.map(|(quantiles, _)| quantiles)
    }

    /// A table's row numbers, ordered by several columns, the first one deciding. With `rows`, only
    /// those row numbers, with ties in the order given. Of the options, only the backend applies.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// use wgsort::Column;
    ///
    /// let airline = Column::new(&[1u8, 0, 1, 0]);
    /// let delay = Column::new(&[5.0, 0.0, 12.5, 3.0]).descending(true).validity(&[1, 0, 1, 1]);
    /// let order = sorter.argsort_by(&[airline, delay], None, &Default::default()).await?;
    /// assert_eq!(order, [3, 1, 2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn argsort_by(
        &self,
        columns: &[Column<'_>],
        rows: Option<&[u32]>,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        let arguments: Vec<_> = columns.iter().map(|column| column.arguments).collect();
        let request =
            options.arguments.for_table(&arguments, rows.map(|rows| rows.len() as u64))?;
        let mut inputs = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            inputs.push((Input::Column(at), column.keys));
            inputs.extend(column.validity.map(|validity| (Input::Validity(at), validity)));
        }
        inputs.extend(rows.map(|rows| (Input::Selection, cast_slice(rows))));
        self.run::<u32, u8>(&request, inputs, options).await.map(|(order, _)| order)
    }

    async fn call<K: Key, A: Key, B: Key>(
        &self,
        operation: Operation,
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<(Vec<A>, Vec<B>), Error> {
        let (call, arguments) = operation.with(options);
        let request = arguments.for_arrays(call, array_of(keys), None)?;
        self.run(&request, vec![(Input::Keys, cast_slice(keys))], options).await
    }

    /// Returns the request's outputs. The second is empty if it has only one.
    async fn run<A: Key, B: Key>(
        &self,
        request: &Request,
        inputs: Inputs<'_>,
        options: &Options<'_>,
    ) -> Result<(Vec<A>, Vec<B>), Error> {
        let (outputs, length) = (request.outputs(), request.output_length());
        let mut first = zeroed(length)?;
        let mut second = zeroed(if outputs.len() > 1 { length } else { 0 })?;
        let bytes = [cast_slice_mut(&mut first), cast_slice_mut(&mut second)];
        let outputs = outputs.into_iter().map(|(output, _)| output).zip(bytes).collect();
        let mut arrays = Slices::new(self.engine().host(), with_offsets(inputs, options), outputs);
        self.engine().run(request, options.arguments.backend, &mut arrays).await?;
        Ok((first, second))
    }
}

pub(super) fn with_offsets<'a>(mut inputs: Inputs<'a>, options: &Options<'a>) -> Inputs<'a> {
    inputs.extend(options.offsets.map(|offsets| (Input::Offsets, cast_slice(offsets))));
    inputs
}
