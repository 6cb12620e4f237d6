//! The calls that give no keys, which take columns of any kind.

use std::sync::Arc;

use super::column::{Column, Held};
use super::key::{Key, array_of};
use super::runner::to_vec;
use super::{Groups, Operation, Options, Sorter, Unique};
use crate::columns::Buffer;
use crate::data::{Array, DType};
use crate::error::Error;
use crate::ops::{self, Arguments, Signature};

/// These take a [`Column`], and so text and kept columns too. They fail as the calls on slices do.
impl Sorter {
    /// The positions of the keys in stable order.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let far_first = wgsort::Options::new().descending(true);
    /// assert_eq!(sorter.argsort(&[2.0f32, 8.0, 2.0], &far_first).await?, [1, 0, 2]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn argsort<'a>(
        &self,
        column: impl Into<Column<'a>>,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        self.first_result(Operation::Argsort.with(options), column.into(), options).await
    }

    /// The positions of the keys that [`partition`](Self::partition) gives.
    pub async fn argpartition<'a>(
        &self,
        column: impl Into<Column<'a>>,
        kth: isize,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        self.first_result(Operation::Argpartition { kth }.with(options), column.into(), options)
            .await
    }

    /// The positions that [`topk`](Self::topk) gives.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let names = wgsort::Column::text(&["pear", "fig", "lime"]);
    /// assert_eq!(sorter.topk_indices(names, 2, &Default::default()).await?, [0, 2]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn topk_indices<'a>(
        &self,
        column: impl Into<Column<'a>>,
        k: usize,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        to_vec(
            &self
                .on_column(Operation::TopK { k }.with(options), column.into(), None, options)
                .await?[0],
        )
    }

    /// For each row and each `q` from 0 to 1, that quantile, interpolated linearly between ranks.
    /// Nulls and NaNs are skipped, and a row with no number gives NaN.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let delays = [30.0, f64::NAN, 10.0];
    /// assert_eq!(sorter.quantiles(&delays, &[0.5, 1.0], &Default::default()).await?, [20.0, 30.0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn quantiles<'a>(
        &self,
        column: impl Into<Column<'a>>,
        qs: &[f64],
        options: &Options<'_>,
    ) -> Result<Vec<f64>, Error> {
        array_of(qs).checked_length("qs")?;
        let qs = Some(Arc::new(to_vec(&Buffer::borrowed(DType::F64, bytemuck::cast_slice(qs)))?));
        let (column, call) =
            (column.into(), (&ops::QUANTILES, Arguments { qs, ..options.arguments.clone() }));
        let Held::Kept(kept) = column.held else {
            return self.first_result(call, column, options).await;
        };
        let found = self.on_column(call, column, None, options).await?;
        kept.remember_numbers(found.get(1));
        to_vec(&found[0])
    }

    /// Each key's place in its sorted row, from 0. A null or a NaN gets NaN, and is not counted. With
    /// [`groups`](Options::groups), entry `r` is for row `r`, and NaN if that is in no group.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let dense = wgsort::Options::new().ties(wgsort::Ties::Dense);
    /// assert_eq!(sorter.rank(&[50, 20, 50, 70], &dense).await?, [1.0, 0.0, 1.0, 2.0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn rank<'a>(
        &self,
        column: impl Into<Column<'a>>,
        options: &Options<'_>,
    ) -> Result<Vec<f64>, Error> {
        self.first_result((&ops::RANK, options.arguments.clone()), column.into(), options).await
    }

    /// The distinct keys in order, each with how often it occurs and where first. Nulls are one entry.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let sizes = [8, 3, 8];
    /// let distinct = sorter.unique(&sizes, &Default::default()).await?;
    /// assert_eq!((distinct.values(&sizes), distinct.counts), (vec![3, 8], vec![1, 2]));
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn unique<'a>(
        &self,
        column: impl Into<Column<'a>>,
        options: &Options<'_>,
    ) -> Result<Unique, Error> {
        let found = self
            .on_column((&ops::UNIQUE, options.arguments.clone()), column.into(), None, options)
            .await?;
        Ok(Unique { counts: to_vec(&found[0])?, indices: to_vec(&found[1])? })
    }

    /// For each needle, how many of the sorted keys go before it, or with [`Side::Right`](crate::Side)
    /// before or with it. The options describe the order that the keys have, directly or through `rows`.
    /// Needles may be of another width, and compare exactly. An order on their column is ignored.
    ///
    /// Only needles of the keys' own type, in slices without nulls, can go to a backend. Other
    /// searches run on the calling thread, and read just the keys that they visit.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// assert_eq!(sorter.searchsorted(&[1, 2, 3], &[2.5, 1.0], &Default::default()).await?, [2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// As for the calls on slices, and if only one of the two columns is text.
    pub async fn searchsorted<'a, 'b>(
        &self,
        sorted: impl Into<Column<'a>>,
        needles: impl Into<Column<'b>>,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        let call = (&ops::SEARCHSORTED, options.arguments.clone());
        to_vec(&self.on_column(call, sorted.into(), Some(needles.into()), options).await?[0])
    }

    /// A table's row numbers, ordered by several columns, the first one deciding. Of the options,
    /// [`rows`](Options::rows) chooses among them, and [`skip`](Options::skip) and
    /// [`limit`](Options::limit) ask for one page of the order.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// use wgsort::Column;
    ///
    /// let airline = Column::text(&["UA", "AA", "UA", "AA"]);
    /// let delay = Column::new(&[5.0, 0.0, 12.5, 3.0]).descending(true).validity(&[1, 0, 1, 1]);
    /// assert_eq!(sorter.argsort_by(&[airline, delay], &Default::default()).await?, [3, 1, 2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn argsort_by(
        &self,
        columns: &[Column<'_>],
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        to_vec(&self.on_table(&ops::ARGSORT_BY, columns, &[], options).await?[0])
    }

    /// What [`argsort_by`](Self::argsort_by) would give now, from an earlier and whole result of it and the
    /// rows whose keys have `changed` since. It costs much less than a sort while those are few.
    ///
    /// [`rows`](Options::rows) must rise. Rows that `order` lacks are put in, and those that no longer take
    /// part are dropped, so neither need be listed.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// let (mut prices, all) = (vec![3.0, 1.0, 2.0], wgsort::Options::new());
    /// let order = sorter.argsort_by(&[(&prices).into()], &all).await?;
    /// prices[1] = 9.0;
    /// prices.push(2.5);
    /// assert_eq!(sorter.update_order(&order, &[(&prices).into()], &[1], &all).await?, [2, 3, 0, 1]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn update_order(
        &self,
        order: &[u32],
        columns: &[Column<'_>],
        changed: &[u32],
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        to_vec(&self.on_table(&ops::UPDATE_ORDER, columns, &[order, changed], options).await?[0])
    }

    /// Orders a table's rows, and bounds each run of them that ties in every column.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// use wgsort::{Column, Options};
    ///
    /// let airlines = ["UA", "AA", "UA"];
    /// let groups = sorter.group_by(&[Column::text(&airlines)], &Options::new()).await?;
    /// let medians = sorter.quantiles(&[5, 1, 7], &[0.5], &Options::new().groups(&groups)).await?;
    /// assert_eq!((groups.keys(&airlines), medians), (vec!["AA", "UA"], vec![1.0, 6.0]));
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn group_by(
        &self,
        columns: &[Column<'_>],
        options: &Options<'_>,
    ) -> Result<Groups, Error> {
        let found = self.on_table(&ops::GROUP_BY, columns, &[], options).await?;
        Ok(Groups { rows: to_vec(&found[0])?, offsets: to_vec(&found[1])? })
    }

    /// Of an operation with one output. A bare slice goes straight to the engine, which saves a copy.
    async fn first_result<T: Key>(
        &self,
        (signature, arguments): (&'static Signature, Arguments),
        column: Column<'_>,
        options: &Options<'_>,
    ) -> Result<Vec<T>, Error> {
        if let Column {
            held: Held::Keys(dtype, bytes),
            validity: None,
            descending: None,
            nan: None,
            zeros: None,
            nulls: None,
        } = column
            && options.are_plain()
        {
            let keys = Some(Array::of(&Buffer::borrowed(dtype, bytes)));
            let request = signature.request(&Arguments { keys, ..arguments })?;
            return Ok(self.run::<T, u8>(&request, vec![bytes], options).await?.0);
        }
        to_vec(&self.on_column((signature, arguments), column, None, options).await?[0])
    }
}
