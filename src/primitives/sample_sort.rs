//! Sample sort of one row. Splitters from a sample define buckets, each tile is grouped by bucket
//! where it lies, and one workgroup gathers and sorts each bucket.

use std::sync::Arc;

use super::sample::{LONG, MakeKeys, Sample, hard_keys};
use super::sorting::{Run, Sorting};
use super::source::{Pair, Source};
use super::{fill, rows};
use crate::data::{Encoding, Rows};
use crate::plan::exported::{SAMPLE_RUN, SAMPLE_SLICE};
use crate::plan::{Fixture, Plan, Profile, Slot, Step, Tile};

/// The sample has this many keys for each bucket, and at least `LEAST_SAMPLE`.
const KEYS_A_BUCKET: u32 = 16;
const LEAST_SAMPLE: u32 = SAMPLE_RUN * SAMPLE_RUN / SAMPLE_SLICE;

/// From the shortest rows on. A device gets the first that it has room for.
const SHAPES: [Shape; 9] = [
    shape(128, [256, 4], [512, 3], 4),
    shape(128, [256, 4], [256, 5], 8),
    shape(256, [256, 4], [256, 5], 4),
    shape(256, [512, 4], [512, 5], 4),
    shape(256, [256, 4], [512, 3], 4),
    shape(256, [256, 8], [256, 9], 8),
    shape(256, [512, 8], [512, 9], 8),
    shape(512, [256, 16], [512, 9], 8),
    shape(1024, [256, 16], [512, 9], 8),
];

const fn shape(buckets: u32, grouped: [u32; 2], bucket: [u32; 2], bins: u32) -> Shape {
    let grouped = Tile { threads: grouped[0], items: grouped[1] };
    Shape { buckets, grouped, bucket: Tile { threads: bucket[0], items: bucket[1] }, bins }
}

/// A trace of a short row has few buckets, and sorts them in this many stages.
const TRACE_BUCKETS: u32 = 32;
const TRACE_STAGES: u32 = 8;

/// The choices that make a sample sort's kernels.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    buckets: u32,
    /// A row has no more of these than `bucket` has threads.
    grouped: Tile,
    /// The most keys that a bucket can have, and still be sorted at once. `items` is odd.
    bucket: Tile,
    /// For each thread of the counting sort.
    bins: u32,
}

impl Shape {
    /// `None` unless these are one row, and the device has room for its buckets.
    pub fn new(profile: &Profile, encoding: &Encoding, rows: Rows) -> Option<Self> {
        // Half the bins cost little time, and save memory.
        let shapes = SHAPES.into_iter().flat_map(|it| [it, Self { bins: it.bins / 2, ..it }]);
        (shapes.filter(|shape| shape.fits(profile, encoding)))
            .find(|shape| rows.longest() <= shape.longest())
            .filter(|_| rows.count() == 1 && !rows.is_ragged())
    }

    /// With room for 9/4 of its mean size, one bucket in about 15,000 overflows.
    fn longest(self) -> u32 {
        self.buckets * self.bucket.keys() * 4 / 9
    }

    fn sample_keys(self) -> u32 {
        (self.buckets * KEYS_A_BUCKET).max(LEAST_SAMPLE)
    }

    /// Its kernels do not loop, so each piece of their work needs a workgroup.
    fn fits(self, profile: &Profile, encoding: &Encoding) -> bool {
        let Self { buckets, grouped, bucket, bins } = self;
        let (threads, words) = (bucket.threads, encoding.words());
        let spaced = |counters: u32| counters + counters / 32;
        let needs = [
            spaced(buckets * grouped.threads / 32).max(grouped.keys()) + (words + 1) * buckets,
            spaced(threads * bins) + words * bucket.keys() + bucket.keys() / 32,
        ];
        // Each kernel has a prefix sum too, and a few single words.
        let spare = threads + threads / 16 + 32;
        needs.iter().all(|words| words + spare <= profile.memory_words())
            && threads <= profile.max_threads
            && bucket.items <= encoding.by_width(profile.items.bucket)
            && buckets.max(threads) <= profile.max_workgroups
    }
}

pub(super) fn sort(plan: &mut Plan, sort: &Sorting, rows: Rows, shape: Shape) {
    record(plan, sort, rows, shape, rows);
    let source = sort.source;
    plan.add_probe(Arc::new(move |plan, fixture| probe(plan, fixture, source, shape)));
}

/// Shows the grouped tiles, which have at least `tile_keys` keys, and then the buckets.
pub(super) fn trace(plan: &mut Plan, sort: &Sorting, rows: Rows, mut shape: Shape, tile_keys: u32) {
    let grouped = Tile { threads: tile_keys.max(32), items: 1 };
    if rows.longest() <= grouped.keys() * shape.bucket.threads {
        shape = Shape { buckets: TRACE_BUCKETS, grouped, ..shape };
    }
    let buckets = Buckets::group(plan, sort.source, rows, shape, rows);
    let tiles = Pair { keys: None, payload: buckets.tiles.payload.slot() };
    sort.show(plan, tiles, &|| format!("Group tiles of {} keys by bucket", shape.grouped.keys()));

    let all_tie = Encoding { mask: 0, nan: 0, ..sort.source.encoding };
    let (tiles, none) =
        (Source { encoding: all_tie, ..buckets.tiles }, plan.words(shape.buckets.into()));
    fill::zeros(plan, none, shape.buckets);
    Buckets { tiles, ..buckets }.finish(plan, sort.target, none, true);
    sort.show(plan, sort.target, &|| format!("Gather the {} buckets", shape.buckets));
    for stage in 1..=TRACE_STAGES {
        let sorted = shape.buckets * stage / TRACE_STAGES;
        buckets.finish(plan, sort.target, none, true).workgroups = sorted;
        sort.show(plan, sort.target, &|| format!("Sort the first {sorted} buckets"));
    }
}

/// The sample is drawn from `sampled`, which are the rows or, in a probe, their first few keys.
fn record(plan: &mut Plan, sort: &Sorting, rows: Rows, shape: Shape, sampled: Rows) {
    let buckets = Buckets::group(plan, sort.source, rows, shape, sampled);
    let (sorted, low_bit) = (plan.words(shape.buckets.into()), sort.source.encoding.low_bit());
    (buckets.finish(plan, sort.target, sorted, false))
        .bind(&[("splitters", Some(buckets.splitters))])
        .set(&[("low_bit", low_bit)]);
    buckets.finish(plan, sort.target, sorted, true);
}

/// A row whose tiles have been grouped.
#[derive(Clone, Copy)]
struct Buckets {
    shape: Shape,
    length: u32,
    tiles: Source,
    splitters: Slot,
    table: Slot,
}

impl Buckets {
    fn group(plan: &mut Plan, source: Source, rows: Rows, shape: Shape, sampled: Rows) -> Self {
        let Shape { buckets, grouped, .. } = shape;
        let (length, profile) = (rows.longest(), plan.profile);
        let tile_count = length.div_ceil(grouped.keys());
        let tiles = source.completed(plan, Pair::default(), tile_count * grouped.keys());
        let table = plan.words((1 + buckets * (1 + tile_count)).into());
        let splitters = choose_splitters(plan, source, sampled, shape, table);
        (source.connect(rows::step(plan, "sample/group", grouped, rows, tile_count), tiles))
            .constants(&[("BUCKETS", buckets), ("BINS_PER_THREAD", buckets / 32)])
            .bind(&[("splitters", Some(splitters)), ("table", Some(table))])
            .set(&[("tiles", tile_count), ("ordered_atomics", profile.ordered_atomics.into())]);
        Self { shape, length, tiles: source.written_to(tiles), splitters, table }
    }

    /// Counts each bucket and notes in `sorted` whether that was enough, or else merges the others.
    fn finish(self, plan: &mut Plan, target: Pair, sorted: Slot, merges: bool) -> &mut Step {
        let Shape { buckets, grouped, bucket, bins } = self.shape;
        let step = plan.step("sample/finish", bucket, self.length);
        step.workgroups = buckets;
        (self.tiles.connect(step, target))
            .constants(&[
                ("BUCKETS", buckets),
                ("BINS_PER_THREAD", bins),
                ("MERGES", merges.into()),
            ])
            .bind(&[("sorted", Some(sorted)), ("table", Some(self.table))])
            .set(&[("tiles", self.length.div_ceil(grouped.keys())), ("tile_keys", grouped.keys())])
    }
}

/// It also clears the starts in `table`.
fn choose_splitters(
    plan: &mut Plan,
    source: Source,
    rows: Rows,
    shape: Shape,
    table: Slot,
) -> Slot {
    let (keys, seed) = (shape.sample_keys(), plan.profile.seed);
    let mut splitters = |count: u32| plan.words((2 * source.encoding.words() * count).into());
    let (sample, splitters) = (Some(splitters(keys)), splitters(shape.buckets));
    let (run, slices) = (Tile { threads: SAMPLE_RUN, items: 1 }, keys / SAMPLE_SLICE);
    (source.give_keys(rows::step(plan, "sample/draw", run, rows, slices)))
        .bind(&[("sample", sample)])
        .set(&[("sample_bits", keys.ilog2()), ("seed", seed)]);
    let choose = plan.step("sample/choose", Tile { items: keys / LEAST_SAMPLE, ..run }, keys);
    choose.workgroups = slices;
    (source.written_to(Pair::default()).give_width(choose))
        .bind(&[("sample", sample), ("splitters", Some(splitters)), ("table", Some(table))])
        .set(&[("spacing", keys / shape.buckets)]);
    splitters
}

/// A sample of only the row's first keys makes few buckets, and so large ones.
fn probe(plan: &mut Plan, fixture: &mut Fixture, source: Source, shape: Shape) {
    let hard = |random: &mut _, encoding: &_| hard_keys(random, encoding, LONG as usize, 0);
    let one_bucket = |random: &mut _, encoding: &_| {
        spread_keys_with_repeats(random, encoding, shape.bucket.keys() as usize - 3)
    };
    let runs: [(_, MakeKeys, _); 3] = [
        (Run::Indices, &hard, None),
        (Run::InPlace, &hard, Some(2)),
        (Run::Values, &one_bucket, Some(1)),
    ];
    for (run, keys, first_keys) in runs {
        let sample = Sample::flat(plan, fixture, source, first_keys.is_none(), keys);
        let sort = Sorting::of_probe(fixture, &sample, run, [true, true], None);
        let sampled = first_keys.map_or(sample.rows, Rows::flat);
        plan.profile.ordered_atomics = run != Run::InPlace;
        plan.scoped(|plan| record(plan, &sort, sample.rows, shape, sampled));
    }
}

/// Keys that a counting sort can take. The first is the least, and the last third have four values.
fn spread_keys_with_repeats(
    random: &mut fastrand::Rng,
    encoding: &Encoding,
    length: usize,
) -> Vec<u64> {
    let repeated: [u64; 4] = std::array::from_fn(|_| random.u64(..));
    let mut bits = |at: usize| match at {
        0 => 0,
        _ if 3 * at > 2 * length => repeated[random.usize(..repeated.len())],
        _ => random.u64(..),
    };
    (0..length).map(|at| bits(at) >> 2 & encoding.mask).collect()
}
