//! Has the work on the CPU of a large call done in another instance of the module. WASM memory cannot
//! shrink, but that instance can be dropped while sorters and jobs live on.

use std::future::poll_fn;
use std::task::Poll;

use wasm_bindgen::prelude::*;

use super::arguments::{Call, restate};
use super::hooks::{Work, hooks};
use super::queue::Ticket;
use super::typed_array::TypedArray;
use super::value::{Thrown, interned};
use crate::error::{Error, Result};
use crate::gpu::Transfers;
use crate::ops::Request;
use crate::sorter::Caller;
use crate::task::{Resumable, Task};

/// A call that copies no more than this stays here.
const MOST_BYTES_HERE: u64 = 1 << 20;

/// A call that the sorter runs.
pub(super) struct Running {
    pub call: Call,
    /// The call on columns that it is part of, which has its inputs in its own memory already.
    pub origin: Option<Work>,
    /// What another instance threw, which is the call's real error.
    pub thrown: Option<JsValue>,
}

/// Work that was begun here, and so ends here.
struct HandedOver(Work);

impl Drop for HandedOver {
    fn drop(&mut self) {
        self.0.end();
    }
}

impl Caller for Running {
    fn arrays(&mut self) -> &mut dyn Transfers {
        &mut self.call.arrays
    }

    #[expect(clippy::async_yields_async, reason = "the caller resumes the work, batch by batch")]
    fn start_on_cpu<'a>(&'a mut self, request: &'a Request) -> Task<'a, Resumable<'a>> {
        Box::pin(async move {
            if let Some(origin) = self.origin.clone() {
                return Box::pin(async move { self.finish(&origin).await }) as Resumable;
            }
            if !self.queues() {
                return request.run_on_cpu(&mut self.call.arrays);
            }
            let ticket = Ticket::new(request.copied_bytes() as f64);
            ticket.wait().await;
            Box::pin(async move {
                let _ticket = ticket;
                let work = self.hand_over()?;
                self.finish(&work.0).await
            })
        })
    }
}

impl Running {
    /// Whether on the CPU it would wait for room, and then run in another instance.
    pub fn queues(&self) -> bool {
        self.origin.is_none() && self.call.request.copied_bytes() > MOST_BYTES_HERE
    }

    fn hand_over(&mut self) -> Result<HandedOver> {
        let Call { signature, arguments, arrays, .. } = &mut self.call;
        crate::data::Arrays::open_outputs(arrays)?;
        let fix = |arrays: &[TypedArray]| {
            arrays.iter().map(TypedArray::fixed).collect::<Result<Vec<_>>>()
        };
        let out = arrays.shaped(fix(&arrays.outputs)?);
        let given = restate(signature, arguments, fix(&arrays.inputs)?, out);
        let work = hooks().begin(&interned(signature.name), &given, arrays.are_fresh);
        self.caught(work).map(HandedOver)
    }

    async fn finish(&mut self, work: &Work) -> Result<()> {
        poll_fn(|_| match work.resume(true) {
            Ok(result) if result.is_undefined() => Poll::Pending,
            outcome => Poll::Ready(self.caught(outcome).map(drop)),
        })
        .await
    }

    /// The engine's errors cannot hold a JS value, so one stands in for it.
    fn caught<T>(&mut self, outcome: Thrown<T>) -> Result<T> {
        outcome.map_err(|thrown| {
            self.thrown = Some(thrown);
            Error::InvalidArgument(String::new())
        })
    }
}
