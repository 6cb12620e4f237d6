//! Quantiles. A rank depends on how many of a row's keys are NaN, which only the GPU knows, and
//! on f64 arithmetic, which only the host has. So for each `q` the GPU finds the rank by exact
//! integer arithmetic, and answers with the keys at that rank and the next. Rounding can move the
//! host's rank no further than that.

use super::Slot;
use super::builder::{Builder, Pair, Source};
use super::kernel::Program;
use super::layout::{Division, Layout, longest};
use super::params::*;
use crate::request::quantile::{quantile, to_f64};
use crate::request::{Algorithm, Input, Op, Output, Request, Rows};

/// Two answers for each `q`, each a count of numbers and a 64-bit code.
pub(super) const WORDS_PER_QUANTILE: usize = 6;

/// Searches whose histograms need more words than this give way to a sort.
const MOST_TABLE_WORDS: u64 = 1 << 23;

/// `q` in units of 2^-96, which is exact for every `q` that can reach rank 1.
fn fraction(q: f64) -> u128 {
    const ONE: u128 = 1 << 96;
    ((q * ONE as f64) as u128).min(ONE - 1)
}

impl Builder<'_> {
    pub fn quantiles(&mut self, layout: &Layout, qs: &[f64], like_qs: usize) {
        let words = |&q: &f64| [0, 32, 64].map(|shift| (fraction(q) >> shift) as u32);
        if self.plan.constants.try_reserve_exact(3 * qs.len()).is_err() {
            self.plan.missing_bytes = Some(12 * qs.len() as u64);
            return;
        }
        self.plan.constants.extend(qs.iter().flat_map(words));
        let searches = 2 * qs.len() as u32;
        let answers = Some(Slot::Output(Output::Quantiles));
        let pair = Pair { keys: Some(Slot::Input(Input::Keys)), payload: None };
        let mut source = Source { pair, packed: true, payload: NO_PAYLOAD };
        let total = layout.rows.total();

        let (tile, digit_bits) = self.select_tile(u32::MAX);
        let like_searches = u64::from(layout.like.count()) * 2 * like_qs as u64;
        if layout.is_ragged()
            || longest(layout.like) <= self.tuning.merge.largest.keys()
            || like_qs > self.tuning.select.most_quantiles
            || like_searches * u64::from(self.search_words(digit_bits)) > MOST_TABLE_WORDS
        {
            let sorted = Pair { keys: (total > 0).then(|| self.keys(total)), payload: None };
            if total > 0 {
                self.sort(layout, source, sorted, Algorithm::Auto);
            }
            let mut pick = self.dispatch(Program::Pick, layout, layout.rows.count() * searches);
            self.connect(&mut pick, Source::written(sorted), Pair { keys: None, payload: answers });
            pick.from.payload = layout.is_ragged().then_some(Slot::Input(Input::Offsets));
            pick.notes = Some(Slot::Constants);
            pick.params.searches = searches;
            return self.push(&pick);
        }

        self.plan.algorithm = "select";
        let mut layout = *layout;
        if layout.is_strided() {
            let copy = Pair { keys: Some(self.keys(total)), payload: None };
            self.transpose(&layout, source, copy);
            (layout, source) = (layout.transposed(), Source::written(copy));
        }
        let division = Division { team_limit: 0, whole_limit: 0, ..self.select_division(&layout) };
        for share in self.divide(&layout, division) {
            let program = Program::SelectSplit { digit_bits, placing: false, top: false };
            let mut select = self.over(program, tile, &layout, &share);
            self.connect(&mut select, source, Pair::default());
            let (shift, bits) = self.code_bits();
            let digits = bits.div_ceil(digit_bits);
            select.params =
                Params { mode: SELECT_QUANTILES, searches, shift, digits, ..select.params };
            select.notes = Some(Slot::Constants);
            select.workgroups *= searches;
            self.search_spans(&mut select, &share, digit_bits, answers);
        }
    }
}

/// Computes a quantiles request's result from the words that its plan wrote.
pub(crate) fn finish_quantiles(request: &Request, words: &[u32], result: &mut [f64]) {
    let Op::Quantiles { qs } = &request.op else { return };
    let inner = if let Rows::Dense { inner, .. } = request.rows { inner as usize } else { 1 };
    let answers = words.as_chunks::<WORDS_PER_QUANTILE>().0;
    for (at, (answer, &q)) in answers.iter().zip(qs.iter().cycle()).enumerate() {
        let [numbers, low, high, _, next_low, next_high] = *answer;
        let first_rank = (u128::from(numbers.saturating_sub(1)) * fraction(q)) >> 96;
        let value = quantile(q, numbers, |rank| {
            let (low, high) =
                if u128::from(rank) == first_rank { (low, high) } else { (next_low, next_high) };
            let key = request.encoding.decode(u64::from(high) << 32 | u64::from(low));
            to_f64(request.encoding.dtype, key)
        });
        let (row, which) = (at / qs.len(), at % qs.len());
        if let Some(slot) = result.get_mut((row / inner * qs.len() + which) * inner + row % inner) {
            *slot = value;
        }
    }
}
