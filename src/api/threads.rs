//! Background work in a native program: a thread for each task, so that no runtime is needed.

use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::task::{Signal, Task, lock};

#[derive(Clone)]
pub(crate) struct Background {
    epoch: Instant,
    threads: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl Default for Background {
    fn default() -> Self {
        Self { epoch: Instant::now(), threads: Arc::default() }
    }
}

impl Background {
    pub fn now(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64() * 1e3
    }

    pub fn sleep(&self, milliseconds: u32) -> Task<'static, ()> {
        // Threads need no turn of an event loop.
        if milliseconds == 0 {
            return Box::pin(async {});
        }
        let elapsed = Signal::default();
        let wait = elapsed.clone();
        // It holds nothing of a device, so nobody need join it.
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(milliseconds.into()));
            elapsed.settle(Ok(()));
        });
        Box::pin(async move { drop(wait.wait().await) })
    }

    pub fn spawn(&self, task: Task<'static, ()>) {
        let mut threads = lock(&self.threads);
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread::spawn(|| pollster::block_on(task)));
    }

    /// Waits for every task, and for those that they start.
    pub fn join(&self) {
        while let Some(thread) = { lock(&self.threads).pop() } {
            // A waker may run the sorter's last owner on one of these very threads.
            if thread.thread().id() != thread::current().id() {
                thread.join().ok();
            }
        }
    }
}
