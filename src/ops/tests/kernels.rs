//! What must hold of every kernel that a plan can have.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use wgpu::naga;

use super::for_each_request;
use crate::plan::{Dialect, Kernel, Placement, Plan, Profile};

pub(super) const NAGA: Dialect = Dialect { browser: false, unrolled: true };
pub(super) const ROLLED: Dialect = Dialect { unrolled: false, ..NAGA };

/// Every kernel, with the devices that get it.
pub(super) static KERNELS: LazyLock<Vec<(Kernel, Vec<Profile>)>> = LazyLock::new(|| {
    let mut devices = HashMap::<_, Vec<_>>::new();
    for_each_request(|name, request, profile| {
        for step in
            request.plan(profile).unwrap().steps.into_iter().chain(request.trace(profile).steps)
        {
            assert!(step.kernel.constant("THREADS") <= profile.max_threads, "{name}");
            let known = devices.entry(step.kernel).or_default();
            known.extend(Some(profile).filter(|it| !known.contains(it)));
        }
    });
    let mut kernels = Vec::from_iter(devices);
    kernels.sort_by_key(|(kernel, _)| (kernel.shader, kernel.constants.clone()));
    kernels
});

#[test]
fn kernels_are_valid_and_fit_the_device() {
    let mut sizes = HashMap::new();
    for (kernel, devices) in &*KERNELS {
        // Kernels that agree in these have the same variables.
        let shape = [
            "THREADS",
            "ITEMS",
            "WIDE",
            "DIGIT_BITS",
            "RANKING_MASKS",
            "BUCKETS",
            "MERGES",
            "BINS_PER_THREAD",
        ]
        .map(|it| kernel.constant(it));
        let bytes = *sizes.entry((kernel.shader, shape)).or_insert_with(|| workgroup_bytes(kernel));
        assert!(devices.iter().all(|it| bytes <= it.workgroup_bytes), "{kernel:?}");
    }
}

/// As WebGPU counts it: each variable that the entry point uses, rounded up to 16 bytes.
fn workgroup_bytes(kernel: &Kernel) -> u32 {
    let module = parse(&kernel.module(ROLLED).unwrap().source);
    let mut validator =
        naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
    let info = validator.validate(&module).unwrap();
    let used = module.global_variables.iter().filter(|(handle, variable)| {
        variable.space == naga::AddressSpace::WorkGroup
            && !info.get_entry_point(0)[*handle].is_empty()
    });
    used.map(|(_, variable)| {
        module.types[variable.ty].inner.size(module.to_ctx()).next_multiple_of(16)
    })
    .sum()
}

#[test]
fn every_shader_file_is_used() {
    let used: HashSet<_> =
        KERNELS.iter().flat_map(|(kernel, _)| kernel.module(ROLLED).unwrap().files).collect();
    let listed = include_str!(concat!(env!("OUT_DIR"), "/shaders.rs")).lines();
    let unused = listed.filter_map(|line| line.split('"').nth(1)).find(|file| !used.contains(file));
    assert_eq!(unused, None);
}

#[test]
fn steps_give_just_the_names_that_their_shaders_declare() {
    let (mut modules, mut seen) = (HashMap::new(), HashSet::new());
    for_each_request(|name, request, profile| {
        for step in
            request.plan(profile).unwrap().steps.into_iter().chain(request.trace(profile).steps)
        {
            let names =
                step.params.iter().map(|it| it.0).chain(step.bindings.iter().map(|it| it.0));
            if !seen.insert((step.kernel.clone(), Vec::from_iter(names))) {
                continue;
            }
            let module = modules.entry(step.kernel.clone()).or_insert_with(|| {
                let module = step.kernel.module(ROLLED).unwrap();
                let is_declared = |name| module.source.contains(&format!("const {name} = "));
                assert!(
                    step.kernel.constants.iter().all(|it| is_declared(it.0)),
                    "{:?}",
                    step.kernel
                );
                assert!(
                    module.params.len() <= 64
                        && module.buffers.len() <= Profile::STORAGE_BUFFERS as usize
                );
                module
            });
            assert_eq!(step.check_params(&module.params), Ok(()), "{name}");
            let placed = step.placements.iter().map(|it| it.0);
            for param in step.params.iter().map(|it| it.0).chain(placed) {
                assert!(
                    module.params.iter().any(|it| it.name == param),
                    "{param} of {} in {name}",
                    step.kernel.shader
                );
            }
            let placed = step.placements.iter().flat_map(|it| match it.1 {
                Placement::InPlace { input, output } => [input, output],
                Placement::FirstWord(buffer) => [buffer; 2],
            });
            for buffer in step.bindings.iter().map(|it| it.0).chain(placed) {
                let is_declared = module.buffers.iter().any(|it| it.name == buffer);
                assert!(is_declared, "{buffer} of {} in {name}", step.kernel.shader);
            }
        }
    });
}

#[test]
fn a_missing_file_constant_or_parameter_is_refused() {
    let mut plan = Plan::new(Profile::DEFAULT);
    let step = plan.step("fill", Profile::DEFAULT.plain_tile(), 1).set(&[("words", 1)]);
    let kernel = step.kernel.clone();
    let unset = step.check_params(&kernel.module(NAGA).unwrap().params).err();
    let misspelt = Kernel { shader: "fil", ..kernel.clone() }.module(NAGA).err();
    let bare = Kernel { constants: Vec::new(), ..kernel }.module(NAGA).err();
    for (error, end) in
        [(unset, "parameter increment"), (misspelt, "file fil"), (bare, "constant THREADS")]
    {
        assert!(error.unwrap().message().ends_with(end));
    }
}

#[test]
fn a_branch_loses_its_body_only_where_an_override_rules_it_out() {
    let mut outcomes = HashSet::new();
    for (kernel, _) in KERNELS.iter().filter(|(kernel, _)| kernel.shader == "radix/scatter") {
        let is_on = |name| kernel.constants.contains(&(name, 1));
        let switches = [is_on("PACKS"), is_on("WRITES_PAYLOAD"), !is_on("CHAINED")];
        if outcomes.insert(switches) {
            let source = kernel.module(NAGA).unwrap().source;
            let headers = [
                "if PACKS {",
                "if WRITES_PAYLOAD && params.reads_payload != 0u {",
                "if !CHAINED {",
            ];
            assert!(headers.iter().all(|header| source.contains(header)));
            assert_eq!(headers.map(|header| !source.contains(&format!("{header}\n}}"))), switches);
        }
    }
    assert!(outcomes.len() >= 6, "{outcomes:?}");
}

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// What compiles everywhere, but is wrong or slow on some device.
fn hazards(source: &str) -> Vec<String> {
    use naga::{BinaryOperator::*, Expression, Literal};
    let module = parse(source);
    let main = module.entry_points.iter().map(|entry| &entry.function);
    let mut found = Vec::new();
    for function in module.functions.iter().map(|(_, function)| function).chain(main) {
        let value = |handle| match function.expressions[handle] {
            Expression::Constant(it) => &module.global_expressions[module.constants[it].init],
            ref expression => expression,
        };
        let is_shift = |at: u32| function.arguments[at as usize].name.as_deref() == Some("shift");
        for (_, expression) in function.expressions.iter() {
            let hazard = match *expression {
                Expression::WorkGroupUniformLoadResult { .. } => "workgroupUniformLoad",
                Expression::Binary { op, right, .. } => match (op, value(right)) {
                    (Divide | Modulo, Expression::Literal(Literal::U32(divisor)))
                        if divisor.is_power_of_two() =>
                    {
                        "division by a power of two"
                    }
                    (ShiftLeft | ShiftRight, &Expression::FunctionArgument(at)) if is_shift(at) => {
                        "an unmasked shift"
                    }
                    _ => continue,
                },
                _ => continue,
            };
            found.push(format!("{hazard} in {}", function.name.as_deref().unwrap_or_default()));
        }
    }
    found
}

#[test]
fn kernels_avoid_what_some_device_gets_wrong_or_does_slowly() {
    let bad = "var<workgroup> x: u32;
        fn f(shift: u32) -> u32 { return (workgroupUniformLoad(&x) % 32u) >> shift; }";
    assert_eq!(hazards(bad).len(), 3);
    let mut seen = HashSet::new();
    for (kernel, _) in &*KERNELS {
        let module = kernel.module(ROLLED).unwrap();
        if seen.insert((module.files, kernel.constant("STORED_BITS"))) {
            assert_eq!(hazards(&module.source), [""; 0], "{kernel:?}");
        }
    }
}
