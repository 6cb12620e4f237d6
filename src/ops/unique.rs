//! The distinct keys: a `groupBy` of one column that needs no order of the rows.

use std::sync::Arc;

use super::arguments::*;
use super::call::{ColumnCall, Found, rows_at};
use super::group_by::{cut_runs, find_runs_on_cpu, plan_runs, run_outputs};
use super::keys::{Layout, NOT_LARGEST, ORDER};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use super::table::Table;
use crate::columns::Buffer;
use crate::cpu::Resumable;
use crate::data::{Encoding, Input, Output, Rows};
use crate::error::Result;
use crate::plan::Plan;

pub(crate) static UNIQUE: Signature = Signature {
    name: "unique",
    operands: &[KEYS],
    options: &[ORDER, &[VALIDITY, ROWS, BACKEND, SIGNAL]],
    hints: NOT_LARGEST,
    is_job: false,
    check,
    on_columns: |call, _| Box::pin(on_columns(call)),
};

struct Unique(Encoding);

pub(super) fn check(arguments: &Arguments) -> Checked {
    let Layout { dtype, rows, .. } = Layout::new(arguments)?;
    Ok((Arc::new(Unique(Encoding::new(dtype, arguments.order()))), rows))
}

/// Gives each distinct key's count and first row.
async fn on_columns<'a>(call: &'a ColumnCall<'a>) -> Found<'a> {
    let rows = call.rows().await?;
    // Few distinct keys are counted as quickly at any width.
    let keys = call.keys(0, rows.as_ref(), call.arguments.order(), false).await?;
    let (offsets, firsts) =
        cut_runs(&call.run_plain(&call.on_keys(&UNIQUE, &keys).await?).await?).await?;
    let offsets = offsets.load().await?;
    let offsets = offsets.words();
    let counts = Buffer::of_words(firsts.length, |at| offsets[at + 1] - offsets[at]).await?;
    drop(keys);
    Ok(vec![counts, rows_at(rows.as_ref(), firsts).await?])
}

impl Unique {
    fn table(&self, rows: Rows) -> Table {
        Table::of_one_column(self.0, rows.total())
    }
}

impl Operation for Unique {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        vec![Input::new("keys", self.0.dtype, rows.total())]
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        run_outputs(rows)
    }

    fn cost(&self) -> Cost {
        Cost::new(&self.0, "", 0)
    }

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Resumable<'a>> {
        Ok(find_runs_on_cpu(&self.table(rows), rows, arrays))
    }
}

impl OnGpu for Unique {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let order = plan.words(rows.total().into());
        plan_runs(plan, &self.table(rows), rows, order);
        Ok(())
    }
}
