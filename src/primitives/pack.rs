//! Packs the codes of a table's columns into words that sort as its rows do.

use std::sync::Arc;

use super::rows;
use super::sample::{Sample, counted_row, word, words};
use super::source::Source;
use crate::data::Rows;
use crate::plan::{Plan, Slot};

/// Up to a word's worth of one column.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    source: Source,
    /// Where its bits start in a code, and how many there are.
    shift: u32,
    bits: u32,
}

/// The fields of one word, the most significant first.
#[derive(Default)]
pub(crate) struct Word {
    fields: Vec<Field>,
    pub bits: u32,
}

/// Adds a column after those that `words` hold. Every word but the last is full.
pub(crate) fn add_column(words: &mut Vec<Word>, source: Source) {
    let mut left = source.encoding.code_bits();
    while left > 0 {
        let word = match words.last_mut() {
            Some(word) if word.bits < 32 => word,
            _ => words.push_mut(Word::default()),
        };
        let bits = left.min(32 - word.bits);
        left -= bits;
        let shift = source.encoding.low_bit() + left;
        word.fields.push(Field { source, shift, bits });
        word.bits += bits;
    }
}

impl Word {
    /// Writes this word, in its low `bits`, for each of the rows at `addresses`, or else for all.
    pub fn pack(&self, plan: &mut Plan, rows: Rows, addresses: Option<Slot>, packed: Slot) {
        let mut place = self.bits;
        for field in &self.fields {
            let is_first = place == self.bits;
            place -= field.bits;
            field.record(plan, rows, addresses, packed, place, is_first);
            let source = field.source;
            plan.add_probe(Arc::new(move |plan, fixture| {
                let sample = Sample::new(plan, fixture, source, Rows::flat(1), 2500);
                let (source, length) = (sample.source, sample.rows.total());
                let codes = sample.elements(None, &|row| row.codes.clone());
                let addresses: Vec<_> = (0..length).rev().collect();
                // The top 7 bits of the code, as two fields.
                let packed =
                    |&row: &u32| codes[row as usize].map(|code| word((code >> 57) as usize));
                let packed: Vec<_> = addresses.iter().map(packed).chain([None]).collect();
                let packed = fixture.output(32, &packed, None);
                let addresses = Some(fixture.input(32, &words(&addresses)));
                let shift = 32 * source.encoding.words() - 7;
                let rows = counted_row(plan, fixture, length);
                for (bits, place) in [(3, 4), (4, 0)] {
                    let field = Field { source, shift: shift + place, bits };
                    field.record(plan, rows, addresses, packed, place, place > 0);
                }
            }));
        }
    }
}

impl Field {
    fn record(
        &self,
        plan: &mut Plan,
        rows: Rows,
        addresses: Option<Slot>,
        packed: Slot,
        place: u32,
        is_first: bool,
    ) {
        let Self { source, shift, bits } = *self;
        (source.give_keys(rows::plain_step(plan, "pack", rows, rows.total())))
            .bind(&[("addresses", addresses), ("packed", Some(packed))])
            .set(&[
                ("indirect", addresses.is_some().into()),
                ("filled", (!is_first).into()),
                ("shift", shift % 64),
                ("taken", u32::MAX >> (32 - bits)),
                ("place", place),
            ]);
    }
}
