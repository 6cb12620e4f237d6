//! The right answers, from a comparator and the standard stable sort. It shares nothing with the
//! library: keys are compared as numbers, and never encoded. Only the rounding of quantiles is the
//! library's.

use std::cmp::Ordering;

use wgsort::{NO_INDEX, Nan, Nulls, Zeros};

use super::keys::Number;
use super::{Answer, CPU, Case, Keys, Layout, Op, Order, TableColumn, U32, offsets_of};

pub fn is_nan(number: Number) -> bool {
    matches!(number, Number::Float(float) if float.is_nan())
}

fn compare(a: Number, b: Number, order: Order) -> Ordering {
    if is_nan(a) || is_nan(b) {
        let nans_last = is_nan(a).cmp(&is_nan(b));
        let first =
            order.nan == Some(Nan::First) || (order.nan == Some(Nan::Largest) && order.descending);
        return if first { nans_last.reverse() } else { nans_last };
    }
    let ascending = match (a, b, order.key_bits) {
        (Number::Float(a), Number::Float(b), _) if order.zeros == Zeros::Signed => a.total_cmp(&b),
        (Number::Unsigned(a), Number::Unsigned(b), Some(bits)) => {
            (u128::from(a) % (1 << bits)).cmp(&(u128::from(b) % (1 << bits)))
        }
        _ => a.partial_cmp(&b).unwrap(),
    };
    if order.descending { ascending.reverse() } else { ascending }
}

/// Where each row's elements are in an array. Dense rows have `length` each, if that is given.
pub fn places(layout: &Layout, length: Option<usize>) -> Vec<Vec<usize>> {
    match layout {
        Layout::Dense { shape, axis } => {
            let axis = axis.rem_euclid(shape.len() as isize) as usize;
            let outer: usize = shape[..axis].iter().product();
            let inner: usize = shape[axis + 1..].iter().product();
            let length = length.unwrap_or(shape[axis]);
            let row = |o, i| (0..length).map(|at| (o * length + at) * inner + i).collect();
            (0..outer * inner).map(|at| row(at / inner, at % inner)).collect()
        }
        Layout::Ragged(offsets) => match length {
            Some(length) => places(&Layout::dense(&[offsets.len() - 1, length], 1), None),
            None => {
                offsets.windows(2).map(|it| (it[0] as usize..it[1] as usize).collect()).collect()
            }
        },
    }
}

/// A case with every row sorted, from which each operation's answer follows.
pub struct Reference<'a> {
    case: &'a Case,
    rows: Vec<Vec<usize>>,
    /// Each row's numbers and their indices, in stable order.
    sorted: Vec<Vec<(Number, u32)>>,
}

impl<'a> Reference<'a> {
    pub fn new(case: &'a Case) -> Self {
        let rows = places(&case.layout, None);
        let sort = |row: &Vec<usize>| {
            let mut row: Vec<_> = row.iter().map(|&at| case.keys.number(at)).zip(0..).collect();
            row.sort_by(|a, b| compare(a.0, b.0, case.order));
            row
        };
        Self { case, sorted: rows.iter().map(sort).collect(), rows }
    }

    pub fn answer(&self, op: Op) -> Answer {
        if let Op::Quantiles(qs) = op {
            return self.quantiles(qs);
        }
        let chosen: Vec<_> = self.sorted.iter().map(|row| self.choose(row, op)).collect();
        let length = if let Op::TopK(k) | Op::UnsortedTopK(k) = op { Some(k) } else { None };
        let gather = |from: &Keys| {
            let element = |row: usize, index| match index {
                NO_INDEX => 0,
                _ => from.bits[self.rows[row][index as usize]],
            };
            let row = |row: usize| chosen[row].iter().map(|&index| element(row, index)).collect();
            Keys { dtype: from.dtype, bits: self.assemble(length, row) }
        };
        let indices = || {
            let row = |row: usize| chosen[row].iter().map(|&index| index.into()).collect();
            Keys { dtype: U32, bits: self.assemble(length, row) }
        };
        let only_indices = matches!(op, Op::Argsort | Op::Argpartition(_));
        let no_indices = matches!(op, Op::Sort | Op::SortByKey(_) | Op::Partition(_));
        Answer {
            keys: (!only_indices).then(|| gather(&self.case.keys)),
            values: self.case.values(op).map(|values| gather(&values)),
            indices: (!no_indices).then(indices),
        }
    }

    /// The definition leaves the rounding open, but every target must round alike. So this is the
    /// CPU's answer, once that is found to be within rounding of the definition.
    fn quantiles(&self, qs: &'static [f64]) -> Answer {
        let answer = CPU.call("quantiles", |sorter| self.case.run(sorter, Op::Quantiles(qs)));
        let got: Vec<f64> = answer.values.as_ref().unwrap().typed();
        let places = places(&self.case.layout, Some(qs.len()));
        assert_eq!(got.len(), places.len() * qs.len(), "the quantiles of {}", self.case);
        for (row, places) in self.sorted.iter().zip(places) {
            let numbers = ascending_numbers(row.iter().map(|it| it.0));
            for (q, got) in qs.iter().zip(places.iter().map(|at| got[*at])) {
                let (want, slack) = quantile(&numbers, *q);
                let is_right = got.to_bits() == want.to_bits() || (got - want).abs() < slack;
                assert!(is_right, "quantile {q} of {} is {got:e}, not {want:e}", self.case);
            }
        }
        answer
    }

    /// The indices that one row of the result takes its elements from.
    fn choose(&self, sorted: &[(Number, u32)], op: Op) -> Vec<u32> {
        let mut sorted = sorted.to_vec();
        match op {
            Op::Partition(kth) | Op::Argpartition(kth) => {
                let kth = if kth < 0 { kth + sorted.len() as isize } else { kth };
                let pivot = usize::try_from(kth).ok().and_then(|kth| sorted.get(kth).copied());
                let group = |number| pivot.map(|pivot| compare(number, pivot.0, self.case.order));
                sorted.sort_by_key(|&(number, index)| (group(number), index));
            }
            Op::UnsortedTopK(k) => {
                sorted.truncate(k);
                sorted.sort_by_key(|&(_, index)| index);
            }
            _ => {}
        }
        let mut indices: Vec<_> = sorted.iter().map(|&(_, index)| index).collect();
        if let Op::TopK(k) | Op::UnsortedTopK(k) = op {
            indices.resize(k, NO_INDEX);
        }
        indices
    }

    fn assemble(&self, length: Option<usize>, row: impl Fn(usize) -> Vec<u64>) -> Vec<u64> {
        let places = places(&self.case.layout, length);
        let mut whole = vec![0; places.iter().map(Vec::len).sum()];
        for (at, places) in places.iter().enumerate() {
            places.iter().zip(row(at)).for_each(|(&place, bits)| whole[place] = bits);
        }
        whole
    }

    /// The rows of an array that is laid out like the keys.
    pub fn rows_of<T: Copy>(&self, whole: &[T]) -> Vec<Vec<T>> {
        self.rows.iter().map(|row| row.iter().map(|&at| whole[at]).collect()).collect()
    }
}

fn ascending_numbers(row: impl Iterator<Item = Number>) -> Vec<f64> {
    let as_f64 = |number| match number {
        Number::Unsigned(number) => number as f64,
        Number::Signed(number) => number as f64,
        Number::Float(number) => number,
    };
    let mut numbers: Vec<_> = row.filter(|&number| !is_nan(number)).map(as_f64).collect();
    numbers.sort_by(f64::total_cmp);
    numbers
}

/// The mean of the numbers within one rank of `q`'s, each weighted by its nearness, and how far
/// rounding may move that.
fn quantile(numbers: &[f64], q: f64) -> (f64, f64) {
    let rank = (numbers.len() as f64 - 1.0) * q;
    let weight = |at: usize| 1.0 - (at as f64 - rank).abs();
    let near =
        numbers.iter().enumerate().skip(rank as usize).take(if rank.fract() > 0.0 { 2 } else { 1 });
    let Some((_, &first)) = near.clone().next() else { return (f64::NAN, 0.0) };
    if near.clone().all(|(_, number)| *number == first) {
        return (first, 0.0);
    }
    // An infinity outweighs the rest, however far off it is.
    let part = |(at, number): (usize, &f64)| {
        if number.is_finite() { weight(at) * number } else { *number }
    };
    let mean: f64 = near.clone().map(part).sum();
    let largest = near.map(|(_, number)| number.abs()).fold(f64::MIN_POSITIVE, f64::max);
    (
        if mean.is_nan() { f64::NAN } else { mean },
        if mean.is_finite() { 4.0 * f64::EPSILON * largest } else { 0.0 },
    )
}

/// Compares two rows of a table by where they belong.
pub fn compare_rows(columns: &[TableColumn], a: u32, b: u32) -> Ordering {
    let (a, b) = (a as usize, b as usize);
    let by_column = |column: &TableColumn| match &column.validity {
        Some((valid, nulls)) if valid[a] == 0 || valid[b] == 0 => {
            let nulls_last = (valid[a] == 0).cmp(&(valid[b] == 0));
            if *nulls == Nulls::First { nulls_last.reverse() } else { nulls_last }
        }
        validity => {
            let beside_nulls = matches!(validity, Some((_, Nulls::First))).then_some(Nan::First);
            let order = Order { nan: column.order.nan.or(beside_nulls), ..column.order };
            compare(column.keys.number(a), column.keys.number(b), order)
        }
    };
    columns.iter().map(by_column).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

pub fn argsort_by(columns: &[TableColumn], rows: Option<&[u32]>) -> Vec<u32> {
    let mut rows = rows.map_or_else(|| (0..columns[0].keys.len() as u32).collect(), Vec::from);
    rows.sort_by(|&a, &b| compare_rows(columns, a, b));
    rows
}

/// The bounds of the runs of `order` that tie.
pub fn run_bounds(columns: &[TableColumn], order: &[u32]) -> Vec<u32> {
    offsets_of(order.chunk_by(|&a, &b| compare_rows(columns, a, b).is_eq()).map(<[_]>::len))
}
