//! A small plan whose right result is known.

use super::builder::{Plan, Prober};
use super::fixture::Fixture;
use super::profile::Profile;

pub(crate) struct Probe {
    pub plan: Plan,
    pub fixture: Fixture,
}

impl Probe {
    pub fn new(prober: &Prober, profile: Profile, seed: u64) -> Self {
        let (mut plan, mut fixture) = (Plan::new(profile), Fixture::new(seed));
        plan.is_probe = true;
        prober(&mut plan, &mut fixture);
        plan.inputs = fixture.inputs.iter().map(|input| input.len() as u64).collect();
        plan.outputs = std::mem::take(&mut fixture.outputs);
        Self { plan, fixture }
    }
}
