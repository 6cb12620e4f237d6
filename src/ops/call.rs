//! A call on columns of any kind. Its operation reads them into plain keys, has the engine work on those,
//! and turns what comes back into row numbers.

use std::sync::Arc;

use super::arguments::Arguments;
use super::plain::{PlainCall, Runner};
use super::request::{Request, Signature};
use crate::columns::{Buffer, Keys, Need, Ranks, Reader};
use crate::data::{Array, Content, Order, Zeros};
use crate::error::{Result, refuse};

/// What a call on columns gives: arrays of row numbers, ranks or quantiles, but never its keys.
pub(crate) type Found<'a> = Result<Vec<Buffer<'a>>>;

pub(crate) struct ColumnCall<'a> {
    pub signature: &'static Signature,
    pub arguments: Arguments,
    /// One for each of a table's columns, or else for each operand that is a column.
    pub readers: Vec<Box<dyn Reader + 'a>>,
    /// The contents of those options, or of `groups`.
    pub rows: Option<Buffer<'a>>,
    pub offsets: Option<Buffer<'a>>,
    /// The operands that are lists of row numbers.
    pub row_lists: Vec<Buffer<'a>>,
    /// Without one, all is done on the CPU.
    pub runner: Option<Box<dyn Runner + 'a>>,
}

impl ColumnCall<'_> {
    /// Checks all the arguments, and reads no column.
    pub fn check(&self) -> Result<Request> {
        let is_table = self.arguments.columns.is_some();
        for (at, reader) in self.readers.iter().enumerate().filter(|(at, _)| is_table || *at == 0) {
            let name = || if is_table { format!("columns[{at}]") } else { "keys".into() };
            for option in self.arguments_of(at).names() {
                if matches!(option, "dtype" | "keyBits") && !reader.is_typed() {
                    refuse!(InvalidArgument, "{option} is given, but {} is no typed array", name());
                }
                if matches!(option, "validity" | "collator") && reader.kept().is_some() {
                    let name = name();
                    refuse!(
                        InvalidArgument,
                        "{option} is given for {name}, which is kept: give it to keep instead"
                    );
                }
            }
        }
        self.signature.request(&self.arguments)
    }

    pub async fn run(&self) -> Found<'_> {
        let rows = self.check()?.rows;
        (self.signature.on_columns)(self, rows).await
    }

    /// Those that say how a column is read and ordered.
    pub(super) fn arguments_of(&self, column: usize) -> &Arguments {
        self.arguments.columns.as_ref().map_or(&self.arguments, |columns| &columns[column])
    }

    /// How many rows the columns have.
    pub(super) fn length(&self) -> usize {
        self.arguments_of(0).keys.map_or(0, |keys| keys.length as usize)
    }

    /// The rows that take part, loaded and checked, unless that is all.
    pub(super) async fn rows(&self) -> Result<Option<Buffer<'_>>> {
        let Some(rows) = &self.rows else { return Ok(None) };
        Ok(Some(rows.checked(Content::RowNumbers { below: self.length() as u32 }).await?))
    }

    /// A kept column's, if they serve. They stand for the whole of each key, with the zeros equal.
    pub(super) fn ranks(&self, column: usize) -> Option<&Ranks> {
        let Arguments { zeros, key_bits, dtype, .. } = self.arguments_of(column);
        let serve = *zeros != Some(Zeros::Signed) && key_bits.is_none() && dtype.is_none();
        self.readers[column].kept()?.ranks.as_ref().filter(|_| serve)
    }

    pub(super) fn is_costly(&self, column: usize) -> bool {
        self.readers[column].is_costly() && self.ranks(column).is_none()
    }

    /// Some rows of a column, or else all, as keys for this order. For `narrows`, see `Column::to_keys`.
    pub(super) async fn keys<'b>(
        &'b self,
        column: usize,
        rows: Option<&'b Buffer<'b>>,
        order: Order,
        narrows: bool,
    ) -> Result<Keys<'b>> {
        Ok(match self.ranks(column) {
            Some(ranks) => ranks.to_keys(rows, order).await?,
            None => {
                self.readers[column].read(rows, Need::Order).await?.to_keys(order, narrows).await?
            }
        })
    }

    /// This call on one column, made of another operation on these keys.
    pub(super) async fn on_keys<'b>(
        &'b self,
        signature: &'static Signature,
        keys: &Keys<'b>,
    ) -> Result<PlainCall<'b>> {
        let (mut arguments, mut inputs) =
            (self.arguments.for_keys(keys), vec![keys.buffer.clone()]);
        if let Some(offsets) = &self.offsets {
            arguments.offsets = Some(Array::of(offsets));
            inputs.push(offsets.load().await?);
        }
        PlainCall::new(signature, arguments, inputs)
    }

    /// The one run that is the call's own: on the caller's backend, and counted.
    pub(super) async fn run_plain(&self, call: &PlainCall<'_>) -> Found<'static> {
        match &self.runner {
            Some(runner) => runner.run(call).await,
            None => call.run_on_cpu().await,
        }
    }
}

impl Arguments {
    /// What is left of them once a column has been read into these keys.
    pub(super) fn for_keys(&self, keys: &Keys) -> Self {
        Self {
            keys: Some(Array::of(&keys.buffer)),
            dtype: Some(keys.buffer.dtype),
            nan: self.nan.map(|_| keys.order.nan),
            key_bits: self.key_bits.and(keys.order.key_bits.map(f64::from)),
            ..self.without_columns()
        }
    }

    /// The same for a table's columns, each with its own arguments.
    pub(super) fn for_table<'a>(&self, columns: impl Iterator<Item = &'a Keys<'a>>) -> Self {
        let record = |Keys { buffer, order, .. }: &Keys| Self {
            keys: Some(Array::of(buffer)),
            dtype: Some(buffer.dtype),
            descending: Some(order.descending),
            nan: Some(order.nan),
            zeros: Some(order.zeros),
            used_bits: order.key_bits.map(f64::from),
            ..Self::default()
        };
        Self { columns: Some(columns.map(record).collect::<Arc<_>>()), ..self.without_columns() }
    }

    fn without_columns(&self) -> Self {
        let [values, validity, rows, earlier_order, changed] = [None; 5];
        let [collator, signal, out] = [None; 3];
        Self {
            values,
            validity,
            rows,
            earlier_order,
            changed,
            collator,
            signal,
            out,
            groups: None,
            ..self.clone()
        }
    }
}

/// The row at each of these positions among `rows`.
pub(super) async fn rows_at<'a>(
    rows: Option<&Buffer<'a>>,
    positions: Buffer<'a>,
) -> Result<Buffer<'a>> {
    match rows {
        Some(rows) => Ok(rows.gather(Some(positions.load().await?.words())).await?),
        None => Ok(positions),
    }
}
