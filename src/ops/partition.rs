//! Splits each row around the key of one rank, into keys or into their indices.

use std::sync::Arc;

use wgsort_core::ops::{self as cpu_ops, OnCpu};

use super::arguments::*;
use super::arrange::arrange;
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout, NOT_LARGEST, ORDER};
use super::request::{Checked, Cost, OnGpu, Operation, Signature, Started};
use crate::data::{DType, Encoding, Input, MAX_ELEMENTS, Output, Rows};
use crate::error::Result;
use crate::plan::{Plan, Slot};
use crate::primitives::{Pair, Payload, Source, gather, select};

pub(crate) static PARTITION: Signature = Signature {
    name: "partition",
    operands: &[KEYS, KTH],
    options: &[LAYOUT, ORDER, EXECUTION],
    hints: NOT_LARGEST,
    is_job: true,
    check: |arguments| check(arguments, true),
    on_columns: |call, _| Box::pin(arrange(call, &ARGPARTITION, true)),
};
pub(crate) static ARGPARTITION: Signature = Signature {
    name: "argpartition",
    check: |arguments| check(arguments, false),
    on_columns: |call, _| Box::pin(arrange(call, &ARGPARTITION, false)),
    ..PARTITION
};

struct Partition {
    encoding: Encoding,
    /// From each row's end if negative.
    kth: i32,
    gives_keys: bool,
}

fn check(arguments: &Arguments, gives_keys: bool) -> Checked {
    let Layout { dtype, rows, axis_length } = Layout::new(arguments)?;
    // Ragged and empty rows take any position, and are left alone if they lack it.
    let length = axis_length.filter(|length| *length > 0.0).unwrap_or(f64::INFINITY);
    let most = f64::from(MAX_ELEMENTS + 1);
    let kth = whole("kth", arguments.kth, -length, length - 1.0)?.max(-most).min(most) as i32;
    let encoding = Encoding::new(dtype, arguments.order());
    Ok((Arc::new(Partition { encoding, kth, gives_keys }), rows))
}

impl Operation for Partition {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        vec![Input::new("keys", self.encoding.dtype, rows.total())]
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        let (name, dtype) =
            if self.gives_keys { ("keys", self.encoding.dtype) } else { ("indices", DType::U32) };
        vec![Output::new(name, dtype, rows.total().into())]
    }

    fn cost(&self) -> Cost {
        Cost::new(&self.encoding, "", 0)
    }

    fn shrunk(&self, rows: Rows) -> Option<Arc<dyn Operation>> {
        let kth = (rows.total() / rows.count().max(1) / 2).cast_signed();
        Some(Arc::new(Self { kth, ..*self }))
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        cpu_ops::partition(arrays, self.encoding, self.kth, self.gives_keys)
    }
}

impl OnGpu for Partition {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        let output = |wanted: bool| wanted.then_some(Slot::Output(0));
        gather::packing_keys(plan, source, rows, output(self.gives_keys), &mut |plan, keys| {
            let target = Pair { keys, payload: output(!self.gives_keys) };
            select::around(plan, rows, source, target, self.kth);
        });
        Ok(())
    }

    fn trace(&self, plan: &mut Plan, rows: Rows) {
        select::trace(
            plan,
            rows,
            Source::packed(KEYS_SLOT, self.encoding, Payload::None),
            self.kth,
        );
    }
}
