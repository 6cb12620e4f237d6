//! Radix sort, least significant digit first: count, scan and scatter for each digit.

use std::sync::Arc;

use super::division::Share;
use super::fill;
use super::sample::LONG;
use super::sorting::{Method, Sorting};
use super::source::{Pair, Payload, Source};
use crate::data::{DType, Encoding, Order, Rows};
use crate::plan::exported::{
    GROUP_SPANS, GROUPS, LIKELY_FIRST_DIGIT, NOTE_WORDS, PACKED_INDEX_BITS, RADIX, SCAN_SLICES,
    TOP_PASSES,
};
use crate::plan::{Items, Plan, Profile, Slot, Step, Tile};

const DIGIT_BITS: u32 = 8;
/// Pairs gain from longer runs, once a row has this many to fill the GPU.
const LONG_PAIRS: u32 = 1 << 22;
/// The spans of all rows are counted in about `2^BATCH_BITS` batches.
const BATCH_BITS: u32 = 10;
/// Up to this many batches a row, a scan costs more than it saves.
const UNSCANNED_BATCHES: u32 = 12;
/// Looking for constant digits costs a dispatch, which pays from this many 32-bit keys on.
pub(crate) const SKIPPING_TOTAL: u32 = 1 << 21;
/// A kernel that takes one span a workgroup must be allowed this many, to run its probe.
const PROBE_SPANS: u32 = 64;

/// The keys that a line of counts is for. Where threads hold few keys, that is several tiles, so
/// that the counts take no more memory.
pub(super) fn span(profile: &Profile, encoding: &Encoding, pairs: u32) -> Tile {
    // Beside its tile, a scatter keeps a word for each digit.
    let fitting = ((profile.memory_words() - RADIX) / profile.tile(1).threads - 1) | 1;
    let best = encoding.by_width(match pairs {
        0 => [15, 13],
        1..LONG_PAIRS => [15, 15],
        _ => [23, 15],
    });
    let (items, most) = (fitting.min(best), encoding.by_width(profile.items.radix));
    profile.tile(items.next_multiple_of(most.min(items)))
}

fn held(profile: &Profile, encoding: &Encoding, span: Tile) -> Tile {
    Tile { items: span.items.min(encoding.by_width(profile.items.radix)), ..span }
}

/// How many each row is known to have.
pub(super) fn pairs(sort: &Sorting, rows: Rows) -> u32 {
    let has_pairs = sort.source.has_payload() && !can_pack(sort, rows);
    if has_pairs && !rows.is_ragged() { rows.longest() } else { 0 }
}

/// Whether only the order by two digits is wanted, and an index fits a word beside one of them.
pub(super) fn can_pack(sort: &Sorting, rows: Rows) -> bool {
    let Source { encoding, payload, .. } = sort.source;
    (payload == Payload::Indices && sort.target.keys.is_none() && sort.shown.is_none())
        && (encoding.words() == 1 && encoding.code_bits().div_ceil(DIGIT_BITS) == 2)
        && (!rows.is_ragged() && rows.longest() <= 1 << PACKED_INDEX_BITS)
}

/// The first tile that holds a whole row, or else the largest.
pub(super) fn whole_tile(profile: &Profile, encoding: &Encoding, rows: Rows) -> Tile {
    let usual = span(profile, encoding, 0);
    let tiles = [(128, 3), (256, 9), (256, 17), (512, 17)].map(|(threads, items)| {
        // Ranking by masks takes as much memory as 14 keys a thread.
        let fits = threads <= profile.max_threads
            && threads * items.max(14) + RADIX <= profile.memory_words();
        let fits = fits && (encoding.words() == 1 || items < 9);
        held(profile, encoding, if fits { Tile { threads, items } } else { usual })
    });
    let fitting = tiles.into_iter().find(|tile| rows.longest() <= tile.keys());
    fitting.or(tiles.into_iter().max_by_key(|tile| tile.keys())).unwrap_or(usual)
}

/// The choices that make a radix sort's kernels.
#[derive(Clone, Copy)]
pub(super) struct Radix {
    pub span: Tile,
    tile: Tile,
    pub digit_bits: u32,
    /// Whether a workgroup may have to take more than one piece of work.
    loops: bool,
    /// Whether passes over digits that do not vary drop out.
    pub skipping: bool,
    /// The tile of the scan, if rows may have enough batches to need one.
    scan: Option<Tile>,
    /// Whether the count sums groups of spans, in place of a scan.
    grouped: bool,
    /// Whether the first of two passes packs each index with the digit that is left.
    packs: bool,
}

impl Radix {
    pub fn new(profile: &Profile, encoding: &Encoding, rows: Rows, span: Tile) -> Self {
        let spans = rows.count().saturating_mul(rows.longest().div_ceil(span.keys()));
        let batches = batches_per_row(rows, span);
        let is_short = batches <= profile.tile(5).keys() * SCAN_SLICES / RADIX;
        let skipping = encoding.code_bits() > 2 * DIGIT_BITS
            && (encoding.words() == 2 || rows.total() >= SKIPPING_TOTAL);
        let is_flat = rows.count() == 1 && !rows.is_ragged();
        // Summing the groups takes more registers than Mali has.
        let grouped = is_flat
            && profile.items == Items::MANY
            && !skipping
            && encoding.words() == 1
            && (UNSCANNED_BATCHES + 1..=GROUPS * GROUP_SPANS).contains(&spans);
        Self {
            span,
            tile: held(profile, encoding, span),
            digit_bits: DIGIT_BITS,
            loops: rows.is_ragged() || spans.max(PROBE_SPANS) > profile.max_workgroups,
            skipping,
            grouped,
            packs: false,
            scan: (batches > UNSCANNED_BATCHES && !grouped)
                .then(|| profile.tile(if is_short { 5 } else { 9 })),
        }
    }

    /// Sorts each row in one workgroup.
    pub fn whole(self, sort: &Sorting) -> Method {
        let record = move |plan: &mut Plan, sort: &Sorting, share: &Share| {
            let step = self.ranking_step(plan, "radix/whole", share, sort.source);
            sort.source.connect_in_place(step, sort.target).constants(&[("TOP_DIGITS", 0)]);
        };
        let writes_payload = sort.source.has_payload();
        Method { writes_payload, ..Method::new(self.tile.keys(), Arc::new(record)) }
    }

    /// Sorts rows in spans, with a pass a digit.
    pub fn long(self, sort: &Sorting) -> Method {
        Method {
            record: Arc::new(move |plan, sort, share| self.passes(plan, sort, share, None)),
            longest: LONG,
            writes_keys: sort.target.keys.is_some(),
            writes_payload: sort.source.has_payload(),
            may_copy: true,
            index_only_bits: None,
        }
    }

    /// The same where `can_pack` holds. Its passes move one word a key, as a sort of keys alone does.
    pub fn packed(self) -> Method {
        let record = move |plan: &mut Plan, sort: &Sorting, share: &Share| {
            let source = Source { payload: Payload::None, ..sort.source };
            let target = Pair { keys: sort.target.payload, payload: None };
            Self { packs: true, ..self }.passes(plan, &Sorting::new(source, target), share, None);
        };
        let index_only_bits = Some(2 * DIGIT_BITS);
        Method { writes_keys: false, index_only_bits, ..Method::new(LONG, Arc::new(record)) }
    }

    fn digits(self, encoding: &Encoding) -> u32 {
        encoding.code_bits().div_ceil(self.digit_bits)
    }

    /// For `radix/digits`.
    fn give_digits<'a>(self, step: &'a mut Step, encoding: &Encoding) -> &'a mut Step {
        step.constants(&[("DIGIT_BITS", self.digit_bits), ("LOOPS", self.loops.into())])
            .set(&[("low_bit", encoding.low_bit()), ("digits", self.digits(encoding))])
    }

    /// A step that imports `radix/rank`, with a workgroup for each span.
    fn ranking_step<'a>(
        self,
        plan: &'a mut Plan,
        shader: &'static str,
        share: &Share,
        source: Source,
    ) -> &'a mut Step {
        let profile = plan.profile;
        let step = share.step(plan, shader, self.tile);
        if !self.loops {
            step.workgroups = share.works;
        }
        step.kernel.is_optional = profile != profile.portable();
        let lanes = profile.max_lanes.filter(|_| !profile.ordered_atomics);
        step.constants(&[
            ("RANKING_ARRIVAL", profile.ordered_atomics.into()),
            ("RANKING_BALLOTS", lanes.is_some().into()),
            ("RANKING_MASKS", (!profile.ordered_atomics && lanes.is_none()).into()),
        ]);
        lanes.inspect(|lanes| _ = step.constants(&[("WIDE_SUBGROUPS", (*lanes > 32).into())]));
        self.give_digits(step, &source.encoding)
            .constants(&[("WRITES_PAYLOAD", source.has_payload().into())])
    }

    /// Sorts by all digits or, given room for `top_notes`, by the top ones that vary.
    pub fn passes(self, plan: &mut Plan, sort: &Sorting, share: &Share, top_notes: Option<Slot>) {
        let (turns, encoding) = (sort.turns(plan, share.rows), sort.source.encoding);
        let counts = plan.words(u64::from(share.works) * u64::from(RADIX));
        let notes = top_notes.or_else(|| self.skipping.then(|| plan.words(NOTE_WORDS.into())));
        notes.inspect(|notes| fill::zeros(plan, *notes, NOTE_WORDS));
        let (digits, is_top) = (self.digits(&encoding), top_notes.is_some());
        let probed = plan.is_probe.then_some(share.rows);
        // An even count never reads and writes the target at once, and ends there.
        let passes = if is_top { TOP_PASSES } else { digits.next_multiple_of(2).max(2) };
        let sum_words = (passes * GROUPS * RADIX).saturating_mul(share.rows.count());
        let sums = self.grouped.then(|| plan.words(sum_words.into()));
        sums.inspect(|sums| fill::zeros(plan, *sums, sum_words));
        let first = Pass { radix: self, number: 0, passes, counts, notes, sums, is_top, probed };
        let mut source = sort.source;
        let noting = if is_top { LIKELY_FIRST_DIGIT } else { 0 };
        if digits > 0 {
            Pass { number: noting, notes: None, is_top: false, ..first }
                .count(plan, share, source, notes);
        }
        for number in 0..passes {
            let pass = Pass { number, ..first };
            // When digits drop out, the pass that would have copied may get one of the others.
            if number < digits || self.skipping {
                if number > 0 || is_top {
                    pass.count(plan, share, source, None);
                }
                pass.scan(plan, share, &encoding);
            }
            let target =
                if number + 1 == passes { sort.target } else { turns[1 - number as usize % 2] };
            let scatter = self.ranking_step(plan, "radix/scatter", share, source);
            (source.connect(pass.give(scatter), target))
                .constants(&[("WRITES_KEYS", target.keys.is_some().into())])
                .constants(&[("PACKS", (self.packs && number == 0).into())])
                .constants(&[("UNPACKS", (self.packs && number == 1).into())]);
            if number < digits.max(1) {
                let low = number * self.digit_bits;
                let high = (low + self.digit_bits).min(encoding.code_bits()).saturating_sub(1);
                sort.show(plan, target, &|| format!("Sort by bits {low} to {high}"));
            }
            source = source.written_to(target);
            if self.packs {
                // The top byte of a word is the second digit of a widened 16-bit key.
                source.encoding = Encoding::new(DType::U16, Order::default());
            }
        }
    }
}

/// As `batch_bits` in `passes.wgsl` has it. Ragged rows have a batch a span.
fn batches_per_row(rows: Rows, span: Tile) -> u32 {
    let spans = rows.longest().div_ceil(span.keys());
    if rows.is_ragged() {
        return spans;
    }
    let excess = ((rows.count() * spans - 1) >> BATCH_BITS).min(spans - 1);
    spans.div_ceil((excess + 1).next_power_of_two())
}

#[derive(Clone, Copy)]
struct Pass {
    radix: Radix,
    number: u32,
    passes: u32,
    counts: Slot,
    /// Once they have been taken.
    notes: Option<Slot>,
    /// The lines of the groups.
    sums: Option<Slot>,
    is_top: bool,
    /// In a probe, its rows.
    probed: Option<Rows>,
}

impl Pass {
    /// For `radix/passes`.
    fn give(self, step: &mut Step) -> &mut Step {
        let Radix { span, scan, .. } = self.radix;
        // A probe's few spans must make batches and groups, with a scan and without. Two dense rows
        // then have two batches each, and one has more.
        let (batch_bits, most_unscanned, group_spans) = match self.probed {
            None => (BATCH_BITS, UNSCANNED_BATCHES, GROUP_SPANS),
            Some(Rows::Ragged { .. }) => (BATCH_BITS, 1 + self.number % 2, GROUP_SPANS),
            Some(_) if self.radix.grouped => (BATCH_BITS, UNSCANNED_BATCHES, 2),
            Some(_) => (2, 2, GROUP_SPANS),
        };
        let unscanned = if scan.is_some() { most_unscanned } else { u32::MAX };
        step.constants(&[("SPAN", span.keys()), ("SKIPPING", self.notes.is_some().into())])
            .constants(&[
                ("TOP_DIGITS", self.is_top.into()),
                ("GROUPED", self.radix.grouped.into()),
            ])
            .bind(&[("counts", Some(self.counts)), ("notes", self.notes.or(self.sums))])
            .set(&[("group_bits", group_spans.ilog2())])
            .set(&[("pass_number", self.number), ("passes", self.passes)])
            .set(&[("batch_bits", batch_bits), ("unscanned_batches", unscanned)])
    }

    /// Counts the pass's digit, and takes the `new_notes` if there is room for them.
    fn count(self, plan: &mut Plan, share: &Share, source: Source, new_notes: Option<Slot>) {
        let (radix, rows) = (self.radix, share.rows);
        let count = share.step(plan, "radix/count", radix.tile);
        if rows.is_dense() {
            count.workgroups = rows.count() * batches_per_row(rows, radix.span);
        } else if !rows.is_ragged() {
            count.workgroups = count.workgroups.min(1 << BATCH_BITS);
        }
        let quads = source.keys.filter(|_| rows.total() >= radix.tile.keys());
        (source.give_keys(
            radix.give_digits(Self { sums: None, ..self }.give(count), &source.encoding),
        ))
        .constants(&[("NOTING", new_notes.is_some().into())])
        .bind(&[("quads", quads), ("new_notes", new_notes.or(self.sums))]);
    }

    fn scan(self, plan: &mut Plan, share: &Share, encoding: &Encoding) {
        let Some(tile) = self.radix.scan else { return };
        let scan = share.step(plan, "radix/scan", tile);
        if !share.rows.is_ragged() {
            scan.workgroups = share.rows.count() * SCAN_SLICES;
        }
        Radix { loops: true, ..self.radix }.give_digits(self.give(scan), encoding);
    }
}
