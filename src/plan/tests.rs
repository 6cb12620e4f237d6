//! What must hold of every plan, checked over a sweep of requests and devices, with no GPU.

use std::collections::HashSet;

use wgpu::naga;

use super::*;
use crate::request::{Column, DType, Encoding, Nulls, Order};

const DEFAULT: Profile = Profile {
    max_threads: 256,
    workgroup_bytes: 16384,
    max_workgroups: 65535,
    subgroups: None,
    ordered_atomics: false,
};

const fn device(max_threads: u32, workgroup_bytes: u32, max_lanes: u32) -> Profile {
    let subgroups = Some(Subgroups { max_lanes, needs_enable: false });
    Profile { max_threads, workgroup_bytes, subgroups, ..DEFAULT }
}

const COMPATIBILITY: Profile =
    Profile { max_threads: MIN_THREADS, workgroup_bytes: MIN_WORKGROUP_BYTES, ..DEFAULT };
/// Intel's limits are the same under Direct3D, and so are those of recent Malis.
const APPLE: Profile = device(1024, 32768, 32);
const INTEL: Profile = device(1024, 65536, 32);
const AMD: Profile = device(1024, 65536, 64);
const MALI: Profile = device(512, 32768, 16);
const ADRENO: Profile = device(1024, 32768, 128);
const NVIDIA: Profile = Profile { ordered_atomics: true, ..device(1024, 49152, 32) };

const PROFILES: [Profile; 12] = [
    DEFAULT,
    COMPATIBILITY,
    Profile { max_workgroups: 3, ..device(256, 16384, 128) },
    device(MIN_THREADS, MIN_WORKGROUP_BYTES, 16),
    // Safari and Firefox offer no subgroups.
    Profile { subgroups: None, ..APPLE },
    APPLE,
    INTEL,
    AMD,
    MALI,
    ADRENO,
    NVIDIA,
    // Direct3D gives a workgroup less.
    Profile { workgroup_bytes: 32768, ..NVIDIA },
];

pub(crate) fn layouts() -> Vec<Rows> {
    let mut layouts = Vec::new();
    for length in [1, 100, 700, 1024, 2000, 4000, 8000, 16000, 50_000, 1 << 20, 1 << 27] {
        layouts.extend([Rows::flat(length), Rows::Counted { capacity: length }]);
        layouts.extend([1, 1000, 1 << 20].map(|rows| Rows::Ragged { rows, total: length }));
        for (outer, inner) in [(3, 1), (100_000, 1), (2, 3), (1, 600)] {
            layouts.push(Rows::Dense { outer, length, inner });
        }
    }
    layouts.retain(|rows| rows.total() <= crate::request::MAX_ELEMENTS);
    layouts
}

pub(crate) fn operations(rows: Rows, encoding: Encoding) -> Vec<Op> {
    let length = layout::longest(rows);
    let mut ops = Vec::new();
    for algorithm in [Algorithm::Auto, Algorithm::Bitonic, Algorithm::Merge, Algorithm::Radix] {
        for payload in [Payload::None, Payload::Indices, Payload::Values { bytes: 4 }] {
            ops.push(Op::Sort { keys: payload != Payload::Indices, payload, algorithm });
        }
        ops.push(Op::Sort { keys: true, payload: Payload::Values { bytes: 8 }, algorithm });
    }
    for k in [1, length.min(2), length.min(40), length.div_ceil(3), length] {
        ops.extend([true, false].map(|sorted| Op::TopK { k, sorted }));
        ops.push(Op::Partition { kth: k.cast_signed() - 1, indices: k > 1 });
    }
    if let Rows::Ragged { .. } = rows {
        ops.extend([1000, 5000, 40_000, 1 << 20].map(|k| Op::TopK { k, sorted: true }));
    }
    if !matches!(rows, Rows::Counted { .. }) {
        ops.extend([1, 20].map(|count| Op::Quantiles { qs: vec![0.5; count].into() }));
    }
    if rows == Rows::flat(length) {
        let columns = [Some(Nulls::Last), None].map(|nulls| Column { encoding, nulls }).to_vec();
        ops.push(Op::ArgsortBy { columns, table_rows: length, selection: true });
    }
    ops
}

pub(super) fn for_each_request(mut check: impl FnMut(&Request, &Profile)) {
    let whole = [DType::F32, DType::F64, DType::Bf16, DType::U8].map(|dtype| (dtype, None));
    for (dtype, key_bits) in whole.into_iter().chain([(DType::U32, Some(0)), (DType::U64, Some(9))])
    {
        let encoding = Encoding::new(dtype, Order { key_bits, ..Order::default() });
        for rows in layouts() {
            let applies = |op: &Op| key_bits.is_none() || matches!(op, Op::Sort { .. });
            for op in operations(rows, encoding).into_iter().filter(applies) {
                let request = Request { op, encoding, rows };
                if request.output_length() <= crate::request::MAX_ELEMENTS.into() {
                    PROFILES.iter().for_each(|profile| check(&request, profile));
                }
            }
        }
    }
}

#[test]
fn a_probe_is_small_but_hard_and_runs_every_kernel_of_its_original() {
    for_each_request(|request, profile| {
        let probe = probe(request, profile);
        let Request { rows, encoding, op } = &probe.request;
        assert!(rows.total() < 65_000, "{request:?}");
        assert!(layout::longest(*rows) > MIN_THREADS - 8, "{request:?}");
        assert!(encoding.mask.count_ones() >= encoding.dtype.bits().min(16), "{request:?}");
        assert!(!matches!(op, Op::TopK { k: ..8, .. } | Op::Partition { kth: ..8, .. }), "{op:?}");
        let probed: HashSet<_> = probe.plan.steps.iter().map(|step| &step.kernel).collect();
        for step in plan(request, profile).steps {
            assert!(
                probed.contains(&step.kernel),
                "{:?} of {request:?} on {profile:?}",
                step.kernel
            );
        }
    });
}

#[test]
fn the_probe_of_a_trivial_sort_fills_its_tile_with_whole_keys_and_indices() {
    let sort = |payload| Op::Sort { keys: true, payload, algorithm: Algorithm::Auto };
    let encoding = |key_bits| Encoding::new(DType::U64, Order { key_bits, ..Order::default() });
    let trivial =
        Request { op: sort(Payload::None), encoding: encoding(Some(0)), rows: Rows::flat(1) };
    let probe = probe(&trivial, &DEFAULT);
    assert_eq!(probe.request.op, sort(Payload::Indices));
    assert_eq!(probe.request.encoding.mask, encoding(None).mask);
    assert_eq!(probe.request.rows, Rows::Dense { outer: 3, length: 253, inner: 1 });
    assert_eq!((probe.plan.steps[0].kernel.tile.keys(), probe.plan.steps[0].workgroups), (256, 3));
}

#[test]
fn steps_keep_to_the_rules_on_bindings_and_dispatches() {
    let is_callers = |slot: &Slot| matches!(slot, Slot::Input(_) | Slot::Output(_));
    for_each_request(|request, profile| {
        let plan = plan(request, profile);
        for step in &plan.steps {
            let context = || format!("{} of {request:?} on {profile:?}", step.kernel.name());
            assert!((1..=profile.max_workgroups).contains(&step.workgroups), "{}", context());
            let writable = writable_bindings(step.kernel.has_read_only_inputs());
            let (mut written, mut read) = (Vec::new(), Vec::new());
            for (at, slot) in step.bindings.iter().enumerate() {
                if writable.contains(&at) { &mut written } else { &mut read }.extend(*slot);
            }
            let distinct: HashSet<_> = written.iter().collect();
            assert_eq!(distinct.len(), written.len(), "{}", context());
            assert!(!read.iter().any(|slot| written.contains(slot)), "{}", context());
            // A job's ranges may all lie in one buffer, which cannot be bound both ways.
            let both_ways = read.iter().any(is_callers) && written.iter().any(is_callers);
            let is_job = !matches!(request.op, Op::Quantiles { .. } | Op::ArgsortBy { .. });
            assert!(!(is_job && both_ways), "{}", context());
        }
    });
}

#[test]
fn long_work_is_cut_into_submits_and_short_work_is_not() {
    let submits = |length, algorithm| {
        let op = Op::Sort { keys: true, payload: Payload::None, algorithm };
        let encoding = Encoding::new(DType::F32, Order::default());
        let plan = plan(&Request { op, encoding, rows: Rows::flat(length) }, &DEFAULT);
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
    for_each_request(|request, profile| {
        let Rows::Counted { capacity } = request.rows else { return };
        let flat = plan(&Request { rows: Rows::flat(capacity), ..request.clone() }, profile);
        for step in plan(request, profile).steps {
            let shared = flat.steps.iter().any(|other| other.kernel == step.kernel);
            assert!(shared || ["fill", "pad"].contains(&step.kernel.name()), "{request:?}");
        }
    });
}

#[test]
fn kernels_are_valid_and_fit_the_device() {
    let mut seen = HashSet::new();
    for_each_request(|request, profile| {
        for Step { kernel, .. } in plan(request, profile).steps {
            // Variants that agree in these have the same variables.
            let wide = kernel.keys.stored_bits == 64;
            let shape =
                (kernel.name(), kernel.tile, wide, profile.workgroup_bytes, profile.subgroups);
            if seen.insert(shape) {
                assert!(kernel.tile.threads <= profile.max_threads, "{kernel:?}");
                assert!(workgroup_bytes(&kernel) <= profile.workgroup_bytes, "{kernel:?}");
            }
        }
    });
    let names: HashSet<_> = seen.iter().map(|shape| shape.0).collect();
    assert_eq!(names.len(), 18, "the sweep misses a kernel: {names:?}");
}

/// As WebGPU counts it: each variable that the entry point uses, rounded up to 16 bytes.
fn workgroup_bytes(kernel: &Kernel) -> u32 {
    let module = parse(&kernel.source(true));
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
    for_each_request(|request, profile| {
        for Step { kernel, .. } in plan(request, profile).steps {
            if seen.insert((kernel.name(), kernel.keys, kernel.ranking())) {
                assert_eq!(hazards(&kernel.source(false)), [""; 0], "{kernel:?}");
            }
        }
    });
}
