//! The runs of a table's rows that tie in every column. Each has its bounds and its first row.

use std::sync::Arc;

use super::arguments::{Arguments, BACKEND};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use super::table::{COLUMNS, ON_A_COLUMN, ROW_NUMBERS, Table};
use crate::cpu::{Orderer, Pace, Stints, Tally};
use crate::data::{DType, Input, Output, Rows};
use crate::error::Result;
use crate::plan::{Plan, Slot};
use crate::primitives::gather::Gather;
use crate::primitives::scan::scan;

pub(super) static GROUP_BY: Signature = Signature {
    name: "groupBy",
    operands: &[COLUMNS],
    options: &[&[BACKEND, ROW_NUMBERS]],
    hints: ON_A_COLUMN,
    is_job: false,
    check,
};

struct GroupBy(Table);

fn check(arguments: &Arguments) -> Checked {
    let (table, rows) = Table::new(arguments)?;
    Ok((Arc::new(GroupBy(table)), rows))
}

/// How many runs there are, their bounds, and the first row of each.
pub(super) fn run_outputs(rows: Rows) -> Vec<Output> {
    let cut = |name, more| Output {
        is_cut: true,
        ..Output::new(name, DType::U32, u64::from(rows.total() + more))
    };
    vec![Output::new("count", DType::U32, 1), cut("offsets", 1), cut("firsts", 0)]
}

/// Writes those outputs, and the order of the rows to a fourth if there is one.
pub(super) fn find_runs_on_cpu<'a>(table: &Table, rows: Rows, arrays: OnCpu<'a, '_>) -> Stints<'a> {
    let ((columns, row_numbers), outputs) = (table.on_cpu(arrays.inputs), arrays.outputs);
    let (mut tally, mut orderer, length) =
        (Tally::default(), Orderer::default(), rows.total() as usize);
    Pace::stints(move |pace| {
        if let ([column], None) = (&columns[..], row_numbers)
            && column.validity.is_none()
            && tally.find_runs(*column, length, outputs, pace)?
        {
            return Ok(());
        }
        let runs = orderer.find_runs(&columns, row_numbers, length, pace)?;
        if let Some(rows) = outputs.get_mut(3) {
            runs.order.write_rows(row_numbers, rows, pace)?;
        }
        runs.write_bounds(row_numbers, outputs, pace)
    })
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Stints<'a>> {
        Ok(find_runs_on_cpu(&self.0, rows, arrays))
    }
}

impl OnGpu for GroupBy {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        plan_runs(plan, &self.0, rows, Slot::Output(3));
        Ok(())
    }
}
