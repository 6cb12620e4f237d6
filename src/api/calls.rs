//! Calls on slices.

use bytemuck::{cast_slice, cast_slice_mut};

use super::key::{Key, array_of};
use super::{Column, Operation, Options, Sorter};
use crate::data::zeroed;
use crate::error::Error;
use crate::gpu::Slices;
use crate::ops::{self, Request, Use, Value};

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
        let request = Operation::Sort.request(Use::Call, array_of(keys), options)?;
        let mut arrays = self.slices(vec![&[]], vec![cast_slice_mut(keys)], options);
        arrays.in_place = true;
        self.engine().run(&request, options.arguments.choice("backend"), &mut arrays).await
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
        let options = with_keys(options, keys).with("values", Value::Array(array_of(values)));
        let request = ops::request("sortByKey", &options.arguments)?;
        self.run(&request, vec![cast_slice(keys), cast_slice(values)], &options).await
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
        let mut copy = zeroed(array_of(qs).checked_length("qs")?.into())?;
        copy.copy_from_slice(qs);
        let options = with_keys(options, keys).with("qs", Value::Numbers(copy.into()));
        let request = ops::request("quantiles", &options.arguments)?;
        self.run::<f64, u8>(&request, vec![cast_slice(keys)], &options)
            .await
            .map(|(found, _)| found)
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
        let mut arguments = options.arguments.clone();
        arguments.set("columns", Value::Records(columns.iter().map(Column::arguments).collect()));
        rows.inspect(|rows| _ = arguments.set("rows", Value::Array(array_of(rows))));
        let request = ops::request("argsortBy", &arguments)?;
        let arrays = columns.iter().flat_map(|column| [Some(column.keys), column.validity]);
        let inputs = arrays.chain([rows.map(cast_slice)]).flatten().collect();
        self.run::<u32, u8>(&request, inputs, options).await.map(|(order, _)| order)
    }

    async fn call<K: Key, A: Key, B: Key>(
        &self,
        operation: Operation,
        keys: &[K],
        options: &Options<'_>,
    ) -> Result<(Vec<A>, Vec<B>), Error> {
        let request = operation.request(Use::Call, array_of(keys), options)?;
        self.run(&request, vec![cast_slice(keys)], options).await
    }

    /// Returns the request's outputs. The second is empty if it has only one.
    async fn run<A: Key, B: Key>(
        &self,
        request: &Request,
        inputs: Vec<&[u8]>,
        options: &Options<'_>,
    ) -> Result<(Vec<A>, Vec<B>), Error> {
        let length = |at: usize| request.outputs.get(at).map_or(0, |output| output.array.length);
        let (mut first, mut second) = (zeroed(length(0))?, zeroed(length(1))?);
        let mut outputs = vec![cast_slice_mut(&mut first), cast_slice_mut(&mut second)];
        outputs.truncate(request.outputs.len());
        let mut arrays = self.slices(inputs, outputs, options);
        self.engine().run(request, options.arguments.choice("backend"), &mut arrays).await?;
        Ok((first, second))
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

fn with_keys<'a, K: Key>(options: &Options<'a>, keys: &[K]) -> Options<'a> {
    options.clone().with("keys", Value::Array(array_of(keys)))
}
