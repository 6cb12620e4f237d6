//! Orders the rows of a table by several columns. To the engine, the result is one flat row.

use std::sync::Arc;

use super::arguments::{Argument, Arguments, BACKEND, Form};
use super::keys::{self, DESCENDING, DTYPE, KEYS, NAN, ZEROS};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use crate::cpu::{Orderer, Pace, SortColumn, Steps};
use crate::data::{Content, DType, Encoding, Input, Nulls, Order, Output, Rows, check_same_length};
use crate::error::{Result, refuse};
use crate::plan::{Plan, Slot};
use crate::primitives::gather::Gather;
use crate::primitives::sort::{Algorithm, sort};
use crate::primitives::{Pair, Payload, Source};

const COLUMN: &[Argument] = &[
    KEYS,
    Argument::new("validity", Form::Array(Some(DType::U8))),
    DESCENDING,
    NAN,
    ZEROS,
    DTYPE,
    Argument::choice::<Nulls>("nulls"),
];

pub(super) static ARGSORT_BY: Signature = Signature {
    name: "argsortBy",
    operands: &[Argument::new("columns", Form::Records(COLUMN))],
    options: &[&[BACKEND, Argument::new("rows", Form::Array(Some(DType::U32)))]],
    hints: &[(&["descending", "nan", "zeros", "dtype"], "put it on a column")],
    is_job: false,
    check,
};

#[derive(Clone)]
struct ArgsortBy {
    columns: Vec<Column>,
    table_length: u32,
    /// Whether a last input lists the table's rows that take part.
    has_row_numbers: bool,
}

#[derive(Clone, Copy)]
struct Column {
    encoding: Encoding,
    /// Its keys' place among the inputs. Its validity follows them.
    input: usize,
    /// `None` for a column with no validity.
    nulls: Option<Nulls>,
}

fn check(arguments: &Arguments) -> Checked {
    let (mut columns, mut input, mut table_length) = (Vec::new(), 0, 0);
    for (at, column) in arguments.records("columns").unwrap_or_default().iter().enumerate() {
        let name = format!("columns[{at}]");
        let Some(keys) = column.array("keys") else {
            refuse!(InvalidArgument, "{name} has no keys")
        };
        if at == 0 {
            table_length = keys.checked_length(&name)?;
        }
        check_same_length(&name, keys.length, "columns[0]", table_length.into())?;
        let validity = column.array("validity");
        if let Some(validity) = validity {
            check_same_length(&format!("{name}.validity"), validity.length, &name, keys.length)?;
        }
        let dtype = keys::dtype_of(&format!("{name}.dtype"), keys, column)?;
        let nulls = validity.map(|_| column.choice("nulls").unwrap_or_default());
        columns.push(Column { encoding: Encoding::new(dtype, keys::order(column)), input, nulls });
        input += 1 + usize::from(nulls.is_some());
    }
    if columns.is_empty() {
        refuse!(OutOfRange, "columns is empty, but must have at least one column");
    }
    let row_numbers = arguments.array("rows");
    let length = row_numbers.map_or(Ok(table_length), |rows| rows.checked_length("rows"))?;
    let has_row_numbers = row_numbers.is_some();
    Ok((Arc::new(ArgsortBy { columns, table_length, has_row_numbers }), Rows::flat(length)))
}

impl Operation for ArgsortBy {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        let mut inputs = Vec::new();
        for column in &self.columns {
            inputs.push(Input::new("keys", column.encoding.dtype, self.table_length));
            inputs
                .extend(column.nulls.map(|_| Input::new("validity", DType::U8, self.table_length)));
        }
        if self.has_row_numbers {
            let content = Content::RowNumbers { below: self.table_length };
            inputs.push(Input { content, ..Input::new("rows", DType::U32, rows.total()) });
        }
        inputs
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        vec![Output::new("indices", DType::U32, rows.total().into())]
    }

    fn cost(&self) -> Cost {
        let method = if self.has_row_numbers { "some rows" } else { "all rows" };
        Cost::new(&self.columns[0].encoding, method, self.columns.len() as u32)
    }

    fn shrunk(&self, _: Rows) -> Option<Arc<dyn Operation>> {
        Some(Arc::new(Self { table_length: self.table_length.div_ceil(2), ..self.clone() }))
    }

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Steps<'a>> {
        let OnCpu { inputs, outputs, .. } = arrays;
        let column = |&Column { encoding, input, nulls }| SortColumn {
            encoding,
            keys: inputs[input],
            validity: nulls.map(|nulls| (inputs[input + 1], nulls)),
        };
        let columns: Vec<_> = self.columns.iter().map(column).collect();
        let row_numbers = inputs.last().filter(|_| self.has_row_numbers).map(|it| it.as_chunks().0);
        let (mut orderer, out) = (Orderer::default(), &mut *outputs[0]);
        Ok(Pace::steps(move |pace| {
            let order = orderer.sort(&columns, row_numbers, rows.total() as usize, pace)?;
            order.write_rows(row_numbers, out, pace)
        }))
    }
}

impl OnGpu for ArgsortBy {
    /// One stable sort a column, the last column first.
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let mut order = self.has_row_numbers.then(|| Slot::Input(plan.inputs.len() - 1));
        for &Column { encoding, input, nulls } in self.columns.iter().rev() {
            let validity = nulls.map(|_| Slot::Input(input + 1));
            // Nulls tie with each other, so they all become 0.
            let keys = Gather::new(Some(Slot::Input(input)), encoding.dtype.bits(), order);
            order = reorder(plan, rows, Gather { validity, ..keys }, encoding);
            if let Some(nulls) = nulls {
                let by_flag = Order { descending: nulls == Nulls::Last, ..Order::default() };
                let flags = Gather { as_flags: true, ..Gather::new(validity, 8, order) };
                order = reorder(plan, rows, flags, Encoding::new(DType::U8, by_flag));
            }
        }
        Ok(())
    }
}

/// Sorts the rows that `keys` has as its addresses, or else all rows. Returns their new order.
fn reorder(plan: &mut Plan, rows: Rows, keys: Gather, encoding: Encoding) -> Option<Slot> {
    let target = Pair { keys: None, payload: Some(Slot::Output(0)) };
    plan.scoped(|plan| {
        let as_they_are = keys.from.filter(|_| keys.addresses.or(keys.validity).is_none());
        let gathered = as_they_are.unwrap_or_else(|| keys.to_scratch(plan, rows));
        let payload = keys.addresses.map_or(Payload::Indices, Payload::Values);
        sort(plan, rows, Source::packed(gathered, encoding, payload), target, Algorithm::Auto);
    });
    target.payload
}
