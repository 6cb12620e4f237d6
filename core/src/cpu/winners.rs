//! The first `k` keys of a row's stable order, found in one reading of the row.
//!
//! Candidates gather until there is no room, and are then cut down to the best `k`. From there on
//! only a key that beats the worst of those, the bar, is a candidate, which soon few do.

use super::code::{CHUNK, Code, code_at};
use super::pace::{BATCH, Pace, Paced, SHORT};
use super::sieve::Sieve;
use super::simd;
use crate::data::Scratch;
use crate::data::{DType, Encoding};
use crate::error::Result;

/// Floats among which candidates are common are encoded this many at a time.
const FEW: usize = 64;

pub struct Winners {
    encoding: Encoding,
    k: usize,
    room: usize,
    held: usize,
    seen: usize,
    is_full: bool,
    bar: Option<u64>,
    /// How far a cut has come: the candidates kept, and those met that tie with the worst.
    cut: (usize, usize),
    codes: Scratch,
    positions: Scratch,
    sieve: Sieve,
}

impl Winners {
    /// `k` is at least 1.
    pub fn new(encoding: Encoding, k: usize) -> Self {
        let (codes, positions, sieve) = Default::default();
        Self {
            encoding,
            k,
            room: 0,
            held: 0,
            seen: 0,
            is_full: false,
            bar: None,
            cut: (0, 0),
            codes,
            positions,
            sieve,
        }
    }

    pub fn start_row(&mut self, length: usize) -> Result<()> {
        (self.room, self.held, self.seen, self.bar) = (length.min(2 * self.k + CHUNK), 0, 0, None);
        self.codes.take::<u32>(self.room * self.encoding.words() as usize)?;
        self.positions.take::<u64>(self.room).map(drop)
    }

    /// How many of a row's last keys `look_ahead` wants.
    pub fn lookahead(&self, length: usize) -> usize {
        if self.k <= SHORT / 2 && length >= BATCH / 8 { 2 * self.k } else { 0 }
    }

    /// Sets a first bar from those. In a row that rises, as times do, every key would otherwise beat it.
    pub fn look_ahead(&mut self, keys: &[u8], pace: &mut Pace) -> Paced {
        if self.encoding.words() == 1 {
            self.set_bar::<u32>(keys, pace)
        } else {
            self.set_bar::<u64>(keys, pace)
        }
    }

    fn set_bar<C: Code>(&mut self, keys: &[u8], pace: &mut Pace) -> Paced {
        let codes = &mut self.codes.all::<C>()[..2 * self.k];
        C::encode(self.encoding, keys, codes);
        let pivot = self.sieve.pivot(codes, 3 * self.k / 2, pace)?;
        self.bar = (pivot.below >= self.k).then_some(C::truncate(pivot.code).widen());
        Ok(())
    }

    /// Takes the row's next keys, at most a batch of them, the first of which is at `first`.
    pub fn offer(&mut self, keys: &[u8], first: usize, is_last: bool, pace: &mut Pace) -> Paced {
        let (width, is_wide) = (self.encoding.dtype.bytes() as usize, self.encoding.words() == 2);
        pace.repeat(&mut |pace| {
            pace.once(|pace| {
                let (keys, seen) = (&keys[(self.seen - first) * width..], self.seen);
                let rest = if is_wide { self.admit::<u64>(keys) } else { self.admit::<u32>(keys) };
                self.is_full = !rest.is_empty() || is_last && self.held > self.k;
                pace.spend(self.seen - seen);
                Ok(())
            })?;
            if self.is_full {
                if is_wide { self.keep_best::<u64>(pace)? } else { self.keep_best::<u32>(pace)? }
            }
            Ok((self.seen - first) * width < keys.len())
        })
    }

    /// After the last keys: the winners' positions, in input order.
    pub fn positions(&mut self) -> &[u64] {
        &self.positions.all()[..self.held]
    }

    /// The winners' keys. Codes tell all but zeros and NaNs, which `read` copies from a position.
    pub fn write_keys(
        &mut self,
        out: &mut [u8],
        read: &mut dyn FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let (encoding, width) = (self.encoding, self.encoding.dtype.bytes() as usize);
        let winners = out.chunks_exact_mut(width).zip(&self.positions.all::<u64>()[..self.held]);
        for (at, (key, &position)) in winners.enumerate() {
            let code = if encoding.words() == 1 {
                u32::decode(encoding, &self.codes.all()[at..=at], key);
                self.codes.all::<u32>()[at].widen()
            } else {
                u64::decode(encoding, &self.codes.all()[at..=at], key);
                self.codes.all()[at]
            };
            if encoding.is_float() && (code == encoding.nan || code == encoding.encode(0)) {
                read(position as usize, key)?;
            }
        }
        Ok(())
    }

    /// Returns the keys for which there was no room.
    #[inline(never)]
    fn admit<'a, C: Code>(&mut self, mut keys: &'a [u8]) -> &'a [u8] {
        let (encoding, width) = (self.encoding, self.encoding.dtype.bytes() as usize);
        let (codes, positions) = (self.codes.all::<C>(), self.positions.all::<u64>());
        let (bar, losers) =
            (self.bar.map(C::narrow), self.bar.and_then(|bar| Losers::of(encoding, bar)));
        while !keys.is_empty() {
            let skipped = losers.as_ref().map_or(0, |losers| losers.lead(keys));
            (keys, self.seen) = (&keys[skipped * width..], self.seen + skipped);
            // Where candidates are rare, the keys after one are not worth encoding.
            let most = if skipped > 2 {
                1
            } else if losers.is_some() {
                FEW
            } else {
                CHUNK
            };
            let (held, count) = (self.held, most.min(keys.len() / width));
            // Rare candidates are cut down early, which raises the bar sooner.
            if held + count > self.room || count == 1 && held >= 2 * self.k.max(16) {
                break;
            }
            let (codes, positions) =
                (&mut codes[held..held + count], &mut positions[held..held + count]);
            match codes {
                [code] => *code = C::narrow(code_at(&encoding, keys, 0)),
                _ => C::encode(encoding, keys, codes),
            }
            if bar.is_none_or(|bar| codes.iter().fold(false, |any, &code| any | (code < bar))) {
                let mut kept = 0;
                for at in 0..count {
                    let code = codes[at];
                    (codes[kept], positions[kept]) = (code, (self.seen + at) as u64);
                    kept += usize::from(bar.is_none_or(|bar| code < bar));
                }
                self.held += kept;
            }
            (keys, self.seen) = (&keys[count * width..], self.seen + count);
        }
        keys
    }

    /// Keeps the best `k` candidates. It is the last phase of its turn.
    fn keep_best<C: Code>(&mut self, pace: &mut Pace) -> Paced {
        let (codes, positions) =
            (&mut self.codes.all::<C>()[..self.held], self.positions.all::<u64>());
        let pivot = self.sieve.pivot(codes, self.k - 1, pace)?;
        let (worst, most_ties) = (C::truncate(pivot.code), self.k - pivot.below);
        pace.each(self.held, |range| {
            let (mut kept, mut ties) = if range.start == 0 { (0, 0) } else { self.cut };
            for at in range {
                let code = codes[at];
                (codes[kept], positions[kept]) = (code, positions[at]);
                ties += usize::from(code == worst);
                kept += usize::from((code < worst) | (code == worst) & (ties <= most_ties));
            }
            self.cut = (kept, ties);
        })?;
        (self.held, self.bar) = (self.k, Some(worst.widen()));
        Ok(())
    }
}

/// The floats that are sure not to beat a bar: with `sign` flipped, those up to `most`.
struct Losers {
    is_wide: bool,
    sign: u64,
    most: f64,
}

impl Losers {
    fn of(encoding: Encoding, bar: u64) -> Option<Self> {
        let dtype = encoding.dtype;
        let is_usual = matches!(dtype, DType::F32 | DType::F64) && !encoding.signed_zeros;
        let sign = encoding.flip & 1 << 63;
        (is_usual && bar != encoding.nan).then(|| Self {
            is_wide: dtype == DType::F64,
            sign,
            most: dtype.value_of(encoding.decode(bar) ^ sign),
        })
    }

    /// How many of the first keys are losers.
    #[inline(never)]
    fn lead(&self, keys: &[u8]) -> usize {
        if self.is_wide { self.lead_of::<8>(keys) } else { self.lead_of::<4>(keys) }
    }

    #[inline(always)]
    fn lead_of<const WIDTH: usize>(&self, keys: &[u8]) -> usize {
        let all_lose = |block: &&_| simd::floats_at_most::<WIDTH>(block, self.sign, self.most);
        let whole = 64 * keys.as_chunks().0.iter().take_while(all_lose).count();
        let loses = |key: &&[u8; WIDTH]| simd::float_at_most(*key, self.sign, self.most);
        whole / WIDTH + keys[whole..].as_chunks().0.iter().take_while(loses).count()
    }
}
