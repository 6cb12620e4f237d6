//! Hands a large call on the CPU to another instance of the module. WASM memory cannot shrink, but
//! that instance can be dropped while sorters and jobs live on.

use std::cell::RefCell;
use std::future::poll_fn;
use std::task::Poll;

use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;

use super::arguments::Call;
use super::host::next_turn;
use super::typed_array::TypedArray;
use super::value::{interned, message_of, property, record};
use crate::cpu::Stints;
use crate::data::Arrays;
use crate::error::{Error, Result};
use crate::ops::arguments::{Argument, Form};
use crate::ops::{Arguments, Value};
use crate::task::Signal;

/// A call that copies no more than this stays here.
pub(super) const MOST_BYTES_HERE: u64 = 1 << 20;
/// Within these bounds, large calls run side by side. Past them, only those of unlike sizes do.
const MOST_CALLS: usize = 4;
const MOST_BYTES: u64 = 256 << 20;

#[wasm_bindgen]
extern "C" {
    /// `Instances` of `js/instances.ts`.
    #[derive(Clone)]
    pub(super) type Instances;
    type Work;

    #[wasm_bindgen(method, catch)]
    fn begin(it: &Instances, name: &JsValue, given: &Array, fresh: bool) -> Result<Work, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn stint(work: &Work) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn end(work: &Work);
}

thread_local! {
    static INSTANCES: RefCell<Option<Instances>> = const { RefCell::new(None) };
    /// The large calls in order of arrival: their bytes, and whether they may run.
    static QUEUE: RefCell<Vec<(u64, Signal)>> = const { RefCell::new(Vec::new()) };
}

/// Says where large calls on the CPU go. Without that they stay in this instance.
#[wasm_bindgen(js_name = setInstances)]
pub fn set_instances(instances: JsValue) {
    INSTANCES.set(Some(instances.unchecked_into()));
}

/// A large call's place in the queue, and then its work.
struct Ticket(Signal, Option<Work>);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.1.as_ref().inspect(|work| work.end());
        QUEUE.with_borrow_mut(|queue| queue.retain(|(_, admitted)| *admitted != self.0));
        admit();
    }
}

fn admit() {
    let class = |bytes: u64| bytes.ilog2() / 2;
    let is_running = |(_, admitted): &&(u64, Signal)| admitted.outcome().is_some();
    QUEUE.with_borrow(|queue| {
        let mut running: Vec<_> = queue.iter().filter(is_running).map(|call| call.0).collect();
        // Nobody passes a call of about its own size, which could otherwise wait for ever.
        let mut waiting_classes = 0u64;
        for (bytes, admitted) in queue.iter().filter(|call| !is_running(call)) {
            let fits =
                running.len() < MOST_CALLS && running.iter().sum::<u64>() + bytes <= MOST_BYTES;
            let is_alone = running.iter().all(|other| class(*other) != class(*bytes));
            if waiting_classes >> class(*bytes) & 1 == 0 && (fits || is_alone) {
                running.push(*bytes);
                admitted.settle(Ok(()));
            } else {
                waiting_classes |= 1 << class(*bytes);
            }
        }
    });
}

impl Call {
    pub(super) async fn start_apart(&mut self) -> Stints<'_> {
        let mut ticket = Ticket(Signal::default(), None);
        let has_company = QUEUE.with_borrow_mut(|queue| {
            queue.push((self.request.copied_bytes(), ticket.0.clone()));
            queue.len() > 1
        });
        admit();
        ticket.0.wait().await.ok();
        // Its first slice would otherwise follow another call's, in one long task.
        if has_company {
            next_turn().await;
        }
        Box::pin(async move {
            ticket.1 = self.hand_over()?;
            let Some(work) = &ticket.1 else {
                return self.request.run_on_cpu(&mut self.arrays).await;
            };
            poll_fn(|_| match work.stint() {
                Ok(result) if result.is_undefined() => Poll::Pending,
                outcome => Poll::Ready(outcome.map(drop).map_err(error_of)),
            })
            .await
        })
    }

    /// `None` if there is no other instance to be had, as where address space is short.
    fn hand_over(&mut self) -> Result<Option<Work>> {
        let Some(instances) = INSTANCES.with_borrow(Clone::clone) else { return Ok(None) };
        self.arrays.open_outputs()?;
        let fix = |arrays: &[TypedArray]| {
            arrays.iter().map(TypedArray::fixed).collect::<Result<Vec<_>>>()
        };
        let inputs = &mut fix(&self.arrays.inputs)?.into_iter();
        let (signature, given) = (self.signature, Array::new());
        for (_, operand) in restate(&mut signature.operands.iter(), &self.arguments, inputs) {
            given.push(&operand);
        }
        let mut options = restate(&mut signature.sync_options(), &self.arguments, inputs);
        options.push(("out", self.arrays.shaped(fix(&self.arrays.outputs)?)));
        given.push(&record(&options));
        let work = instances.begin(&interned(signature.name), &given, self.arrays.are_fresh);
        Ok(Some(work.map_err(error_of)?).filter(|work| !work.is_undefined()))
    }
}

/// Arguments as they were read, for the caller may have changed its own objects since.
fn restate(
    wanted: &mut dyn Iterator<Item = &Argument>,
    arguments: &Arguments,
    arrays: &mut std::vec::IntoIter<JsValue>,
) -> Vec<(&'static str, JsValue)> {
    let mut fields = Vec::new();
    for &Argument { name, form, .. } in wanted {
        let value = match (arguments.get(name), form) {
            (Some(Value::Flag(flag)), _) => (*flag).into(),
            (Some(Value::Number(number)), _) => (*number).into(),
            (Some(Value::Numbers(numbers)), _) => Float64Array::from(&numbers[..]).into(),
            (Some(Value::Choice(at)), Form::Choice(names)) => interned(names[*at]),
            (Some(Value::Array(_)), _) => arrays.next().unwrap_or_default(),
            (Some(Value::Records(records)), Form::Records(fields)) => {
                let each = |it| record(&restate(&mut fields.iter(), it, arrays));
                records.iter().map(each).collect::<Array>().into()
            }
            _ => continue,
        };
        fields.push((name, value));
    }
    fields
}

/// The arguments were valid, so an array has been detached, or else memory ran out.
fn error_of(thrown: JsValue) -> Error {
    let is_detached = property(&thrown, "name").is_ok_and(|name| name == interned("TypeError"));
    let message = message_of(&thrown);
    if is_detached { Error::InvalidArgument(message) } else { Error::OutOfMemory(message) }
}
