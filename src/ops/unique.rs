//! The distinct keys: a `groupBy` of one column that needs no order of the rows.

use std::sync::Arc;

use super::arguments::{Arguments, BACKEND, COLLATOR, NULLS, ROW_NUMBERS, VALIDITY};
use super::group_by::{plan_runs, run_outputs};
use super::keys::{self, DESCENDING, DTYPE, KEYS, Keys, NAN, NOT_LARGEST, ZEROS};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use super::table::Table;
use crate::cpu::{Orderer, Pace, SortColumn, Steps, Tally};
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Steps<'a>> {
        let (OnCpu { inputs, outputs, .. }, length) = (arrays, rows.total() as usize);
        let column = [SortColumn { encoding: self.0, keys: inputs[0], validity: None }];
        let (mut tally, mut orderer) = (Tally::default(), Orderer::default());
        Ok(Pace::steps(move |pace| {
            let Some((firsts, counts)) = tally.count(self.0, inputs[0], length, pace)? else {
                return orderer
                    .find_runs(&column, None, length, pace)?
                    .write_bounds(None, outputs, pace);
            };
            let order = orderer.sort(&column, Some(firsts), firsts.len(), pace)?;
            order.write_rows(Some(firsts), outputs[2], pace)?;
            let (offsets, mut end) = (outputs[1].as_chunks_mut().0, 0u32);
            for (at, offset) in offsets[..=counts.len()].iter_mut().enumerate() {
                *offset = end.to_ne_bytes();
                end += if at < counts.len() { counts[order.at(at)] } else { 0 };
            }
            outputs[0].copy_from_slice(&(counts.len() as u32).to_ne_bytes());
            Ok(())
        }))
    }
}

impl OnGpu for Unique {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let order = plan.words(rows.total().into());
        plan_runs(plan, &Table::of_one_column(self.0, rows.total()), rows, order);
        Ok(())
    }
}
