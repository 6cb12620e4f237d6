//! One input, and the calls that can be made on it.

use std::fmt;

use pollster::block_on;
use wgsort::{Algorithm, DType, Error, Key, Nan, Operation, Options, Sorter, Zeros};

use super::keys::with_type;
use super::patterns::SEED;
use super::reference::Reference;
use super::{Keys, Pattern, Target, U32, assert_same, rng};

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Sort,
    Argsort,
    SortWithIndices,
    /// With random values of this unsigned type.
    SortByKey(DType),
    Partition(isize),
    Argpartition(isize),
    /// Takes the largest keys only if the order is descending.
    TopK(usize),
    UnsortedTopK(usize),
    Quantiles(&'static [f64]),
}

pub const SORTS: [Op; 4] = [Op::Sort, Op::Argsort, Op::SortWithIndices, Op::SortByKey(U32)];

impl Op {
    pub fn is_sort(self) -> bool {
        matches!(self, Self::Sort | Self::Argsort | Self::SortWithIndices | Self::SortByKey(_))
    }

    pub fn operation(self) -> Operation {
        match self {
            Self::Sort => Operation::Sort,
            Self::Argsort => Operation::Argsort,
            Self::SortWithIndices => Operation::SortWithIndices,
            Self::SortByKey(values) => Operation::SortByKey { values },
            Self::Partition(kth) => Operation::Partition { kth },
            Self::Argpartition(kth) => Operation::Argpartition { kth },
            Self::TopK(k) | Self::UnsortedTopK(k) => Operation::TopK { k },
            Self::Quantiles(_) => panic!("quantiles have no spec"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Order {
    pub descending: bool,
    /// `None` leaves the option out.
    pub nan: Option<Nan>,
    pub zeros: Zeros,
    pub key_bits: Option<u32>,
}

impl Order {
    /// Every direction, with every place for NaNs and both rules for zeros.
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for descending in [false, true] {
            for nan in [None, Some(Nan::Largest), Some(Nan::First), Some(Nan::Last)] {
                for zeros in [Zeros::Equal, Zeros::Signed] {
                    all.push(Self { descending, nan, zeros, key_bits: None });
                }
            }
        }
        all
    }
}

#[derive(Clone, Debug)]
pub enum Layout {
    Dense { shape: Vec<usize>, axis: isize },
    Ragged(Vec<u32>),
}

impl Layout {
    pub fn flat(length: usize) -> Self {
        Self::dense(&[length], 0)
    }

    pub fn dense(shape: &[usize], axis: isize) -> Self {
        Self::Dense { shape: shape.to_vec(), axis }
    }

    pub fn ragged(lengths: impl IntoIterator<Item = usize>) -> Self {
        Self::Ragged(super::offsets_of(lengths))
    }

    pub fn total(&self) -> usize {
        match self {
            Self::Dense { shape, .. } => shape.iter().product(),
            Self::Ragged(offsets) => offsets[offsets.len() - 1] as usize,
        }
    }

    /// The options of a spec for these rows.
    pub fn spec(&self) -> Options<'static> {
        match self {
            Self::Dense { shape, axis } => Options::new().shape(shape).axis(*axis),
            Self::Ragged(offsets) => {
                Options::new().shape(&[self.total()]).segments(offsets.len() - 1)
            }
        }
    }
}

/// The arrays of a result. Quantiles are `values`.
#[derive(Default)]
pub struct Answer {
    pub keys: Option<Keys>,
    pub values: Option<Keys>,
    pub indices: Option<Keys>,
}

impl Answer {
    pub fn arrays(&self) -> [(&'static str, Option<&Keys>); 3] {
        let Self { keys, values, indices } = self;
        [("indices", indices.as_ref()), ("keys", keys.as_ref()), ("values", values.as_ref())]
    }
}

#[derive(Clone)]
pub struct Case {
    pub keys: Keys,
    pub pattern: Option<Pattern>,
    pub layout: Layout,
    pub order: Order,
    pub algorithm: Algorithm,
}

impl Case {
    pub fn new(pattern: Pattern, dtype: DType, layout: Layout) -> Self {
        let keys = pattern.keys(dtype, layout.total(), &mut rng(layout.total()));
        Self { pattern: Some(pattern), layout, ..Self::of(keys) }
    }

    pub fn flat(pattern: Pattern, dtype: DType, length: usize) -> Self {
        Self::new(pattern, dtype, Layout::flat(length))
    }

    pub fn of(keys: Keys) -> Self {
        let (pattern, order, algorithm) = Default::default();
        Self { layout: Layout::flat(keys.len()), keys, pattern, order, algorithm }
    }

    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// The same kind of case, with new keys in another layout.
    pub fn resized(&self, layout: Layout) -> Self {
        let new = Self::new(self.pattern.unwrap(), self.keys.dtype, layout);
        Self { order: self.order, algorithm: self.algorithm, ..new }
    }

    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    pub fn descending(self, descending: bool) -> Self {
        Self { order: Order { descending, ..self.order }, ..self }
    }

    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// The values that `op` moves. A shorter case has a prefix of a longer one's.
    pub fn values(&self, op: Op) -> Option<Keys> {
        let Op::SortByKey(dtype) = op else { return None };
        Some(Pattern::Random.keys(dtype, self.keys.len(), &mut rng(usize::MAX)))
    }

    /// Compares each operation on each target with the reference, bit for bit.
    #[track_caller]
    pub fn check(&self, targets: &[&Target], ops: &[Op]) {
        let reference = Reference::new(self);
        for &op in ops {
            let want = reference.answer(op);
            targets.iter().for_each(|target| self.expect(target, op, &want));
        }
    }

    #[track_caller]
    pub fn expect(&self, target: &Target, op: Op, want: &Answer) {
        let what = format!("{op:?} on {} of {self}", target.name);
        let got = target.call(&what, |sorter| self.run(sorter, op));
        for ((name, got), (_, want)) in got.arrays().into_iter().zip(want.arrays()) {
            let [got, want] = [got, want].map(|keys| keys.map_or(&[][..], |keys| &keys.bits));
            assert_same(got, want, &format!("{name} of {what}"));
        }
    }

    pub fn run(&self, sorter: &Sorter, op: Op) -> Result<Answer, Error> {
        let rows = match &self.layout {
            Layout::Dense { .. } => self.layout.spec(),
            Layout::Ragged(offsets) => Options::new().offsets(offsets),
        };
        let (options, values) = (self.options(op, rows), self.values(op));
        with_type!(self.keys.dtype, K => run::<K>(sorter, op, &self.keys.typed(), values, &options))
    }

    /// Adds the order and the algorithm, as far as they apply to `op`.
    pub fn options<'a>(&self, op: Op, rows: Options<'a>) -> Options<'a> {
        let Order { descending, nan, zeros, key_bits } = self.order;
        let ordered = nan.into_iter().fold(rows.clone(), Options::nan).zeros(zeros);
        let options = match op {
            Op::Quantiles(_) => rows,
            Op::TopK(_) => ordered.largest(descending),
            Op::UnsortedTopK(_) => ordered.largest(descending).sorted(false),
            _ if op.is_sort() => ordered.descending(descending).algorithm(self.algorithm),
            _ => ordered.descending(descending),
        };
        key_bits.into_iter().fold(options, Options::key_bits)
    }
}

fn run<K: Key>(
    sorter: &Sorter,
    op: Op,
    keys: &[K],
    values: Option<Keys>,
    options: &Options,
) -> Result<Answer, Error> {
    let (keys, values, indices) = match op {
        Op::Sort => (Some(block_on(sorter.sort(keys, options))?), None, None),
        Op::Argsort => (None, None, Some(block_on(sorter.argsort(keys, options))?)),
        Op::SortWithIndices => {
            let (keys, indices) = block_on(sorter.sort_with_indices(keys, options))?;
            (Some(keys), None, Some(indices))
        }
        Op::SortByKey(dtype) => with_type!(dtype, V => {
            let values = values.unwrap().typed::<V>();
            let (keys, values) = block_on(sorter.sort_by_key(keys, &values, options))?;
            (Some(keys), Some(Keys::of(&values)), None)
        }; U8 u8, U16 u16, U32 u32, U64 u64),
        Op::Partition(kth) => (Some(block_on(sorter.partition(keys, kth, options))?), None, None),
        Op::Argpartition(kth) => {
            (None, None, Some(block_on(sorter.argpartition(keys, kth, options))?))
        }
        Op::TopK(k) | Op::UnsortedTopK(k) => {
            let (keys, indices) = block_on(sorter.topk(keys, k, options))?;
            (Some(keys), None, Some(indices))
        }
        Op::Quantiles(qs) => {
            (None, Some(Keys::of(&block_on(sorter.quantiles(keys, qs, options))?)), None)
        }
    };
    let (keys, indices) = (keys.as_deref().map(Keys::of), indices.as_deref().map(Keys::of));
    Ok(Answer { keys, values, indices })
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { keys, pattern, layout, order, algorithm } = self;
        let layout = format!("{layout:?}");
        write!(f, "{} {:?} keys, {pattern:?}, {layout:.200}, ", keys.len(), keys.dtype)?;
        write!(f, "{order:?}, {algorithm:?} (WGSORT_SEED={})", *SEED)
    }
}
