//! Finds the keys at fractions of each row's numbers.
//!
//! A rank depends on how many of a row's keys are NaN, which only the GPU knows. So it finds the
//! rank by exact integer arithmetic, and answers with the keys at that rank and the next. Rounding
//! in f64 can move a rank no further than that.

use std::sync::Arc;

use super::division::{Part, Share};
use super::sample::{LONG, Row, Sample, word};
use super::select::{self, Histograms};
use super::sort::{Algorithm, sort};
use super::source::{Pair, Source};
use super::{merge, rows, transpose};
use crate::data::{Encoding, Rows};
use crate::error::{Failure, Result};
use crate::plan::{Fixture, Plan, Slot};

/// More fractions than this are read from a sort, and so are those whose searches need more words.
const MOST_SEARCHED: usize = 8;
const MOST_SEARCH_WORDS: u64 = 1 << 23;

/// What the GPU writes for each row and fraction.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Answer([[u32; 3]; 2]);

impl Answer {
    /// How many keys of the row are not NaN.
    pub fn numbers(self) -> u32 {
        self.0[0][0]
    }

    /// The code at a rank that is next to this fraction.
    pub fn code(self, fraction: f64, rank: u32) -> u64 {
        let [_, low, high] = self.0[usize::from(rank != rank_below(fraction, self.numbers()))];
        u64::from(high) << 32 | u64::from(low)
    }
}

/// In units of 2^-96, which is exact for every fraction that can reach rank 1.
fn fixed_point(fraction: f64) -> u128 {
    const ONE: u128 = 1 << 96;
    ((fraction * ONE as f64) as u128).min(ONE - 1)
}

fn rank_below(fraction: f64, numbers: u32) -> u32 {
    ((u128::from(numbers.saturating_sub(1)) * fixed_point(fraction)) >> 96) as u32
}

fn words(fraction: &f64) -> [u32; 3] {
    [0, 32, 64].map(|shift| (fixed_point(*fraction) >> shift) as u32)
}

/// Writes an `Answer` for each row and fraction, row by row. The encoding must put NaNs last.
pub(crate) fn find(
    plan: &mut Plan,
    rows: Rows,
    source: Source,
    fractions: &[f64],
    answers: Slot,
) -> Result<()> {
    let reserved = plan.constants.try_reserve_exact(3 * fractions.len());
    reserved.map_err(|_| Failure::no_memory(12 * fractions.len() as u64))?;
    plan.constants.extend(fractions.iter().flat_map(words));
    let (profile, encoding, searches) = (plan.profile, source.encoding, 2 * fractions.len() as u32);
    let histograms = Histograms::new(&profile, &encoding, u32::MAX);
    let search_words = u64::from(searches) * u64::from(histograms.search_words(&encoding));
    if rows.is_ragged()
        || rows.longest() <= merge::roomy_tiles(&profile, &encoding)[1].keys()
        || fractions.len() > MOST_SEARCHED
        || u64::from(rows.count()) * search_words > MOST_SEARCH_WORDS
    {
        let mut sorted = Pair::default();
        if rows.total() > 0 {
            sorted.keys = Some(source.scratch(plan, rows.total()));
            sort(plan, rows, source, sorted, Algorithm::Auto);
        }
        let sorted = source.written_to(sorted);
        pick(plan, rows, sorted, searches, answers);
        plan.add_probe(Arc::new(move |plan, fixture| {
            let mut sample = Sample::new(plan, fixture, sorted, rows, 1000);
            let keys = sample.elements(None, &|row| row.keys_at(&row.order));
            sample.source.keys = Some(fixture.input(sorted.stored_bits(), &keys));
            let (rows, source) = (sample.rows, sample.source);
            let (searches, answers) = expect_answers(plan, fixture, sample);
            pick(plan, rows, source, searches, answers);
        }));
        return Ok(());
    }

    plan.algorithm = "select";
    let source = if rows.is_strided() { transpose::keys(plan, rows, source) } else { source };
    let rows = rows.contiguous();
    for mut share in
        select::division(&profile, &encoding, rows).only(Part::Spans, 0).shares(plan, rows)
    {
        search(plan, histograms, &share, source, searches, answers);
        share.division.span = histograms.tile.keys();
        plan.add_probe(Arc::new(move |plan, fixture| {
            let sample = Sample::new(plan, fixture, source, rows, LONG);
            let (share, source) = (share.of(plan, sample.rows, LONG), sample.source);
            let (searches, answers) = expect_answers(plan, fixture, sample);
            search(plan, histograms, &share, source, searches, answers);
        }));
    }
    Ok(())
}

fn pick(plan: &mut Plan, rows: Rows, sorted: Source, searches: u32, answers: Slot) {
    let offsets = plan.offsets;
    (sorted.give_keys(rows::plain_step(plan, "select/pick", rows, rows.count() * searches)))
        .bind(&[
            ("offsets", offsets),
            ("fractions", Some(Slot::Constants)),
            ("answers", Some(answers)),
        ])
        .set(&[("searches", searches)]);
}

fn search(
    plan: &mut Plan,
    histograms: Histograms,
    share: &Share,
    source: Source,
    searches: u32,
    answers: Slot,
) {
    histograms.search(plan, share, source, searches, &|step| {
        step.bind(&[("fractions", Some(Slot::Constants)), ("answers", Some(answers))]);
        step.set(&[("by_fraction", 1)]);
    });
}

/// Gives a probe its fractions, and returns its searches and their output.
fn expect_answers(plan: &mut Plan, fixture: &mut Fixture, mut sample: Sample) -> (u32, Slot) {
    let [dense, sparse] =
        sample.hard_ranks().map(|it| f64::from(it) / f64::from(sample.rows.longest()));
    let fractions = [sparse, dense, 1.0];
    plan.constants = fractions.iter().flat_map(words).collect();
    let encoding: Encoding = sample.source.encoding;
    let answers = |row: &Row| {
        let is_number = |code: &&u64| !encoding.is_float() || **code != encoding.nan;
        let numbers = row.codes.iter().filter(is_number).count();
        let mut words = Vec::new();
        for search in 0..2 * fractions.len() {
            let rank = rank_below(fractions[search / 2], numbers as u32) as usize + search % 2;
            let code =
                numbers.checked_sub(1).map_or(0, |last| row.codes[row.order[rank.min(last)]]);
            words.extend([word(numbers), code << 32, code]);
        }
        words
    };
    sample.rows = sample.rows.contiguous();
    (2 * fractions.len() as u32, fixture.output(32, &sample.elements(None, &answers), None))
}
