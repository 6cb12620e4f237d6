//! Finds the first few keys of long rows in one read. The first `k` keys of a row lie in the `k`
//! chunks whose least keys come first. So it selects those chunks, then `k` of their parts, and so on
//! down to single keys. Ties go to the earlier chunk, as they go to the earlier key.

use std::sync::Arc;

use super::rows;
use super::sample::{LONG, Row, Sample, counted_if, word, words};
use super::select::{self, Goal};
use super::source::{Pair, Payload, Source};
use crate::data::{DType, Encoding, Order, Rows};
use crate::plan::{Fixture, Plan, Profile, Slot, Step, Tile};

/// A row must have 2^this keys for each that is kept.
const LEAST_RATIO_BITS: u32 = 8;
/// One workgroup selects among this many minima in little more than the time of a dispatch.
const FEW_MINIMA: u32 = 1 << 13;
/// Selecting among few minima beats selecting in a row of more than this, whose keys several
/// workgroups share.
const LONGEST_PLAIN: u32 = 1 << 14;
/// From this many keys in all, three selections among few minima pay.
const THREE_LEVEL_TOTAL: u32 = 1 << 21;
/// From this many, two pay however many minima there are.
const LARGE_TOTAL: u32 = 1 << 23;

/// Finds the first `kept` of each of the rows, in an order of its own choice.
pub(crate) type Finder<'a> = &'a dyn Fn(&mut Plan, Rows, Source, Pair);

/// For each level, the keys in a chunk, as a power of two. The last is 0.
pub(crate) struct Levels(Vec<u32>);

impl Levels {
    /// `None` if a plain selection is as fast.
    pub fn new(profile: &Profile, encoding: &Encoding, rows: Rows, kept: u32) -> Option<Self> {
        let (length, total) = (rows.longest(), rows.total());
        let ratio_bits = length.checked_div(kept)?.checked_ilog2()?;
        if rows.is_ragged() || rows.is_strided() || ratio_bits < LEAST_RATIO_BITS {
            return None;
        }
        let most_bits = tile(profile, encoding, u32::MAX).keys().ilog2();
        let of = |steps: u32, first: u32| {
            Self((0..=steps).rev().map(|step| first * step / steps).collect())
        };
        let least_bits = length.div_ceil(FEW_MINIMA).next_power_of_two().ilog2();
        let with_few_minima = |steps: u32| {
            let first = (ratio_bits * steps / (steps + 1)).max(least_bits);
            let are_few = first <= most_bits && kept <= FEW_MINIMA >> first.div_ceil(steps);
            are_few.then(|| of(steps, first))
        };
        let few = match with_few_minima(1) {
            Some(two) => (length > LONGEST_PLAIN).then_some(two),
            None => with_few_minima(2).filter(|_| total >= THREE_LEVEL_TOTAL),
        };
        few.or_else(|| (total >= LARGE_TOTAL).then(|| of(1, (ratio_bits / 2).min(most_bits))))
    }

    /// Writes the first `kept` keys of each row and their indices, in the order that `last` gives.
    pub fn first(
        &self,
        plan: &mut Plan,
        (rows, kept): (Rows, u32),
        source: Source,
        winners: Pair,
        last: Finder,
    ) {
        let (mut chosen, mut larger_bits) = (None, 0);
        let winner_count = rows.count() * kept;
        let picked = Some(source.scratch(plan, winner_count));
        let first_minima = rows.longest().div_ceil(1 << self.0[0]);
        let most_minima = self.0.windows(2).map(|bits| kept << (bits[0] - bits[1]));
        let minima = source.scratch(plan, rows.count() * most_minima.fold(first_minima, u32::max));
        for &chunk_bits in &self.0 {
            let picks = plan.words(winner_count.into());
            let parts = chosen.map(|chosen| Parts {
                chosen,
                bits: larger_bits - chunk_bits,
                numbers: plan.words(winner_count.into()),
            });
            plan.scoped(|plan| {
                let level = Level { chunk_bits, kept, parts };
                let tile = tile(&plan.profile, &source.encoding, chunk_bits);
                level.record(plan, tile, rows, source, minima);
                plan.add_probe(Arc::new(move |plan, fixture| {
                    probe_minima(plan, fixture, tile, source)
                }));
                let (rows, codes) = (rows.cut(level.minima(rows)), as_codes(source, minima));
                let target = Pair { keys: picked, payload: Some(picks) };
                match chunk_bits {
                    0 => last(plan, rows, codes, target),
                    _ => select::select(plan, rows, codes, target, Goal::First { kept }),
                }
            });
            let earlier = parts.map(|parts| (parts.numbers, parts.bits));
            (chosen, larger_bits) = (Some(Chosen { picks, earlier }), chunk_bits);
        }
        if let Some(chosen) = chosen {
            fetch(plan, (rows, kept), source, chosen, winners);
            plan.add_probe(Arc::new(move |plan, fixture| probe_fetch(plan, fixture, source)));
        }
        plan.algorithm = "select";
    }
}

/// Many keys a thread are quick, as long as neighbouring threads still read neighbouring keys.
fn tile(profile: &Profile, encoding: &Encoding, chunk_bits: u32) -> Tile {
    let items = match chunk_bits {
        0..4 => 1,
        4..6 => 8,
        _ => 16,
    };
    profile.tile(items.min(encoding.by_width(profile.items.select)))
}

/// Codes, as unsigned keys of their own width.
fn as_codes(source: Source, codes: Slot) -> Source {
    let dtype = match source.encoding.dtype.bits() {
        8 => DType::U8,
        16 => DType::U16,
        32 => DType::U32,
        _ => DType::U64,
    };
    let encoding = Encoding::new(dtype, Order::default());
    Source { keys: Some(codes), encoding, packed: false, payload: Payload::Indices }
}

/// What `chunks/chosen` takes: a selection's indices and, if it was among the parts of earlier
/// chunks, their numbers and the bits of a part's.
#[derive(Clone, Copy)]
struct Chosen {
    picks: Slot,
    earlier: Option<(Slot, u32)>,
}

impl Chosen {
    fn give(self, step: &mut Step) -> &mut Step {
        let (earlier, bits) = self.earlier.unzip();
        step.bind(&[("picks", Some(self.picks)), ("earlier", earlier)])
            .set(&[("has_earlier", earlier.is_some().into())])
            .set(&[("earlier_part_bits", bits.unwrap_or(0))])
    }
}

/// Chosen chunks, each cut into 2^`bits` parts.
#[derive(Clone, Copy)]
struct Parts {
    chosen: Chosen,
    bits: u32,
    /// Gets the numbers of the chosen chunks.
    numbers: Slot,
}

/// The chunks of one size: all those of a row, or some `parts`.
#[derive(Clone, Copy)]
struct Level {
    chunk_bits: u32,
    kept: u32,
    parts: Option<Parts>,
}

impl Level {
    /// How many each row has.
    fn minima(self, rows: Rows) -> u32 {
        let all = rows.longest().div_ceil(1 << self.chunk_bits);
        self.parts.map_or(all, |parts| self.kept << parts.bits)
    }

    fn record(self, plan: &mut Plan, tile: Tile, rows: Rows, source: Source, minima: Slot) {
        let (count, team_bits) = (self.minima(rows), self.chunk_bits - tile.items.ilog2());
        let workgroups = rows.count() * count.div_ceil(tile.threads >> team_bits);
        let step = source.give_keys(rows::step(plan, "chunks/minima", tile, rows, workgroups));
        step.work = u64::from(rows.count() * count) << self.chunk_bits;
        step.bind(&[("minima", Some(minima))]);
        step.set(&[("team_bits", team_bits), ("minima", count), ("kept", self.kept)]);
        if let Some(Parts { chosen, bits, numbers }) = self.parts {
            chosen.give(step).bind(&[("chosen", Some(numbers))]);
            step.set(&[("has_picks", 1), ("part_bits", bits)]);
        }
    }
}

fn fetch(plan: &mut Plan, (rows, kept): (Rows, u32), source: Source, chosen: Chosen, to: Pair) {
    let (tile, winners) = (plan.profile.tile(1), rows.count() * kept);
    let step = rows::step(plan, "chunks/fetch", tile, rows, winners.div_ceil(tile.threads));
    step.work = winners.into();
    (chosen.give(source.give_keys(step)))
        .bind(&[("keys_out", to.keys), ("indices_out", to.payload)])
        .set(&[("kept", kept)]);
}

/// A probe keeps this many chunks, and cuts each into 2^`PROBE_PART_BITS`.
const PROBE_KEPT: u32 = 37;
const PROBE_PART_BITS: u32 = 2;

/// A made-up choice among `count` chunks and a few past them, the same in each of `rows`, and the
/// numbers of the chunks that it names.
fn made_up_choice(
    fixture: &mut Fixture,
    rows: Rows,
    count: u32,
    has_earlier: bool,
) -> (Chosen, Vec<u32>) {
    let mut random_list = |end: u32| {
        // The last names the last chunk that has keys.
        let mut list: Vec<_> = (1..PROBE_KEPT).map(|_| fixture.random.u32(..end + 2)).collect();
        list.push(end - 1);
        list
    };
    let earlier = random_list(count.div_ceil(1 << PROBE_PART_BITS));
    let parts = PROBE_KEPT << PROBE_PART_BITS;
    let mut picks = random_list(if has_earlier { parts } else { count });
    picks.iter_mut().filter(|pick| has_earlier && **pick >= parts).for_each(|pick| *pick = 0);
    let number = |&pick: &u32| match has_earlier {
        true => part_of(earlier[(pick >> PROBE_PART_BITS) as usize], pick),
        false => pick,
    };
    let numbers = picks.iter().map(number).collect();
    let mut input = |list: &[u32]| fixture.input(32, &words(&list.repeat(rows.count() as usize)));
    let earlier = has_earlier.then(|| (input(&earlier), PROBE_PART_BITS));
    (Chosen { picks: input(&picks), earlier }, numbers)
}

fn part_of(chunk: u32, part: u32) -> u32 {
    (chunk << PROBE_PART_BITS) | (part % (1 << PROBE_PART_BITS))
}

/// A first, a second and a third level, with teams of every thread, of one, and of four.
fn probe_minima(plan: &mut Plan, fixture: &mut Fixture, tile: Tile, source: Source) {
    for (level, team) in [tile.threads, 1, 4].into_iter().enumerate() {
        let sample =
            Sample::new(plan, fixture, source, counted_if(level == 1, Rows::flat(1)), LONG / 2);
        let (rows, chunk_bits) = (sample.rows, (team * tile.items).ilog2());
        let mut chunks = Vec::from_iter(0..rows.longest().div_ceil(1 << chunk_bits));
        let parts = (level > 0).then(|| {
            let count = (chunks.len() as u32).div_ceil(1 << PROBE_PART_BITS);
            let (chosen, larger) = made_up_choice(fixture, rows, count, level == 2);
            let parts_of =
                |&chunk: &u32| (0..1 << PROBE_PART_BITS).map(move |it| part_of(chunk, it));
            chunks = larger.iter().flat_map(parts_of).collect();
            let numbers = words(&larger.repeat(rows.count() as usize));
            Parts { chosen, bits: PROBE_PART_BITS, numbers: fixture.output(32, &numbers, None) }
        });
        let least = |row: &Row, chunk: u32| {
            let codes = row.codes.iter().skip((chunk as usize) << chunk_bits).take(1 << chunk_bits);
            codes.copied().min().unwrap_or(u64::MAX)
        };
        let expected = sample.elements(Some(chunks.len() as u32), &|row| {
            chunks.iter().map(|chunk| least(row, *chunk)).collect()
        });
        let minima = fixture.output(32 * source.encoding.words(), &expected, None);
        Level { chunk_bits, kept: PROBE_KEPT, parts }.record(
            plan,
            tile,
            rows,
            sample.source,
            minima,
        );
    }
}

fn probe_fetch(plan: &mut Plan, fixture: &mut Fixture, source: Source) {
    const LENGTH: u32 = 300;
    for counted in [false, true] {
        let sample = Sample::new(plan, fixture, source, counted_if(counted, Rows::flat(1)), LENGTH);
        let (chosen, positions) = made_up_choice(fixture, sample.rows, LENGTH, true);
        let mut output = |bits, of: &dyn Fn(&Row, usize) -> u64| {
            let expected = sample.each.iter().flat_map(|row| {
                let positions = positions.iter().map(|at| *at as usize);
                positions.map(|at| (at < row.keys.len()).then(|| of(row, at)))
            });
            Some(fixture.output(bits, &Vec::from_iter(expected), None))
        };
        let keys = output(32 * source.encoding.words(), &|row, at| row.keys[at]);
        let to = Pair { keys, payload: output(32, &|_, at| word(at)) };
        fetch(plan, (sample.rows, PROBE_KEPT), sample.source, chosen, to);
    }
}
