//! Selects among the keys of a row: a partition, the first few of the order, or some ranks.

use super::code::{CHUNK, Code};
use super::digit::Tables;
use super::order::Positions;
use super::select::{counts_for, select};
use crate::data::{Encoding, zeroed};
use crate::error::Result;

/// Each method needs the memory that one of the constructors gives.
pub(crate) trait Selector {
    /// The positions before the key at `rank`, with it and after it. With no such rank, none moves.
    fn partition(&mut self, keys: &[u8], rank: usize) -> Positions<'_>;

    /// The positions of the first `k` of the stable order, in input order.
    fn winners(&mut self, keys: &[u8], k: usize) -> &[u64];

    /// Takes a row for `find_ranks`, and counts its keys that are not NaN.
    fn load(&mut self, keys: &[u8]) -> u32;

    /// Turns each rank into a ticket for the `code` that has it.
    fn find_ranks(&mut self, ranks: &mut [u32]);

    fn code(&self, ticket: u32) -> u64;
}

impl dyn Selector {
    pub fn for_partitions(encoding: Encoding, longest: usize) -> Result<Box<Self>> {
        Self::new(encoding, longest, longest)
    }

    pub fn for_winners(encoding: Encoding, longest: usize, k: usize) -> Result<Box<Self>> {
        Self::for_partitions(encoding, longest.min(2 * (k + CHUNK)))
    }

    pub fn for_ranks(encoding: Encoding, longest: usize) -> Result<Box<Self>> {
        Self::new(encoding, longest, 0)
    }

    fn new(encoding: Encoding, codes: usize, positions: usize) -> Result<Box<Self>> {
        Ok(match encoding.words() {
            1 => Box::new(Codes::<u32>::new(encoding, codes, positions)?),
            _ => Box::new(Codes::<u64>::new(encoding, codes, positions)?),
        })
    }
}

struct Codes<C> {
    encoding: Encoding,
    key_bytes: usize,
    codes: Vec<C>,
    loaded: usize,
    /// A copy of `codes` for `select` to overwrite.
    copy: Vec<C>,
    spare: Vec<C>,
    tables: Tables,
    counts: Vec<u32>,
    positions: Vec<u64>,
}

impl<C: Code> Codes<C> {
    fn new(encoding: Encoding, codes: usize, positions: usize) -> Result<Self> {
        Ok(Self {
            encoding,
            key_bytes: encoding.dtype.bytes() as usize,
            codes: zeroed(codes as u64)?,
            loaded: 0,
            copy: zeroed(positions as u64)?,
            spare: zeroed(codes as u64)?,
            tables: Tables::new(codes)?,
            counts: zeroed(counts_for(codes) as u64)?,
            positions: zeroed(positions as u64)?,
        })
    }

    /// The code at `rank` among the first `length` codes, and how many are below and equal to it.
    #[inline(never)]
    fn pivot(&mut self, length: usize, rank: usize) -> (C, usize, usize) {
        let (codes, copy) = (&self.codes[..length], &mut self.copy[..length]);
        copy.copy_from_slice(codes);
        let mut rank = [rank as u32];
        select(copy, &mut self.spare, &mut self.tables, &mut self.counts, &mut rank);
        let pivot = copy[rank[0] as usize];
        let (mut below, mut equal) = (0, 0);
        for &code in codes {
            below += usize::from(code < pivot);
            equal += usize::from(code == pivot);
        }
        (pivot, below, equal)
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
}

impl<C: Code> Selector for Codes<C> {
    fn partition(&mut self, keys: &[u8], rank: usize) -> Positions<'_> {
        let length = keys.len() / self.key_bytes;
        C::encode(self.encoding, keys, &mut self.codes[..length]);
        if rank < length {
            let (pivot, below, equal) = self.pivot(length, rank);
            let mut next = [0, below, below + equal];
            let positions = &mut self.positions[..length];
            for (&code, position) in self.codes[..length].iter().zip(0..) {
                let next = &mut next[usize::from(code >= pivot) + usize::from(code > pivot)];
                positions[*next] = position;
                *next += 1;
            }
        } else {
            self.positions[..length].iter_mut().zip(0..).for_each(|(to, from)| *to = from);
        }
        Positions::plain(&self.positions[..length])
    }

    /// Candidates gather until there is no room, and are then cut down to the best `k`. From there
    /// on only a key that beats the worst of those is a candidate, which soon few do.
    fn winners(&mut self, keys: &[u8], k: usize) -> &[u64] {
        let length = keys.len() / self.key_bytes;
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
        &self.positions[..held.min(k)]
    }

    fn load(&mut self, keys: &[u8]) -> u32 {
        self.loaded = keys.len() / self.key_bytes;
        let (codes, nan) = (&mut self.codes[..self.loaded], C::narrow(self.encoding.nan));
        C::encode(self.encoding, keys, codes);
        let nans = || codes.iter().map(|&code| u32::from(code == nan)).sum::<u32>();
        self.loaded as u32 - if self.encoding.is_float() { nans() } else { 0 }
    }

    fn find_ranks(&mut self, ranks: &mut [u32]) {
        let codes = &mut self.codes[..self.loaded];
        select(codes, &mut self.spare, &mut self.tables, &mut self.counts, ranks);
    }

    fn code(&self, ticket: u32) -> u64 {
        self.codes.get(ticket as usize).map_or(0, |code| code.widen())
    }
}
