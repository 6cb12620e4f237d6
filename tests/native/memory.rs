//! Running out of memory, and giving it back.

use std::alloc::{GlobalAlloc, Layout as Allocation, System};
use std::cell::Cell;

use pollster::block_on;
use wgsort::{Column, Error, Options, Sorter};

use crate::support::Pattern::*;
use crate::support::*;

const LENGTH: usize = 60_000;

thread_local! {
    /// How many more allocations the size of the input this thread is granted.
    static GRANTED: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Rationed;

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

// SAFETY: It only forwards to the system's allocator, or reports failure.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, allocation: Allocation) -> *mut u8 {
        if allocation.size() >= LENGTH && GRANTED.replace(GRANTED.get().saturating_sub(1)) == 0 {
            return std::ptr::null_mut();
        }
        unsafe { System.alloc(allocation) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, allocation: Allocation) {
        unsafe { System.dealloc(pointer, allocation) }
    }
}

/// Fails each large allocation of a call in turn, until there is enough for it to succeed.
#[track_caller]
fn starve<T: PartialEq>(mut call: impl FnMut(&Sorter) -> Result<T, Error>) {
    let want = call(CPU.sorter()).unwrap();
    for granted in 0.. {
        GRANTED.set(granted);
        let result = call(CPU.sorter());
        GRANTED.set(usize::MAX);
        match result {
            Ok(got) => return assert!(granted > 0 && got == want),
            Err(error) => assert!(matches!(error, Error::OutOfMemory { .. }), "{error:?}"),
        }
    }
}

#[test]
fn the_cpu_reports_every_failed_allocation() {
    let keys = Random.keys(I32, LENGTH, &mut rng(0)).typed::<i32>();
    let offsets = [0, 1, LENGTH as u32];
    let strided = Options::new().shape(&[LENGTH / 2, 2]).axis(0);
    for rows in [Options::new(), strided, Options::new().offsets(&offsets)] {
        starve(|sorter| block_on(sorter.sort(&keys, &rows)));
        starve(|sorter| block_on(sorter.sort_by_key(&keys, &keys, &rows)));
        starve(|sorter| block_on(sorter.argpartition(&keys, 9, &rows)));
        starve(|sorter| block_on(sorter.topk(&keys, LENGTH / 3, &rows)));
        starve(|sorter| block_on(sorter.quantiles(&keys, &[0.5], &rows)));
    }
    let qs = vec![0.5; LENGTH];
    starve(|sorter| block_on(sorter.quantiles(&keys, &qs, &Options::new())));
    starve(|sorter| block_on(sorter.argsort_by(&[Column::new(&keys)], &Options::new())));
}

#[test]
fn a_sort_in_place_that_runs_out_loses_nothing() {
    let original = Random.keys(I32, LENGTH, &mut rng(0)).typed::<i32>();
    let mut keys = original.clone();
    starve(|sorter| {
        keys.copy_from_slice(&original);
        let result = block_on(sorter.sort_in_place(&mut keys, &Options::new()));
        assert!(if result.is_ok() { keys.is_sorted() } else { keys == original });
        result
    });
}

#[test]
fn gpu_memory_is_reused_and_given_back() {
    let (sorter, case) = (gpu_sorter(PORTABLE.gpu()), Case::flat(Hard, F32, 1_000));
    let held_after_a_call = || {
        case.run(&sorter, Op::Sort).unwrap();
        sorter.stats().gpu_bytes
    };
    let held = held_after_a_call();
    assert!(held > 0);
    assert_eq!([held_after_a_call(), held_after_a_call()], [held; 2]);
    sorter.trim();
    assert_eq!(sorter.stats().gpu_bytes, 0);
}
