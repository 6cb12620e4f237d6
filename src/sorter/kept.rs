//! The columns that stay on a sorter's GPU. Their owners hold the data, so a copy can be dropped at
//! any time, and is made again when a call needs it.

use std::sync::{Arc, Mutex, Weak};

use super::self_check::Gpu;
use super::{Engine, State};
use crate::data::Input;
use crate::error::Result;
use crate::gpu::{Host, Owner, Program, Resident, Transfers, Turns};
use crate::ops::{Backend, Request};
use crate::task::{Signal, Task, lock};

/// A request is tried in the background if its results are this small, as a page's are.
const MOST_TRIED_BYTES: u64 = 1 << 12;

#[derive(Default)]
pub(super) struct KeptColumns {
    columns: Vec<(u32, Option<Arc<Resident>>)>,
    /// Settled once the latest `Engine::warm` is over.
    warmed: Option<Signal>,
}

impl KeptColumns {
    fn copy_of(&mut self, id: u32) -> Option<&mut Option<Arc<Resident>>> {
        self.columns.iter_mut().find(|column| column.0 == id).map(|column| &mut column.1)
    }
}

/// The way to tell a sorter, if it is still there, that a column is gone.
pub(crate) struct Registry(Weak<Mutex<State>>);

impl Registry {
    pub fn is_there(&self) -> bool {
        self.0.strong_count() > 0
    }

    /// Ends what `Engine::register` began.
    pub fn forget(&self, id: u32) {
        let Some(state) = self.0.upgrade() else { return };
        let mut state = lock(&state);
        let forgotten: Vec<_> =
            state.kept.columns.extract_if(.., |column| column.0 & !1 == id).collect();
        drop(state);
        drop(forgotten);
    }
}

impl Engine {
    pub fn registry(&self) -> Registry {
        Registry(Arc::downgrade(&self.state))
    }

    /// Lets inputs with this even number, and with the next, stay on the GPU. False if they may already.
    pub fn register(&self, id: u32) -> bool {
        let kept = &mut lock(&self.state).kept;
        let is_new = kept.copy_of(id).is_none();
        if is_new {
            kept.columns.extend([(id, None), (id + 1, None)]);
        }
        is_new
    }

    pub(super) fn drop_residents(&self) {
        let copies: Vec<_> =
            lock(&self.state).kept.columns.iter_mut().map(|it| it.1.take()).collect();
        drop(copies);
    }

    /// `None` for a column that is forgotten, and `Some(None)` for one that is not on this GPU.
    fn resident(&self, gpu: &Gpu, id: u32) -> Option<Option<Arc<Resident>>> {
        let copy = lock(&self.state).kept.copy_of(id)?.clone();
        Some(copy.filter(|copy| copy.is_in(&gpu.memory)))
    }

    /// The request's kept inputs on the GPU, uploaded now if need be.
    pub(super) async fn residents(
        &self,
        gpu: &Gpu,
        request: &Request,
        arrays: &mut dyn Transfers,
        turns: &mut Turns<'_>,
    ) -> Result<Vec<(usize, Arc<Resident>)>> {
        let mut residents = Vec::new();
        for (at, input) in request.inputs.iter().enumerate() {
            let Some((id, known)) = input.kept.and_then(|id| Some((id, self.resident(gpu, id)?)))
            else {
                continue;
            };
            if let Some(known) = known {
                residents.push((at, known));
                continue;
            }
            let trims = gpu.memory.trims();
            let copy =
                Resident::upload(&gpu.memory, (at, input.array.bytes()), arrays, turns).await?;
            if gpu.memory.trims() == trims {
                let replaced =
                    lock(&self.state).kept.copy_of(id).and_then(|it| it.replace(copy.clone()));
                drop(replaced);
            }
            residents.push((at, copy));
        }
        Ok(residents)
    }

    /// Whether a request with kept inputs would now run on the GPU. If not, and the GPU could pay, it
    /// is made ready in the background: the device, the uploads, the kernels and the scratch.
    pub fn warm(
        &self,
        request: Request,
        backend: Option<Backend>,
        upload: impl FnOnce(Warming) -> Task<'static, Result<()>>,
    ) -> bool {
        let backend = backend.unwrap_or(self.settings.backend);
        let (gpu, is_forced) = (self.current(), backend == Backend::Gpu);
        if backend == Backend::Cpu || !is_forced && !self.could_pay(gpu.as_deref(), &request) {
            return false;
        }
        let is_ready = |gpu: Arc<Gpu>| {
            let is_missing = |id| self.resident(&gpu, id).is_some_and(|copy| copy.is_none());
            gpu.is_ready(&request) == Ok(true)
                && !request.inputs.iter().filter_map(|input| input.kept).any(is_missing)
                && (is_forced || lock(&self.state).costs.latency.is_some())
        };
        if gpu.is_some_and(is_ready) {
            return true;
        }
        // One at a time, so that a column is uploaded once.
        let done = Signal::default();
        let earlier = lock(&self.state).kept.warmed.replace(done.clone());
        let (task, done) =
            (upload(Warming { engine: self.clone(), request, is_forced }), done.guard());
        self.host.spawn(Box::pin(async move {
            if let Some(earlier) = earlier {
                earlier.wait().await.ok();
            }
            done.settle(task.await);
        }));
        is_forced
    }

    fn could_pay(&self, gpu: Option<&Gpu>, request: &Request) -> bool {
        let state = &mut *lock(&self.state);
        gpu.map_or(state.connection.is_promising(), |gpu| !gpu.device.adapter.software)
            && state.costs.favours_kept(request)
    }
}

/// The background work of `Engine::warm`, for whoever holds the arrays.
pub(crate) struct Warming {
    engine: Engine,
    request: Request,
    is_forced: bool,
}

impl Warming {
    pub fn host(&self) -> &dyn Host {
        self.engine.host()
    }

    pub async fn run(&self, arrays: &mut dyn Transfers) -> Result<()> {
        let Self { engine, request, is_forced } = self;
        let gpu = engine.gpu().await?;
        let warm = async {
            if !is_forced {
                if !gpu.device.adapter.software {
                    engine.learn_latency(&gpu, false).await?;
                }
                if !engine.could_pay(Some(&gpu), request) {
                    return Ok(());
                }
            }
            gpu.plan(request)?;
            engine.residents(&gpu, request, arrays, &mut Turns::new(engine.host())).await?;
            let program = gpu.program(request).await?;
            if *is_forced { Ok(()) } else { self.try_out(&gpu, program).await }
        };
        warm.await.map_err(|error| {
            lock(&engine.state).costs.note_fault(request);
            engine.note_failure(&gpu, error)
        })
    }

    /// A first run pays for its scratch, and for code that has yet to be compiled. It takes only the
    /// copies that are still there, since a trim may have come meanwhile.
    async fn try_out(&self, gpu: &Gpu, mut program: Program) -> Result<()> {
        let Request { inputs, outputs, .. } = &self.request;
        let resident =
            |(at, input): (_, &Input)| Some((at, self.engine.resident(gpu, input.kept?)??));
        let sizes = outputs.iter().map(|output| output.array.bytes());
        if let Some(residents) = inputs.iter().enumerate().map(resident).collect()
            && sizes.clone().sum::<u64>() <= MOST_TRIED_BYTES
        {
            program.residents = residents;
            let mut outputs: Vec<_> = sizes.map(|bytes| vec![0; bytes as usize]).collect();
            gpu.run_own(program, Owner::Background, &[], &mut outputs).await?;
        }
        Ok(())
    }
}
