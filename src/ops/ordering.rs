//! Orders a table of columns of any kinds. A costly column is read only for the rows that still tie.

use super::arguments::Arguments;
use super::call::{ColumnCall, rows_at};
use super::group_by::{GROUP_BY, cut_runs};
use super::plain::PlainCall;
use super::request::Signature;
use crate::columns::{Buffer, Keys, SPARSE, Ties};
use crate::data::Order;
use crate::error::Result;

/// Up to this many rows have all their columns read before any wait for a sorter, so that a caller may
/// change them at once.
const MOST_READ_WHOLE: usize = 1024;

/// A table's order, as positions among its rows.
pub(super) enum Ordered {
    /// The outputs of the call's own operation, which could take all the columns.
    AtOnce(Vec<Buffer<'static>>),
    InRounds(Ties),
}

impl Ordered {
    /// If the operation was `argsortBy`.
    pub fn into_order(self) -> Buffer<'static> {
        match self {
            Self::AtOnce(mut outputs) => outputs.swap_remove(0),
            Self::InRounds(ties) => ties.into_order(),
        }
    }
}

impl ColumnCall<'_> {
    fn on_table<'b>(
        &self,
        signature: &'static Signature,
        arguments: &Arguments,
        keys: &[Keys<'b>],
    ) -> Result<PlainCall<'b>> {
        let inputs = keys.iter().map(|keys| keys.buffer.clone()).collect();
        PlainCall::new(signature, arguments.for_table(keys.iter()), inputs)
    }

    /// The engine's outputs for kept columns as they lie on the GPU, if that is the side to take.
    pub(super) async fn run_resident(
        &self,
        signature: &'static Signature,
    ) -> Result<Option<Vec<Buffer<'static>>>> {
        let is_sparse = self.rows.as_ref().is_some_and(|rows| SPARSE * rows.length < self.length());
        let Some(runner) = self.runner.as_ref().filter(|_| !is_sparse) else { return Ok(None) };
        let mut keys = Vec::new();
        for column in 0..self.readers.len() {
            let Some(ranks) = self.ranks(column).filter(|ranks| ranks.validity.is_none()) else {
                return Ok(None);
            };
            keys.push(ranks.to_keys(None, self.arguments_of(column).order()).await?);
        }
        let arguments =
            Arguments { rows: self.arguments.rows, ..self.arguments.for_table(keys.iter()) };
        let inputs = keys.into_iter().map(|keys| keys.buffer).chain(self.rows.clone());
        let plain = PlainCall::new(signature, arguments, inputs.collect())?;
        if runner.warm(&plain) { runner.run(&plain).await.map(Some) } else { Ok(None) }
    }

    /// Orders those rows, or else all. `signature` and `arguments` are for a table that is read at once.
    /// Unless it `is_own`, which is so once in a call, all is done on the CPU.
    pub(super) async fn order(
        &self,
        rows: Option<&Buffer<'_>>,
        signature: &'static Signature,
        arguments: &Arguments,
        is_own: bool,
    ) -> Result<Ordered> {
        let run = async |plain: PlainCall| {
            if is_own { self.run_plain(&plain).await } else { plain.run_on_cpu().await }
        };
        let length = rows.map_or(self.length(), |rows| rows.length);
        let keys = self.read_until_distinct(0, rows, length).await?;
        let mut read = keys.len();
        if read == self.readers.len() {
            return run(self.on_table(signature, arguments, &keys)?).await.map(Ordered::AtOnce);
        }
        let on_backend = Arguments { backend: arguments.backend, ..Arguments::default() };
        let mut runs = run(self.on_table(&GROUP_BY, &on_backend, &keys)?).await?;
        drop(keys);
        let (offsets, _) = cut_runs(&runs).await?;
        let mut ties = Ties::new(runs.swap_remove(3), &offsets).await?;
        drop((runs, offsets));

        while read < self.readers.len()
            && let Some(tied) = ties.find().await?
        {
            let tied_rows = rows_at(rows, tied.positions.clone()).await?;
            let mut keys = self.read_until_distinct(read, Some(&tied_rows), tied.longest).await?;
            read += keys.len();
            keys.insert(
                0,
                Keys { buffer: tied.runs.clone(), order: Order::default(), numbers: None },
            );
            let runs = self.on_table(&GROUP_BY, &Arguments::default(), &keys)?.run_on_cpu().await?;
            ties.refine(&tied, runs[3].words(), cut_runs(&runs).await?.0.words()).await?;
        }
        Ok(Ordered::InRounds(ties))
    }

    /// The keys of the columns from `first` on, up to a costly one that few rows will need. `rivals` is
    /// how many rows each must be told from.
    async fn read_until_distinct<'b>(
        &'b self,
        first: usize,
        rows: Option<&'b Buffer<'b>>,
        rivals: usize,
    ) -> Result<Vec<Keys<'b>>> {
        let (mut keys, mut ties_of_a_row) = (Vec::new(), rivals as f64);
        let most_read = if self.runner.is_some() { MOST_READ_WHOLE } else { 0 };
        let is_long = rows.map_or(self.length(), |rows| rows.length) > most_read;
        let last_costly =
            (first..self.readers.len()).rfind(|column| is_long && self.is_costly(*column));
        for column in first..self.readers.len() {
            if column > first && is_long && self.is_costly(column) && ties_of_a_row < 0.5 {
                break;
            }
            let narrows = self.readers.len() > 1 || self.signature.name != GROUP_BY.name;
            let read = self.keys(column, rows, self.arguments_of(column).order(), narrows).await?;
            if last_costly.is_some_and(|last| column < last) {
                ties_of_a_row *= read.chance_of_a_tie().await?;
            }
            keys.push(read);
            futures_lite::future::yield_now().await;
        }
        Ok(keys)
    }
}
