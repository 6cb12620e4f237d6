//! What depends on the number of lanes in a subgroup. `npm test` repeats this module on lavapipe
//! with several values of `LP_NATIVE_VECTOR_WIDTH`.

use pollster::block_on;
use wgsort::{Algorithm, Backend, Sorter};

use crate::support::Pattern::*;
use crate::support::*;

#[test]
fn the_adapter_has_the_lanes_asked_for() {
    let lanes = ADAPTER.get_info().subgroup_max_size;
    match std::env::var("LP_NATIVE_VECTOR_WIDTH") {
        Ok(bits) => assert_eq!((lanes * 32).to_string(), bits),
        Err(_) => assert!((4..=128).contains(&lanes), "{lanes} lanes"),
    }
}

#[test]
fn radix_ranks() {
    for pattern in [Random, Hard, Sawtooth, OddOneOut] {
        for length in [3, 9_001] {
            let case = Case::flat(pattern, F32, length).algorithm(Algorithm::Radix);
            case.check(&[&SUBGROUPS, &NARROW], &[Op::SortWithIndices]);
        }
    }
}

#[test]
fn selection() {
    for shape in [[33, 100], [70, 1_100], [2, 40_001]] {
        Case::new(Hard, F32, Layout::dense(&shape, 1))
            .check(&[&SUBGROUPS], &[Op::UnsortedTopK(40)]);
    }
}

#[test]
fn subgroups_can_be_refused() {
    let (device, queue) = SUBGROUPS.gpu();
    let builder = Sorter::builder().device(device, queue).backend(Backend::Gpu);
    let sorter = block_on(builder.subgroups(false).build()).unwrap();
    let case = Case::flat(Falling, U32, 100);
    assert_eq!(case.run(&sorter, Op::Sort).unwrap().keys.unwrap().bits, Vec::from_iter(1..=100));
    assert_eq!((sorter.info().subgroups, sorter.stats().gpu_calls), (false, 1));
}
