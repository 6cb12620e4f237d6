//! What the sorting algorithms share: their buffers, their probe, and the stages of a trace.

use std::sync::Arc;

use super::division::{Part, Share};
use super::gather::Gather;
use super::sample::{Row, Sample, counted_if, word};
use super::source::{Pair, Payload, Source};
use super::transpose;
use crate::data::Rows;
use crate::plan::{Fixture, Plan, Slot};

/// One sort. Each half of `target` may be the buffer that it replaces in `source`.
#[derive(Clone, Copy)]
pub(super) struct Sorting {
    pub source: Source,
    pub target: Pair,
    /// What stands in for keys that the target lacks. It may be the source's.
    pub spare_keys: Option<Slot>,
    /// Buffers for passes to alternate with, in place of new scratch.
    pub spare: Pair,
    /// How many keys of each row `merge::short` writes, if not all.
    pub kept: Option<u32>,
    /// In a trace, the rows as the caller has them.
    pub shown: Option<Rows>,
    pub culling: Option<Culling>,
}

/// For a sort that drops the marked keys of its one row. Both get the number of keys that are left.
#[derive(Clone, Copy)]
pub(crate) struct Culling {
    /// For later steps, whose row is then a counted one.
    pub length: Slot,
    /// For the caller.
    pub visible: Slot,
}

type Record = Arc<dyn Fn(&mut Plan, &Sorting, &Share) + Send + Sync>;

/// Kernels that have been chosen, ready to sort any share of their part.
#[derive(Clone)]
pub(super) struct Method {
    pub record: Record,
    /// The longest row that they take.
    pub longest: u32,
    /// Whether they can write keys, and a payload, whatever this sort asks of them.
    pub writes_keys: bool,
    pub writes_payload: bool,
    /// Whether a pass may find nothing to sort by, and copy.
    pub may_copy: bool,
    /// For kernels that can give only indices, and only by this many bits.
    pub index_only_bits: Option<u32>,
}

/// The sorts that make up a probe.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Run {
    /// The longest rows, with indices, into new buffers.
    Indices,
    /// Values in place: in a counted row, or in several teams.
    InPlace,
    /// Values into new buffers, from a short counted row. Where passes may copy, all keys tie.
    Values,
}

/// More than a workgroup copies at once.
const SHORT_KEYS: u32 = 1500;

impl Sorting {
    pub fn new(source: Source, target: Pair) -> Self {
        Self {
            source,
            target,
            spare_keys: None,
            spare: Pair::default(),
            kept: None,
            shown: None,
            culling: None,
        }
    }

    /// A sort of a probe's rows, whose outputs the fixture then expects. The values are the keys'
    /// addresses, which is all that a bitonic sort can carry.
    pub fn of_probe(
        fixture: &mut Fixture,
        sample: &Sample,
        run: Run,
        [writes_keys, writes_payload]: [bool; 2],
        kept: Option<u32>,
    ) -> Self {
        let has_values = run != Run::Indices;
        let replaced = |input: Option<Slot>| input.filter(|_| run == Run::InPlace);
        let (mut source, mut target) = (sample.source, Pair::default());
        let inner = sample.rows.inner() as usize;
        let payload =
            |row: &Row, at: usize| word(if has_values { row.start + at * inner } else { at });
        if writes_keys {
            let bits = 32 * source.encoding.words();
            let keys = replaced(source.keys).filter(|_| source.stored_bits() == bits);
            let sorted = sample.elements(kept, &|row| row.keys_at(&row.order));
            target.keys = Some(fixture.output(bits, &sorted, keys));
        }
        if writes_payload {
            let given = |row: &Row| (0..row.keys.len()).map(|at| payload(row, at)).collect();
            let values = has_values.then(|| fixture.input(32, &sample.elements(None, &given)));
            source.payload = values.map_or(Payload::Indices, Payload::Values);
            let moved = |row: &Row| row.order.iter().map(|at| payload(row, *at)).collect();
            target.payload =
                Some(fixture.output(32, &sample.elements(kept, &moved), replaced(values)));
        }
        Self { kept, ..Self::new(source, target) }
    }

    pub fn by(&self, plan: &mut Plan, share: Share, method: Method) {
        (method.record)(plan, self, &share);
        let like = *self;
        plan.add_probe(Arc::new(move |plan, fixture| {
            for run in [Run::Indices, Run::InPlace, Run::Values] {
                method.probe(plan, fixture, &like, &share, run);
            }
        }));
    }

    /// The two pairs that passes alternate between. The first holds the result.
    pub fn turns(&self, plan: &mut Plan, rows: Rows) -> [Pair; 2] {
        let spare = self.source.completed(plan, self.spare, rows.total());
        [self.whole_target(plan, rows), spare]
    }

    /// The target, with room for whatever passes need and nobody asked for.
    pub fn whole_target(&self, plan: &mut Plan, rows: Rows) -> Pair {
        let keys = self.target.keys.or(self.spare_keys);
        self.source.completed(plan, Pair { keys, ..self.target }, rows.total())
    }

    /// In a trace, shows the arrangement that `written` has by now.
    pub fn show(&self, plan: &mut Plan, written: Pair, label: &dyn Fn() -> String) {
        let Some(rows) = self.shown else { return };
        let only = |payload| Pair { keys: None, payload };
        if rows.is_strided() {
            let indices = self.source.written_to(only(written.payload));
            transpose::back(plan, rows, indices, only(Some(Slot::Output(0))));
        } else {
            Gather::new(written.payload, 32, None).to(plan, rows, Slot::Output(0));
        }
        plan.end_stage(label());
    }
}

impl Method {
    /// For kernels that are the same whatever they write.
    pub fn new(longest: u32, record: Record) -> Self {
        Self {
            record,
            longest,
            writes_keys: true,
            writes_payload: true,
            may_copy: false,
            index_only_bits: None,
        }
    }

    fn probe(
        &self,
        plan: &mut Plan,
        fixture: &mut Fixture,
        like: &Sorting,
        share: &Share,
        run: Run,
    ) {
        let (longest, counted) = match run {
            Run::Indices => (self.longest, false),
            Run::InPlace if share.part == Part::Teams => (self.longest / 9 + 4, false),
            Run::InPlace => (self.longest / 4 * 3, true),
            Run::Values => (self.longest.min(SHORT_KEYS), true),
        };
        let counted = counted || like.culling.is_some();
        let mut sample =
            Sample::new(plan, fixture, like.source, counted_if(counted, share.rows), longest);
        self.index_only_bits.inspect(|bits| sample.keep_bits(*bits));
        if run == Run::Values && self.may_copy {
            sample.keep_bits(0);
        }
        let culling = like.culling.map(|_| {
            let left = [Some(word(sample.drop_marked_keys()))];
            Culling { length: plan.words(1), visible: fixture.output(32, &left, None) }
        });
        let kept = like.kept.map(|_| longest / 2);
        let takes_values = kept.is_none() && self.index_only_bits.is_none();
        let run = if takes_values { run } else { Run::Indices };
        let writes = [self.writes_keys, self.writes_payload];
        let sort = Sorting { culling, ..Sorting::of_probe(fixture, &sample, run, writes, kept) };
        let share = share.of(plan, sample.rows, longest);
        plan.scoped(|plan| (self.record)(plan, &sort, &share));
    }
}
