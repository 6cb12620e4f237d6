//! The distinct keys: a `groupBy` of one column that needs no order of the rows.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::call::{ColumnCall, Found, rows_at};
use super::group_by::{cut_runs, plan_runs, run_outputs};
use super::keys::{Layout, NOT_LARGEST, ORDER};
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use super::table::Table;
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
    let counts = offsets.differences().await?;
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

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::find_runs(arrays, std::slice::from_ref(&self.0))
    }
}

impl OnGpu for Unique {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let order = plan.words(rows.total().into());
        plan_runs(plan, &self.table(rows), rows, order);
        Ok(())
    }
}
