//! Makes a request that is quick to check, runs all the kernels of another, and is hard for them.
//!
//! A kernel that passes is trusted with every later call. So a probe takes nothing easy from its
//! original, such as a short row or `keyBits: 0`, that would choose the same kernel.

use super::builder::Purpose;
use super::{Plan, Profile, build};
use crate::request::{Encoding, Op, Payload, Request, Rows};

/// Several tiles of every kernel, and no multiple of any.
const LENGTH: u32 = 20_011;

/// A kernel that takes one tile a workgroup must be allowed this many, to run a probe.
pub(super) const MOST_TILES: u32 = 64;

/// Rows that a workgroup must hold whole fall short of its limit by this much, to leave padding.
const SLACK: u32 = 3;

/// Short rows come in several workgroups.
const ROWS: u32 = 3;

/// A row for each kind of bin.
const RAGGED_LENGTHS: [u32; 12] = [1, 0, 2, 7, 33, 130, 3, 500, 1500, 4000, 0, LENGTH];
const RAGGED_KTH: i32 = 20;
const MOST_RAGGED_K: u32 = LENGTH - LENGTH / 8;

/// Radix sorts of more bits than this may take the kernels that skip digits.
const UNSKIPPED_BITS: u32 = 16;

pub(crate) struct Probe {
    pub request: Request,
    pub offsets: Vec<u32>,
    pub plan: Plan,
}

impl Probe {
    fn runs_all_of(&self, plan: &Plan) -> bool {
        plan.steps.iter().all(|step| self.plan.steps.iter().any(|own| own.kernel == step.kernel))
    }
}

/// The hardest probe that runs every kernel of `plan(original)`.
pub(crate) fn probe(original: &Request, profile: &Profile) -> Probe {
    let plan = super::plan(original, profile);
    let Encoding { dtype, mask, .. } = original.encoding;
    let mut like = original.clone();
    for (bits, with_indices) in [(64, true), (64, false), (UNSKIPPED_BITS, false)] {
        let bits = bits.clamp(mask.count_ones(), dtype.bits());
        like.encoding.mask = Encoding::mask_of(dtype, bits);
        like.op = match original.op {
            Op::Sort { payload, algorithm, .. } if with_indices => {
                let payload = if payload == Payload::None { Payload::Indices } else { payload };
                Op::Sort { keys: true, payload, algorithm }
            }
            _ => original.op.clone(),
        };
        let probe = filling_its_tiles(&like, profile);
        if probe.runs_all_of(&plan) {
            return probe;
        }
    }
    filling_its_tiles(original, profile)
}

fn filling_its_tiles(like: &Request, profile: &Profile) -> Probe {
    let limits = sized(like, profile, 1, 1).plan.limits;
    let length = LENGTH.min(limits.row - SLACK);
    let like_k = if let Op::TopK { k, .. } = like.op { k } else { 0 };
    // Only a dense row bounds `k`, and the sort of the winners may need more than a tile of them.
    let most =
        if let Rows::Ragged { .. } = like.rows { MOST_RAGGED_K } else { length - length / 8 };
    let k = like_k.clamp(length / 8, most).min(limits.winners - SLACK);
    sized(like, profile, length, k)
}

/// Rows of `length`, planned with the kernels of `like`. Only a top-k uses `k`.
#[inline(never)]
fn sized(like: &Request, profile: &Profile, length: u32, k: u32) -> Probe {
    let mut offsets = Vec::new();
    let mut kth = (2 * length / 5).cast_signed();
    let rows = match like.rows {
        _ if matches!(like.op, Op::ArgsortBy { .. }) => Rows::flat(length),
        Rows::Dense { inner: 2.., .. } => Rows::Dense { outer: 1, length, inner: ROWS },
        Rows::Dense { outer, .. } => {
            let outer = if length < LENGTH / ROWS { ROWS } else { outer.min(2) };
            Rows::Dense { outer, length, inner: 1 }
        }
        Rows::Counted { .. } => Rows::Counted { capacity: length },
        Rows::Ragged { .. } => {
            let mut total = 0;
            offsets.push(0);
            for row in RAGGED_LENGTHS {
                total += row.min(length);
                offsets.push(total);
            }
            kth = RAGGED_KTH;
            Rows::Ragged { rows: RAGGED_LENGTHS.len() as u32, total }
        }
    };
    let mut request = Request { rows, ..like.clone() };
    match &mut request.op {
        Op::Sort { .. } => {}
        Op::Partition { kth: own, .. } => *own = kth,
        Op::TopK { k: own, .. } => *own = k,
        Op::Quantiles { qs } => *qs = vec![0.3, 0.5, 1.0].into(),
        Op::ArgsortBy { table_rows, .. } => *table_rows = length,
    }
    let plan = build(&request, like, profile, Purpose::Probe);
    // A lone winner needs no sort, so the kernels that select it leave the probe's in input order.
    if let (Op::TopK { k: ..2, .. }, Op::TopK { sorted, .. }) = (&like.op, &mut request.op) {
        *sorted &= plan.algorithm != "select";
    }
    Probe { request, offsets, plan }
}
