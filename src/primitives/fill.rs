//! Sets scratch to its first values.

use std::sync::Arc;

use super::sample::{LONG, word};
use crate::plan::{Plan, Slot};

/// Part of another primitive, whose probe covers it.
pub(super) fn zeros(plan: &mut Plan, slot: Slot, words: u32) {
    fill(plan, slot, words, 0);
}

/// Gives each word its own address.
pub(crate) fn addresses(plan: &mut Plan, slot: Slot, words: u32) {
    fill(plan, slot, words, 1);
    plan.add_probe(Arc::new(|plan, fixture| {
        let expected: Vec<_> = (0..LONG as usize).map(|at| Some(word(at))).collect();
        fill(plan, fixture.output(32, &expected, None), LONG, 1);
    }));
}

fn fill(plan: &mut Plan, slot: Slot, words: u32, increment: u32) {
    plan.step("fill", plan.profile.plain_tile(), words)
        .bind(&[("filled", Some(slot))])
        .set(&[("words", words), ("increment", increment)]);
}
