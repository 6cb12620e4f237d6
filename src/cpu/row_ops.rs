//! Each operation on one contiguous row.

use super::code::{CHUNK, Code};
use super::digit::Tables;
use super::order::{Orderer, Positions, SortColumn};
use super::radix;
use super::rows::Row;
use super::select::{counts_for, select};
use super::{OutOfMemory, zeroed};
use crate::request::quantile::{quantile, to_f64};
use crate::request::{Encoding, NO_INDEX, Op, Payload, Request};

/// An operation with the scratch that its longest row needs. What it does not use is empty.
pub(super) struct RowWorker<'a, C> {
    op: &'a Op,
    encoding: Encoding,
    key_bytes: usize,
    codes: Vec<C>,
    /// A copy of `codes` for `select` to overwrite.
    trial: Vec<C>,
    spare: Vec<C>,
    tables: Tables,
    counts: Vec<u32>,
    positions: Vec<u64>,
    ranks: Vec<u32>,
    orderer: Orderer,
}

/// Whether sorting codes alone gives the result. With `key_bits`, a code lacks some of its key.
fn sorts_codes(op: &Op, encoding: Encoding) -> bool {
    matches!(op, Op::Sort { payload: Payload::None, .. })
        && encoding.mask.count_ones() == encoding.dtype.bits()
}

impl<'a, C: Code> RowWorker<'a, C> {
    pub fn new(request: &'a Request, longest: usize, output: &[u8]) -> Result<Self, OutOfMemory> {
        let (op, encoding) = (&request.op, request.encoding);
        let (mut codes, mut spare, mut positions, mut ranks, mut ordered) = (0, 0, 0, 0, 0);
        match *op {
            Op::Sort { .. } if sorts_codes(op, encoding) => {
                let output_is_spare = request.rows.count() == 1
                    && encoding.dtype.bits() == C::BITS
                    && bytemuck::try_cast_slice::<u8, C>(output).is_ok();
                (codes, spare) = (longest, if output_is_spare { 0 } else { longest });
            }
            Op::Sort { .. } | Op::ArgsortBy { .. } => ordered = longest,
            Op::Partition { .. } => (codes, spare, positions) = (longest, longest, longest),
            Op::TopK { k, sorted } => {
                let candidates = longest.min(2 * (k as usize + CHUNK));
                (codes, spare, positions) = (candidates, candidates, candidates);
                ordered = if sorted { longest.min(k as usize) } else { 0 };
            }
            Op::Quantiles { ref qs } => (codes, spare, ranks) = (longest, longest, 2 * qs.len()),
        }
        Ok(Self {
            op,
            encoding,
            key_bytes: encoding.dtype.bytes() as usize,
            codes: zeroed(codes)?,
            trial: zeroed(positions)?,
            spare: zeroed(spare)?,
            tables: Tables::new(codes)?,
            counts: zeroed(if positions + ranks > 0 { counts_for(codes) } else { 0 })?,
            positions: zeroed(positions)?,
            ranks: zeroed(ranks)?,
            orderer: Orderer::new(ordered, 1)?,
        })
    }

    pub fn run(&mut self, row: Row) {
        let Row { length, inputs: [keys, values], outputs: [first, second] } = row;
        let column = SortColumn { encoding: self.encoding, keys, validity: None };
        let key_bytes = self.key_bytes;
        match *self.op {
            Op::Sort { .. } if sorts_codes(self.op, self.encoding) => {
                self.sort_keys(keys, length, first);
            }
            Op::Sort { keys: keys_wanted, payload, .. } => {
                let order = self.orderer.sort_all(&[column], None, length);
                if keys_wanted {
                    order.gather(keys, key_bytes, first);
                }
                let out = if keys_wanted { second } else { first };
                match payload {
                    Payload::None => {}
                    Payload::Indices => order.write_rows(None, out),
                    Payload::Values { bytes } => order.gather(values, bytes as usize, out),
                }
            }
            Op::Partition { kth, indices } => {
                self.partition(keys, length, kth);
                let order = Positions::plain(&self.positions[..length]);
                if indices {
                    order.write_rows(None, first);
                } else {
                    order.gather(keys, key_bytes, first);
                }
            }
            Op::TopK { k, sorted } => {
                let found = self.find_winners(keys, length, k as usize);
                let winners = &self.positions[..found];
                let order = if sorted {
                    self.orderer.sort_some(column, winners)
                } else {
                    Positions::plain(winners)
                };
                order.gather(keys, key_bytes, first);
                order.write_rows(None, second);
                first[found * key_bytes..].fill(0);
                second[found * 4..].as_chunks_mut().0.fill(NO_INDEX.to_ne_bytes());
            }
            Op::Quantiles { ref qs } => self.quantiles(keys, length, qs, first),
            // A table is not worked on by rows.
            Op::ArgsortBy { .. } => {}
        }
    }

    fn sort_keys(&mut self, keys: &[u8], length: usize, out: &mut [u8]) {
        let (encoding, codes) = (self.encoding, &mut self.codes[..length]);
        let spare = match bytemuck::try_cast_slice_mut(out) {
            Ok(out) if self.spare.is_empty() => out,
            _ => &mut self.spare[..],
        };
        C::encode(encoding, keys, spare);
        radix::sort_across(spare, codes, &mut self.tables, 0);
        C::decode(encoding, codes, out);
        if encoding.is_float() {
            // Keys that differ can share these codes, so their bits must come from the input.
            let zero = (!encoding.signed_zeros).then(|| encoding.encode(0));
            for tied in zero.into_iter().chain([encoding.nan]).map(C::narrow) {
                let start = codes.partition_point(|&code| code < tied);
                if codes.get(start) == Some(&tied) {
                    copy_keys_with_code(encoding, keys, tied, &mut out[start * self.key_bytes..]);
                }
            }
        }
    }

    /// The code at `rank` among the first `length` codes, and how many are below and equal to it.
    #[inline(never)]
    fn pivot(&mut self, length: usize, rank: usize) -> (C, usize, usize) {
        let (codes, trial) = (&self.codes[..length], &mut self.trial[..length]);
        trial.copy_from_slice(codes);
        let mut rank = [rank as u32];
        select(trial, &mut self.spare, &mut self.tables, &mut self.counts, &mut rank);
        let pivot = trial[rank[0] as usize];
        let (mut below, mut equal) = (0, 0);
        for &code in codes {
            below += usize::from(code < pivot);
            equal += usize::from(code == pivot);
        }
        (pivot, below, equal)
    }

    fn partition(&mut self, keys: &[u8], length: usize, kth: i32) {
        let rank = usize::try_from(kth).ok().or_else(|| length.checked_add_signed(kth as isize));
        let Some(rank) = rank.filter(|&rank| rank < length) else {
            self.positions[..length].iter_mut().zip(0..).for_each(|(to, from)| *to = from);
            return;
        };
        C::encode(self.encoding, keys, &mut self.codes[..length]);
        let (pivot, below, equal) = self.pivot(length, rank);
        let mut next = [0, below, below + equal];
        let positions = &mut self.positions[..length];
        for (&code, position) in self.codes[..length].iter().zip(0..) {
            let next = &mut next[usize::from(code >= pivot) + usize::from(code > pivot)];
            positions[*next] = position;
            *next += 1;
        }
    }

    /// Leaves the first `k` of the stable order in `positions`, in input order, and counts them.
    ///
    /// Candidates gather until there is no room, and are then cut down to the best `k`. From there
    /// on only a key that beats the worst of those is a candidate, which soon few do.
    fn find_winners(&mut self, keys: &[u8], length: usize, k: usize) -> usize {
        let (mut held, mut bar) = (0, None);
        for first in (0..length).step_by(CHUNK) {
            let count = CHUNK.min(length - first);
            if held + count > self.codes.len() {
                (held, bar) = (k, Some(self.keep_best(held, k)));
            }
            let codes = &mut self.codes[held..held + count];
            C::encode(self.encoding, &keys[first * self.key_bytes..], codes);
            if bar.is_some_and(|bar| !codes.iter().fold(false, |any, &code| any | (code < bar))) {
                continue;
            }
            let positions = &mut self.positions[held..held + count];
            let mut kept = 0;
            for at in 0..count {
                let code = codes[at];
                (codes[kept], positions[kept]) = (code, (first + at) as u64);
                kept += usize::from(bar.is_none_or(|bar| code < bar));
            }
            held += kept;
        }
        if held > k {
            self.keep_best(held, k);
        }
        held.min(k)
    }

    /// Keeps the best `k` of `held` candidates, and returns the worst code among them.
    #[inline(never)]
    fn keep_best(&mut self, held: usize, k: usize) -> C {
        let (worst, below, _) = self.pivot(held, k - 1);
        let (codes, positions) = (&mut self.codes[..held], &mut self.positions[..held]);
        let (mut kept, mut ties) = (0, 0);
        for at in 0..held {
            let code = codes[at];
            (codes[kept], positions[kept]) = (code, positions[at]);
            ties += usize::from(code == worst);
            kept += usize::from((code < worst) | (code == worst) & (below + ties <= k));
        }
        worst
    }

    fn quantiles(&mut self, keys: &[u8], length: usize, qs: &[f64], out: &mut [u8]) {
        let (encoding, codes) = (self.encoding, &mut self.codes[..length]);
        C::encode(encoding, keys, codes);
        let mut numbers = length as u32;
        if encoding.is_float() {
            let nan = C::narrow(encoding.nan);
            numbers -= codes.iter().map(|&code| u32::from(code == nan)).sum::<u32>();
        }
        // A first round only notes which ranks are asked for. The second asks in the same order.
        let mut asked = 0;
        for &q in qs {
            quantile(q, numbers, |rank| {
                self.ranks[asked] = rank;
                asked += 1;
                0.0
            });
        }
        select(
            codes,
            &mut self.spare,
            &mut self.tables,
            &mut self.counts,
            &mut self.ranks[..asked],
        );
        asked = 0;
        for (out, &q) in out.as_chunks_mut().0.iter_mut().zip(qs) {
            let number_at = |_| {
                asked += 1;
                let code = codes[self.ranks[asked - 1] as usize];
                to_f64(encoding.dtype, encoding.decode(code.widen()))
            };
            *out = quantile(q, numbers, number_at).to_ne_bytes();
        }
    }
}

/// Copies the keys that have the code `wanted` to the front of `out`, in input order.
#[inline(never)]
fn copy_keys_with_code<C: Code>(encoding: Encoding, keys: &[u8], wanted: C, out: &mut [u8]) {
    let bytes = encoding.dtype.bytes() as usize;
    let (mut codes, mut positions, mut written) = ([C::zeroed(); CHUNK], [0; CHUNK], 0);
    for keys in keys.chunks(CHUNK * bytes) {
        let codes = &mut codes[..keys.len() / bytes];
        C::encode(encoding, keys, codes);
        if codes.contains(&wanted) {
            let mut found = 0;
            for (&code, position) in codes.iter().zip(0..) {
                positions[found] = position;
                found += usize::from(code == wanted);
            }
            Positions::plain(&positions[..found]).gather(keys, bytes, &mut out[written..]);
            written += found * bytes;
        }
    }
}
