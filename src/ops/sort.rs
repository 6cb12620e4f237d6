//! The four sorts, which differ in what they put out.

use std::sync::Arc;

use super::arguments::*;
use super::arrange::arrange;
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout, NOT_LARGEST, ORDER};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use crate::cpu::{Counter, KeySorter, Orderer, Resumable, RowWalk, SortColumn};
use crate::data::{Choice, DType, Encoding, Input, Output, Rows, check_same_length};
use crate::error::Result;
use crate::plan::{Plan, Slot};
use crate::primitives::gather::{self, Gather};
use crate::primitives::sort::{self, Algorithm};
use crate::primitives::{Pair, Payload, Source, fill};

const OWN: &[Argument] = &[KEY_BITS, ALGORITHM];

pub(crate) static SORT: Signature = Signature {
    name: "sort",
    operands: &[KEYS],
    options: &[LAYOUT, ORDER, OWN, EXECUTION],
    hints: NOT_LARGEST,
    is_job: true,
    check: |arguments| check(arguments, true, Beside::Nothing),
    on_columns: |call, _| Box::pin(arrange(call, &ARGSORT, true)),
};
pub(crate) static ARGSORT: Signature = Signature {
    name: "argsort",
    check: |arguments| check(arguments, false, Beside::Indices),
    on_columns: |call, _| Box::pin(arrange(call, &ARGSORT, false)),
    ..SORT
};
pub(crate) static SORT_WITH_INDICES: Signature = Signature {
    name: "sortWithIndices",
    check: |arguments| check(arguments, true, Beside::Indices),
    ..SORT
};
pub(crate) static SORT_BY_KEY: Signature = Signature {
    name: "sortByKey",
    operands: &[KEYS, VALUES],
    options: &[LAYOUT, ORDER, OWN, &[VALUE_DTYPE], EXECUTION],
    check: |arguments| {
        let dtype = arguments.values.map(|values| values.dtype).or(arguments.value_dtype);
        check(arguments, true, Beside::Values(dtype.unwrap_or(DType::U32)))
    },
    ..SORT
};

/// What a sort puts out after its keys.
#[derive(Clone, Copy, PartialEq)]
enum Beside {
    Nothing,
    Indices,
    Values(DType),
}

struct Sort {
    encoding: Encoding,
    gives_keys: bool,
    beside: Beside,
    algorithm: Algorithm,
}

fn check(arguments: &Arguments, gives_keys: bool, beside: Beside) -> Checked {
    let Layout { dtype, rows, .. } = Layout::new(arguments)?;
    arguments.check_key_bits(dtype)?;
    if let Some((values, keys)) = arguments.values.zip(arguments.keys) {
        check_same_length("values", values.length, "keys", keys.length)?;
    }
    let (encoding, algorithm) =
        (Encoding::new(dtype, arguments.order()), arguments.algorithm.unwrap_or_default());
    Ok((Arc::new(Sort { encoding, gives_keys, beside, algorithm }), rows))
}

impl Operation for Sort {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        let mut inputs = vec![Input::new("keys", self.encoding.dtype, rows.total())];
        if let Beside::Values(dtype) = self.beside {
            inputs.push(Input::new("values", dtype, rows.total()));
        }
        inputs
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        let output = |name, dtype, replaces| Output {
            replaces,
            ..Output::new(name, dtype, rows.total().into())
        };
        let keys = output("keys", self.encoding.dtype, Some(0));
        let indices = output("indices", DType::U32, None);
        match self.beside {
            Beside::Nothing => vec![keys],
            Beside::Indices if self.gives_keys => vec![Output { field: "values", ..keys }, indices],
            Beside::Indices => vec![indices],
            Beside::Values(dtype) => vec![keys, output("values", dtype, Some(1))],
        }
    }

    fn cost(&self) -> Cost {
        let value_bytes = if let Beside::Values(dtype) = self.beside { dtype.bytes() } else { 0 };
        Cost::new(&self.encoding, self.algorithm.name(), value_bytes)
    }

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Resumable<'a>> {
        let (encoding, mut sorter, mut orderer) =
            (self.encoding, KeySorter::new(self.encoding), Orderer::default());
        let (indices_alone, mut counter) = (!self.gives_keys, Counter::default());
        let keys_alone = self.beside == Beside::Nothing && KeySorter::suits(encoding);
        Ok(RowWalk::new(rows, arrays.inputs, arrays.outputs, None)?.each(move |row, pace| {
            let (keys, length) = (row.input(0), row.length);
            if keys_alone {
                return sorter.sort(keys, length, row.output(0), pace);
            }
            if indices_alone && Counter::suits(encoding, row.output(0)) {
                return counter.argsort(encoding, keys, row.output(0), pace);
            }
            let order = orderer.sort(&[SortColumn { encoding, keys }], None, length, pace)?;
            if self.gives_keys {
                order.gather(keys, encoding.dtype.bytes() as usize, row.output(0), pace)?;
            }
            match self.beside {
                Beside::Nothing => Ok(()),
                Beside::Indices => order.write_rows(None, row.output(self.gives_keys.into()), pace),
                Beside::Values(dtype) => {
                    order.gather(row.input(1), dtype.bytes() as usize, row.output(1), pace)
                }
            }
        }))
    }
}

impl OnGpu for Sort {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (values, last) = (Slot::Input(1), Slot::Output(self.gives_keys.into()));
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        let sorted_keys = self.gives_keys.then_some(Slot::Output(0));
        gather::packing_keys(plan, source, rows, sorted_keys, &mut |plan, keys| {
            let sort = |plan: &mut Plan, payload, to| {
                let (source, target) = (Source { payload, ..source }, Pair { keys, payload: to });
                plan.scoped(|plan| sort::sort(plan, rows, source, target, self.algorithm));
            };
            match self.beside {
                Beside::Nothing => sort(plan, Payload::None, None),
                Beside::Indices => sort(plan, Payload::Indices, Some(last)),
                Beside::Values(dtype) if dtype.bits() == 32 => {
                    sort(plan, Payload::Values(values), Some(last))
                }
                // Values of other widths stay behind, and their addresses fetch them afterwards.
                Beside::Values(dtype) => {
                    let addresses = plan.words(rows.total().into());
                    fill::addresses(plan, addresses, rows.total());
                    sort(plan, Payload::Values(addresses), Some(addresses));
                    Gather::new(Some(values), dtype.bits(), Some(addresses))
                        .in_place(plan, rows, last);
                }
            }
        });
        Ok(())
    }

    fn trace(&self, plan: &mut Plan, rows: Rows) {
        sort::trace(
            plan,
            rows,
            Source::packed(KEYS_SLOT, self.encoding, Payload::Indices),
            self.algorithm,
        );
    }
}
