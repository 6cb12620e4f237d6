// What the three kernels of a radix pass share.
//
// `counts` has a line of RADIX counts for each span. Spans are counted in batches. A batch's first
// line holds, for each digit, how many of the batch's keys have that digit or a lower one. Each
// later line holds how many keys with that digit the batch's earlier spans have. In a row of many
// batches, `scan.wgsl` then adds to each first line those of the batches before it.
//
// A row of middling length spends more on that dispatch than on its work. So with GROUPED, a batch is
// one span, and the count also adds each line to that of its group of neighbouring spans.

#import radix/digits
#import radix/notes
#import rows/rows

// The keys that each line counts: one tile or several.
override SPAN: u32;
// Whether passes over digits that do not vary drop out.
override SKIPPING: bool;
override GROUPED: bool;

// The most groups in a row, and the most spans in a group.
@export const GROUPS = 18u;
@export const GROUP_SPANS = 16u;

struct Params {
    pass_number: u32,
    passes: u32,
    batch_bits: u32,
    // A row of at most this many batches has no scan: each span sums the batches itself.
    unscanned_batches: u32,
    // A group is 2^this spans.
    group_bits: u32,
}

var<storage, read_write> counts: array<u32>;

// Loops over these have this bound and no other: with one tile, any other costs a sort 3%.
const TILES = SPAN / TILE;

const SKIP = 0u;
const COPY = 1u;
const SORT = 2u;

struct Pass {
    action: u32,
    shift: u32,
    // Whether the count that took the notes has counted this very digit.
    is_counted: bool,
}

// Passes alternate between two buffers that the host chose, so the first and the last always run
// and the others drop out in pairs. The digits that vary go, in order, to the passes that run.
// One left without a digit copies.
fn this_pass() -> Pass {
    var action = select(COPY, SORT, params.pass_number < params.digits);
    var digit = params.pass_number;
    var top = TopDigits();
    if SKIPPING {
        var uneven = notes[0] & ((1u << params.digits) - 1u);
        var first = 1u;
        if TOP_DIGITS {
            top = top_digits();
            uneven = top.chosen;
            first = uneven & (0u - uneven);
            digit = lowest_bit(first);
        }
        action = select(COPY, SORT, (uneven & first) != 0u);
        if params.pass_number > 0u {
            uneven &= ~first;
            let last_turn = countOneBits(uneven) | 1u;
            let is_last = params.pass_number + 1u == params.passes;
            for (var turn = select(params.pass_number, last_turn, is_last); turn > 1u; turn--) {
                uneven &= uneven - 1u;
            }
            action = select(SKIP, select(COPY, SORT, uneven != 0u), is_last | (params.pass_number < last_turn));
            digit = lowest_bit(uneven);
        }
    }
    let bias = select(0u, top.least, digit == top.highest);
    digit_bias = bias;
    let is_counted = TOP_DIGITS & (params.pass_number == 0u) & (digit == LIKELY_FIRST_DIGIT) & (bias == 0u);
    return Pass(action, params.low_bit + digit * DIGIT_BITS, is_counted);
}

// A batch is 2^this spans: as few as keep the batches of all rows within 2^params.batch_bits.
fn batch_bits() -> u32 {
    let per_row = max(div_ceil(dense_length(), SPAN), 1u);
    let excess = min((params.rows * per_row - 1u) >> params.batch_bits, per_row - 1u);
    return select(bit_width(excess), 0u, RAGGED);
}

fn group_line(row: u32, group: u32) -> u32 { return ((params.pass_number * params.rows + row) * GROUPS + group) * RADIX; }

fn batches_in(row: Row, batching: u32) -> u32 { return (((row.length - 1u) / SPAN) >> batching) + 1u; }
