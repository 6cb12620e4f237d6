//! What the public API cannot ask for. `tests/native` covers the rest.

use super::{Value, array, request, table};
use crate::cpu::resume;
use crate::data::DType::U32;
use crate::data::{Output, Rows};
use crate::ops::Request;
use wgsort_core::ops::OnCpu;

const UNWRITTEN: u8 = 0xee;

/// Runs a request on words, with every array off its alignment, and returns the first output.
fn run_unaligned(request: &Request, inputs: &[&[u32]]) -> Vec<u32> {
    let shifted = |words: &&[u32]| [&[0], bytemuck::cast_slice(words)].concat();
    let inputs: Vec<Vec<u8>> = inputs.iter().map(shifted).collect();
    let blank = |output: &Output| vec![UNWRITTEN; output.array.bytes() as usize + 1];
    let mut outputs: Vec<_> = request.outputs.iter().map(blank).collect();
    let mut lent: Vec<_> = outputs.iter_mut().map(|output| &mut output[1..]).collect();
    let inputs: Vec<_> = inputs.iter().map(|input| &input[1..]).collect();
    let mut work = request
        .start_on_cpu(OnCpu {
            rows: request.rows,
            inputs: &inputs,
            outputs: &mut lent,
            stream: None,
        })
        .unwrap();
    while resume(&mut work).map(Result::unwrap).is_pending() {}
    drop(work);
    bytemuck::pod_collect_to_vec(&outputs[0][1..])
}

#[test]
fn arrays_need_no_alignment() {
    let keys: Vec<_> = (0..1000).map(|at| at * 37 % 1000).collect();
    let sorted = run_unaligned(&request("sort", U32, Rows::flat(1000), &[]), &[&keys]);
    assert!(sorted.into_iter().eq(0..1000));
}

#[test]
fn offsets_that_changed_after_validation_spoil_only_their_own_rows() {
    let (kth, k) = (
        [("kth", Value::Number(-1.0))],
        [("k", Value::Number(2.0)), ("largest", Value::Flag(false))],
    );
    for (call, own) in
        [("sort", &[][..]), ("sortWithIndices", &[]), ("partition", &kth), ("topk", &k)]
    {
        let ragged = request(call, U32, Rows::Ragged { rows: 4, total: 5 }, own);
        for wrong in [[u32::MAX, 0, 9], [1, 5, 0], [0, 0, u32::MAX]] {
            let offsets = [&wrong[..], &[3, 5]].concat();
            assert!(run_unaligned(&ragged, &[&[5, 4, 3, 2, 1], &offsets]).ends_with(&[1, 2]));
        }
    }
}

#[test]
fn rows_that_changed_after_validation_are_still_listed() {
    let table = table("argsortBy", &[U32], 2, &[("rows", array(U32, 3))]);
    assert_eq!(run_unaligned(&table, &[&[9, 8], &[0, u32::MAX, 1]]), [u32::MAX, 1, 0]);
}

#[test]
fn offsets_that_changed_after_validation_leave_nothing_unwritten() {
    let ragged = request("sort", U32, Rows::Ragged { rows: 2, total: 4 }, &[]);
    for offsets in [[0, 0, 0], [4, 4, 4], [3, 1, 2], [1, 9, 0]] {
        let sorted = run_unaligned(&ragged, &[&[4, 3, 2, 1], &offsets]);
        assert!(sorted.iter().all(|key| (1..=4).contains(key)), "{offsets:?} gave {sorted:?}");
    }
}
