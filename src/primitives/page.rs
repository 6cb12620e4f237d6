//! Finds the few words among which a page of their order lies, and then cuts the page out.

use std::ops::Range;
use std::sync::Arc;

use super::fill;
use super::fractions::{self, Answer};
use super::sample::{LONG, words};
use super::scan::scan;
use super::source::Source;
use crate::data::Rows;
use crate::error::Result;
use crate::plan::{Fixture, Plan, Slot};

pub(crate) struct Page {
    places: Range<u32>,
    /// How many words sort before every candidate.
    below: Slot,
}

impl Page {
    /// `places` is not empty.
    pub fn new(plan: &mut Plan, places: Range<u32>) -> Self {
        Self { places, below: plan.words(1) }
    }

    /// Lists the positions of the u32s that may be on the page, as the plan's counted row.
    pub fn list_candidates(
        &self,
        plan: &mut Plan,
        source: Source,
        length: u32,
        listed: Slot,
    ) -> Result<()> {
        // Rounding moves a bound outwards, if at all.
        let last = f64::from(length.max(2) - 1);
        let ends = [f64::from(self.places.start) - 0.5, f64::from(self.places.end) - 0.5];
        let ends = ends.map(|place| (place / last).max(0.0));
        let answers = plan.words(size_of::<[Answer; 2]>() as u64 / 4);
        let mut found = Ok(());
        plan.scoped(|plan| {
            found = fractions::find(plan, Rows::flat(length), source, &ends, answers)
        });
        let marks = plan.words(length.into());
        self.record(plan, source.keys, Some(answers), marks, length);
        plan.add_probe(Arc::new(probe));
        plan.scratch[0] = 4;
        scan(plan, marks, length, listed, Some(Plan::ROW_LENGTH));
        found
    }

    /// Copies the page from the sorted candidates.
    pub fn cut_out(&self, plan: &mut Plan, sorted: Slot, target: Slot) {
        self.record(plan, Some(sorted), None, target, self.places.len() as u32);
        plan.add_probe(Arc::new(probe));
    }

    /// Marks, given `answers`, and otherwise copies.
    fn record(
        &self,
        plan: &mut Plan,
        from: Option<Slot>,
        answers: Option<Slot>,
        to: Slot,
        length: u32,
    ) {
        if answers.is_some() {
            fill::zeros(plan, self.below, 1);
        }
        plan.step("page", plan.profile.tile(16), length)
            .bind(&[("words_in", from), ("answers", answers)])
            .bind(&[("below", Some(self.below)), ("words_out", Some(to))])
            .set(&[("copies", answers.is_none().into()), ("length", length)])
            .set(&[("skip", self.places.start)]);
    }
}

fn probe(plan: &mut Plan, fixture: &mut Fixture) {
    let given: Vec<_> = (0..LONG).rev().collect();
    let marks: Vec<_> = given.iter().map(|it| (15_000..=15_009).contains(it).into()).collect();
    let mut bounds = [0; 12];
    (bounds[2], bounds[11]) = (15_000, 15_009);
    let page = Page::new(plan, 15_002..15_005);
    let (input, bounds) = (fixture.input(32, &words(&given)), fixture.input(32, &words(&bounds)));
    page.record(plan, Some(input), Some(bounds), fixture.output(32, &words(&marks), None), LONG);
    page.record(plan, Some(input), None, fixture.output(32, &words(&given[2..5]), None), 3);
}
