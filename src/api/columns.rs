//! Calls on one column of any kind.

use super::column::{Column, Held};
use super::reading::{Keys, Need, check_rows, filled, row_at};
use super::tables::Unique;
use super::{Operation, Options, Sorter};
use crate::cpu::key_at;
use crate::data::{DType, NO_INDEX, Rows, zeroed};
use crate::error::{Error, Result, refuse};
use crate::ops::{self, Request, Value};

/// These take a [`Column`], and so text and kept columns too. They fail as the calls on slices do.
impl Sorter {
    /// The indices that an operation finds in any column: its order for the sorts, its split for the
    /// partitions, and its winners for top-k.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// use wgsort::{Column, Operation, Options};
    ///
    /// let names = Column::text(&["pear", "fig", "lime"]);
    /// assert_eq!(sorter.indices_of(Operation::TopK { k: 2 }, names, &Options::new()).await?, [0, 2]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    pub async fn indices_of<'a>(
        &self,
        operation: Operation,
        column: impl Into<Column<'a>>,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        Ok(self.arrange(operation, column.into(), options, false).await?.0)
    }

    /// [`quantiles`](Self::quantiles) of any column of numbers.
    pub async fn quantiles_of<'a>(
        &self,
        column: impl Into<Column<'a>>,
        qs: &[f64],
        options: &Options<'_>,
    ) -> Result<Vec<f64>, Error> {
        super::key::array_of(qs).checked_length("qs")?;
        let qs = Value::Numbers(filled(qs.len(), |at| qs[at])?.into());
        let (keys, request) =
            self.read("quantiles", column.into(), &options.clone().with("qs", qs), Need::Numbers)?;
        Ok(self.run::<f64, u8>(&request, vec![keys.bytes()], options).await?.0)
    }

    /// Each key's place in its sorted row, from 0. A null or a NaN gets NaN, and is not counted.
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
        let column = options.complete(column.into())?;
        let unmasked = Options { validity: None, ..options.clone() };
        let (keys, request) = self.read("rank", column, &unmasked, Need::OrderOfValues)?;
        let mut ranks = self.run::<f64, u8>(&request, vec![keys.bytes()], options).await?.0;
        let source = if let Held::Kept(kept) = column.held { kept.source() } else { column };
        let is_nan = |row| match source.held {
            Held::Keys(array, bytes) => {
                array.dtype.value_or_nan(key_at(array.dtype, bytes, row)).is_nan()
            }
            _ => false,
        };
        // Floats came back with their NaNs, but not the codes that have nulls among them.
        for (at, rank) in ranks.iter_mut().enumerate().filter(|_| keys.array.dtype == DType::U64) {
            let row = row_at(options.rows, at);
            if column.is_null(row) || is_nan(row) {
                *rank = f64::NAN;
            }
        }
        Ok(ranks)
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
        let (keys, request) = self.read("unique", column.into(), options, Need::Order)?;
        let (offsets, mut indices, _) =
            self.find_runs(&request, vec![keys.bytes()], options).await?;
        indices.iter_mut().for_each(|at| *at = row_at(options.rows, *at as usize) as u32);
        Ok(Unique { counts: filled(indices.len(), |at| offsets[at + 1] - offsets[at])?, indices })
    }

    /// Returns the indices, and with `needs_origins` each one's position in the whole column.
    pub(super) async fn arrange(
        &self,
        operation: Operation,
        column: Column<'_>,
        options: &Options<'_>,
        needs_origins: bool,
    ) -> Result<(Vec<u32>, Vec<u32>)> {
        ops::check_names(operation.name_and_argument().0, &options.arguments)?;
        let (name, own) = match operation {
            Operation::Partition { kth } | Operation::Argpartition { kth } => {
                Operation::Argpartition { kth }
            }
            Operation::TopK { .. } => operation,
            Operation::SearchSorted { .. } => {
                refuse!(InvalidArgument, "a search needs its needles: call searchsorted")
            }
            _ => Operation::Argsort,
        }
        .name_and_argument();
        let options = &own
            .into_iter()
            .fold(options.clone(), |options, (name, value)| options.with(name, value));
        let (keys, request) = self.read(name, column, options, Need::Order)?;
        let (mut outputs, inputs) = (Vec::new(), vec![keys.bytes()]);
        for output in &request.outputs {
            outputs.push(zeroed::<u32>(output.array.bytes().div_ceil(4))?);
        }
        self.run_into(&request, inputs, &mut outputs, options).await?;
        let indices = outputs.pop().unwrap_or_default();
        if !needs_origins && options.rows.is_none() {
            return Ok((indices, Vec::new()));
        }
        let k = if let Operation::TopK { k } = operation { Some(k) } else { None };
        let origins = origins_of(&indices, request.rows, options, k)?;
        Ok((
            if options.rows.is_some() { filled(origins.len(), |at| origins[at])? } else { indices },
            origins,
        ))
    }

    /// The keys and the request of a call on one column.
    pub(super) fn read<'a>(
        &self,
        name: &str,
        column: Column<'a>,
        options: &Options<'a>,
        need: Need,
    ) -> Result<(Keys<'a>, Request)> {
        let column = options.complete(column)?;
        let mut arguments = column.ordered(options.arguments.clone())?;
        ops::check_names(name, &arguments)?;
        column.check("keys")?;
        options.check_layout()?;
        if column.is_text() && arguments.get("keyBits").is_some() {
            refuse!(InvalidArgument, "keyBits is given, but the keys are text");
        }
        check_rows(options.rows, column.len())?;
        if name == "topk" {
            arguments.set("descending", Value::Flag(arguments.flag("largest").unwrap_or(true)));
        }
        let mut keys = column.read(options.rows, arguments, need)?;
        if name == "topk" {
            keys.arguments.remove("descending");
        }
        let mut request = ops::request(name, &keys.arguments)?;
        request.inputs[0].kept = keys.kept;
        if let Held::Kept(kept) = column.held {
            kept.lodge(self.engine());
        }
        Ok((keys, request))
    }
}

/// Turns indices within rows into positions in the column. With `k`, each row has that many.
fn origins_of(
    indices: &[u32],
    rows: Rows,
    options: &Options,
    k: Option<usize>,
) -> Result<Vec<u32>> {
    let (length, inner, mut row) = (rows.longest() as usize, rows.inner() as usize, 0);
    filled(indices.len(), |at| {
        let start = match (options.offsets, k) {
            (Some(offsets), Some(k)) => offsets[at / k] as usize,
            (Some(offsets), None) => {
                row += offsets[row + 1..].iter().take_while(|end| **end as usize <= at).count();
                offsets[row] as usize
            }
            (None, _) => at / (k.unwrap_or(length) * inner) * length * inner + at % inner,
        };
        match indices[at] {
            NO_INDEX => NO_INDEX,
            index => row_at(options.rows, start + index as usize * inner) as u32,
        }
    })
}
