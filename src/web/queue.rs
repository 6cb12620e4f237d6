//! Bounds the memory of the large calls that are on the CPU at once.

use std::cell::RefCell;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::host::next_turn;
use super::sorter::promise;
use crate::task::Signal;

/// Within these bounds, large calls run side by side. Past them, only those of unlike sizes do.
const MOST_CALLS: usize = 4;
const MOST_BYTES: u64 = 256 << 20;

thread_local! {
    /// The calls in order of arrival: their bytes, and whether they may run.
    static QUEUE: RefCell<Vec<(u64, Signal)>> = const { RefCell::new(Vec::new()) };
}

/// A large call's place in the queue, from its arrival to its end.
#[wasm_bindgen]
pub struct Ticket {
    admitted: Signal,
    has_company: bool,
}

#[wasm_bindgen]
impl Ticket {
    /// For a call that needs about this much memory.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: f64) -> Self {
        let admitted = Signal::default();
        let has_company = QUEUE.with_borrow_mut(|queue| {
            queue.push(((bytes as u64).max(1), admitted.clone()));
            queue.len() > 1
        });
        admit();
        Self { admitted, has_company }
    }

    /// Resolves when the call may run.
    pub fn ready(&self) -> Promise {
        let wait = self.wait();
        promise(Box::pin(async {
            wait.await;
            Ok(JsValue::UNDEFINED)
        }))
    }
}

impl Ticket {
    pub(super) fn wait(&self) -> impl Future<Output = ()> + use<> {
        let (admitted, has_company) = (self.admitted.clone(), self.has_company);
        async move {
            admitted.wait().await.ok();
            // Its first time slice would otherwise follow another call's, in one long task.
            if has_company {
                next_turn().await;
            }
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        QUEUE.with_borrow_mut(|queue| queue.retain(|(_, admitted)| *admitted != self.admitted));
        self.admitted.settle(Ok(()));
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
