//! Selects among the keys of a row: a partition, or the codes at some ranks.

use std::hint::select_unpredictable;

use super::code::Code;
use super::few::{INSERTED, sort_if_few};
use super::pace::{Pace, Paced};
use super::positions::Positions;
use super::sieve::{Pivot, Sieve};
use crate::data::{Encoding, Scratch};

pub struct Selector {
    encoding: Encoding,
    length: usize,
    nans: usize,
    codes: Scratch,
    positions: Scratch,
    sieve: Sieve,
    /// Where a partition's three groups go on.
    next: [usize; 3],
}

impl Selector {
    pub fn new(encoding: Encoding) -> Self {
        let (codes, positions, sieve) = Default::default();
        Self { encoding, length: 0, nans: 0, codes, positions, sieve, next: [0; 3] }
    }

    /// Takes a row. With `counts_nans`, returns how many of its keys are not NaN.
    #[inline(always)]
    pub fn load(
        &mut self,
        keys: &[u8],
        length: usize,
        counts_nans: bool,
        pace: &mut Pace,
    ) -> Paced<u32> {
        let (encoding, width) = (self.encoding, self.encoding.dtype.bytes() as usize);
        self.length = length;
        self.codes.take::<u64>(if encoding.words() == 1 { length.div_ceil(2) } else { length })?;
        let counts_nans = counts_nans && encoding.is_float();
        pace.each(
            length,
            #[inline(always)]
            |range| {
                let (keys, earlier) =
                    (&keys[range.start * width..], if range.start > 0 { self.nans } else { 0 });
                self.nans = earlier
                    + match encoding.words() {
                        1 => {
                            encode::<u32>(encoding, keys, &mut self.codes.all()[range], counts_nans)
                        }
                        _ => {
                            encode::<u64>(encoding, keys, &mut self.codes.all()[range], counts_nans)
                        }
                    };
            },
        )?;
        Ok(length.saturating_sub(self.nans) as u32)
    }

    /// Turns each rank into a ticket for the `code` that has it.
    #[inline(always)]
    pub fn find_ranks(&mut self, ranks: &mut [u32], pace: &mut Pace) -> Paced {
        match self.encoding.words() {
            1 => self.find_as::<u32>(ranks, pace),
            _ => self.find_as::<u64>(ranks, pace),
        }
    }

    #[inline(always)]
    fn find_as<C: Code>(&mut self, ranks: &mut [u32], pace: &mut Pace) -> Paced {
        let codes = &mut self.codes.all::<C>()[..self.length];
        // A tiny row would feel the sieve's copy, so it is sorted where it is.
        if codes.len() <= INSERTED {
            sort_if_few(codes);
            return Ok(());
        }
        self.sieve.sift(codes, ranks, pace)
    }

    #[inline(always)]
    pub fn code(&mut self, ticket: u32) -> u64 {
        let codes = if self.length <= INSERTED { &mut self.codes } else { &mut self.sieve.kept };
        let code = match self.encoding.words() {
            1 => codes.all::<u32>().get(ticket as usize).map(|code| code.widen()),
            _ => codes.all().get(ticket as usize).copied(),
        };
        code.unwrap_or(0)
    }

    /// The positions before the key at `rank`, with it and after it. With no such rank, none moves.
    pub fn partition(&mut self, rank: usize, pace: &mut Pace) -> Paced<Positions<'_>> {
        let positions = self.positions.take(self.length)?;
        if rank >= self.length {
            pace.each(self.length, |range| range.for_each(|at| positions[at] = at as u64))?;
        } else if self.encoding.words() == 1 {
            self.partition_as::<u32>(rank, pace)?;
        } else {
            self.partition_as::<u64>(rank, pace)?;
        }
        Ok(Positions::plain(&self.positions.all()[..self.length]))
    }

    fn partition_as<C: Code>(&mut self, rank: usize, pace: &mut Pace) -> Paced {
        let (codes, positions) =
            (&self.codes.all::<C>()[..self.length], self.positions.all::<u64>());
        let Pivot { code: pivot, below, equal } = self.sieve.pivot(codes, rank, pace)?;
        pace.each(codes.len(), |range| {
            let pivot = C::truncate(pivot);
            let [mut low, mut middle, mut high] =
                if range.start == 0 { [0, below, below + equal] } else { self.next };
            for (&code, position) in codes[range.clone()].iter().zip(range) {
                let (is_low, is_high) = (code < pivot, code > pivot);
                let place = select_unpredictable(is_high, high, middle);
                positions[select_unpredictable(is_low, low, place)] = position as u64;
                low += usize::from(is_low);
                middle += usize::from(code == pivot);
                high += usize::from(is_high);
            }
            self.next = [low, middle, high];
        })
    }
}

#[inline(always)]
fn encode<C: Code>(encoding: Encoding, keys: &[u8], codes: &mut [C], counts_nans: bool) -> usize {
    C::encode(encoding, keys, codes);
    let nan = C::narrow(encoding.nan);
    if counts_nans { codes.iter().map(|&code| usize::from(code == nan)).sum() } else { 0 }
}
