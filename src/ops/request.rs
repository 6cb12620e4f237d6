//! What every operation provides, and a request: an operation with its rows. One is always valid.

use std::sync::Arc;

use wgsort_core::ops::OnCpu;

use super::arguments::{Argument, Arguments, Form, Use};
use super::call::{ColumnCall, Found};
use crate::cpu;
use crate::data::{Content, DType, Encoding, Input, Output, Rows};
use crate::error::{Error, Failure, Result};
use crate::plan::{Plan, Profile, Slot, Written};
use crate::primitives;
use crate::task::Task;

/// An operation with its arguments checked, but for its rows.
pub(super) trait Operation: MaybeOnGpu + Send + Sync {
    /// In the order of its signature. The offsets or the count of its rows follow these.
    fn inputs(&self, rows: Rows) -> Vec<Input>;

    fn outputs(&self, rows: Rows) -> Vec<Output>;

    fn cost(&self) -> Cost;

    /// The operation for a calibration on these rows, which are half of the last, if it must change.
    fn shrunk(&self, _rows: Rows) -> Option<Arc<dyn Operation>> {
        None
    }

    /// Whether it had rather read its first input piece by piece than have a copy of it.
    fn streams(&self, _rows: Rows) -> bool {
        false
    }

    fn run_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a>;
}

/// An operation's steps on the GPU.
pub(super) trait OnGpu {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()>;

    /// For one that can be a job: steps that show its stages, as indices in the one output.
    fn trace(&self, _plan: &mut Plan, _rows: Rows) {}
}

/// The only way to those steps, so that the linker can leave them out of `wgsort/sync`.
pub(super) trait MaybeOnGpu {
    fn on_gpu(&self) -> Option<&dyn OnGpu>;
}

impl<T: OnGpu> MaybeOnGpu for T {
    fn on_gpu(&self) -> Option<&dyn OnGpu> {
        if cfg!(all(target_family = "wasm", feature = "js-sync")) { None } else { Some(self) }
    }
}

/// Work on the CPU, unless it lacks the memory to start.
pub(super) type Started<'a> = Result<cpu::Resumable<'a>, Failure>;

/// What besides its rows and its size decides the time of a call.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cost {
    pub key_bytes: u32,
    pub compared_bytes: u32,
    /// The way in which the operation goes about it.
    pub method: &'static str,
    /// Any other amount that matters, coarse enough for similar calls to share it.
    pub scale: u32,
}

impl Cost {
    pub(super) fn new(encoding: &Encoding, method: &'static str, scale: u32) -> Self {
        let compared_bytes = encoding.code_bits().div_ceil(8);
        Self { key_bytes: encoding.dtype.bytes(), compared_bytes, method, scale }
    }

    /// The same for all amounts within a factor of eight.
    pub fn coarse(amount: u32) -> u32 {
        amount.max(1).ilog2() / 3
    }
}

pub(super) type Checked = Result<(Arc<dyn Operation>, Rows)>;

/// How an operation is called.
pub(crate) struct Signature {
    pub name: &'static str,
    /// What a call takes before its options. A spec has the numbers among them as fields.
    pub operands: &'static [Argument],
    pub(super) options: &'static [&'static [Argument]],
    /// What to do about options that it does not take, where that is not just to leave them out.
    pub(super) hints: &'static [(&'static [&'static str], &'static str)],
    #[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
    pub is_job: bool,
    pub(super) check: fn(&Arguments) -> Checked,
    /// Makes the call on columns of any kind, given the rows that its arguments make.
    pub(super) on_columns: OnColumns,
}

pub(super) type OnColumns = for<'a> fn(&'a ColumnCall<'a>, Rows) -> Task<'a, Found<'a>>;

impl Signature {
    /// The fields of its options or of its spec.
    pub fn fields(&self, usage: Use) -> impl Iterator<Item = &'static Argument> {
        let is_field = move |it: &&Argument| usage != Use::Call && matches!(it.form, Form::Number);
        let options = self.options.iter().copied().flatten();
        let options = options.filter(move |option| option.uses.contains(&usage));
        options.chain(self.operands.iter().filter(is_field))
    }

    pub fn request(&'static self, arguments: &Arguments) -> Result<Request> {
        let takes = |name| {
            self.operands.iter().chain(self.fields(arguments.usage)).any(|it| it.field == name)
        };
        if let Some(name) = arguments.names().find(|name| !takes(*name)) {
            return Err(self.misapplied(name, arguments.usage));
        }
        let (operation, rows) = (self.check)(arguments)?;
        Ok(Request::new(self.name, operation, rows))
    }

    /// The error for an option that belongs elsewhere.
    pub fn misapplied(&self, name: &str, usage: Use) -> Error {
        let own = self.hints.iter().find(|(names, _)| names.contains(&name));
        let hint = match (name, usage) {
            ("offsets", Use::Spec) => "give segments here, and the offsets to encode",
            ("cull", _) => "only a job for one of the four sorts can cull",
            ("segments", Use::Trace) => "a trace takes offsets alone",
            _ => own.map_or("leave it out", |(_, hint)| hint),
        };
        let (place, call) = (if usage == Use::Call { "" } else { "a spec for " }, self.name);
        Error::InvalidArgument(format!("the option {name} does not apply to {place}{call}: {hint}"))
    }
}

#[derive(Clone)]
pub(crate) struct Request {
    pub name: &'static str,
    pub rows: Rows,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    operation: Arc<dyn Operation>,
}

impl Request {
    fn new(name: &'static str, operation: Arc<dyn Operation>, rows: Rows) -> Self {
        let mut inputs = operation.inputs(rows);
        let words =
            |name, length, content| Input { content, ..Input::new(name, DType::U32, length) };
        inputs.extend(match rows {
            Rows::Dense { .. } => None,
            Rows::Ragged { rows, total } => {
                Some(words("offsets", rows + 1, Content::Offsets { total }))
            }
            Rows::Counted { .. } => Some(words("count", 1, Content::Count)),
        });
        Self { name, rows, inputs, outputs: operation.outputs(rows), operation }
    }

    /// For one flat row: the same with its length read on the GPU.
    pub fn counted(&self) -> Option<Self> {
        let Rows::Dense { outer: 1, length, inner: 1 } = self.rows else { return None };
        Some(Self::new(self.name, self.operation.clone(), Rows::Counted { capacity: length }))
    }

    /// The same kind of request, on about half the data.
    pub fn halved(&self) -> Self {
        let rows = self.rows.halved();
        Self::new(self.name, self.operation.shrunk(rows).unwrap_or(self.operation.clone()), rows)
    }

    pub fn is_empty(&self) -> bool {
        let is_empty = |output: &Output| output.array.length == 0;
        // With no keys, a count and its cut outputs are the zeros that they start as.
        self.outputs.iter().all(is_empty) || self.outputs.iter().any(|it| it.is_cut && is_empty(it))
    }

    /// The bytes that it reads and writes.
    pub fn bytes(&self) -> u64 {
        let inputs = self.inputs.iter().map(|input| input.array.bytes());
        inputs.chain(self.outputs.iter().map(|output| output.array.bytes())).sum()
    }

    pub fn has_kept_inputs(&self) -> bool {
        self.inputs.iter().any(|input| input.kept.is_some())
    }

    pub fn cost(&self) -> Cost {
        self.operation.cost()
    }

    pub(super) fn streams(&self) -> bool {
        self.operation.streams(self.rows)
    }

    /// The request must not be empty.
    pub(super) fn start_on_cpu<'a>(&'a self, arrays: OnCpu<'a, '_>) -> Started<'a> {
        self.operation.run_on_cpu(arrays)
    }

    pub fn plan(&self, profile: Profile) -> Result<Plan> {
        let written = |it: &Output| Written {
            bytes: it.array.bytes(),
            replaces: it.replaces,
            is_cut: it.is_cut,
        };
        let mut plan = self.start_plan(profile, self.outputs.iter().map(written).collect());
        if let Some(operation) = self.operation.on_gpu().filter(|_| !self.is_empty()) {
            if let Rows::Counted { capacity } = self.rows {
                primitives::rows::read_count(&mut plan, self.last_input(), capacity);
            }
            operation.plan(&mut plan, self.rows)?;
        }
        Ok(plan)
    }

    /// A plan that shows its stages. It reads only keys and offsets.
    pub fn trace(&self, profile: Profile) -> Plan {
        let indices = Written::new(self.stage().array.bytes());
        let mut plan = self.start_plan(profile, vec![indices]);
        if let Some(operation) = self.operation.on_gpu().filter(|_| self.rows.total() > 0) {
            operation.trace(&mut plan, self.rows);
        }
        plan
    }

    /// The one output of a trace.
    pub fn stage(&self) -> Output {
        Output::new("indices", DType::U32, self.rows.total().into())
    }

    fn start_plan(&self, profile: Profile, outputs: Vec<Written>) -> Plan {
        let mut plan = Plan::new(profile);
        plan.inputs = self.inputs.iter().map(|input| input.array.bytes()).collect();
        (plan.outputs, plan.offsets) = (outputs, self.rows.is_ragged().then(|| self.last_input()));
        plan
    }

    fn last_input(&self) -> Slot {
        Slot::Input(self.inputs.len() - 1)
    }
}
