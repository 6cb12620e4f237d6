//! Orders a table of columns of any kinds. A costly column is read only for the rows that still tie.

use super::arguments::Arguments;
use super::call::{ColumnCall, rows_at};
use super::group_by::{GROUP_BY, cut_runs};
use super::plain::PlainCall;
use super::request::Signature;
use crate::columns::{Buffer, Keys, SPARSE};
use crate::cpu::in_batches;
use crate::data::{DType, Order, Scratch};
use crate::error::Result;

/// Up to this many rows have all their columns read at once.
const MOST_READ_WHOLE: usize = 1024;

/// A table's order, as positions among its rows.
pub(super) enum Ordered {
    /// The outputs of the call's own operation, which could take all the columns.
    AtOnce(Vec<Buffer<'static>>),
    /// The order, and a byte for each of its places: 1 where a run of rows that tie starts.
    InRounds { order: Buffer<'static>, starts: Buffer<'static> },
}

impl Ordered {
    /// If the operation was `argsortBy`.
    pub fn into_order(self) -> Buffer<'static> {
        match self {
            Self::AtOnce(mut outputs) => outputs.swap_remove(0),
            Self::InRounds { order, .. } => order,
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
        let runs = run(self.on_table(&GROUP_BY, &on_backend, &keys)?).await?;
        drop(keys);
        let mut ties = Ties::new(runs, length).await?;

        while read < self.readers.len()
            && let Some(Tied { places, positions, runs, longest }) = ties.find().await?
        {
            let tied_rows = rows_at(rows, positions.clone()).await?;
            let mut keys = self.read_until_distinct(read, Some(&tied_rows), longest).await?;
            read += keys.len();
            keys.insert(0, Keys { buffer: runs, order: Order::default(), numbers: None });
            let runs = self.on_table(&GROUP_BY, &Arguments::default(), &keys)?.run_on_cpu().await?;
            ties.refine(runs, places.words(), positions.words()).await?;
        }
        let order = Buffer::owned(DType::U32, length, ties.order);
        Ok(Ordered::InRounds { order, starts: Buffer::owned(DType::U8, length, ties.starts) })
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
        let is_long = rows.map_or(self.length(), |rows| rows.length) > MOST_READ_WHOLE;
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

/// An order by the columns so far.
struct Ties {
    length: usize,
    order: Scratch,
    starts: Scratch,
}

/// The rows that tie with another.
struct Tied {
    /// Where they are in the order, rising.
    places: Buffer<'static>,
    /// Their positions, rising too, since rows are read fastest in their own order.
    positions: Buffer<'static>,
    /// For each of those positions, the number of its run.
    runs: Buffer<'static>,
    longest: usize,
}

impl Ties {
    /// From the outputs of `groupBy`.
    async fn new(mut runs: Vec<Buffer<'static>>, length: usize) -> Result<Self> {
        let (offsets, _) = cut_runs(&runs).await?;
        let starts = Buffer::generate(DType::U8, length, |_, starts| starts.fill(0)).await?;
        let (order, starts) =
            (runs.swap_remove(3).into_scratch().await?, starts.into_scratch().await?);
        let mut ties = Self { length, order, starts };
        ties.mark(&offsets, &|start| start).await?;
        Ok(ties)
    }

    async fn mark(
        &mut self,
        offsets: &Buffer<'_>,
        place_of: &(impl Fn(u32) -> u32 + Sync),
    ) -> Result<()> {
        let (offsets, starts) = (offsets.load().await?, self.starts.all::<u8>());
        let firsts = &offsets.words()[..offsets.length - 1];
        in_batches(firsts.len(), |range| {
            firsts[range].iter().for_each(|at| starts[place_of(*at) as usize] = 1)
        })
        .await
    }

    async fn find(&mut self) -> Result<Option<Tied>> {
        let (length, order, starts) =
            (self.length, &*self.order.all::<u32>(), &self.starts.bytes()[..self.length]);
        let (mut places, mut count, mut run, mut run_start, mut longest) =
            (Scratch::default(), 0, 0, 0, 0);
        let mut run_of = Buffer::of_words(length, |_| 0).await?.into_scratch().await?;
        let (listed, run_of) = (places.take::<u32>(length)?, run_of.all::<u32>());
        in_batches(length, |range| {
            for place in
                range.filter(|place| starts[*place] == 0 || starts.get(place + 1) == Some(&0))
            {
                if starts[place] == 1 {
                    (run, run_start) = (run + 1, place);
                }
                (listed[count], run_of[order[place] as usize]) = (place as u32, run);
                (count, longest) = (count + 1, longest.max(place + 1 - run_start));
            }
        })
        .await?;
        if count == 0 {
            return Ok(None);
        }
        let mut tied =
            (0..).zip(&*run_of).filter(|(_, run)| **run > 0).map(|(position, _)| position);
        let positions = Buffer::of_words(count, |_| tied.next().unwrap_or(0)).await?;
        let runs = Buffer::of_words(count, |at| run_of[positions.words()[at] as usize]).await?;
        Ok(Some(Tied {
            places: Buffer::owned(DType::U32, count, places),
            positions,
            runs,
            longest,
        }))
    }

    /// Takes in the outputs of a `groupBy` of the rows that tied.
    async fn refine(
        &mut self,
        runs: Vec<Buffer<'static>>,
        places: &[u32],
        positions: &[u32],
    ) -> Result<()> {
        let (order, sorted) = (self.order.all::<u32>(), runs[3].words());
        in_batches(places.len(), |range| {
            range.for_each(|at| order[places[at] as usize] = positions[sorted[at] as usize]);
        })
        .await?;
        self.mark(&cut_runs(&runs).await?.0, &|start| places[start as usize]).await
    }
}
