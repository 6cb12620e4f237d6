//! Orders the rows of a table by several columns, or finds one page of that order.

use std::ops::Range;
use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::call::{ColumnCall, Found, rows_at};
use super::ordering::Ordered;
use super::page::Page;
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use super::table::{ON_A_COLUMN, Table};
use crate::columns::Buffer;
use crate::data::{DType, Input, Output, Rows};
use crate::error::Result;
use crate::plan::{Plan, Slot};

pub(crate) static ARGSORT_BY: Signature = Signature {
    name: "argsortBy",
    operands: &[COLUMNS],
    options: &[&[BACKEND, ROWS, SKIP, LIMIT, SIGNAL, OUT]],
    hints: ON_A_COLUMN,
    is_job: false,
    check,
    on_columns: |call, rows| Box::pin(on_columns(call, rows)),
};

/// The same for JavaScript's objects, whose keys are its columns.
pub(crate) static SORT_BY: Signature = Signature {
    name: "sortBy",
    operands: &[BY],
    options: &[&[BACKEND, ROWS, SKIP, LIMIT, SIGNAL]],
    hints: &[(
        &["descending", "nulls", "collator"],
        "put it on a key, as in { key, descending: true }",
    )],
    ..ARGSORT_BY
};

struct ArgsortBy {
    table: Table,
    /// The places of the order that are wanted, unless that is all.
    page: Option<Range<u32>>,
}

fn places_of(arguments: &Arguments, length: u32) -> Result<Range<u32>> {
    let skip = whole("skip", arguments.skip.or(Some(0.0)), 0.0, f64::INFINITY)?;
    let limit = arguments.limit.filter(|limit| *limit != f64::INFINITY).or(Some(length.into()));
    let end = skip + whole("limit", limit, 0.0, f64::INFINITY)?;
    Ok((skip as u32).min(length)..(end as u32).min(length))
}

fn check(arguments: &Arguments) -> Checked {
    let (table, rows) = Table::new(arguments)?;
    let page = Some(places_of(arguments, rows.total())?).filter(|page| *page != (0..rows.total()));
    Ok((Arc::new(ArgsortBy { table, page }), rows))
}

async fn on_columns<'a>(call: &'a ColumnCall<'a>, rows: Rows) -> Found<'a> {
    if let Some(found) = call.run_resident(&ARGSORT_BY).await? {
        return Ok(found);
    }
    let Range { start, end } = places_of(&call.arguments, rows.total())?;
    order_of(call, call.rows().await?, start as usize..end as usize).await
}

/// Some places in the order of those rows, or else of all.
pub(super) async fn order_of<'a>(
    call: &'a ColumnCall<'a>,
    rows: Option<Buffer<'a>>,
    places: Range<usize>,
) -> Found<'a> {
    let Page { rows, places } = Page { rows, places }.narrowed(call).await?;
    let (skip, limit) = (Some(places.start as f64), Some(places.len() as f64));
    let arguments = Arguments { skip, limit, ..call.arguments.clone() };
    let order = match call.order(rows.as_ref(), &ARGSORT_BY, &arguments, true).await? {
        Ordered::InRounds(ties) => ties.into_order().slice(places).await?,
        at_once => at_once.into_order(),
    };
    Ok(vec![rows_at(rows.as_ref(), order).await?])
}

impl Operation for ArgsortBy {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        self.table.inputs(rows)
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        let length = self.page.as_ref().map_or(rows.total(), |page| page.end - page.start);
        vec![Output::new("indices", DType::U32, length.into())]
    }

    fn cost(&self) -> Cost {
        let whole = self.table.cost();
        if self.page.is_some() { Cost { method: "a page", ..whole } } else { whole }
    }

    fn shrunk(&self, _: Rows) -> Option<Arc<dyn Operation>> {
        let page = self.page.as_ref().map(|page| page.start / 2..page.end.div_ceil(2));
        Some(Arc::new(Self { table: self.table.halved(), page }))
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::order_table(arrays, &self.table.columns, self.page.clone())
    }
}

impl OnGpu for ArgsortBy {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let words = self.table.on_gpu(plan);
        match &self.page {
            Some(page) => words.page(plan, rows.total(), page.clone(), Slot::Output(0))?,
            None => words.order(plan, rows, Slot::Output(0)),
        }
        Ok(())
    }
}
