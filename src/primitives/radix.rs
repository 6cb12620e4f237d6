//! Radix sort, least significant digit first: count, scan and scatter for each digit, or one count
//! and then a chained scatter for each.

use std::sync::Arc;

use super::division::Share;
use super::fill;
use super::sample::LONG;
use super::sorting::{Culling, Method, Sorting};
use super::source::{Pair, Payload, Source};
use crate::data::{DType, Encoding, Order, Rows};
use crate::plan::exported::{NOTE_WORDS, PACKED_INDEX_BITS, RADIX, SCAN_SLICES};
use crate::plan::{Placement, Plan, Profile, Slot, Step, Tile};

const DIGIT_BITS: u32 = 8;
const TRACE_DIGIT_BITS: u32 = 4;
/// Pairs gain from longer runs, once a row has this many to fill the GPU.
const LONG_PAIRS: u32 = 1 << 22;
/// In a chain, keys alone do so too.
const LONG_CHAIN: u32 = 1 << 23;
/// This many rows fill the GPU with 128 threads each.
const MANY_ROWS: u32 = 2048;
/// The spans of all rows are counted in about `2^BATCH_BITS` batches.
const BATCH_BITS: u32 = 10;
/// The batches of a chain all add to the same words, so a short one has as few as this.
const LEAST_BATCH_BITS: u32 = 8;
/// Up to this many batches a row, a scan costs more than it saves.
const UNSCANNED_BATCHES: u32 = 12;
/// Looking for constant digits costs a dispatch, which pays from this many 32-bit keys on.
pub(crate) const SKIPPING_TOTAL: u32 = 1 << 21;
/// The looks that a span of a chain takes at earlier ones: about as long as counting one of them.
const PATIENCE: u32 = 1000;
/// A kernel that takes one span a workgroup must be allowed this many, to run its probe.
const PROBE_SPANS: u32 = 64;

/// The keys that a line of counts is for. Where threads hold few keys, that is several tiles, so
/// that the counts take no more memory.
pub(super) fn span(profile: &Profile, encoding: &Encoding, length: u32, has_pairs: bool) -> Tile {
    // Beside its tile, a scatter keeps a word for each digit.
    let fitting = ((profile.memory_words() - RADIX) / profile.tile(1).threads - 1) | 1;
    let best = encoding.by_width(match (has_pairs, length) {
        (true, LONG_PAIRS..) => [23, 15],
        (true, _) => [15, 15],
        (false, LONG_CHAIN..) if profile.ordered_workgroups => [23, 13],
        (false, _) => [15, 13],
    });
    let (items, most) = (fitting.min(best), encoding.by_width(profile.items.radix));
    profile.tile(items.next_multiple_of(most.min(items)))
}

fn held(profile: &Profile, encoding: &Encoding, span: Tile) -> Tile {
    Tile { items: span.items.min(encoding.by_width(profile.items.radix)), ..span }
}

/// The `span` for this sort.
pub(super) fn span_for(profile: &Profile, sort: &Sorting, rows: Rows) -> Tile {
    let (encoding, has_pairs) = (&sort.source.encoding, sort.source.has_payload());
    match rows.is_ragged() {
        true => span(profile, encoding, 0, false),
        false => span(profile, encoding, rows.longest(), has_pairs && !can_pack(sort, rows)),
    }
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
    let usual = span(profile, encoding, 0, false);
    // Few threads do less work in all.
    let middling = if rows.count() < MANY_ROWS { (256, 9) } else { (128, 17) };
    let tiles = [(128, 3), middling, (256, 17), (512, 17)].map(|(threads, items)| {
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
    digit_bits: u32,
    /// Whether a workgroup may have to take more than one piece of work.
    loops: bool,
    /// Whether passes over digits that do not vary drop out.
    skipping: bool,
    /// The tile of the scan, if rows may have enough batches to need one.
    scan: Option<Tile>,
    /// Whether one count serves all passes, in which each span adds up the earlier ones.
    chained: bool,
    batch_bits: u32,
    /// Whether the first of two passes packs each index with the digit that is left.
    packs: bool,
    /// Whether the first pass drops the marked keys.
    culls: bool,
    by_stand_ins: bool,
}

impl Radix {
    pub fn new(profile: &Profile, encoding: &Encoding, rows: Rows, span: Tile) -> Self {
        let skipping = encoding.code_bits() > 2 * DIGIT_BITS
            && (encoding.words() == 2 || rows.total() >= SKIPPING_TOTAL);
        Self::with_skipping(profile, encoding, rows, span, skipping)
    }

    /// Has small digits, and a count for each.
    pub fn traced(profile: &Profile, encoding: &Encoding, rows: Rows, span: Tile) -> Self {
        let profile = &Profile { ordered_workgroups: false, ..*profile };
        let radix = Self::with_skipping(profile, encoding, rows, span, false);
        Self { digit_bits: TRACE_DIGIT_BITS, ..radix }
    }

    /// The marks would make every digit vary, so no pass drops out.
    pub fn culling(profile: &Profile, encoding: &Encoding, rows: Rows, span: Tile) -> Self {
        Self { culls: true, ..Self::with_skipping(profile, encoding, rows, span, false) }
    }

    fn with_skipping(
        profile: &Profile,
        encoding: &Encoding,
        rows: Rows,
        span: Tile,
        skipping: bool,
    ) -> Self {
        let spans = rows.count().saturating_mul(rows.longest().div_ceil(span.keys()));
        let batches = batches_per_row(rows, span, BATCH_BITS);
        let is_short = batches <= profile.tile(5).keys() * SCAN_SLICES / RADIX;
        let tile = held(profile, encoding, span);
        let loops = rows.is_ragged() || spans.max(PROBE_SPANS) > profile.max_workgroups;
        let is_long = batches > UNSCANNED_BATCHES;
        // A span must be announced at once, by a workgroup that has waited for no other.
        let chained = is_long && profile.ordered_workgroups && tile.items == span.items && !loops;
        Self {
            span,
            tile,
            digit_bits: DIGIT_BITS,
            loops,
            skipping,
            chained,
            batch_bits: if chained {
                (spans / 2).ilog2().clamp(LEAST_BATCH_BITS, BATCH_BITS)
            } else {
                BATCH_BITS
            },
            packs: false,
            culls: false,
            by_stand_ins: false,
            scan: (is_long && !chained).then(|| profile.tile(if is_short { 5 } else { 9 })),
        }
    }

    /// The same by the stand-ins of 64-bit keys, which `passes` must find the range for in its notes.
    pub fn by_stand_ins(self) -> Self {
        Self { by_stand_ins: true, ..self }
    }

    /// Cleared scratch for the notes of `passes`.
    pub fn notes(self, plan: &mut Plan, rows: Rows, encoding: &Encoding) -> Slot {
        let lines = if self.chained { rows.count() * self.places(encoding) } else { 0 };
        let notes = plan.words((NOTE_WORDS + lines * RADIX).into());
        fill::zeros(plan, notes, NOTE_WORDS + lines * RADIX);
        notes
    }

    /// Sorts each row in one workgroup.
    pub fn whole(self, sort: &Sorting) -> Method {
        let record = move |plan: &mut Plan, sort: &Sorting, share: &Share| {
            let step = self.ranking_step(plan, "radix/whole", share, sort.source);
            sort.source.connect_in_place(step, sort.target);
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
            let sort = Sorting { culling: sort.culling, ..Sorting::new(source, target) };
            Self { packs: true, ..self }.passes(plan, &sort, share, None);
        };
        let index_only_bits = Some(2 * DIGIT_BITS);
        Method { writes_keys: false, index_only_bits, ..Method::new(LONG, Arc::new(record)) }
    }

    fn digits(self, encoding: &Encoding) -> u32 {
        let bits = if self.by_stand_ins { 32 } else { encoding.code_bits() };
        bits.div_ceil(self.digit_bits).max(self.culls.into())
    }

    /// How many digits a count takes. Kernels do not depend on `keyBits`, so neither does this.
    fn places(self, encoding: &Encoding) -> u32 {
        match self {
            Self { chained: false, .. } => 1,
            Self { packs: true, .. } => 2,
            Self { by_stand_ins: true, .. } => 32 / DIGIT_BITS,
            _ => encoding.dtype.bits() / DIGIT_BITS,
        }
    }

    /// For `radix/digits`.
    fn give_digits<'a>(self, step: &'a mut Step, encoding: &Encoding) -> &'a mut Step {
        let low_bit = if self.by_stand_ins { 32 } else { encoding.low_bit() };
        step.constants(&[("DIGIT_BITS", self.digit_bits), ("LOOPS", self.loops.into())])
            .constants(&[("CULLS", self.culls.into()), ("BY_STAND_INS", self.by_stand_ins.into())])
            .set(&[("low_bit", low_bit), ("digits", self.digits(encoding))])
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

    /// Sorts by each digit. It makes its own `notes` unless it is given some.
    pub fn passes(self, plan: &mut Plan, sort: &Sorting, share: &Share, notes: Option<Slot>) {
        let (turns, encoding) = (sort.turns(plan, share.rows), sort.source.encoding);
        let counts = plan.words(u64::from(share.works) * u64::from(RADIX));
        let has_notes = self.skipping || self.chained;
        let notes = notes.or_else(|| has_notes.then(|| self.notes(plan, share.rows, &encoding)));
        let (digits, places) = (self.digits(&encoding), self.places(&encoding));
        // An even count never reads and writes the target at once, and ends there.
        let passes = digits.next_multiple_of(2).max(2);
        let probed = plan.is_probe.then_some(share.rows);
        let first = Pass { radix: self, number: 0, passes, places, counts, notes, probed };
        if let Some(culling) = sort.culling.filter(|_| share.rows.total() == 0) {
            return first.count_visible(plan, share, &encoding, culling);
        }
        let (mut source, share) = (sort.source, &mut { *share });
        for number in 0..passes {
            let radix = Self { culls: self.culls && number == 0, ..self };
            let pass = Pass { radix, number, ..first };
            // When digits drop out, the pass that would have copied may get one of the others.
            if (number < digits || self.skipping) && (number == 0 || !self.chained) {
                pass.count(plan, share, source);
                pass.scan(plan, share, &encoding);
            }
            let target =
                if number + 1 == passes { sort.target } else { turns[1 - number as usize % 2] };
            let scatter = radix.ranking_step(plan, "radix/scatter", share, source);
            (source.connect(pass.give(scatter), target))
                .constants(&[("WRITES_KEYS", target.keys.is_some().into())])
                .constants(&[("PACKS", (self.packs && number == 0).into())])
                .constants(&[("UNPACKS", (self.packs && number == 1).into())]);
            if let Some(culling) = sort.culling.filter(|_| radix.culls) {
                pass.count_visible(plan, share, &encoding, culling);
                share.rows = Rows::Counted { capacity: share.rows.total() };
            }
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
fn batches_per_row(rows: Rows, span: Tile, batch_bits: u32) -> u32 {
    let spans = rows.longest().div_ceil(span.keys());
    if rows.is_ragged() {
        return spans;
    }
    let excess = ((rows.count() * spans - 1) >> batch_bits).min(spans - 1);
    spans.div_ceil((excess + 1).next_power_of_two())
}

#[derive(Clone, Copy)]
struct Pass {
    radix: Radix,
    number: u32,
    passes: u32,
    places: u32,
    counts: Slot,
    notes: Option<Slot>,
    /// In a probe, its rows.
    probed: Option<Rows>,
}

impl Pass {
    /// For `radix/passes`.
    fn give(self, step: &mut Step) -> &mut Step {
        let Radix { span, scan, skipping, chained, .. } = self.radix;
        // A probe's few spans must make up to four batches, with a scan and without. Only in its
        // longest rows does a span wait for others.
        let (batch_bits, most_unscanned, patience) = match self.probed {
            None => (self.radix.batch_bits, UNSCANNED_BATCHES, PATIENCE),
            Some(Rows::Ragged { .. }) => (BATCH_BITS, 1 + self.number % 2, 0),
            Some(rows) if rows.longest() < LONG * 7 / 8 => (2, 2, 0),
            Some(_) => (2, 4, PATIENCE),
        };
        let unscanned = if scan.is_some() { most_unscanned } else { u32::MAX };
        step.constants(&[("SPAN", span.keys()), ("SKIPPING", skipping.into())])
            .constants(&[("CHAINED", chained.into())])
            .bind(&[("counts", Some(self.counts)), ("notes", self.notes)])
            .set(&[("pass_number", self.number), ("passes", self.passes), ("patience", patience)])
            .set(&[("batch_bits", batch_bits), ("unscanned_batches", unscanned)])
            .set(&[("places", self.places)])
    }

    /// Counts the pass's digit. The first count also takes the notes.
    fn count(self, plan: &mut Plan, share: &Share, source: Source) {
        let (radix, rows, is_first) = (self.radix, share.rows, self.number == 0);
        let reading = match is_first {
            true => Self { radix: Radix { skipping: false, ..radix }, notes: None, ..self },
            false => self,
        };
        let count = share.step(plan, "radix/count", radix.tile);
        if rows.is_dense() {
            count.workgroups = rows.count() * batches_per_row(rows, radix.span, radix.batch_bits);
        } else if !rows.is_ragged() {
            count.workgroups = count.workgroups.min(1 << radix.batch_bits);
        }
        let quads = source.keys.filter(|_| rows.total() >= radix.tile.keys());
        let quad_items = (radix.tile.items * source.encoding.words()).div_ceil(4);
        (source.give_keys(radix.give_digits(reading.give(count), &source.encoding)))
            .constants(&[("NOTING", (is_first && radix.skipping).into())])
            .constants(&[("PLACES", self.places), ("QUAD_ITEMS", quad_items)])
            .bind(&[("quads", quads), ("new_notes", self.notes.filter(|_| is_first))]);
    }

    fn scan(self, plan: &mut Plan, share: &Share, encoding: &Encoding) {
        let Some(tile) = self.radix.scan else { return };
        let scan = share.step(plan, "radix/scan", tile);
        if !share.rows.is_ragged() {
            scan.workgroups = share.rows.count() * SCAN_SLICES;
        }
        Radix { loops: true, culls: false, ..self.radix }.give_digits(self.give(scan), encoding);
    }

    /// This step binds no other buffer of the caller's, so `visible` may lie right beside any of them.
    fn count_visible(self, plan: &mut Plan, share: &Share, encoding: &Encoding, culling: Culling) {
        let step = share.step(plan, "radix/visible", Tile { threads: 1, items: 1 });
        (step.workgroups, step.work) = (1, 1);
        (self.radix.give_digits(self.give(step), encoding))
            .bind(&[("row_length", Some(culling.length)), ("visible", Some(culling.visible))])
            .place("visible_at", Placement::FirstWord("visible"));
        plan.row_length = culling.length;
    }
}
