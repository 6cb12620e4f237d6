// Ranks each key of the sample by searching every run, and keeps evenly spaced ones as splitters.
// A thread searches ITEMS runs. It also clears the starts of the buckets.

#import sample/splitter

struct Params {
    // The keys of the sample for each bucket: a power of two.
    spacing: u32,
}

var<storage, read> sample: array<Splitter>;
var<storage, read_write> splitters: array<Splitter>;
var<storage, read_write> table: array<u32>;

const RUN_BITS = countTrailingZeros(SAMPLE_RUN);

var<workgroup> ranks: array<atomic<u32>, SAMPLE_SLICE>;

// 1 if the key at `other` goes before that at `own`. Ties are in order of position.
fn goes_before(other: u32, code: Key, own: u32) -> u32 { return u32(precedes(sample[other].code, code, other < own)); }

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let lane = remainder(thread, SAMPLE_SLICE);
    let own = grid.workgroup.x * SAMPLE_SLICE + lane;
    let candidate = sample[own];
    var places: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        places[item] = (quotient(thread, SAMPLE_SLICE) * ITEMS + item) * SAMPLE_RUN;
    }
    for (var level = 0u; level < RUN_BITS; level++) {
        let stride = (SAMPLE_RUN / 2u) >> level;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            places[item] += stride * goes_before(places[item] + stride - 1u, candidate.code, own);
        }
    }
    var rank = 0u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        rank += remainder(places[item], SAMPLE_RUN) + goes_before(places[item], candidate.code, own);
    }
    atomicAdd(&ranks[lane], rank);
    workgroupBarrier();
    rank = atomicLoad(&ranks[lane]);
    if thread < SAMPLE_SLICE && remainder(rank, params.spacing) == 0u {
        splitters[quotient(rank, params.spacing)] = candidate;
        table[quotient(rank, params.spacing) + 1u] = 0u;
    }
}
