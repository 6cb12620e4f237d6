// Draws the sample, and sorts each run of it by comparing every key with every other.

#import common/draw
#import common/load
#import rows/rows
#import sample/splitter

struct Params {
    // The sample has 2^this keys.
    sample_bits: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read_write> sample: array<Splitter>;

const SLICES = SAMPLE_RUN / SAMPLE_SLICE;

// THREADS is SAMPLE_RUN.
var<workgroup> run: array<Key, THREADS>;
var<workgroup> ranks: array<atomic<u32>, SAMPLE_SLICE>;

fn position_of(number: u32) -> u32 { return drawn_position(number, params.sample_bits, dense_length()); }

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let first = quotient(grid.workgroup.x, SLICES) * SAMPLE_RUN;
    run[thread] = encode(load_key(position_of(first + thread)));
    workgroupBarrier();
    let lane = remainder(thread, SAMPLE_SLICE);
    let own = remainder(grid.workgroup.x, SLICES) * SAMPLE_SLICE + lane;
    let code = run[own];
    let others = min(thread - lane, THREADS - SAMPLE_SLICE);
    var rank = 0u;
    for (var other = 0u; other < SAMPLE_SLICE; other++) {
        rank += u32(precedes(run[others + other], code, others + other < own));
    }
    atomicAdd(&ranks[lane], rank);
    workgroupBarrier();
    if thread < SAMPLE_SLICE {
        sample[first + atomicLoad(&ranks[lane])] = Splitter(code, position_of(first + own));
    }
}
