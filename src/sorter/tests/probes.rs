//! The probes run every block of their kernels that a call can, and notice faults there.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::env;

use pollster::block_on;

use super::blocks::{Bounds, MOST_BLOCKS, joined, marked, missed};
use super::rig::{IDLE_KERNEL, Rig, Spoil};
use crate::data::{DType, Rows};
use crate::error::Error;
use crate::gpu::{Owner, Pipelines};
use crate::ops::arguments::Value;
use crate::ops::tests::{COMPATIBILITY, MALI, NVIDIA, for_each_request_on, request};
use crate::plan::{
    Dialect, Kernel, Placement, Plan, Probe, Prober, Profile, Slot, Step, Subject, Written,
};
use crate::primitives::sort::Algorithm;
use crate::sorter::self_check::Gpu;
use crate::task::lock;

/// One for each way of ranking, with limits that lavapipe has.
const PROFILES: [Profile; 3] = [
    Profile { max_workgroups: 3, ..COMPATIBILITY },
    MALI,
    Profile { workgroup_bytes: 32768, ..NVIDIA },
];

/// Why no probe can reach the block with this name.
fn excuse(block: &str, used: &Use) -> Option<&'static str> {
    let (shader, constant) = (used.kernel.shader, |name| used.kernel.constant(name));
    let has = |name| constant(name) != 0;
    Some(match block {
        "settle_tags: if !rising" | "settle_tags: if (word(0u) & UNSETTLED) != 0u" => {
            "it takes atomics that land out of order, which no keys can force; `rankings.rs` tests it"
        }
        "reordered: if lanes == 32u" | "reordered: else of if lanes == 32u"
            if has("RANKING_BALLOTS") =>
        {
            "the size of the device's subgroups decides, in a probe as in a call"
        }
        // No call reaches the rest either, for reasons that `missed` cannot see.
        "team_at: if team.number >= teams" if has("RAGGED") || shader == "bitonic/tile" => {
            "teams of a power of two leave no thread over"
        }
        "count_batch: else if line > 0u" | "keys_before: if span.index != (batch << batching)"
            if has("RAGGED") =>
        {
            "a batch is one span"
        }
        "keys_before: if span.index != (batch << batching)" if shader == "radix/visible" => {
            "it asks only about the first span"
        }
        "sort_tiles: else if !PACKS && !UNPACKS && !CULLS && current.action == COPY"
            if !has("SKIPPING") && used.params["pass_number"] == [1, 2] =>
        {
            "the middle two of four passes always sort"
        }
        "main: if current.action != SORT" | "main: if this_pass().action != SORT"
            if !has("SKIPPING") =>
        {
            "the plan has this step only in passes that sort"
        }
        "sort_tiles: if current.action == SORT"
            if used.key_bits == 8 && constant("STORED_BITS") == 32 =>
        {
            "the second pass over 8-bit keys only copies"
        }
        "select_row: else if pivot.settled == 0u" if used.key_bits <= 16 => {
            "only a third digit can read the cache"
        }
        "keys_before: if batches > params.unscanned_batches" if used.params["digits"] == [0, 0] => {
            "keys of no bits are only copied"
        }
        "sort_in_thread: if ((item ^ round) & 1u) == 0u && item + 1u < ITEMS"
            if constant("ITEMS") == 1 =>
        {
            "one key has no neighbour"
        }
        "numbers_in: for (var limit = row.length; numbers < limit;)" if !has("FLOAT") => {
            "integers have no NaN"
        }
        _ => return None,
    })
}

/// A kernel, as the calls with one subject use it.
struct Use {
    kernel: Kernel,
    key_bits: u32,
    params: HashMap<&'static str, Bounds>,
    steps: usize,
}

impl Use {
    fn note(&mut self, plan: &Plan, step: &Step) {
        let placed = step.placements.iter().map(|&(name, placement)| match placement {
            Placement::InPlace { input, output } => match (step.slot(input), step.slot(output)) {
                (Some(Slot::Input(from)), Some(Slot::Output(to))) => {
                    (name, [0, (plan.outputs[to].replaces == Some(from)).into()])
                }
                (from, to) => (name, [(from.is_some() && from == to).into(); 2]),
            },
            Placement::FirstWord(_) => (name, [0, u32::MAX]),
        });
        let given: Vec<_> =
            step.params.iter().map(|&(name, value)| (name, [value; 2])).chain(placed).collect();
        for &(name, value) in &given {
            self.params.entry(name).or_insert(if self.steps == 0 { value } else { [0, 0] });
        }
        for (name, bounds) in &mut self.params {
            *bounds =
                joined(*bounds, given.iter().rfind(|it| it.0 == *name).map_or([0, 0], |it| it.1));
        }
        self.steps += 1;
    }
}

/// A subject, with the probe of the first call that has it, which is among the easiest.
struct Case {
    call: String,
    profile: Profile,
    prober: Prober,
    uses: Vec<Use>,
    /// Its shaders together, with each switch and trait of each.
    features: Vec<String>,
}

fn features(subject: &Subject) -> Vec<String> {
    let mut shaders: Vec<_> = subject.iter().map(|(kernel, _)| kernel.shader).collect();
    shaders.sort();
    shaders.dedup();
    let mut features = vec![format!("{shaders:?}")];
    for (Kernel { shader, constants, .. }, traits) in subject {
        let is_size = |name| ["THREADS", "ITEMS", "SPAN"].contains(&name);
        let switches = constants.iter().filter(|it| !is_size(it.0)).chain(traits);
        features.extend(switches.map(|it| format!("{shader} {it:?} of {}", shaders.len())));
    }
    features
}

fn all_cases() -> Vec<Case> {
    let (mut cases, mut numbers) = (Vec::new(), HashMap::new());
    for_each_request_on(&PROFILES, |name, request, profile| {
        let plan = request.plan(profile).unwrap();
        for check in &plan.checks {
            let number = *numbers.entry(plan.subject(check)).or_insert_with_key(|subject| {
                let (prober, features) = (check.prober.clone(), features(subject));
                cases.push(Case { call: name.into(), profile, prober, uses: Vec::new(), features });
                cases.len() - 1
            });
            let uses = &mut cases[number].uses;
            for step in check.steps.iter().map(|at| &plan.steps[*at]) {
                let at = uses.iter().position(|it| it.kernel == step.kernel).unwrap_or_else(|| {
                    uses.push(Use {
                        kernel: step.kernel.clone(),
                        key_bits: step
                            .traits
                            .iter()
                            .find(|it| it.0 == "key width")
                            .map_or(0, |it| it.1),
                        params: HashMap::new(),
                        steps: 0,
                    });
                    uses.len() - 1
                });
                uses[at].note(&plan, step);
            }
        }
    });
    cases
}

/// Few cases that have, among them, all the features of any.
fn chosen(mut cases: Vec<Case>) -> Vec<Case> {
    let only = env::var("WGSORT_ONLY").unwrap_or_default();
    cases.retain(|case| case.uses.iter().any(|it| it.kernel.shader.contains(&only)));
    if env::var("WGSORT_VARIANTS").as_deref() == Ok("all") {
        return cases;
    }
    let mut missing: HashSet<_> = cases.iter().flat_map(|case| case.features.clone()).collect();
    let mut chosen = Vec::new();
    while !missing.is_empty() {
        let gain = |case: &Case| {
            HashSet::<_>::from_iter(case.features.iter().filter(|it| missing.contains(*it))).len()
        };
        let best = (0..cases.len()).rev().max_by_key(|at| gain(&cases[*at])).unwrap();
        chosen.push_mut(cases.remove(best)).features.iter().for_each(|it| _ = missing.remove(it));
    }
    chosen
}

fn outputs(gpu: &Gpu, pipelines: &Pipelines, plan: Plan, inputs: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut outputs: Vec<_> = plan.outputs.iter().map(|it| vec![0; it.bytes as usize]).collect();
    block_on(pipelines.compile(&plan)).unwrap();
    let program = pipelines.program(plan).unwrap();
    block_on(gpu.run_own(program, Owner::Call, inputs, &mut outputs)).unwrap();
    outputs
}

/// Runs the probe, which must pass, and returns the blocks that it should have reached and did not.
fn unreached(gpu: &Gpu, pipelines: &Pipelines, case: &Case, seed: u64) -> Vec<String> {
    let Probe { mut plan, mut fixture } = Probe::new(&case.prober, case.profile, seed);
    // Other kernels of the probe mark the last place.
    let marks = fixture.input(32, &vec![None; (case.uses.len() + 1) * MOST_BLOCKS]);
    let bytes = fixture.inputs.last().unwrap().len() as u64;
    plan.outputs.push(Written { replaces: Some(plan.inputs.len()), ..Written::new(bytes) });
    plan.inputs.push(bytes);
    for step in &mut plan.steps {
        let place = case.uses.iter().take_while(|it| it.kernel != step.kernel).count();
        step.bind(&[("reached", Some(marks))]).set(&[("reached_at", (place * MOST_BLOCKS) as u32)]);
    }
    let outputs = outputs(gpu, pipelines, plan, &fixture.inputs);
    let mut found = Vec::from_iter((!fixture.is_met_by(&outputs)).then(|| "WRONG RESULTS".into()));

    for (used, marks) in case.uses.iter().zip(outputs.last().unwrap().chunks(4 * MOST_BLOCKS)) {
        let (module, names) = marked(&used.kernel, Dialect { browser: false, unrolled: false });
        let params: Vec<_> =
            module.params.iter().map(|it| *used.params.get(it.name).unwrap_or(&[0, 0])).collect();
        let ran: Vec<_> = marks.iter().step_by(4).map(|mark| *mark != 0).collect();
        for name in missed(&module.source, &params, &ran).into_iter().map(|block| &names[block]) {
            if excuse(name, used).is_none() {
                found.push(format!("{}, {name}", used.kernel.shader));
            }
        }
    }
    found
}

#[test]
#[ignore = "it compiles for minutes: `npm test -- probes` runs it"]
fn probes_pass_and_reach_every_block_that_a_call_can() {
    let rig = Rig::new();
    let gpu = block_on(rig.engine.gpu()).unwrap();
    let pipelines =
        Pipelines::new(gpu.device.clone(), |kernel, dialect| Ok(marked(kernel, dialect).0));
    let mut missed = BTreeMap::<_, Vec<_>>::new();
    let cases = chosen(all_cases());
    assert!(!cases.is_empty());
    // A probe gets new keys each time, and must reach its blocks with any.
    for (case, seed) in cases.iter().zip(1..) {
        for block in unreached(&gpu, &pipelines, case, seed) {
            missed.entry(block).or_default().push(&case.call);
        }
    }
    let line = |(block, calls): (_, Vec<_>)| {
        format!("{block}\n    in {} probes, as for {}\n", calls.len(), calls[0])
    };
    assert!(missed.is_empty(), "{}", String::from_iter(missed.into_iter().map(line)));
}

#[test]
fn a_kernel_that_writes_nothing_gains_nothing_from_an_earlier_probes_buffers() {
    let rig = Rig::new();
    let gpu = block_on(rig.engine.gpu()).unwrap();
    // The first probe of a counted row has the same answer each time.
    let counted = request("sort", DType::U32, Rows::Counted { capacity: 9 }, &[]);
    let prober = &gpu.plan(&counted).unwrap().checks[0].prober;
    let passes = || {
        let Probe { plan, fixture } = Probe::new(prober, gpu.profile(), 1);
        let pipelines = Pipelines::new(gpu.device.clone(), Kernel::module);
        fixture.is_met_by(&outputs(&gpu, &pipelines, plan, &fixture.inputs))
    };
    assert!(passes());
    *lock(&rig.rigging.spoil) = Some(|_| Some(IDLE_KERNEL.into()));
    assert!(!passes());
}

#[test]
fn faults_on_the_usual_paths_fail_the_self_check() {
    fn planted(source: &str, shader: &str, right: &str, wrong: &str) -> Option<String> {
        let is_it = source.contains(shader);
        assert!(!is_it || source.contains(right));
        is_it.then(|| source.replacen(right, wrong, 1))
    }
    const COUNT: &str = "shift: u32) {\natomicAdd(&words[digit_of(code, shift)], 1u);";
    const MISCOUNT: &str = "shift: u32) {\natomicAdd(&words[digit_of(code, shift) ^ 1u], 1u);";
    let faults: [(_, _, _, Spoil); 4] = [
        ("topk", DType::F32, 200_000, |it| planted(it, "fn run_round", COUNT, MISCOUNT)),
        ("topk", DType::F32, 8000, |it| planted(it, "fn select_row", COUNT, MISCOUNT)),
        ("topk", DType::F32, 8000, |it| {
            planted(it, "fn select_row", "1u)] = code;", "1u)] = ~code;")
        }),
        ("sort", DType::U64, 600_000, |it| {
            planted(it, "fn copy_span", "vec4(0u, 1u, 2u, 3u)", "vec4(0u, 1u, 3u, 3u)")
        }),
    ];
    for (call, dtype, length, spoil) in faults {
        // Too many winners for a selection by chunks.
        let k = Vec::from_iter((call == "topk").then_some(("k", Value::Number(1000.0))));
        let request = request(call, dtype, Rows::flat(length), &k);
        let rig = Rig::with_subgroups(false);
        *lock(&rig.rigging.spoil) = Some(spoil);
        let outcome = block_on(rig.engine.prepare(request)).err();
        let is_caught =
            matches!(&outcome, Some(Error::GpuFault(why)) if why.contains("wrong results"));
        assert!(is_caught, "{call} of {length}: {outcome:?}");
    }
}

#[test]
fn a_probe_passes_whatever_the_pooled_buffers_hold() {
    let rig = Rig::with_subgroups(false);
    let gpu = block_on(rig.engine.gpu()).unwrap();
    let pipelines = Pipelines::new(gpu.device.clone(), Kernel::module);
    // Its probe has an output in the place of values that no step reads.
    let bitonic = [("algorithm", Value::choice(Algorithm::Bitonic))];
    let long = request("argsort", DType::F32, Rows::flat(9001), &bitonic);
    let prober = &gpu.plan(&long).unwrap().checks[0].prober;
    let Probe { plan, fixture } = Probe::new(prober, gpu.profile(), 1);

    let mut soiling = Plan::new(gpu.profile());
    (soiling.inputs, soiling.is_probe) = (plan.inputs.clone(), true);
    let dirt: Vec<_> = plan.inputs.iter().map(|bytes| vec![0xee; *bytes as usize]).collect();
    outputs(&gpu, &pipelines, soiling, &dirt);
    assert!(gpu.memory.held_bytes() as usize >= dirt.iter().map(Vec::len).sum());
    assert!(fixture.is_met_by(&outputs(&gpu, &pipelines, plan, &fixture.inputs)));
}
