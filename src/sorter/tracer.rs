//! Runs a plan one stage at a time.

use std::sync::Arc;

use super::self_check::Gpu;
use crate::error::{Error, Result};
use crate::gpu::{Execution, Host, Owner, Transfers, Turns};
use crate::ops::Request;

/// Dropping it frees its buffers.
pub(crate) struct Tracer {
    /// `None` after the last stage.
    execution: Result<Option<Execution>>,
    next_step: usize,
    host: Arc<dyn Host>,
}

impl Tracer {
    pub(super) async fn start(
        gpu: &Gpu,
        request: &Request,
        arrays: &mut dyn Transfers,
    ) -> Result<Self> {
        let plan = request.trace(gpu.profile());
        gpu.device.check_fits(&plan)?;
        gpu.pipelines.compile(&plan).await?;
        let (program, host) = (gpu.pipelines.program(plan)?, gpu.device.host.clone());
        let execution =
            Execution::start(&gpu.memory, program, Owner::App, arrays, &mut Turns::new(&*host))
                .await?;
        Ok(Self { execution: Ok(Some(execution)), next_step: 0, host })
    }

    /// Writes the next arrangement to the one output, and returns its label.
    pub async fn next(&mut self, arrays: &mut dyn Transfers) -> Result<Option<String>> {
        // A stage that fails, or that nobody waits for, leaves buffers half mapped.
        let broken = Error::Destroyed("a stage of this trace did not finish: start another".into());
        let execution = std::mem::replace(&mut self.execution, Err(broken))?;
        let mut steps = execution
            .iter()
            .flat_map(|execution| &execution.plan().steps)
            .enumerate()
            .skip(self.next_step);
        let stage = steps.find_map(|(at, step)| Some((at, step.stage.clone()?)));
        drop(steps);
        let (Some(mut execution), Some((last, label))) = (execution, stage) else {
            self.execution = Ok(None);
            return Ok(None);
        };
        execution.advance(self.next_step..last + 1, arrays, &mut Turns::new(&*self.host)).await?;
        (self.execution, self.next_step) = (Ok(Some(execution)), last + 1);
        Ok(Some(label))
    }
}
