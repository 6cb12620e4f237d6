//! Copies elements of any width, in the order of their addresses.

use std::sync::Arc;

use super::rows;
use super::sample::{counted_row, word};
use super::source::Source;
use crate::data::Rows;
use crate::plan::{Fixture, Plan, Slot};

#[derive(Clone, Copy)]
pub(crate) struct Gather {
    pub from: Option<Slot>,
    pub bits: u32,
    /// Without them, the elements keep their order.
    pub addresses: Option<Slot>,
    /// Whether narrow elements come widened, as kernels store keys.
    pub widened: bool,
}

impl Gather {
    pub fn new(from: Option<Slot>, bits: u32, addresses: Option<Slot>) -> Self {
        Self { from, bits, addresses, widened: false }
    }

    /// Writes a packed element for each key of `rows`.
    pub fn to(self, plan: &mut Plan, rows: Rows, target: Slot) {
        let Self { from, bits, addresses, widened } = self;
        let rows = if rows.is_ragged() { Rows::flat(rows.total()) } else { rows };
        rows::plain_step(plan, "gather", rows, (rows.total() * (bits / 8)).div_ceil(4))
            .constants(&[("BITS", bits)])
            .bind(&[("elements_in", from), ("elements_out", Some(target))])
            .bind(&[("addresses", addresses)])
            .set(&[("indirect", addresses.is_some().into()), ("widened", widened.into())]);
        plan.add_probe(Arc::new(move |plan, fixture| probe(plan, fixture, bits)));
    }

    pub fn to_scratch(self, plan: &mut Plan, rows: Rows) -> Slot {
        let target = plan.words((u64::from(rows.total()) * u64::from(self.bits)).div_ceil(32));
        self.to(plan, rows, target);
        target
    }

    /// Like `to`, but through scratch, so that `target` may be where the elements come from.
    pub fn in_place(self, plan: &mut Plan, rows: Rows, target: Slot) {
        let moved = self.to_scratch(plan, rows);
        Self::new(Some(moved), self.bits, None).to(plan, rows, target);
    }
}

/// Gives `steps` somewhere to write the keys of `rows` for `output`, and packs narrow ones after.
pub(crate) fn packing_keys(
    plan: &mut Plan,
    source: Source,
    rows: Rows,
    output: Option<Slot>,
    steps: &mut dyn FnMut(&mut Plan, Option<Slot>),
) {
    let bits = source.encoding.dtype.bits();
    let Some(output) = output.filter(|_| bits < 32) else { return steps(plan, output) };
    let widened = Some(source.scratch(plan, rows.total()));
    steps(plan, widened);
    Gather { widened: true, ..Gather::new(widened, bits, None) }.to(plan, rows, output);
}

fn probe(plan: &mut Plan, fixture: &mut Fixture, bits: u32) {
    const LENGTH: usize = 5003;
    let mut column = |make: fn(u64) -> u64| -> Vec<_> {
        (0..LENGTH).map(|_| Some(make(fixture.random.u64(..)))).collect()
    };
    let elements = column(|bits| bits);
    let sources = column(|bits| word(bits as usize % LENGTH));
    let gathered = Vec::from_iter(sources.iter().flatten().map(|at| elements[(at >> 32) as usize]));
    let rows = Rows::flat(LENGTH as u32);

    let from = Some(fixture.input(bits, &elements));
    let gather = Gather::new(from, bits, Some(fixture.input(32, &sources)));
    gather.to(plan, rows, fixture.output(bits, &gathered, None));

    // The row ends inside a word, whose rest must stay.
    let (rows, mut packed) = (counted_row(plan, fixture, LENGTH as u32 - 4), elements.clone());
    packed[LENGTH - 4..].fill(None);
    let from = Some(fixture.input(bits.max(32), &elements));
    let pack = Gather { widened: true, ..Gather::new(from, bits, None) };
    pack.to(plan, rows, fixture.output(bits, &packed, None));
}
