//! The kernels that a device with subgroups gets. `src/sorter/tests` forces each ranking in turn.

use pollster::block_on;
use wgsort::{Algorithm, Backend, Sorter};

use crate::support::Pattern::*;
use crate::support::*;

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
fn subgroups_can_be_refused() {
    let (device, queue) = SUBGROUPS.gpu();
    let builder = Sorter::builder().device(device, queue).backend(Backend::Gpu);
    let sorter = block_on(builder.subgroups(false).build()).unwrap();
    let case = Case::flat(Falling, U32, 100);
    assert_eq!(case.run(&sorter, Op::Sort).unwrap().keys.unwrap().bits, Vec::from_iter(1..=100));
    assert_eq!((sorter.info().subgroups, sorter.stats().gpu_calls), (false, 1));
}
