//! An input that stays on the GPU between calls.

use std::sync::Arc;

use super::bindings::Range;
use super::memory::{Lease, Memory, Owner};
use super::transfers::Transfers;
use super::turns::Turns;
use super::upload::upload;
use crate::error::Result;

/// Each call that uses it holds it, so its buffer is destroyed only after the last of them.
pub(crate) struct Resident {
    pub(super) range: Option<Range>,
    lease: Lease,
}

impl Resident {
    pub async fn upload(
        memory: &Arc<Memory>,
        (input, bytes): (usize, u64),
        arrays: &mut dyn Transfers,
        turns: &mut Turns<'_>,
    ) -> Result<Arc<Self>> {
        let (lease, mut sizes) = (memory.lease(Owner::App, 0).await?, vec![0; input]);
        sizes.push(bytes);
        let (mut ranges, scope_errors) = upload(&lease, &sizes, arrays, turns).await?;
        for errors in scope_errors {
            lease.device().until_ended(errors).await?;
        }
        Ok(Arc::new(Self { range: ranges.inputs.pop().flatten(), lease }))
    }

    pub fn is_in(&self, memory: &Arc<Memory>) -> bool {
        Arc::ptr_eq(&self.lease.memory, memory)
    }
}
