//! Which side runs a call, and what follows a fault.

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Waker};
use std::thread;

use pollster::block_on;

use super::rig::{IDLE_KERNEL, Rig, eventually};
use crate::data::{DType, Rows};
use crate::gpu::Slices;
use crate::ops::tests::request;
use crate::primitives::sort::Algorithm;
use crate::sorter::*;

#[test]
fn auto_starts_on_the_cpu_moves_to_a_faster_gpu_and_survives_its_loss() {
    let rig = Rig::new();
    rig.sort_on(Backend::Auto).unwrap();
    assert_eq!(rig.engine.stats().cpu_calls, 1);
    rig.learn_until(|engine| engine.stats().gpu_calls == 1);
    rig.lose_device();
    rig.learn_until(|engine| engine.stats().gpu_calls == 2);
    assert_eq!(rig.rigging.opens.load(Relaxed), 2);
    assert_eq!(rig.engine.info().fallback_reason, None);
}

#[test]
fn a_kernel_that_misorders_is_caught_once_and_never_trusted() {
    let rig = Rig::spoiled(|source| {
        let flipped = |source: &str, word| source.replace(word, &format!("({word} ^ 1u)"));
        Some(flipped(&flipped(source, "params.flip_high"), "params.flip_low"))
    });
    rig.learn_until(|engine| engine.info().fallback_reason.is_some());
    assert!(rig.engine.info().fallback_reason.unwrap().contains("self-check"));
    let compiles = lock(&rig.rigging.compiled).len();
    assert!(matches!(rig.sort_on(Backend::Gpu), Err(Error::GpuFault(_))));
    assert_eq!((lock(&rig.rigging.compiled).len(), rig.engine.stats().gpu_calls), (compiles, 0));
}

#[test]
fn a_first_call_that_any_kernel_gets_right_proves_nothing() {
    let rig = Rig::spoiled(|source| Some(source.replace("params.flip_high", "~params.flip_high")));
    let outcome = block_on(rig.sort(1, Algorithm::Auto, Backend::Gpu));
    assert!(matches!(outcome, Err(Error::GpuFault(_))), "{outcome:?}");
}

#[test]
fn subgroup_kernels_that_are_wrong_or_do_not_compile_give_way_to_portable_ones() {
    for spoil in [
        |source: &str| source.contains("subgroupBallot").then(|| IDLE_KERNEL.into()),
        |source: &str| source.contains("subgroupBallot").then(|| "not a shader".into()),
    ] {
        let rig = Rig::spoiled(spoil);
        block_on(rig.engine.connect()).unwrap();
        assert!(rig.engine.info().subgroups, "this test needs an adapter with subgroups");
        block_on(rig.sort(9000, Algorithm::Radix, Backend::Gpu)).unwrap();
        let info = rig.engine.info();
        assert_eq!((info.subgroups, info.fallback_reason), (false, None));
    }
}

#[test]
fn a_failed_compile_is_tried_again() {
    let rig = Rig::spoiled(|_| Some("not a shader".into()));
    assert!(matches!(rig.sort_on(Backend::Gpu), Err(Error::GpuFault(_))));
    *lock(&rig.rigging.spoil) = None;
    rig.sort_on(Backend::Gpu).unwrap();
}

#[test]
fn devices_that_serve_no_call_are_replaced_only_a_few_times() {
    let rig = Rig::new();
    while block_on(rig.engine.gpu()).is_ok() {
        assert!(rig.rigging.opens.load(Relaxed) <= 4);
        rig.lose_device();
    }
    assert!(rig.rigging.opens.load(Relaxed) > 1);
    assert!(matches!(rig.sort_on(Backend::Gpu), Err(Error::DeviceLost(_))));
    rig.sort_on(Backend::Auto).unwrap();
}

#[test]
fn idle_memory_goes_by_itself_and_a_dropped_call_keeps_none() {
    let rig = Rig::new();
    rig.sort_on(Backend::Gpu).unwrap();
    eventually(|| rig.engine.stats().gpu_bytes == 0);
    // More than may be in flight, so a ticket that outlived its call would block the last one.
    for _ in 0..100 {
        let call = pin!(rig.sort(100, Algorithm::Auto, Backend::Gpu));
        drop(call.poll(&mut Context::from_waker(Waker::noop())));
    }
    rig.sort_on(Backend::Gpu).unwrap();
    rig.engine.trim();
    assert_eq!(rig.engine.stats().gpu_bytes, 0);
}

#[test]
fn calls_from_many_threads_settle_through_trims_losses_and_destroy() {
    let rig = Rig::new();
    let served = || rig.engine.stats().gpu_calls;
    thread::scope(|scope| {
        for length in 100..180 {
            let rig = &rig;
            scope.spawn(move || {
                loop {
                    match block_on(rig.sort(length, Algorithm::Auto, Backend::Gpu)) {
                        Ok(()) | Err(Error::DeviceLost(_)) => {}
                        Err(error) => {
                            return assert!(matches!(error, Error::Destroyed(_)), "{error}");
                        }
                    }
                }
            });
        }
        for _ in 0..3 {
            let before = served();
            eventually(|| served() > before + 200);
            rig.engine.trim();
            let checked = rig.engine.current().expect("a device");
            checked.device.end(Error::DeviceLost("by the test".into()));
        }
        let before = served();
        eventually(|| served() > before + 200);
        rig.engine.destroy();
    });
    assert_eq!((rig.rigging.opens.load(Relaxed), rig.engine.stats().gpu_bytes), (4, 0));
}

#[test]
fn work_during_which_a_device_was_lost_is_not_sent_again() {
    let rig = Rig::new();
    assert!((0..10).any(|_| rig.sort_and_learn(1000)));
    rig.rigging.reads_until_loss.store(1, Relaxed);
    assert!(!rig.sort_and_learn(1000));
    assert!((0..10).any(|_| rig.sort_and_learn(100)), "smaller work gets a new device");
    assert!((0..10).all(|_| !rig.sort_and_learn(1000) && !rig.sort_and_learn(5000)));
    block_on(rig.sort(1000, Algorithm::Auto, Backend::Gpu)).unwrap();
}

#[test]
fn a_loss_between_two_pieces_leaves_keys_sorted_in_place_as_they_were() {
    let rig = Rig::new();
    let given: Vec<u32> = (0..300_000).rev().collect();
    let request = request("sort", DType::U32, Rows::flat(300_000), &[]);
    let sort_in_place = || {
        let mut keys = given.clone();
        let outputs = vec![bytemuck::cast_slice_mut(&mut keys)];
        let mut arrays = Slices::new(rig.engine.host(), vec![&[]], outputs);
        arrays.in_place = true;
        (
            block_on(rig.engine.run(
                &request,
                Some(Backend::Gpu),
                &mut arrays,
                &mut crate::gpu::Turns::new(rig.engine.host()),
            )),
            keys,
        )
    };
    assert!(sort_in_place().1.is_sorted());
    rig.rigging.reads_until_loss.store(2, Relaxed);
    let (outcome, keys) = sort_in_place();
    assert!(matches!(outcome, Err(Error::DeviceLost(_))), "{outcome:?}");
    assert!(keys == given);
}

#[test]
fn a_check_that_fails_for_one_call_spares_the_call_beside_it() {
    let rig = Rig::new();
    block_on(rig.engine.gpu()).unwrap();
    // Both calls wait before a compile fails. All fail, since a check may try a kernel a second time.
    static BOTH_WAIT: std::sync::Barrier = std::sync::Barrier::new(2);
    static FIRST: std::sync::Once = std::sync::Once::new();
    *lock(&rig.rigging.spoil) = Some(|_| {
        FIRST.call_once(|| _ = BOTH_WAIT.wait());
        Some("not a shader".into())
    });
    let mut calls = [100, 101].map(|it| Box::pin(rig.sort(it, Algorithm::Auto, Backend::Gpu)));
    for call in &mut calls {
        assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    }
    BOTH_WAIT.wait();
    let [first, beside] = calls;
    assert!(matches!(block_on(first), Err(Error::GpuFault(_))));
    *lock(&rig.rigging.spoil) = None;
    block_on(beside).unwrap();
}

#[test]
fn the_times_that_auto_compares_leave_out_the_turns() {
    const MINUTES_A_TURN: u32 = 1000;
    for (backend, side) in [(Backend::Cpu, Processor::Cpu), (Backend::Gpu, Processor::Gpu)] {
        let rig = Rig::new();
        rig.rigging.tick.store(10, Relaxed);
        rig.rigging.minutes_a_turn.store(MINUTES_A_TURN, Relaxed);
        let sort = || block_on(rig.sort(300_000, Algorithm::Auto, backend)).unwrap();
        sort();
        let before = rig.rigging.turns.load(Relaxed);
        sort();
        assert!(rig.rigging.turns.load(Relaxed) > before);
        let time = lock(&rig.engine.state).costs.last_time(side).unwrap();
        assert!(0.0 < time && time < 60_000.0 * f64::from(MINUTES_A_TURN), "{side:?}: {time} ms");
    }
}
