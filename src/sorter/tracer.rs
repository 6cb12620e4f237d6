//! Runs a plan one stage at a time.

use super::CheckedGpu;
use crate::error::{Error, Result};
use crate::gpu::{Arrays, Purpose, Run};
use crate::plan;
use crate::request::Request;

/// Dropping it frees its buffers.
pub(crate) struct Tracer {
    /// `None` after the last stage.
    run: Result<Option<Run>>,
    next_step: usize,
}

impl Tracer {
    pub(super) async fn start(
        checked: &CheckedGpu,
        request: &Request,
        arrays: &mut dyn Arrays,
    ) -> Result<Self> {
        let (gpu, plan) = (&checked.gpu, plan::trace(request, &checked.profile()));
        gpu.check_fits(request, &plan)?;
        gpu.compile(&super::self_check::kernels_of(&plan)).await?;
        let run = Run::start(gpu, request, gpu.program(plan)?, Purpose::Held, arrays).await?;
        Ok(Self { run: Ok(Some(run)), next_step: 0 })
    }

    /// Writes the next arrangement to `Output::Indices`, and returns its label.
    pub async fn next(&mut self, arrays: &mut dyn Arrays) -> Result<Option<String>> {
        // A stage that fails, or that nobody waits for, leaves buffers half mapped.
        let broken = Error::Destroyed("a stage of this trace did not finish: start another".into());
        let run = std::mem::replace(&mut self.run, Err(broken))?;
        let mut steps =
            run.iter().flat_map(|run| &run.plan().steps).enumerate().skip(self.next_step);
        let stage = steps.find_map(|(at, step)| Some((at, step.stage.clone()?)));
        drop(steps);
        let (Some(mut run), Some((last, label))) = (run, stage) else {
            self.run = Ok(None);
            return Ok(None);
        };
        run.advance(self.next_step..last + 1, arrays).await?;
        (self.run, self.next_step) = (Ok(Some(run)), last + 1);
        Ok(Some(label))
    }
}
