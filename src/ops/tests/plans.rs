//! What must hold of every plan.

use std::collections::{HashMap, HashSet};

use super::kernels::ROLLED;
use super::{Value, for_each_request, request};
use crate::data::{DType, Rows};
use crate::plan::{Placement, Probe, Profile, Slot};
use crate::primitives::sort::Algorithm;

#[test]
fn every_step_has_a_small_probe_that_runs_its_kernel() {
    let mut seen = HashSet::new();
    for_each_request(|name, request, profile| {
        let plan = request.plan(profile).unwrap();
        assert_eq!(plan.unchecked, [], "{name}");
        for check in plan.checks.iter().filter(|check| seen.insert(plan.subject(check))) {
            let probe = Probe::new(&check.prober, profile, 1).plan;
            // Top-k pads every ragged row of its outputs to the longest.
            let is_output = |at| probe.outputs.iter().any(|it| it.replaces == Some(at));
            let limit =
                |at| if is_output(at) && request.rows.is_ragged() { 2_000_000 } else { 400_000 };
            assert!(probe.inputs.iter().zip(0..).all(|(bytes, at)| *bytes < limit(at)), "{name}");
            for (kernel, _) in plan.subject(check) {
                assert!(probe.steps.iter().any(|it| it.kernel == kernel), "{kernel:?} of {name}");
            }
        }
    });
}

#[test]
fn the_probe_of_a_trivial_sort_fills_its_tile_with_whole_keys_and_a_payload() {
    let trivial = request("sort", DType::U64, Rows::flat(1), &[("keyBits", Value::Number(0.0))]);
    let plan = trivial.plan(Profile::DEFAULT).unwrap();
    let step = &Probe::new(&plan.checks[0].prober, plan.profile, 1).plan.steps[0];
    for param in [("length", 253), ("rows", 2), ("mask_low", u32::MAX), ("writes_payload", 1)] {
        assert!(step.params.contains(&param), "{param:?}");
    }
}

#[test]
fn steps_keep_to_the_rules_on_bindings() {
    let is_callers = |slot: &Slot| matches!(slot, Slot::Input(_) | Slot::Output(_));
    let mut buffers = HashMap::new();
    for_each_request(|name, request, profile| {
        for step in request.plan(profile).unwrap().steps {
            let shader = step.kernel.shader;
            let buffers = buffers
                .entry(shader)
                .or_insert_with(|| step.kernel.module(ROLLED).unwrap().buffers);
            let is_bound_once = |buffer| {
                step.placements.iter().any(|it| match it.1 {
                    Placement::InPlace { input, output } => {
                        input == buffer && step.slot(input) == step.slot(output)
                    }
                    Placement::FirstWord(_) => false,
                })
            };
            let (mut written, mut read) = (Vec::new(), Vec::new());
            for buffer in buffers.iter().filter(|buffer| !is_bound_once(buffer.name)) {
                let slot = step.slot(buffer.name);
                assert!(!slot.is_some_and(|slot| written.contains(&slot)), "{shader} of {name}");
                if buffer.writable { &mut written } else { &mut read }.extend(slot);
            }
            assert!(!read.iter().any(|slot| written.contains(slot)), "{shader} of {name}");
            // A job's ranges may all lie in one buffer, which cannot be bound both ways.
            let both_ways = read.iter().any(is_callers) && written.iter().any(is_callers);
            let is_job =
                || crate::ops::CALLS.iter().any(|call| call.name == request.name && call.is_job);
            assert!(!(both_ways && is_job()), "{shader} of {name}");
        }
    });
}

#[test]
fn long_work_is_cut_into_submits_and_short_work_is_not() {
    let submits = |length, algorithm: Algorithm| {
        let sort = request(
            "sort",
            DType::F32,
            Rows::flat(length),
            &[("algorithm", Value::choice(algorithm))],
        );
        let plan = sort.plan(Profile::DEFAULT).unwrap();
        let submits = plan.submits(0..plan.steps.len());
        assert!(submits.iter().cloned().flatten().eq(0..plan.steps.len()));
        submits
    };
    assert_eq!(submits(1_000_000, Algorithm::Auto).len(), 1);
    assert!(submits(1 << 25, Algorithm::Bitonic).iter().all(|steps| steps.len() == 1));
    assert_eq!(submits(1 << 22, Algorithm::Bitonic)[0], 0..8);
}

#[test]
fn a_counted_row_needs_no_other_kernels_but_to_read_and_pad() {
    for_each_request(|name, request, profile| {
        let is_job = crate::ops::CALLS.iter().any(|call| call.name == request.name && call.is_job);
        let Some(counted) = request.counted().filter(|_| is_job) else { return };
        let flat = request.plan(profile).unwrap();
        for step in counted.plan(profile).unwrap().steps {
            let shared = flat.steps.iter().any(|other| other.kernel == step.kernel);
            assert!(shared || ["rows/count", "pad"].contains(&step.kernel.shader), "{name}");
        }
    });
}
