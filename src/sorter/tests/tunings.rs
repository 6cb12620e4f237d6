//! The small tiles that phones and Macs get, on whatever GPU there is.

use pollster::block_on;

use super::rig::Rig;
use crate::data::{DType, Rows};
use crate::gpu::{Slices, Turns};
use crate::ops::arguments::Value;
use crate::ops::tests::request;
use crate::ops::{Backend, Request};
use crate::plan::{Items, Vendor};
use crate::task::lock;

/// Offsets for a row of each division.
const OFFSETS: [u32; 7] = [0, 5, 5, 505, 1300, 4400, 30_001];
const RAGGED: Rows = Rows::Ragged { rows: 6, total: OFFSETS[6] };

fn outputs(rig: &Rig, request: &Request, backend: Backend) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(request.rows.total().into());
    // Few distinct bytes make many ties.
    let byte = |_| [0, 1, 0x3f, 0x80, 0xff][random.usize(..5)];
    let keys: Vec<u8> = (0..request.inputs[0].array.bytes()).map(byte).collect();
    outputs_of(rig, request, backend, &keys)
}

pub fn outputs_of(rig: &Rig, request: &Request, backend: Backend, keys: &[u8]) -> Vec<Vec<u8>> {
    let mut outputs: Vec<_> =
        request.outputs.iter().map(|it| vec![0; it.array.bytes() as usize]).collect();
    let (host, inputs) = (rig.engine.host(), vec![keys, bytemuck::cast_slice(&OFFSETS)]);
    let mut arrays = Slices::new(host, inputs, outputs.iter_mut().map(|it| &mut it[..]).collect());
    block_on(rig.engine.run(request, Some(backend), &mut arrays, &mut Turns::new(host))).unwrap();
    drop(arrays);
    outputs
}

/// Returns the kernels that ran.
fn check(call: &str, own: &[(&'static str, Value)], cases: &[(DType, Rows)]) -> String {
    let rig = Rig::with_subgroups(false);
    *lock(&rig.rigging.vendor) = Vendor::Mobile;
    assert_eq!(block_on(rig.engine.gpu()).unwrap().device.profile.items, Items::FEW);
    for &(dtype, rows) in cases {
        let request = request(call, dtype, rows, own);
        let [on_gpu, on_cpu] = [Backend::Gpu, Backend::Cpu].map(|it| outputs(&rig, &request, it));
        assert!(on_gpu == on_cpu, "{call} of {dtype:?} {rows:?}");
    }
    let kernels = lock(&rig.rigging.compiled).concat();
    assert!(!kernels.is_empty());
    kernels
}

#[test]
fn sorts_take_several_tiles_a_span() {
    check("argsort", &[], &[(DType::F32, Rows::flat(300_001)), (DType::I64, RAGGED)]);
}

#[test]
fn a_sample_sort_takes_few_keys_a_thread() {
    let kernels = check("argsort", &[], &[(DType::F64, Rows::flat(150_001))]);
    assert!(kernels.contains("const BUCKETS = 256u"));
}

#[test]
fn a_long_row_of_wide_keys_is_sorted_by_stand_ins() {
    let kernels = check("argsort", &[], &[(DType::F64, Rows::flat(1 << 21))]);
    assert!(kernels.contains("REPLACED = true"));
}

#[test]
fn selection_takes_fewer_keys_a_thread() {
    let unsorted = [("k", Value::Number(300.0)), ("sorted", Value::Flag(false))];
    check("topk", &unsorted, &[(DType::F32, RAGGED)]);
    let short = |length| Rows::Dense { outer: 3, length, inner: 1 };
    let cases = [(DType::F64, RAGGED), (DType::Bf16, short(1023)), (DType::U8, short(2047))];
    check("argpartition", &[("kth", Value::Number(3.0))], &cases);
}
