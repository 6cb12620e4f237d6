//! The four sorts, which differ in what they put out.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, Beside, OnCpu};

use super::arguments::*;
use super::arrange::arrange;
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout, NOT_LARGEST, ORDER};
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use crate::data::{Choice, DType, Encoding, Input, Output, Rows, check_same_length};
use crate::error::{Result, refuse};
use crate::plan::{Plan, Slot};
use crate::primitives::gather::{self, Gather};
use crate::primitives::sort::{self, Algorithm, Culling};
use crate::primitives::{Pair, Payload, Source, fill};

const OWN: &[Argument] = &[KEY_BITS, CULL, ALGORITHM];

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

struct Sort {
    encoding: Encoding,
    gives_keys: bool,
    beside: Beside,
    algorithm: Algorithm,
    /// Only jobs do, so the CPU never has to.
    culls: bool,
}

fn check(arguments: &Arguments, gives_keys: bool, beside: Beside) -> Checked {
    let Layout { dtype, rows, .. } = Layout::new(arguments)?;
    arguments.check_key_bits(dtype)?;
    if let Some((values, keys)) = arguments.values.zip(arguments.keys) {
        check_same_length("values", values.length, "keys", keys.length)?;
    }
    let (encoding, algorithm) =
        (Encoding::new(dtype, arguments.order()), arguments.algorithm.unwrap_or_default());
    let culls = arguments.cull.unwrap_or(false);
    if culls {
        check_culling(dtype, rows)?;
    }
    Ok((Arc::new(Sort { encoding, gives_keys, beside, algorithm, culls }), rows))
}

fn check_culling(dtype: DType, rows: Rows) -> Result<()> {
    if !matches!(dtype, DType::F32 | DType::U32) {
        let dtype = dtype.name();
        refuse!(InvalidArgument, "dtype is '{dtype}', but with cull must be 'f32' or 'u32'");
    }
    if rows.is_ragged() {
        refuse!(InvalidArgument, "cull and segments are both given, but cull needs one flat row");
    }
    let count = rows.count();
    if count != 1 {
        refuse!(InvalidArgument, "shape has {count} rows, but with cull must be one flat row");
    }
    Ok(())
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
        let mut outputs = match self.beside {
            Beside::Nothing => vec![keys],
            Beside::Indices if self.gives_keys => vec![Output { field: "values", ..keys }, indices],
            Beside::Indices => vec![indices],
            Beside::Values(dtype) => vec![keys, output("values", dtype, Some(1))],
        };
        outputs.extend(self.culls.then(|| Output::new(Output::VISIBLE, DType::U32, 1)));
        outputs
    }

    fn cost(&self) -> Cost {
        let value_bytes = if let Beside::Values(dtype) = self.beside { dtype.bytes() } else { 0 };
        Cost::new(&self.encoding, self.algorithm.name(), value_bytes)
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::sort(arrays, self.encoding, self.gives_keys, self.beside)
    }
}

impl OnGpu for Sort {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (values, last) = (Slot::Input(1), Slot::Output(self.gives_keys.into()));
        // Values of other widths stay behind, and their addresses fetch them afterwards.
        let (payload, fetched_bits) = match self.beside {
            Beside::Nothing => (Payload::None, None),
            Beside::Indices => (Payload::Indices, None),
            Beside::Values(dtype) if dtype.bits() == 32 => (Payload::Values(values), None),
            Beside::Values(dtype) => (Payload::Indices, Some(dtype.bits())),
        };
        let source = Source::packed(KEYS_SLOT, self.encoding, payload);
        let visible = Slot::Output(plan.outputs.len() - 1);
        let culling = self.culls.then(|| Culling { length: plan.words(1), visible });
        let sorted_keys = self.gives_keys.then_some(Slot::Output(0));
        gather::packing_keys(plan, source, rows, sorted_keys, &mut |plan, keys| {
            let sort = |plan: &mut Plan, payload, to| {
                let (source, target) = (Source { payload, ..source }, Pair { keys, payload: to });
                plan.scoped(|plan| match culling {
                    Some(culling) => sort::sort_visible(plan, rows, source, target, culling),
                    None => sort::sort(plan, rows, source, target, self.algorithm),
                });
            };
            let Some(bits) = fetched_bits else {
                return sort(plan, source.payload, source.has_payload().then_some(last));
            };
            let addresses = plan.words(rows.total().into());
            fill::addresses(plan, addresses, rows.total());
            sort(plan, Payload::Values(addresses), Some(addresses));
            let rows = if self.culls { Rows::Counted { capacity: rows.total() } } else { rows };
            Gather::new(Some(values), bits, Some(addresses)).in_place(plan, rows, last);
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
