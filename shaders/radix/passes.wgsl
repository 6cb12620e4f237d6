// What the kernels of a radix pass share.
//
// `counts` has a line of RADIX counts for each span. Spans are counted in batches. A batch's first
// line holds, for each digit, how many of the batch's keys have that digit or a lower one. Each
// later line holds how many keys with that digit the batch's earlier spans have. In a row of many
// batches, `scan.wgsl` then adds to each first line those of the batches before it.
//
// With CHAINED, there is no scan, and one count serves all passes. After the notes, it adds up a first
// line for each row and place, each of which goes on from the last count of the place before.
// The lines of the spans are then those of `chain.wgsl`.

#import radix/digits
#import radix/notes
#import rows/rows

// The keys that each line counts: one tile or several.
override SPAN: u32;
// Whether passes over digits that do not vary drop out.
override SKIPPING: bool;
override CHAINED: bool;

struct Params {
    pass_number: u32,
    passes: u32,
    // How many digits of each key a count takes.
    places: u32,
    batch_bits: u32,
    // A row of at most this many batches has no scan: each span sums the batches itself.
    unscanned_batches: u32,
    // How many looks a span of a chain takes before it counts what is missing.
    patience: u32,
}

// Loops over these have this bound and no other: with one tile, any other costs a sort 3%.
const TILES = SPAN / TILE;

const SKIP = 0u;
const COPY = 1u;
const SORT = 2u;

struct Pass {
    action: u32,
    // Which of the code's digits it sorts by, from the lowest.
    place: u32,
    shift: u32,
    earlier_sorts: u32,
}

// Passes alternate between two buffers that the host chose, so the first and the last always run
// and the others drop out in pairs. The digits that vary go, in order, to the passes that run.
// One left without a digit copies.
fn this_pass() -> Pass {
    var action = select(COPY, SORT, params.pass_number < params.digits);
    var place = params.pass_number;
    var earlier_sorts = params.pass_number;
    if SKIPPING {
        let uneven = notes[UNEVEN_AT] & ((1u << params.digits) - 1u);
        action = select(COPY, SORT, (uneven & 1u) != 0u);
        if params.pass_number > 0u {
            var left = uneven & ~1u;
            let last_turn = countOneBits(left) | 1u;
            let is_last = params.pass_number + 1u == params.passes;
            for (var turn = select(params.pass_number, last_turn, is_last); turn > 1u; turn--) {
                left &= left - 1u;
            }
            action = select(SKIP, select(COPY, SORT, left != 0u), is_last | (params.pass_number < last_turn));
            place = lowest_bit(left);
            earlier_sorts = countOneBits(uneven ^ left);
        }
    }
    return Pass(action, place, params.low_bit + place * DIGIT_BITS, earlier_sorts);
}

// A batch is 2^this spans: as few as keep the batches of all rows within 2^params.batch_bits.
fn batch_bits() -> u32 {
    let per_row = max(div_ceil(dense_length(), SPAN), 1u);
    let excess = min((params.rows * per_row - 1u) >> params.batch_bits, per_row - 1u);
    return select(bit_width(excess), 0u, RAGGED);
}

fn batches_in(row: Row, batching: u32) -> u32 { return (((row.length - 1u) / SPAN) >> batching) + 1u; }

fn row_line(row: u32, place: u32) -> u32 { return NOTE_WORDS + (row * params.places + place) * RADIX; }

// With CHAINED, how many keys of the row have a lower digit at this place.
fn keys_below(row: u32, place: u32, digit: u32) -> u32 {
    let line = row_line(row, place);
    return select(0u, notes[line + digit - 1u] - select(0u, notes[line - 1u], place > 0u), digit > 0u);
}
