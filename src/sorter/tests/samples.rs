//! The sample sort's rare paths, forced by changes to its kernels.

use super::rig::{Rig, Spoil};
use super::tunings::outputs_of;
use crate::data::{DType, Rows};
use crate::ops::Backend;
use crate::ops::tests::request;
use crate::plan::Vendor;
use crate::task::lock;

/// Longer than any probe, and short enough that a bucket nearly never overflows by chance.
const LENGTH: u32 = 40_001;

/// Sorts `keys` with changed kernels, on a device that is taken to have ordered atomics.
fn is_sorted_right(spoil: Spoil, keys: &[[u32; LENGTH as usize]]) -> Vec<bool> {
    let rig = Rig::spoiled(spoil);
    *lock(&rig.rigging.vendor) = Vendor::Nvidia;
    let request = request("argsort", DType::F32, Rows::flat(LENGTH), &[]);
    let agree = |keys: &[u32; _]| {
        let sorted = |side| outputs_of(&rig, &request, side, bytemuck::cast_slice(keys));
        sorted(Backend::Gpu) == sorted(Backend::Cpu)
    };
    let verdicts = keys.iter().map(agree).collect();
    assert!(lock(&rig.rigging.compiled).iter().any(|source| spoil(source).is_some()));
    verdicts
}

fn changed(source: &str, from: &str, to: &str) -> Option<String> {
    source.contains(from).then(|| source.replace(from, to))
}

/// Floats on both sides of zero, with this many values.
fn keys(values: u32) -> [u32; LENGTH as usize] {
    let mut random = fastrand::Rng::with_seed(values.into());
    let mut number = || (random.u32(..values) as f32 + 0.5) / values as f32 - 0.5;
    std::array::from_fn(|_| number().to_bits())
}

#[test]
fn a_bad_sample_overflows_buckets_and_costs_only_time() {
    let of_two_keys: Spoil =
        |it| changed(it, "params.sample_bits, dense_length()", "params.sample_bits, 2u");
    assert_eq!(is_sorted_right(of_two_keys, &[keys(1 << 24), keys(3)]), [true; 2]);
}

#[test]
fn atomics_that_land_out_of_order_are_noticed() {
    let reversed: Spoil = |it| {
        let last = "start_of(bins[item]) + count_of(bins[item]) - 1u";
        changed(
            it,
            "places[item] += start_of(bins[item]);",
            &format!("places[item] = {last} - places[item];"),
        )
    };
    assert_eq!(is_sorted_right(reversed, &[keys(1000), keys(3)]), [true; 2]);
}

/// This also shows that the splitters are even, which no result does.
#[test]
fn spread_and_repeated_keys_need_no_merging_but_outliers_do() {
    let no_merging: Spoil = |it| {
        let condition = "sorted[number] == 0u";
        changed(it, condition, &format!("({condition} && table[BUCKETS] != {LENGTH}u)"))
    };
    let mut outlier = keys(1 << 24).map(|key| (f32::from_bits(key) + 1000.0).to_bits());
    outlier[7] = 1e30f32.to_bits();
    let inputs = [keys(1 << 24), keys(1), keys(16), keys(300), outlier];
    assert_eq!(is_sorted_right(no_merging, &inputs), [true, true, true, true, false]);
}
