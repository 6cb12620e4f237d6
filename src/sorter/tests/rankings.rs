//! Each way of ranking digits, on whatever GPU there is. `npm test` repeats this module on lavapipe
//! with several values of `LP_NATIVE_VECTOR_WIDTH`.

use pollster::block_on;

use super::rig::{Rig, Spoil};
use crate::data::{DType, Rows};
use crate::gpu::Slices;
use crate::ops::Backend;
use crate::ops::arguments::Value;
use crate::ops::tests::request;
use crate::plan::Vendor;
use crate::primitives::sort::Algorithm;
use crate::task::lock;

const RANKINGS: [&str; 3] = ["ARRIVAL", "BALLOTS", "MASKS"];

fn rig_for(ranking: &str) -> Rig {
    let rig = Rig::with_subgroups(ranking != "MASKS");
    *lock(&rig.rigging.vendor) = if ranking == "ARRIVAL" { Vendor::Nvidia } else { Vendor::Other };
    rig
}

/// A ranking that fails its self-check gives way to masks, and then both are here.
fn rankings_compiled(rig: &Rig) -> Vec<&'static str> {
    let compiled = lock(&rig.rigging.compiled);
    let is_compiled =
        |it: &&str| compiled.iter().any(|code| code.contains(&format!("RANKING_{it} = true")));
    RANKINGS.into_iter().filter(is_compiled).collect()
}

/// Compares a radix argsort of rows of these lengths with the standard library's stable sort.
fn check(rig: &Rig, dtype: DType, lengths: &[u32], mask: u64) {
    let mut random = fastrand::Rng::with_seed(mask);
    let mut offsets = vec![0];
    lengths.iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
    let mask = mask & u64::MAX >> (64 - dtype.bits());
    let keys: Vec<u64> = (0..offsets[lengths.len()]).map(|_| random.u64(..) & mask).collect();
    let mut wanted = Vec::new();
    for row in offsets.windows(2) {
        let mut order: Vec<u32> = (0..row[1] - row[0]).collect();
        order.sort_by_key(|at| keys[(row[0] + at) as usize]);
        wanted.extend(order);
    }

    let bytes = |key: &u64| key.to_le_bytes().into_iter().take(dtype.bytes() as usize);
    let packed: Vec<u8> = keys.iter().flat_map(bytes).collect();
    let (rows, total) = (lengths.len() as u32, keys.len() as u32);
    let rows = if rows > 1 { Rows::Ragged { rows, total } } else { Rows::flat(total) };
    let request =
        request("argsort", dtype, rows, &[("algorithm", Value::choice(Algorithm::Radix))]);
    let mut order = vec![0u32; keys.len()];
    let inputs = vec![&packed[..], bytemuck::cast_slice(&offsets)];
    let outputs = vec![bytemuck::cast_slice_mut(&mut order)];
    let mut arrays = Slices::new(rig.engine.host(), inputs, outputs);
    block_on(rig.engine.run(
        &request,
        Some(Backend::Gpu),
        &mut arrays,
        &mut crate::gpu::Turns::new(rig.engine.host()),
    ))
    .unwrap();
    assert!(order == wanted, "{dtype:?} rows of {lengths:?} with the bits {mask:x}");
}

/// Random keys, keys with many ties and constant digits, and keys that all tie.
const MASKS: [u64; 3] = [u64::MAX, 0x0100_0000_0300_0001, 0];

fn check_each_ranking(cases: &[(DType, &[u32])]) {
    for ranking in RANKINGS {
        let rig = rig_for(ranking);
        for (dtype, lengths) in cases {
            MASKS.into_iter().for_each(|mask| check(&rig, *dtype, lengths, mask));
        }
        assert_eq!(rankings_compiled(&rig), [ranking]);
    }
}

#[test]
fn each_ranking_is_stable() {
    check_each_ranking(&[(DType::U32, &[300]), (DType::U32, &[20_001])]);
}

#[test]
fn each_ranking_takes_ragged_rows_of_wide_keys() {
    check_each_ranking(&[(DType::U64, &[5, 0, 700, 9001, 2000])]);
}

#[test]
#[ignore = "too large for a software adapter"]
fn each_ranking_takes_millions_of_keys() {
    let lengths: &[u32] = &[(1 << 22) + 3];
    check_each_ranking(&[(DType::U32, lengths), (DType::U64, lengths), (DType::U16, lengths)]);
}

#[test]
fn the_adapter_has_the_lanes_asked_for() {
    let rig = Rig::new();
    let lanes = block_on(rig.engine.gpu()).unwrap().device.adapter.max_lanes;
    match std::env::var("LP_NATIVE_VECTOR_WIDTH") {
        Ok(bits) => assert_eq!((lanes * 32).to_string(), bits),
        Err(_) => assert!((4..=128).contains(&lanes), "{lanes} lanes"),
    }
}

/// Lanes take their keys backwards, so that atomics land in the wrong order on every device.
fn backwards(source: &str) -> Option<String> {
    let source =
        source.replace("sort_tiles(grid, thread, 32u);", "sort_tiles(grid, thread ^ 31u, 32u);");
    source
        .contains("UNSETTLED")
        .then(|| source.replace("first + lane,", "first + size - 1u - lane,"))
}

fn check_spoiled(ranking: &str, spoil: Spoil) -> Vec<&'static str> {
    let rig = rig_for(ranking);
    *lock(&rig.rigging.spoil) = Some(spoil);
    MASKS.into_iter().for_each(|mask| check(&rig, DType::U32, &[10_000], mask));
    rankings_compiled(&rig)
}

#[test]
fn any_order_of_atomics_is_repaired() {
    let unrepaired = |code: &str| Some(backwards(code)?.replace("\nsettle_tags(thread);", "\n"));
    for ranking in ["ARRIVAL", "BALLOTS"] {
        assert_eq!(check_spoiled(ranking, backwards), [ranking]);
        assert_eq!(check_spoiled(ranking, unrepaired), [ranking, "MASKS"]);
    }
}

#[test]
fn a_chain_takes_spans_that_stall() {
    let fourth_is_silent = |source: &str| {
        let store = "atomicStore(&counts[id * RADIX + digit]";
        assert_eq!(source.contains(store), source.contains("fn count_in_span"));
        let line = "select(id, 13u, id == 3u && params.length == 50001u)";
        Some(source.replace(store, &store.replace("id", line)))
    };
    let rig = rig_for("ARRIVAL");
    *lock(&rig.rigging.spoil) = Some(fourth_is_silent);
    // It has 14 spans, and nothing reads the line of the last.
    MASKS.into_iter().for_each(|mask| check(&rig, DType::U32, &[50_001], mask));
    assert_eq!(rankings_compiled(&rig), ["ARRIVAL"]);
    assert!(lock(&rig.rigging.compiled).iter().any(|it| it.contains("CHAINED = true")));
}

#[test]
fn ballots_do_without_full_subgroups() {
    let every_third_is_not_full = |source: &str| {
        let test = "subgroupAdd(1u) == size";
        assert_eq!(source.contains(test), source.contains("RANKING_BALLOTS = true"));
        let number = "subgroupShuffle(atomicAdd(&words[2], u32(lane == 0u)), 0u)";
        Some(source.replace(test, &format!("{number} % 3u != 1u")))
    };
    assert_eq!(check_spoiled("BALLOTS", every_third_is_not_full), ["BALLOTS"]);
}
