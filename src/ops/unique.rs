//! The distinct keys: a `groupBy` of one column that needs no order of the rows.

use std::sync::Arc;

use super::arguments::{Arguments, BACKEND, COLLATOR, NULLS, ROW_NUMBERS, VALIDITY};
use super::group_by::{find_runs_on_cpu, plan_runs, run_outputs};
use super::keys::{self, DESCENDING, DTYPE, KEYS, Keys, NAN, NOT_LARGEST, ZEROS};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use super::table::Table;
use crate::cpu::Stints;
use crate::data::{Encoding, Input, Output, Rows};
use crate::error::Result;
use crate::plan::Plan;

pub(super) static UNIQUE: Signature = Signature {
    name: "unique",
    operands: &[KEYS],
    options: &[&[DESCENDING, NAN, ZEROS, DTYPE, BACKEND, VALIDITY, NULLS, COLLATOR, ROW_NUMBERS]],
    hints: NOT_LARGEST,
    is_job: false,
    check,
};

struct Unique(Encoding);

fn check(arguments: &Arguments) -> Checked {
    let Keys { dtype, rows, .. } = Keys::new(arguments)?;
    Ok((Arc::new(Unique(Encoding::new(dtype, keys::order(arguments)))), rows))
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Stints<'a>> {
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
