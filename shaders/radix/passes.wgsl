// What the three kernels of a radix pass share.
//
// The table has a line of RADIX counts for each tile. Tiles are counted in groups. A group's first
// line holds, for each digit, how many of the group's keys have that digit or a lower one. Each
// later line holds how many keys with that digit the group's earlier tiles have. In a row of many
// groups, `scan.wgsl` then adds to each first line those of the groups before it.

const RADIX = 256u;
const LAST_DIGIT = (1u << DIGIT_BITS) - 1u;
const DIGITS_PER_THREAD = (RADIX + THREADS - 1u) / THREADS;

const SKIP = 0u;
const COPY = 1u;
const SORT = 2u;

struct Pass {
    action: u32,
    shift: u32,
}

// Passes alternate between two buffers that the host chose, so the first and the last always run
// and the others drop out in pairs. The digits that vary go, in order, to the passes that run.
// One left without a digit copies.
fn this_pass() -> Pass {
    var action = select(COPY, SORT, params.step < params.digits);
    var digit = params.step;
    if SKIPPING {
        var uneven = notes[0] & ((1u << params.digits) - 1u);
        action = select(COPY, SORT, (uneven & 1u) != 0u);
        if params.step > 0u {
            uneven &= ~1u;
            let last_turn = countOneBits(uneven) | 1u;
            let is_last = params.step + 1u == params.steps;
            for (var turn = select(params.step, last_turn, is_last); turn > 1u; turn--) {
                uneven &= uneven - 1u;
            }
            action = select(SKIP, select(COPY, SORT, uneven != 0u), is_last | (params.step < last_turn));
            digit = lowest_bit(uneven);
        }
    }
    return Pass(action, params.shift + digit * DIGIT_BITS);
}

// A loop costs these kernels a third of their speed, so there is none if no workgroup needs it.
fn next_work(id: u32, place: Place) -> u32 { return select(ALL, id + place.workgroups.x, LOOPS); }

// One digit of `encode(key)`. Shifting first leaves fewer operations for each key.
fn digit_of(key: Key, shift: u32) -> u32 {
    let mask = aligned_digit(code_mask(), shift) & LAST_DIGIT;
    let digit = (aligned_digit(as_integer(key), shift) ^ aligned_digit(code_flip(), shift)) & mask;
    return select(digit, aligned_digit(nan_code(), shift) & LAST_DIGIT, is_nan(key));
}

// A group is 2^this tiles: as few as keep the groups of all rows within 2^params.group_bits.
fn group_bits() -> u32 {
    let per_row = max(div_ceil(dense_length(), RADIX_TILE), 1u);
    let excess = min((params.rows * per_row - 1u) >> params.group_bits, per_row - 1u);
    return select(bit_width(excess), 0u, RAGGED);
}

fn groups_in(row: Row, grouping: u32) -> u32 { return (((row.length - 1u) / RADIX_TILE) >> grouping) + 1u; }
