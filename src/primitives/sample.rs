//! Made-up rows of hard keys, and their right order, for the probes.

use super::source::{Payload, Source};
use crate::data::{Encoding, Rows};
use crate::plan::{Fixture, Plan};

/// Several tiles of every kernel, and no multiple of any.
pub(super) const LONG: u32 = 20_011;

/// Rows that must fit a limit fall short of it by this much, to leave padding.
const SLACK: u32 = 3;

/// A row for each kind of bin.
const RAGGED_LENGTHS: [u32; 12] = [1, 0, 2, 7, 33, 130, 3, 500, 1500, 4000, 0, LONG];

/// A fifth of the keys are this one but for their lowest bits, which shows a lost stability. In a
/// long row they fill more than a tile.
const CLUSTER: u64 = 0x4321_8765_CBA9_0FED;

/// In 64-bit keys these differ too, so that a long tie takes several passes.
const LOW_DIGITS: u64 = 0x1_0100;

/// One key in 200 is near this one: few enough that a selection sets them aside.
const SMALL_CLUSTER: u64 = 0x5A17_3C96_E1D2_4B78;

/// A sixth have only these bits, so that 64-bit keys share their stand-ins, a few at a time.
const NEAR: u64 = 0xBFF0_0000_FFFF_FFFF;

/// A 32-bit element of a fixture.
pub(super) fn word(value: usize) -> u64 {
    (value as u64) << 32
}

pub(super) fn words(values: &[u32]) -> Vec<Option<u64>> {
    values.iter().map(|value| Some(word(*value as usize))).collect()
}

/// One row of `length` keys whose count is on the GPU, with room for a few more.
pub(super) fn counted_row(plan: &mut Plan, fixture: &mut Fixture, length: u32) -> Rows {
    plan.row_length = fixture.input(32, &words(&[length]));
    Rows::Counted { capacity: length + SLACK }
}

/// Dense and counted rows share their kernels, so a probe of either runs both.
pub(super) fn counted_if(counted: bool, like: Rows) -> Rows {
    match like {
        _ if like.is_ragged() || like.is_strided() => like,
        _ if counted => Rows::Counted { capacity: 1 },
        _ => Rows::flat(1),
    }
}

pub(super) type MakeKeys<'a> = &'a dyn Fn(&mut fastrand::Rng, &Encoding) -> Vec<u64>;

pub(super) struct Row {
    /// Aligned to the top of a word.
    pub keys: Vec<u64>,
    pub codes: Vec<u64>,
    /// The positions of the keys in stable order.
    pub order: Vec<usize>,
    /// The address of the first key.
    pub start: usize,
}

pub(super) struct Sample {
    pub rows: Rows,
    pub source: Source,
    pub each: Vec<Row>,
}

impl Sample {
    /// Rows of at most `longest` keys, laid out as `like` is, and stored as `source`'s are.
    pub fn new(
        plan: &mut Plan,
        fixture: &mut Fixture,
        source: Source,
        like: Rows,
        longest: u32,
    ) -> Self {
        let source = with_all_bits(source);
        // An odd length makes the next row start inside a word of narrow keys.
        let length = (LONG.min(longest - SLACK) - 1) | 1;
        let (rows, lengths) = if like.is_ragged() {
            let lengths = RAGGED_LENGTHS.map(|ragged| ragged.min(length)).to_vec();
            (Rows::Ragged { rows: lengths.len() as u32, total: lengths.iter().sum() }, lengths)
        } else if like.is_strided() {
            (Rows::Dense { outer: 1, length, inner: 3 }, vec![length; 3])
        } else if !like.is_dense() {
            (counted_row(plan, fixture, length), vec![length])
        } else {
            (Rows::Dense { outer: 2, length, inner: 1 }, vec![length; 2])
        };
        let (mut each, mut start, mut offsets) = (Vec::new(), 0, vec![Some(0)]);
        for length in lengths {
            let keys = hard_keys(&mut fixture.random, &source.encoding, length as usize, start);
            each.push(Row::new(&source.encoding, keys, start));
            start += if rows.is_strided() { 1 } else { length as usize };
            offsets.push(Some(word(start)));
        }
        plan.offsets = rows.is_ragged().then(|| fixture.input(32, &offsets));
        Self::of(fixture, source, rows, each)
    }

    /// One row, of the keys that `make` gives for its encoding.
    pub fn flat(
        plan: &mut Plan,
        fixture: &mut Fixture,
        source: Source,
        counted: bool,
        make: MakeKeys,
    ) -> Self {
        let source = with_all_bits(source);
        let row = Row::new(&source.encoding, make(&mut fixture.random, &source.encoding), 0);
        let length = row.keys.len() as u32;
        let rows = if counted { counted_row(plan, fixture, length) } else { Rows::flat(length) };
        Self::of(fixture, source, rows, vec![row])
    }

    fn of(fixture: &mut Fixture, source: Source, rows: Rows, each: Vec<Row>) -> Self {
        let mut sample = Self { rows, source: Source { payload: Payload::None, ..source }, each };
        let keys = sample.elements(None, &|row| row.keys.clone());
        sample.source.keys = Some(fixture.input(source.stored_bits(), &keys));
        sample
    }

    /// What `of` gives for each row, laid out as the rows are, and padded to `length` if there is one.
    pub fn elements(&self, length: Option<u32>, of: &dyn Fn(&Row) -> Vec<u64>) -> Vec<Option<u64>> {
        let capacity =
            if let Rows::Counted { capacity } = self.rows { Some(capacity) } else { None };
        let (mut elements, length) = (Vec::new(), length.or(capacity));
        for row in &self.each {
            let start = elements.len();
            elements.extend(of(row).into_iter().map(Some));
            length.inspect(|length| elements.resize(start + *length as usize, None));
        }
        let inner = self.rows.inner() as usize;
        let length = elements.len() / inner;
        (0..elements.len()).map(|at| elements[at % inner * length + at / inner]).collect()
    }

    /// Compares only the low bits of the keys, as `keyBits` does.
    pub fn keep_bits(&mut self, bits: u32) {
        let encoding = &mut self.source.encoding;
        encoding.mask = Encoding::mask_of(encoding.dtype, bits);
        encoding.nan &= encoding.mask;
        for row in &mut self.each {
            *row = Row::new(encoding, std::mem::take(&mut row.keys), row.start);
        }
    }

    /// Leaves out of the order of the one row what culling does, and returns how many keys are left.
    pub fn drop_marked_keys(&mut self) -> usize {
        let (encoding, Row { keys, order, .. }) = (self.source.encoding, &mut self.each[0]);
        order.retain(|at| match (keys[*at] >> 32) as u32 {
            key if encoding.is_float() => !f32::from_bits(key).is_nan(),
            key => key != u32::MAX,
        });
        order.len()
    }

    /// Two ranks of the last row at which keys tie, and their neighbours differ in the lowest bit.
    /// The first is among many such keys, and the second among few.
    pub fn hard_ranks(&self) -> [u32; 2] {
        let (encoding, row) = (self.source.encoding, &self.each[self.each.len() - 1]);
        [CLUSTER, SMALL_CLUSTER].map(|key| {
            let tied = encoding.encode(key & encoding.mask);
            let count =
                |wanted| row.codes.iter().filter(|code| tied.cmp(code) as i8 == wanted).count();
            (count(1) + count(0) / 2).min(row.codes.len() - 1) as u32
        })
    }
}

fn with_all_bits(mut source: Source) -> Source {
    let dtype = source.encoding.dtype;
    source.encoding.mask = Encoding::mask_of(dtype, dtype.bits());
    source
}

/// For a row whose first key has the address `start`.
pub(super) fn hard_keys(
    random: &mut fastrand::Rng,
    encoding: &Encoding,
    length: usize,
    start: usize,
) -> Vec<u64> {
    const SIGN: u64 = 1 << 63;
    let unused = 64 - encoding.dtype.bits();
    let extremes = [0, encoding.infinity, !SIGN, 1 << unused];
    let mut key = || {
        let bits = random.u64(..);
        match random.u32(..600) {
            0..100 => extremes[bits as usize % extremes.len()] | bits & SIGN,
            100..230 => CLUSTER ^ (bits % 5) << unused ^ bits & LOW_DIGITS,
            230..330 => bits & NEAR,
            330..333 => SMALL_CLUSTER ^ (bits % 5) << unused,
            _ => bits,
        }
    };
    let mut keys: Vec<_> = (0..length).map(|_| key() & encoding.mask).collect();
    // Once sorted, the cluster starts at an even address, where vector loads can take it.
    let cluster = encoding.encode(CLUSTER & encoding.mask) >> 32;
    let is_below = |key: &u64| encoding.encode(*key) >> 32 < cluster;
    if (start + keys.iter().filter(|key| is_below(key)).count()) % 2 == 1 {
        keys.iter_mut()
            .find(|key| is_below(key))
            .into_iter()
            .for_each(|key| *key = CLUSTER & encoding.mask);
    }
    keys
}

impl Row {
    fn new(encoding: &Encoding, keys: Vec<u64>, start: usize) -> Self {
        let (length, unused) = (keys.len(), 64 - encoding.dtype.bits());
        let codes: Vec<_> = keys.iter().map(|key| encoding.encode(*key)).collect();
        let mut order: Vec<_> = (0..length).collect();
        for shift in (unused..64).step_by(8) {
            let mut by_digit = vec![Vec::new(); 256];
            order.iter().for_each(|&at| by_digit[usize::from((codes[at] >> shift) as u8)].push(at));
            order = by_digit.concat();
        }
        Self { keys, codes, order, start }
    }

    pub fn keys_at(&self, positions: &[usize]) -> Vec<u64> {
        positions.iter().map(|at| self.keys[*at]).collect()
    }
}
