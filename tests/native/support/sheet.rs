//! Random tables of numbers and text that can be edited, and their order by the standard sort.

use std::cmp::Ordering;

use fastrand::Rng;
use pollster::block_on;
use wgsort::{Column, Kept, Nulls};

use super::CPU;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With NaNs, and zeros of both signs.
    Floats,
    Integers,
    Text,
}

/// A column. Each row has a cell of every kind, of which only its own counts.
pub struct Cells {
    pub kind: Kind,
    /// How many values a cell is drawn from.
    pub distinct: u32,
    pub descending: bool,
    /// `None` for a column without validity.
    pub nulls: Option<Nulls>,
    pub is_kept: bool,
    floats: Vec<f64>,
    integers: Vec<i64>,
    texts: Vec<String>,
    validity: Vec<u8>,
}

impl Cells {
    pub fn new(kind: Kind, distinct: u32, length: usize, rng: &mut Rng) -> Self {
        let nulls = [None, None, Some(Nulls::First), Some(Nulls::Last)][rng.usize(..4)];
        let (floats, integers, texts, validity) = Default::default();
        let (descending, is_kept) = (rng.bool(), false);
        let mut cells =
            Self { kind, distinct, descending, nulls, is_kept, floats, integers, texts, validity };
        cells.resize(length, rng);
        cells
    }

    pub fn random(length: usize, rng: &mut Rng) -> Self {
        let kind = [Kind::Floats, Kind::Integers, Kind::Text][rng.usize(..3)];
        let distinct = [1, 3, 200, 5_000, 1 << 30][rng.usize(..5)];
        Self { is_kept: rng.u8(..4) == 0, ..Self::new(kind, distinct, length, rng) }
    }

    pub fn len(&self) -> usize {
        self.validity.len()
    }

    pub fn resize(&mut self, length: usize, rng: &mut Rng) {
        let new = self.len()..length;
        self.floats.resize(length, 0.0);
        self.integers.resize(length, 0);
        self.texts.resize(length, String::new());
        self.validity.resize(length, 0);
        new.for_each(|row| self.change(row, rng));
    }

    pub fn change(&mut self, row: usize, rng: &mut Rng) {
        let value = i64::from(rng.u32(..self.distinct)) - i64::from(self.distinct / 2);
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        self.floats[row] = match value {
            _ if rng.u8(..50) == 0 => f64::NAN.copysign(sign),
            0 => 0.0f64.copysign(sign),
            _ => value as f64 / 4.0,
        };
        self.integers[row] = value * 1_000_003;
        let start = ["", "é", "a start that is longer than a word/"][value.rem_euclid(3) as usize];
        self.texts[row] = if value == 0 { String::new() } else { format!("{start}{value}") };
        self.validity[row] = if self.nulls.is_some() { rng.u8(..30) } else { 1 };
    }

    /// Moves the last row into the place of this one.
    pub fn swap_remove(&mut self, row: usize) {
        self.floats.swap_remove(row);
        self.integers.swap_remove(row);
        self.texts.swap_remove(row);
        self.validity.swap_remove(row);
    }

    /// 0 for a value, 1 for a NaN and 2 for a null.
    pub fn absence(&self, row: u32) -> u8 {
        let is_nan = self.kind == Kind::Floats && self.floats[row as usize].is_nan();
        if self.validity[row as usize] == 0 { 2 } else { is_nan.into() }
    }

    pub fn compare(&self, a: u32, b: u32) -> Ordering {
        if self.absence(a) + self.absence(b) > 0 {
            let last = self.absence(a).cmp(&self.absence(b));
            return if self.nulls == Some(Nulls::First) { last.reverse() } else { last };
        }
        let (a, b) = (a as usize, b as usize);
        let rising = match self.kind {
            Kind::Floats => self.floats[a].partial_cmp(&self.floats[b]).unwrap(),
            Kind::Integers => self.integers[a].cmp(&self.integers[b]),
            Kind::Text => self.texts[a].cmp(&self.texts[b]),
        };
        if self.descending { rising.reverse() } else { rising }
    }

    /// Gives `work` the column with its nulls, but with no order.
    pub fn with_column<T>(&self, work: impl FnOnce(Column) -> T) -> T {
        work(self.keep().as_ref().map_or(self.source(), Column::kept))
    }

    fn source(&self) -> Column<'_> {
        let column = match self.kind {
            Kind::Floats => Column::new(&self.floats),
            Kind::Integers => Column::new(&self.integers),
            Kind::Text => Column::text(&self.texts),
        };
        self.nulls.map_or(column, |_| column.validity(&self.validity))
    }

    fn keep(&self) -> Option<Kept> {
        self.is_kept.then(|| block_on(CPU.sorter().keep(self.source())).unwrap())
    }

    pub fn describe(&self) -> String {
        let Self { kind, distinct, descending, nulls, is_kept, .. } = self;
        format!(
            "{} {kind:?} of {distinct} values, descending {descending}, nulls {nulls:?}, kept \
             {is_kept} (WGSORT_SEED={})",
            self.len(),
            *super::patterns::SEED
        )
    }
}

pub struct Sheet(pub Vec<Cells>);

impl Sheet {
    pub fn random(length: usize, rng: &mut Rng) -> Self {
        Self((0..rng.usize(1..4)).map(|_| Cells::random(length, rng)).collect())
    }

    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    pub fn compare(&self, a: u32, b: u32) -> Ordering {
        self.0.iter().fold(Ordering::Equal, |order, it| order.then_with(|| it.compare(a, b)))
    }

    /// Of those rows, or else of all.
    pub fn order(&self, rows: Option<&[u32]>) -> Vec<u32> {
        let mut rows = rows.map_or_else(|| (0..self.len() as u32).collect(), Vec::from);
        rows.sort_by(|&a, &b| self.compare(a, b));
        rows
    }

    pub fn with_columns<T>(&self, work: impl FnOnce(&[Column]) -> T) -> T {
        let kept: Vec<_> = self.0.iter().map(Cells::keep).collect();
        let mut columns = Vec::new();
        for (cells, kept) in self.0.iter().zip(&kept) {
            let column = kept.as_ref().map_or(cells.source(), Column::kept);
            let column = column.descending(cells.descending);
            columns.push(cells.nulls.map_or(column, |nulls| column.nulls(nulls)));
        }
        work(&columns)
    }

    pub fn describe(&self) -> String {
        self.0.iter().map(Cells::describe).collect::<Vec<_>>().join("; then ")
    }
}
