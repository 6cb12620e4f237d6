//! Moves between packed keys and their codes, in loops that the compiler vectorises.

use std::ops::{BitOr, BitXor, Shl, Shr};

use crate::data::{DType, Encoding, NarrowEncoding, WideEncoding};

/// Keys encoded at a time by code that streams through a row.
pub(super) const CHUNK: usize = 256;

/// A top-aligned code: `u64` for 64-bit keys, `u32` for all others.
pub(super) trait Code:
    bytemuck::Pod
    + Ord
    + Into<u64>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;

    /// The low bits of `value`.
    fn truncate(value: u64) -> Self;
    fn minus(self, other: Self) -> Self;
    /// All ones if it is less, and else 0, with no branch.
    fn below(self, other: Self) -> u32;
    /// Encodes as many keys as both slices hold.
    fn encode(encoding: Encoding, keys: &[u8], codes: &mut [Self]);
    /// The reverse of `encode`, but for keys that tie with others.
    fn decode(encoding: Encoding, codes: &[Self], keys: &mut [u8]);

    /// From the 64-bit form that `Encoding` uses.
    fn narrow(code: u64) -> Self {
        Self::truncate(code >> (64 - Self::BITS))
    }

    fn widen(self) -> u64 {
        self.into() << (64 - Self::BITS)
    }
}

impl Code for u32 {
    const BITS: u32 = 32;

    fn truncate(value: u64) -> Self {
        value as Self
    }

    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    fn below(self, other: Self) -> u32 {
        u32::from(self < other).wrapping_neg()
    }

    #[inline(never)]
    fn encode(encoding: Encoding, keys: &[u8], codes: &mut [Self]) {
        let narrow = NarrowEncoding::new(&encoding);
        let (encode, integer) = (|key| narrow.encode(key), |key| narrow.encode_integer(key));
        match encoding.dtype.bytes() {
            1 => read(keys, codes, |[key]| integer(Self::from(key) << 24)),
            2 => read(keys, codes, |key| encode(Self::from(u16::from_ne_bytes(key)) << 16)),
            _ if encoding.is_float() => read(keys, codes, |key| encode(Self::from_ne_bytes(key))),
            _ => read(keys, codes, |key| integer(Self::from_ne_bytes(key))),
        }
    }

    fn decode(encoding: Encoding, codes: &[Self], keys: &mut [u8]) {
        let narrow = NarrowEncoding::new(&encoding);
        let decode = |code| narrow.decode(code);
        match encoding.dtype.bytes() {
            1 => write(codes, keys, |code| [(decode(code) >> 24) as u8]),
            2 => write(codes, keys, |code| ((decode(code) >> 16) as u16).to_ne_bytes()),
            _ => write(codes, keys, |code| decode(code).to_ne_bytes()),
        }
    }
}

impl Code for u64 {
    const BITS: u32 = 64;

    fn truncate(value: u64) -> Self {
        value
    }

    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    /// By the borrow of a subtraction, since WebAssembly's SIMD cannot compare `u64`s.
    fn below(self, other: Self) -> u32 {
        let borrow = self ^ ((self ^ other) | (self.minus(other) ^ other));
        (borrow.cast_signed() >> 63) as u32
    }

    #[inline(never)]
    fn encode(encoding: Encoding, keys: &[u8], codes: &mut [Self]) {
        let wide = WideEncoding::new(&encoding);
        if encoding.is_float() {
            read(keys, codes, |key| wide.encode(Self::from_ne_bytes(key)));
        } else {
            read(keys, codes, |key| wide.encode_integer(Self::from_ne_bytes(key)));
        }
    }

    fn decode(encoding: Encoding, codes: &[Self], keys: &mut [u8]) {
        let wide = WideEncoding::new(&encoding);
        write(codes, keys, |code| wide.decode(code).to_ne_bytes());
    }
}

#[inline(always)]
fn read<const N: usize, C>(keys: &[u8], codes: &mut [C], encode: impl Fn([u8; N]) -> C) {
    for (code, key) in codes.iter_mut().zip(keys.as_chunks().0) {
        *code = encode(*key);
    }
}

#[inline(always)]
pub(super) fn write<const N: usize, C: Copy>(
    codes: &[C],
    keys: &mut [u8],
    decode: impl Fn(C) -> [u8; N],
) {
    for (key, code) in keys.as_chunks_mut().0.iter_mut().zip(codes) {
        *key = decode(*code);
    }
}

/// One key, aligned to the top of a word. A position past the end reads as a key of 0.
#[inline(always)]
pub fn key_at(dtype: DType, keys: &[u8], at: usize) -> u64 {
    fn get<const N: usize>(keys: &[u8], at: usize) -> [u8; N] {
        keys.as_chunks().0.get(at).copied().unwrap_or([0; N])
    }
    match dtype.bytes() {
        1 => u64::from(u8::from_ne_bytes(get(keys, at))) << 56,
        2 => u64::from(u16::from_ne_bytes(get(keys, at))) << 48,
        4 => u64::from(u32::from_ne_bytes(get(keys, at))) << 32,
        _ => u64::from_ne_bytes(get(keys, at)),
    }
}

/// Its 64-bit code.
pub fn code_at(encoding: &Encoding, keys: &[u8], at: usize) -> u64 {
    encoding.encode(key_at(encoding.dtype, keys, at))
}

/// Lists the positions of the keys whose codes are within `bounds`, counted from `first`. Returns how
/// many keys are below those.
pub fn find_between(
    encoding: Encoding,
    keys: &[u8],
    bounds: [u64; 2],
    first: u32,
    found: &mut dyn FnMut(u32),
) -> usize {
    let find = if encoding.words() == 1 { find_as::<u32> } else { find_as::<u64> };
    find(encoding, keys, bounds, first, found)
}

fn find_as<C: Code>(
    encoding: Encoding,
    keys: &[u8],
    bounds: [u64; 2],
    first: u32,
    found: &mut dyn FnMut(u32),
) -> usize {
    let ([low, high], mut below, mut position) = (bounds.map(C::narrow), 0, first);
    each_chunk(encoding, keys, |codes: &[C]| {
        let is_within = |code: C| code.minus(low) <= high.minus(low);
        below += codes.iter().map(|&code| u32::from(code < low)).sum::<u32>() as usize;
        if codes.iter().fold(false, |any, &code| any | is_within(code)) {
            (position..).zip(codes).filter(|it| is_within(*it.1)).for_each(|it| found(it.0));
        }
        position += CHUNK as u32;
    });
    below
}

/// Shows `visit` the codes of all the keys, a chunk at a time.
#[inline(always)]
pub(super) fn each_chunk<C: Code>(encoding: Encoding, keys: &[u8], mut visit: impl FnMut(&[C])) {
    let (width, mut codes) = (encoding.dtype.bytes() as usize, [C::zeroed(); CHUNK]);
    for keys in keys.chunks(CHUNK * width) {
        C::encode(encoding, keys, &mut codes);
        visit(&codes[..keys.len() / width]);
    }
}

/// Inlines `body` once for each usual element size, so that its copies become single moves.
#[inline(always)]
pub(super) fn for_width(bytes: usize, mut body: impl FnMut(usize)) {
    match bytes {
        0 => {}
        1 => body(1),
        2 => body(2),
        4 => body(4),
        8 => body(8),
        _ => body(bytes),
    }
}
