//! Calls on several columns.

use bytemuck::cast_slice;

use super::column::{Column, Held};
use super::key::array_of;
use super::page::near_page;
use super::reading::{Need, RowNumbers, check_rows};
use super::{Options, Sorter};
use crate::data::{check_same_length, zeroed};
use crate::error::{Error, Result, refuse};
use crate::ops::{self, Arguments, RANK_BITS, Request, Value};

/// With fewer of a table's rows than one in this many, reading just those beats passing it whole.
pub(super) const SPARSE: usize = 8;

/// The runs of a table's rows that tie in every column. [`Options::groups`] takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Groups {
    /// The row numbers in order.
    pub rows: Vec<u32>,
    /// Group `g` is `rows[offsets[g]..offsets[g + 1]]`.
    pub offsets: Vec<u32>,
}

impl Groups {
    /// A column's element at each group's first row. A column that is too short gives fewer.
    pub fn keys<T: Clone>(&self, column: &[T]) -> Vec<T> {
        let first = |start: &u32| column.get(*self.rows.get(*start as usize)? as usize).cloned();
        self.offsets.iter().filter_map(first).collect()
    }
}

/// One entry for each distinct key, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unique {
    /// How many rows have each.
    pub counts: Vec<u32>,
    /// The first of those.
    pub indices: Vec<u32>,
}

impl Unique {
    /// The keys themselves, from the column that was counted.
    pub fn values<T: Clone>(&self, column: &[T]) -> Vec<T> {
        self.indices.iter().filter_map(|row| column.get(*row as usize).cloned()).collect()
    }
}

/// Of the options, `rows` and the backend apply to these. They fail as the calls on slices do.
impl Sorter {
    /// A table's row numbers, ordered by several columns, the first one deciding. With `rows`, here
    /// or in the options, only those row numbers, with ties in the order given. The options
    /// [`skip`](Options::skip) and [`limit`](Options::limit) ask for one page of the order.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// use wgsort::Column;
    ///
    /// let airline = Column::text(&["UA", "AA", "UA", "AA"]);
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
        if rows.is_some() && options.rows.is_some() {
            refuse!(
                InvalidArgument,
                "rows is given twice, as an argument and as an option: give one"
            );
        }
        let rows = rows.or(options.rows);
        let near = near_page(columns, rows, options)?;
        let (rows, options) = near.as_ref().map_or((rows, options), |it| (Some(&it.0), &it.1));
        let table = self.read_table("argsortBy", columns, rows, options)?;
        let order = self.run::<u32, u8>(&table.request, table.inputs(), options).await?.0;
        Ok(table.row_numbers(order))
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
        let table = self.read_table("groupBy", columns, options.rows, options)?;
        let (offsets, _, rows) = self.find_runs(&table.request, table.inputs(), options).await?;
        Ok(Groups { rows: table.row_numbers(rows), offsets })
    }

    /// The bounds of the runs, their first rows, and the order if the request gives it.
    pub(super) async fn find_runs(
        &self,
        request: &Request,
        inputs: Vec<&[u8]>,
        options: &Options<'_>,
    ) -> Result<(Vec<u32>, Vec<u32>, Vec<u32>)> {
        let outputs = request.outputs.iter().map(|output| zeroed(output.array.length));
        let mut outputs = outputs.collect::<Result<Vec<Vec<u32>>>>()?;
        self.run_into(request, inputs, &mut outputs, options).await?;
        let count = outputs[0][0] as usize;
        let mut take = |at: usize, length| {
            let mut words = outputs.get_mut(at).map(std::mem::take).unwrap_or_default();
            words.truncate(length);
            words.shrink_to_fit();
            words
        };
        Ok((take(1, count + 1), take(2, count), take(3, usize::MAX)))
    }

    fn read_table<'a>(
        &self,
        name: &str,
        columns: &[Column<'a>],
        rows: RowNumbers<'a>,
        options: &Options<'_>,
    ) -> Result<Table<'a>> {
        let (mut arguments, length) =
            (options.arguments.clone(), columns.first().map_or(0, Column::len));
        ops::check_names(name, &arguments)?;
        arguments.remove("rows");
        let is_sparse = rows.is_some_and(|rows| SPARSE * rows.len() < length);
        let (read, passed) = if is_sparse { (rows, None) } else { (None, rows) };
        check_rows(read, length)?;
        let (mut records, mut arrays) = (Vec::new(), Vec::new());
        for (at, column) in columns.iter().enumerate() {
            let name = format!("columns[{at}]");
            check_same_length(&name, column.len() as u64, "columns[0]", length as u64)?;
            // The engine takes the validity of whole columns of keys.
            let (mut column, mut validity) = (*column, None);
            match column.held {
                Held::Keys(..) if !is_sparse => validity = column.validity.take(),
                Held::Kept(kept) => kept.lodge(self.engine()),
                _ => {}
            }
            column.check(&name)?;
            let mut keys = column.read(read, column.ordered(Arguments::default())?, Need::Order)?;
            let record = records.push_mut(std::mem::take(&mut keys.arguments));
            validity.inspect(|it| _ = record.set("validity", Value::Array(array_of(it))));
            keys.rank_bits.inspect(|bits| _ = record.set(RANK_BITS, Value::Number((*bits).into())));
            arrays.push((keys, validity));
        }
        arguments.set("columns", Value::Records(records));
        passed.inspect(|rows| _ = arguments.set("rows", Value::Array(array_of(rows))));
        let mut request = ops::request(name, &arguments)?;
        let keys = request.inputs.iter_mut().filter(|input| input.name == "keys");
        keys.zip(&arrays).for_each(|(input, (keys, _))| input.kept = keys.kept);
        Ok(Table { request, arrays, read, passed })
    }
}

struct Table<'a> {
    request: Request,
    arrays: Vec<(super::reading::Keys<'a>, Option<&'a [u8]>)>,
    /// The row numbers, if only those rows were read, or else if the engine is given them.
    read: RowNumbers<'a>,
    passed: RowNumbers<'a>,
}

impl Table<'_> {
    fn inputs(&self) -> Vec<&[u8]> {
        let arrays =
            self.arrays.iter().flat_map(|(keys, validity)| [Some(keys.bytes()), *validity]);
        arrays.chain([self.passed.map(cast_slice)]).flatten().collect()
    }

    fn row_numbers(&self, mut order: Vec<u32>) -> Vec<u32> {
        if let Some(rows) = self.read {
            order.iter_mut().for_each(|at| *at = rows[*at as usize]);
        }
        order
    }
}
