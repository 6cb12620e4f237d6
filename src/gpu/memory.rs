//! Every buffer that we hold on a device: a pool to reuse them, and a budget that queues calls.

use std::sync::{Arc, Mutex, Weak};

use wgpu::BufferUsages;

use super::bindings::Bindings;
use super::device::Device;
use crate::error::{Result, refuse};
use crate::task::{Signal, Task, lock};

/// The most that the calls in flight and the pool hold together. A larger call runs alone.
const BUDGET_BYTES: u64 = 512 << 20;
const MAX_CALLS_IN_FLIGHT: usize = 64;
/// Bounds the search for a buffer, which small calls of many sizes would otherwise slow down.
const MAX_POOLED_BUFFERS: usize = 1024;
/// A call with more buffers than this has pushed the idle ones out, and need not look for any.
const SEARCHED_BUFFERS: usize = 2 * MAX_POOLED_BUFFERS;
const MAX_POOLED_GROUPS: usize = 256;
/// A buffer is released after it has been idle for one to two such periods.
const SWEEP_MS: u32 = 5000;
/// Pooled sizes are rounded up to this many steps between powers of two, so similar calls share.
const SIZES_PER_DOUBLING: u64 = 8;
const MIN_POOLED_BYTES: u64 = 4096;

pub(super) const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// Whom a lease's buffers serve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// A call on arrays: pooled, and within the budget.
    Call,
    /// The same for work of our own, whose buffers `trim` may take away.
    Background,
    /// A job, a trace or a kept column, whose life the caller decides: exact sizes, outside the pool and budget.
    App,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Lease(u64, Owner),
    Pool { swept: bool },
}

struct Entry {
    buffer: wgpu::Buffer,
    size: u64,
    usage: BufferUsages,
    holder: Holder,
}

impl Entry {
    fn is_idle(&self) -> bool {
        matches!(self.holder, Holder::Pool { .. })
    }

    fn is_pooled(&self) -> bool {
        !matches!(self.holder, Holder::Lease(_, Owner::App))
    }
}

struct Ticket {
    lease: u64,
    bytes: u64,
    admitted: Signal,
}

#[derive(Default)]
struct State {
    /// The oldest first. The order stays, so a repeated call gets each buffer in the same role.
    entries: Vec<Entry>,
    /// In order of arrival. Those in flight come first.
    tickets: Vec<Ticket>,
    /// Bind groups over these buffers, which a repeated call finds again.
    groups: Vec<(Bindings, wgpu::BindGroup)>,
    leases: u64,
    trims: u64,
    sweeping: bool,
    /// Calls that are reading mapped buffers, which no other thread may destroy meanwhile.
    readers: u32,
    release_after_reads: bool,
}

impl State {
    fn admissible(&self) -> Vec<Signal> {
        let mut bytes = 0;
        let fits = |(at, ticket): &(usize, &Ticket)| {
            bytes += ticket.bytes;
            *at == 0 || bytes <= BUDGET_BYTES
        };
        let tickets = self.tickets.iter().take(MAX_CALLS_IN_FLIGHT).enumerate().take_while(fits);
        tickets.map(|(_, ticket)| ticket.admitted.clone()).collect()
    }
}

pub(crate) struct Memory {
    device: Arc<Device>,
    state: Mutex<State>,
}

impl Memory {
    pub fn new(device: Arc<Device>) -> Arc<Self> {
        Arc::new(Self { device, state: Mutex::default() })
    }

    pub fn held_bytes(&self) -> u64 {
        lock(&self.state).entries.iter().map(|entry| entry.size).sum()
    }

    /// Destroys every buffer that no caller is waiting for or holding.
    pub fn trim(&self) {
        lock(&self.state).trims += 1;
        self.destroy_where(&mut |entry, being_read| match entry.holder {
            Holder::Lease(_, owner) => owner == Owner::Background && !being_read,
            Holder::Pool { .. } => true,
        });
    }

    /// Background work that fails while this number changes was only interrupted.
    pub fn trims(&self) -> u64 {
        lock(&self.state).trims
    }

    /// After the end of the device: destroys our buffers, and the device if it is ours.
    pub fn release(&self) {
        let mut state = lock(&self.state);
        state.release_after_reads = state.readers > 0;
        if state.release_after_reads {
            return;
        }
        drop(state);
        self.destroy_where(&mut |_, _| true);
        if self.device.host.owns_device() {
            self.device.raw.destroy();
        }
    }

    /// Runs `read` while the mapped buffers are safe from `trim` and `release`.
    pub(super) fn reading(&self, read: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        lock(&self.state).readers += 1;
        let outcome = self.device.check_alive().and_then(|()| read());
        let mut state = lock(&self.state);
        state.readers -= 1;
        let release = state.release_after_reads;
        drop(state);
        if release {
            self.release();
        }
        outcome
    }

    /// Waits until `bytes` more fit the budget.
    pub(super) async fn lease(self: &Arc<Self>, owner: Owner, bytes: u64) -> Result<Lease> {
        let admitted = Signal::default();
        let id = {
            let mut state = lock(&self.state);
            state.leases += 1;
            let lease = state.leases;
            if owner != Owner::App {
                state.tickets.push(Ticket { lease, bytes, admitted: admitted.clone() });
            }
            lease
        };
        let lease = Lease { memory: self.clone(), id, owner };
        if owner != Owner::App {
            self.admit();
            self.device.until_ended(Box::pin(admitted.wait())).await?;
        }
        Ok(lease)
    }

    fn admit(&self) {
        let admissible = lock(&self.state).admissible();
        admissible.iter().for_each(|admitted| admitted.settle(Ok(())));
    }

    /// `doomed` also learns whether any mapped buffer is being read.
    fn remove_where(&self, doomed: &mut dyn FnMut(&mut Entry, bool) -> bool) -> Vec<Entry> {
        let mut state = lock(&self.state);
        let being_read = state.readers > 0;
        let removed: Vec<_> =
            state.entries.extract_if(.., |entry| doomed(entry, being_read)).collect();
        if !removed.is_empty() {
            state.groups.clear();
        }
        removed
    }

    // A browser frees a buffer that is only dropped much later, if at all.
    fn destroy_where(&self, doomed: &mut dyn FnMut(&mut Entry, bool) -> bool) {
        self.remove_where(doomed).iter().for_each(|entry| entry.buffer.destroy());
    }

    /// Destroys idle buffers, oldest first, until one more of `size` fits the budget.
    fn make_room(&self, size: u64) {
        if !lock(&self.state).entries.iter().take(SEARCHED_BUFFERS).any(Entry::is_idle) {
            return;
        }
        let (mut bytes, mut count) = (size, 1);
        for entry in lock(&self.state).entries.iter().filter(|entry| entry.is_pooled()) {
            (bytes, count) = (bytes + entry.size, count + 1);
        }
        self.destroy_where(&mut |entry, _| {
            let doomed = entry.is_idle() && (bytes > BUDGET_BYTES || count > MAX_POOLED_BUFFERS);
            if doomed {
                (bytes, count) = (bytes.saturating_sub(entry.size), count.saturating_sub(1));
            }
            doomed
        });
    }

    /// Releases what has been idle since the last sweep. Returns whether to sweep again.
    fn sweep(&self) -> bool {
        self.destroy_where(&mut |entry, _| match &mut entry.holder {
            Holder::Pool { swept } => std::mem::replace(swept, true),
            Holder::Lease(..) => false,
        });
        let mut state = lock(&self.state);
        state.sweeping = state.entries.iter().any(Entry::is_idle);
        state.sweeping
    }

    fn start_sweeping(self: &Arc<Self>) {
        if std::mem::replace(&mut lock(&self.state).sweeping, true) {
            return;
        }
        let (memory, host, ended) =
            (Arc::downgrade(self), self.device.host.clone(), self.device.ended.clone());
        self.device.host.spawn(Box::pin(async move {
            let sweeps: Task<'_, _> = Box::pin(async {
                loop {
                    host.sleep(SWEEP_MS, false).await;
                    if !Weak::upgrade(&memory).is_some_and(|memory| memory.sweep()) {
                        return Ok(());
                    }
                }
            });
            ended.or(sweeps).await.ok();
        }));
    }
}

/// The buffers of one call, job or trace. Those that it still has when it is dropped are destroyed,
/// since after a fault they may be invalid or half mapped.
pub(super) struct Lease {
    pub memory: Arc<Memory>,
    id: u64,
    owner: Owner,
}

impl Lease {
    pub fn device(&self) -> &Arc<Device> {
        &self.memory.device
    }

    /// A buffer of at least `bytes`, which may hold anything. Call it inside error scopes.
    pub fn take(&self, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        let (memory, holder) = (&self.memory, self.holder());
        let mut size = bytes.next_multiple_of(4).max(4);
        if self.owner != Owner::App {
            let step = (size.next_power_of_two() / (2 * SIZES_PER_DOUBLING)).max(MIN_POOLED_BYTES);
            size = size.next_multiple_of(step).min(memory.device.max_binding).max(size);
            let entries = &mut lock(&memory.state).entries;
            let fits =
                |entry: &Entry| entry.is_idle() && (entry.size, entry.usage) == (size, usage);
            if let Some(at) = entries.iter().take(SEARCHED_BUFFERS).position(fits) {
                entries[at].holder = holder;
                return entries[at].buffer.clone();
            }
        }
        memory.make_room(size);
        let buffer = memory.device.raw.create_buffer(&wgpu::BufferDescriptor {
            label: Some("wgsort"),
            size,
            usage,
            mapped_at_creation: false,
        });
        lock(&memory.state).entries.push(Entry { buffer: buffer.clone(), size, usage, holder });
        buffer
    }

    /// A bind group over buffers of this lease. Call it inside error scopes.
    pub fn bind(&self, bindings: Bindings) -> wgpu::BindGroup {
        let state = &self.memory.state;
        if let Some((_, group)) = lock(state).groups.iter().find(|(known, _)| *known == bindings) {
            return group.clone();
        }
        let group = bindings.create_group(&self.device().raw);
        let groups = &mut lock(state).groups;
        if groups.len() == MAX_POOLED_GROUPS {
            groups.remove(0);
        }
        groups.push((bindings, group.clone()));
        group
    }

    /// Fails if `trim` has taken the buffers of this background work.
    pub fn check_whole(&self) -> Result<()> {
        if !lock(&self.memory.state).entries.iter().any(|entry| entry.holder == self.holder()) {
            refuse!(GpuFault, "the buffers of background work were released");
        }
        Ok(())
    }

    /// Gives the buffers to the pool. They must be valid and unmapped.
    pub fn recycle(&self) {
        let holder = self.holder();
        for entry in &mut lock(&self.memory.state).entries {
            if entry.holder == holder {
                entry.holder = Holder::Pool { swept: false };
            }
        }
        self.memory.start_sweeping();
    }

    pub fn destroy(&self) {
        self.memory.destroy_where(&mut |entry, _| entry.holder == self.holder());
    }

    /// Leaves the buffers to whatever recordings still use them.
    pub fn abandon(&self) {
        self.memory.remove_where(&mut |entry, _| entry.holder == self.holder());
    }

    fn holder(&self) -> Holder {
        Holder::Lease(self.id, self.owner)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.destroy();
        lock(&self.memory.state).tickets.retain(|ticket| ticket.lease != self.id);
        self.memory.admit();
    }
}
