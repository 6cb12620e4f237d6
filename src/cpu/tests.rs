//! What the public API cannot ask for. `tests/native` covers the rest.

use super::run;
use crate::request::{Algorithm, Column, DType, Encoding, Op, Order, Payload, Request, Rows};

const UNWRITTEN: u8 = 0xee;

fn request(op: Op, rows: Rows) -> Request {
    Request { op, encoding: Encoding::new(DType::U32, Order::default()), rows }
}

fn sort(payload: Payload) -> Op {
    Op::Sort { keys: true, payload, algorithm: Algorithm::Auto }
}

/// Runs a request on words, with every array off its alignment, and returns the first output.
fn run_unaligned(request: &Request, inputs: &[&[u32]]) -> Vec<u32> {
    let shifted = |words: &&[u32]| [&[0], bytemuck::cast_slice(words)].concat();
    let inputs: Vec<Vec<u8>> = inputs.iter().map(shifted).collect();
    let blank = |&(_, bytes): &(_, u64)| vec![UNWRITTEN; bytes as usize + 1];
    let mut outputs: Vec<_> = request.outputs().iter().map(blank).collect();
    run(
        request,
        &inputs.iter().map(|input| &input[1..]).collect::<Vec<_>>(),
        &mut outputs.iter_mut().map(|output| &mut output[1..]).collect::<Vec<_>>(),
    )
    .unwrap();
    bytemuck::pod_collect_to_vec(&outputs[0][1..])
}

#[test]
fn arrays_need_no_alignment() {
    let keys: Vec<_> = (0..1000).map(|at| at * 37 % 1000).collect();
    let sorted = run_unaligned(&request(sort(Payload::None), Rows::flat(1000)), &[&keys]);
    assert!(sorted.into_iter().eq(0..1000));
}

#[test]
fn a_count_is_clamped_and_leaves_the_rest_alone() {
    let counted = request(sort(Payload::None), Rows::Counted { capacity: 3 });
    let unwritten = u32::from_ne_bytes([UNWRITTEN; 4]);
    assert_eq!(run_unaligned(&counted, &[&[9, 8, 7], &[2]]), [8, 9, unwritten]);
    assert_eq!(run_unaligned(&counted, &[&[9, 8, 7], &[u32::MAX]]), [7, 8, 9]);
}

#[test]
fn offsets_that_changed_after_validation_spoil_only_their_own_rows() {
    let ops = [
        sort(Payload::None),
        sort(Payload::Indices),
        Op::Partition { kth: -1, indices: false },
        Op::TopK { k: 2, sorted: true },
    ];
    for op in ops {
        let ragged = request(op, Rows::Ragged { rows: 4, total: 5 });
        for wrong in [[u32::MAX, 0, 9], [1, 5, 0], [0, 0, u32::MAX]] {
            let offsets = [&wrong[..], &[3, 5]].concat();
            assert!(run_unaligned(&ragged, &[&[5, 4, 3, 2, 1], &offsets]).ends_with(&[1, 2]));
        }
    }
}

#[test]
fn rows_that_changed_after_validation_are_still_listed() {
    let encoding = Encoding::new(DType::U32, Order::default());
    let columns = vec![Column { encoding, nulls: None }];
    let table = request(Op::ArgsortBy { columns, table_rows: 2, selection: true }, Rows::flat(3));
    assert_eq!(run_unaligned(&table, &[&[9, 8], &[0, u32::MAX, 1]]), [u32::MAX, 1, 0]);
}
