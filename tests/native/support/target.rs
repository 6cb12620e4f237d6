//! The sorters under test. All tests share them, because compiling kernels takes most of the time.

use std::ops::RangeInclusive;
use std::sync::{LazyLock, Mutex};

use pollster::block_on;
use wgsort::wgpu::{self, Features, Limits};
use wgsort::{Backend, Error, Explanation, Sorter};

use super::{Case, Layout, Op};

pub static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    block_on(instance.request_adapter(&options)).expect("these tests need a real or software GPU")
});

pub static CPU: Target = Target::new("the CPU", || {
    (block_on(Sorter::builder().backend(Backend::Cpu).build()).unwrap(), None)
});

/// What Chromium gives an app that asks for subgroups.
pub static SUBGROUPS: Target =
    Target::new("default limits with subgroups", || on_device(Limits::default(), true));

/// What Firefox and Safari give.
pub static PORTABLE: Target =
    Target::new("default limits without subgroups", || on_device(Limits::default(), false));

pub static HIGHEST: Target =
    Target::new("the highest limits with subgroups", || on_device(ADAPTER.limits(), true));

pub static HIGHEST_PORTABLE: Target =
    Target::new("the highest limits without subgroups", || on_device(ADAPTER.limits(), false));

pub static NARROW: Target =
    Target::new("128 invocations with subgroups", || on_device(narrow_limits(), true));

pub static NARROW_PORTABLE: Target =
    Target::new("128 invocations without subgroups", || on_device(narrow_limits(), false));

/// Kernels loop over work that exceeds a dispatch, so here small inputs go the way of huge ones.
pub static FEW_WORKGROUPS: Target = Target::new("3 workgroups a dispatch", || {
    on_device(Limits { max_compute_workgroups_per_dimension: 3, ..Limits::default() }, false)
});

/// The CPU and the GPU that most cases run on.
pub static BOTH: [&Target; 2] = [&CPU, &PORTABLE];

pub static GPUS: [&Target; 7] = [
    &SUBGROUPS,
    &PORTABLE,
    &HIGHEST,
    &HIGHEST_PORTABLE,
    &NARROW,
    &NARROW_PORTABLE,
    &FEW_WORKGROUPS,
];

fn narrow_limits() -> Limits {
    Limits {
        max_compute_invocations_per_workgroup: 128,
        max_compute_workgroup_size_x: 128,
        max_compute_workgroup_size_y: 128,
        max_compute_workgroup_storage_size: 16352,
        ..Limits::default()
    }
}

/// wgpu panics on an error that no scope catches, so a validation error fails the test.
pub fn request_device(limits: Limits, subgroups: bool) -> Gpu {
    let descriptor = wgpu::DeviceDescriptor {
        required_features: if subgroups { Features::SUBGROUP } else { Features::empty() },
        required_limits: limits,
        ..Default::default()
    };
    block_on(ADAPTER.request_device(&descriptor)).unwrap()
}

pub fn gpu_sorter((device, queue): &Gpu) -> Sorter {
    block_on(Sorter::builder().device(device, queue).backend(Backend::Gpu).build()).unwrap()
}

fn on_device(limits: Limits, subgroups: bool) -> Parts {
    let gpu = request_device(limits, subgroups);
    let sorter = gpu_sorter(&gpu);
    destroy_at_exit(sorter.clone());
    (sorter, Some(gpu))
}

/// Statics are never dropped, and a driver can crash if a sorter's thread is in it at exit.
fn destroy_at_exit(sorter: Sorter) {
    static SORTERS: Mutex<Vec<Sorter>> = Mutex::new(Vec::new());
    extern "C" fn destroy_one() {
        if let Some(sorter) = SORTERS.lock().unwrap().pop() {
            sorter.destroy();
        }
    }
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }
    SORTERS.lock().unwrap().push(sorter);
    assert_eq!(atexit(destroy_one), 0);
}

type Gpu = (wgpu::Device, wgpu::Queue);
type Parts = (Sorter, Option<Gpu>);

pub struct Target {
    pub name: &'static str,
    parts: LazyLock<Parts>,
}

impl Target {
    const fn new(name: &'static str, make: fn() -> Parts) -> Self {
        Self { name, parts: LazyLock::new(make) }
    }

    pub fn sorter(&self) -> &Sorter {
        &self.parts.0
    }

    pub fn gpu(&self) -> &Gpu {
        self.parts.1.as_ref().expect("this target has no device")
    }

    /// Makes a call, and proves that it ran on this target's side with this target's kernels.
    #[track_caller]
    pub fn call<T>(&self, what: &str, call: impl FnOnce(&Sorter) -> Result<T, Error>) -> T {
        let (sorter, gpu) = &*self.parts;
        let calls_here_and_there = || {
            let stats = sorter.stats();
            let (on_gpu, on_cpu) = (stats.gpu_calls, stats.cpu_calls);
            if gpu.is_some() { (on_gpu, on_cpu) } else { (on_cpu, on_gpu) }
        };
        let (before, _) = calls_here_and_there();
        let result = call(sorter).unwrap_or_else(|error| panic!("{what}\n{error:?}"));
        let (after, elsewhere) = calls_here_and_there();
        assert!(after > before && elsewhere == 0, "ran on the wrong side: {what}");
        if let Some((device, _)) = gpu {
            // A failed self-check swaps in the portable kernels, which would hide a fault here.
            let (info, wanted) = (sorter.info(), device.features().contains(Features::SUBGROUP));
            assert_eq!(info.subgroups, wanted, "{:?}, at or before {what}", info.fallback_reason);
        }
        result
    }

    /// The plan for `case` if it had this layout.
    pub fn explain(&self, case: &Case, op: Op, layout: &Layout) -> Explanation {
        let options = case.options(op, layout.spec());
        self.sorter().explain(op.operation(), case.keys.dtype, &options).unwrap()
    }

    /// The layouts on both sides of each change of plan, so that the tests follow any retuning.
    pub fn boundaries(
        &self,
        case: &Case,
        op: Op,
        sizes: RangeInclusive<usize>,
        layout: impl Fn(usize) -> Layout,
    ) -> Vec<Layout> {
        let plan = |size| {
            let plan = self.explain(case, op, &layout(size));
            (plan.algorithm, plan.dispatches, plan.scratch_bytes == 0)
        };
        let (mut found, (mut low, most)) = (Vec::new(), sizes.into_inner());
        while low < most {
            let (same, mut high) = (plan(low), most.min(low + low / 4 + 1));
            if plan(high) != same {
                while high - low > 1 {
                    let middle = low.midpoint(high);
                    *if plan(middle) == same { &mut low } else { &mut high } = middle;
                }
                found.extend([low, high]);
            }
            low = high;
        }
        found.dedup();
        found.into_iter().map(layout).collect()
    }
}
