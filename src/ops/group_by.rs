//! The runs of a table's rows that tie in every column. Each has its bounds and its first row.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::call::{ColumnCall, Found, rows_at};
use super::ordering::Ordered;
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use super::table::{ON_A_COLUMN, Table};
use crate::columns::Buffer;
use crate::data::{DType, Input, Output, Rows};
use crate::error::Result;
use crate::plan::{Plan, Slot};
use crate::primitives::gather::Gather;
use crate::primitives::scan::scan;

pub(crate) static GROUP_BY: Signature = Signature {
    name: "groupBy",
    operands: &[COLUMNS],
    options: &[&[BACKEND, ROWS, SIGNAL]],
    hints: ON_A_COLUMN,
    is_job: false,
    check,
    on_columns: |call, _| Box::pin(on_columns(call)),
};

struct GroupBy(Table);

fn check(arguments: &Arguments) -> Checked {
    let (table, rows) = Table::new(arguments)?;
    Ok((Arc::new(GroupBy(table)), rows))
}

/// Gives the rows in order, the bounds of their runs, and each run's first row.
async fn on_columns<'a>(call: &'a ColumnCall<'a>) -> Found<'a> {
    let (rows, ordered) = match call.run_resident(&GROUP_BY).await? {
        Some(outputs) => (None, Ordered::AtOnce(outputs)),
        None => {
            let rows = call.rows().await?;
            let ordered = call.order(rows.as_ref(), &GROUP_BY, &call.arguments, true).await?;
            (rows, ordered)
        }
    };
    let (order, (offsets, firsts)) = match ordered {
        Ordered::AtOnce(outputs) => (outputs[3].clone(), cut_runs(&outputs).await?),
        Ordered::InRounds(ties) => {
            let (offsets, order) = (ties.offsets().await?, ties.into_order());
            let firsts = order.gather(Some(&offsets.words()[..offsets.length - 1])).await?;
            (order, (offsets, firsts))
        }
    };
    Ok(vec![rows_at(rows.as_ref(), order).await?, offsets, rows_at(rows.as_ref(), firsts).await?])
}

/// Of the outputs below, the bounds and the first rows that are in use.
pub(super) async fn cut_runs(
    outputs: &[Buffer<'static>],
) -> Result<(Buffer<'static>, Buffer<'static>)> {
    let count = outputs[0].load().await?.words()[0] as usize;
    Ok((outputs[1].cut(count + 1), outputs[2].cut(count)))
}

/// How many runs there are, their bounds, and the first row of each.
pub(super) fn run_outputs(rows: Rows) -> Vec<Output> {
    let cut = |name, more| Output {
        is_cut: true,
        ..Output::new(name, DType::U32, u64::from(rows.total() + more))
    };
    vec![Output::new("count", DType::U32, 1), cut("offsets", 1), cut("firsts", 0)]
}

/// Writes the rows in `order`, and then those outputs.
pub(super) fn plan_runs(plan: &mut Plan, table: &Table, rows: Rows, order: Slot) {
    let (words, length) = (table.on_gpu(plan), rows.total());
    words.order(plan, rows, order);
    let (marks, offsets) = (plan.words(length.into()), Slot::Output(1));
    words.mark_runs(plan, rows, order, marks);
    plan.scratch[0] = 4;
    scan(plan, marks, length, offsets, Some(Plan::ROW_LENGTH));
    Gather::new(Some(Plan::ROW_LENGTH), 32, None).to(plan, Rows::flat(1), Slot::Output(0));
    let runs = Rows::Counted { capacity: length };
    Gather::new(Some(order), 32, Some(offsets)).to(plan, runs, Slot::Output(2));
}

impl Operation for GroupBy {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        self.0.inputs(rows)
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        let mut outputs = run_outputs(rows);
        outputs.push(Output::new("rows", DType::U32, rows.total().into()));
        outputs
    }

    fn cost(&self) -> Cost {
        self.0.cost()
    }

    fn shrunk(&self, _: Rows) -> Option<Arc<dyn Operation>> {
        Some(Arc::new(Self(self.0.halved())))
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::find_runs(arrays, &self.0.columns)
    }
}

impl OnGpu for GroupBy {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        plan_runs(plan, &self.0, rows, Slot::Output(3));
        Ok(())
    }
}
