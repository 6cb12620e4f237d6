//! Orders the rows of a table by several columns, or finds one page of that order.

use std::ops::Range;
use std::sync::Arc;

use super::arguments::{Argument, Arguments, BACKEND, Form, whole};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use super::table::{COLUMNS, ON_A_COLUMN, ROW_NUMBERS, Table};
use crate::cpu::{Orderer, Pace, Stints};
use crate::data::{DType, Input, Output, Rows};
use crate::error::{Number, Result, refuse};
use crate::plan::{Plan, Slot};

pub(super) static ARGSORT_BY: Signature = Signature {
    name: "argsortBy",
    operands: &[COLUMNS],
    options: &[
        &[BACKEND, ROW_NUMBERS],
        &[Argument::new("skip", Form::Number), Argument::new("limit", Form::Number)],
    ],
    hints: ON_A_COLUMN,
    is_job: false,
    check,
};

struct ArgsortBy {
    table: Table,
    /// The places of the order that are wanted, unless that is all.
    page: Option<Range<u32>>,
}

fn check(arguments: &Arguments) -> Checked {
    let (table, rows) = Table::new(arguments)?;
    let count = |name, default: f64| match arguments.number(name) {
        Some(value) if value != default && whole(name, value, 0.0, f64::MAX).is_err() => {
            refuse!(
                OutOfRange,
                "{name} is {}, but must be a whole number, 0 or more",
                Number(value)
            )
        }
        value => Ok(value.unwrap_or(default)),
    };
    let (skip, limit) = (count("skip", 0.0)?, count("limit", f64::INFINITY)?);
    let page = (skip as u32).min(rows.total())..((skip + limit) as u32).min(rows.total());
    let page = Some(page).filter(|page| *page != (0..rows.total()));
    Ok((Arc::new(ArgsortBy { table, page }), rows))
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

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Stints<'a>> {
        let (columns, row_numbers) = self.table.on_cpu(arrays.inputs);
        let Range { start, end } = self.page.clone().unwrap_or(0..rows.total());
        let (places, out) = (start as usize..end as usize, &mut *arrays.outputs[0]);
        let mut orderer = Orderer::only_for(places.clone());
        Ok(Pace::stints(move |pace| {
            let order = orderer.sort(&columns, row_numbers, rows.total() as usize, pace)?;
            order.at_places(places.clone()).write_rows(row_numbers, out, pace)
        }))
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
