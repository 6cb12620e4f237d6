// Counts one digit, or with CHAINED all of them, over each batch of spans, as `passes.wgsl` describes.

#import common/load
#import common/scan
#import radix/digit_of
#import radix/passes

// Whether it also takes the notes that `notes.wgsl` describes.
override NOTING: bool;
// `params.places`, as a constant.
override PLACES: u32;
// How many of a tile's quads a thread takes at most.
override QUAD_ITEMS: u32;

var<storage, read> keys_in: array<Key>;
// The keys once more, four words at a time.
var<storage, read> quads: array<vec4<u32>>;
var<storage, read_write> counts: array<u32>;
var<storage, read_write> new_notes: array<atomic<u32>>;

const PER_QUAD = 4u / KEY_WORDS;

// `words` starts with a line for each place, and one more count for culled keys.
const COUNTS = PLACES * RADIX;
const DIFFERENCES_AT = COUNTS + 1u;
const SCAN_AT = DIFFERENCES_AT + KEY_WORDS;
const WORDS = SCAN_AT + SCAN_WORDS;

// Returns the bits in which a key's code differs from `sample`.
fn count_key(key: Key, shift: u32, sample: Key, count: u32) -> Key {
    let code = sorted_code(key);
    if CHAINED {
        for (var place = 0u; place < PLACES; place++) {
            let digit = aligned_digit(code, shift + place * DIGIT_BITS) & LAST_DIGIT;
            atomicAdd(&words[select(place * RADIX + digit, COUNTS, is_marked(key))], count);
        }
    } else {
        atomicAdd(&words[digit_of(key, shift)], count);
    }
    return select(Key(), code ^ sample, NOTING);
}

fn count_quads(start: u32, shift: u32, sample: Key, thread: u32) -> Key {
    const QUADS = TILE / PER_QUAD;
    var loaded: array<vec4<u32>, QUAD_ITEMS>;
    var differences = Key();
    @unroll for (var item = 0u; item < QUAD_ITEMS; item++) {
        loaded[item] = quads[quotient(start, PER_QUAD) + min(item * THREADS + thread, QUADS - 1u)];
    }
    @unroll for (var item = 0u; item < QUAD_ITEMS; item++) {
        if item * THREADS + thread < QUADS {
            let quad = loaded[item];
            differences |= count_key(key_of(quad.x, quad.y), shift, sample, 1u) | count_key(key_of(quad.z, quad.w), shift, sample, 1u);
            if KEY_WORDS == 1u {
                differences |= count_key(key_of(0u, quad.x), shift, sample, 1u) | count_key(key_of(0u, quad.z), shift, sample, 1u);
            }
        }
    }
    return differences;
}

fn count_tile(start: u32, length: u32, shift: u32, sample: Key, thread: u32) -> Key {
    if STORED_BITS >= 32u && length >= TILE && remainder(start, PER_QUAD) == 0u {
        return count_quads(start, shift, sample, thread);
    }
    let end = min(length, TILE);
    var differences = Key();
    // In rounds, since each copy of `count_key` is slow to compile.
    for (var first = 0u; first < end; first += QUAD_ITEMS * THREADS) {
        var keys: array<Key, QUAD_ITEMS>;
        @unroll for (var item = 0u; item < QUAD_ITEMS; item++) {
            keys[item] = load_key(start + min(first + item * THREADS + thread, end - 1u));
        }
        @unroll for (var item = 0u; item < QUAD_ITEMS; item++) {
            differences |= count_key(keys[item], shift, sample, u32(first + item * THREADS + thread < end));
        }
    }
    return differences;
}

fn note_uneven_digits() {
    let differences = key_of(word(DIFFERENCES_AT), word(DIFFERENCES_AT + KEY_WORDS - 1u));
    var uneven = 0u;
    for (var place = 0u; place < params.digits; place++) {
        uneven |= u32((aligned_digit(differences, params.low_bit + place * DIGIT_BITS) & LAST_DIGIT) != 0u) << place;
    }
    atomicOr(&new_notes[UNEVEN_AT], uneven);
}

// One sum runs through the lines of all places.
fn write_first_lines(row: u32, first_line: u32, thread: u32) {
    const OWN_COUNTS = COUNTS / THREADS;
    var own: array<u32, OWN_COUNTS>;
    var sum = 0u;
    for (var at = 0u; at < OWN_COUNTS; at++) {
        sum += word(thread * OWN_COUNTS + at);
        own[at] = sum;
    }
    sum = scan_exclusive(sum, thread);
    for (var at = 0u; at < OWN_COUNTS; at++) {
        set_word(thread * OWN_COUNTS + at, sum + own[at]);
    }
    workgroupBarrier();
    for (var at = thread; at < COUNTS; at += THREADS) {
        if CHAINED {
            atomicAdd(&new_notes[row_line(row, 0u) + at], word(at));
        } else {
            counts[first_line * RADIX + at] = word(at);
        }
    }
    workgroupBarrier();
}

fn count_batch(batch: Span, first_line: u32, shift: u32, thread: u32) {
    for (var at = thread; at < SCAN_AT; at += THREADS) {
        set_word(at, 0u);
    }
    var sample = Key();
    if NOTING {
        sample = sorted_code(load_key(batch.row.start));
    }
    var differences = Key();
    workgroupBarrier();
    for (var line = 0u; line * SPAN < batch.length; line++) {
        if CHAINED {
            for (var digit = thread; digit < RADIX; digit += THREADS) {
                counts[(first_line + line) * RADIX + digit] = 0u;
            }
        } else if line > 0u {
            workgroupBarrier();
            for (var digit = thread; digit < RADIX; digit += THREADS) {
                counts[(first_line + line) * RADIX + digit] = word(digit);
            }
            workgroupBarrier();
        }
        for (var tile = 0u; tile < TILES; tile++) {
            let first = line * SPAN + tile * TILE;
            if TILES == 1u || first < batch.length {
                differences |= count_tile(batch.row.start + batch.first + first, batch.length - first, shift, sample, thread);
            }
        }
    }
    if NOTING {
        atomicOr(&words[DIFFERENCES_AT], low_word(differences));
        atomicOr(&words[DIFFERENCES_AT + KEY_WORDS - 1u], high_word(differences));
    }
    workgroupBarrier();
    if NOTING && thread == 0u {
        note_uneven_digits();
    }
    write_first_lines(batch.row_number, first_line, thread);
}

// A step cannot bind the notes both to read and to write them.
fn range_note(at: u32) -> u32 { return select(notes[RANGE_AT + at], atomicLoad(&new_notes[RANGE_AT + at]), NOTING); }

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let current = this_pass();
    if current.action != SORT {
        return;
    }
    if BY_STAND_INS {
        range = range_of(array(range_note(0u), range_note(1u), range_note(2u), range_note(3u), range_note(4u)));
    }
    let batching = batch_bits();
    let batches = span_count(SPAN << batching);
    for (var id = grid.workgroup.x; id < batches; id = next_work(id, grid)) {
        let batch = span_at(id, SPAN << batching);
        let dense_line = batch.row_number * div_ceil(batch.row.length, SPAN) + (batch.index << batching);
        count_batch(batch, select(dense_line, id, RAGGED), current.shift, thread);
    }
}
