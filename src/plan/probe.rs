//! Shrinks a request to one that is quick to check and still runs all its kernels.

use super::builder::Purpose;
use super::{Plan, Profile, build};
use crate::request::{Op, Request, Rows};

/// Several tiles of every kernel, and no multiple of any.
const LENGTH: u32 = 20_011;

/// A row for each kind of bin.
const RAGGED_LENGTHS: [u32; 12] = [1, 0, 2, 7, 33, 130, 3, 500, 1500, 4000, 0, LENGTH];

pub(crate) struct Probe {
    pub request: Request,
    pub offsets: Vec<u32>,
    pub plan: Plan,
}

/// A small request of the same kind, several tiles long, and a plan for it that runs every kernel
/// of `plan(request)`. Ragged rows come with their offsets.
pub(crate) fn probe(original: &Request, profile: &Profile) -> Probe {
    let mut offsets = Vec::new();
    let mut length = super::layout::longest(original.rows).min(LENGTH);
    let rows = match original.rows {
        Rows::Dense { outer, inner, .. } => {
            let rows = (LENGTH / length.max(1)).clamp(2, 1000);
            let inner = inner.min(rows).min(37);
            Rows::Dense { outer: outer.min(rows / inner.max(1)), length, inner }
        }
        Rows::Counted { .. } => Rows::Counted { capacity: length },
        Rows::Ragged { .. } => {
            let mut total = 0;
            offsets.push(0);
            for row in RAGGED_LENGTHS {
                total += row.min(length);
                offsets.push(total);
            }
            length = LENGTH;
            Rows::Ragged { rows: RAGGED_LENGTHS.len() as u32, total }
        }
    };
    let mut request = Request { rows, ..original.clone() };
    match &mut request.op {
        Op::Sort { .. } => {}
        Op::Partition { kth, .. } => *kth %= length.max(1).cast_signed(),
        Op::TopK { k, .. } => *k = (*k).min(length),
        Op::Quantiles { qs } => *qs = qs[..qs.len().min(4)].to_vec().into(),
        Op::ArgsortBy { table_rows, .. } => *table_rows = (*table_rows).min(LENGTH),
    }
    let plan = build(&request, original, profile, Purpose::Probe);
    Probe { request, offsets, plan }
}
