// Counts one digit over each batch of spans, as `passes.wgsl` describes.

#import common/load
#import common/scan
#import radix/digit_of
#import radix/passes

// Whether it also takes the notes that `notes.wgsl` describes.
override NOTING: bool;

var<storage, read> keys_in: array<Key>;
// The keys once more, four words at a time.
var<storage, read> quads: array<vec4<u32>>;
var<storage, read_write> new_notes: array<atomic<u32>>;

const PER_QUAD = 4u / KEY_WORDS;

const NOTES_AT = RADIX;
const SCAN_AT = NOTES_AT + NOTE_WORDS;
const WORDS = SCAN_AT + SCAN_WORDS;

// The greatest high word of the thread's codes, and the least inverted.
var<private> extremes: vec2<u32>;

// Returns the bits in which a key's code differs from `sample`.
fn note_key(key: Key, sample: Key) -> Key {
    let code = encode(key);
    extremes = max(extremes, vec2(high_word(code), ~high_word(code)));
    return select(Key(), code ^ sample, NOTING);
}

fn count_key(key: Key, shift: u32, sample: Key) -> Key {
    atomicAdd(&words[digit_of(key, shift)], 1u);
    return note_key(key, sample);
}

fn count_quads(start: u32, shift: u32, sample: Key, thread: u32) -> Key {
    const QUADS = TILE / PER_QUAD;
    var loaded: array<vec4<u32>, ITEMS>;
    var differences = Key();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS < QUADS {
            loaded[item] = quads[quotient(start, PER_QUAD) + min(item * THREADS + thread, QUADS - 1u)];
        }
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS < QUADS && item * THREADS + thread < QUADS {
            let quad = loaded[item];
            differences |= count_key(key_of(quad.x, quad.y), shift, sample) | count_key(key_of(quad.z, quad.w), shift, sample);
            if KEY_WORDS == 1u {
                differences |= count_key(key_of(0u, quad.x), shift, sample) | count_key(key_of(0u, quad.z), shift, sample);
            }
        }
    }
    return differences;
}

fn count_tile(start: u32, length: u32, shift: u32, sample: Key, thread: u32) -> Key {
    if STORED_BITS >= 32u && length >= TILE && remainder(start, PER_QUAD) == 0u {
        return count_quads(start, shift, sample, thread);
    }
    let keys = load_keys(Items(start + thread, THREADS, start + length - 1u));
    var differences = Key();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        atomicAdd(&words[digit_of(keys[item], shift)], u32(item * THREADS + thread < length));
        differences |= note_key(keys[item], sample);
    }
    return differences;
}

fn count_batch(batch: Span, first_line: u32, shift: u32, thread: u32) {
    for (var at = thread; at < SCAN_AT; at += THREADS) {
        set_word(at, 0u);
    }
    var sample = Key();
    if NOTING {
        sample = encode(load_key(batch.row.start));
    }
    var differences = Key();
    for (var line = 0u; line * SPAN < batch.length; line++) {
        workgroupBarrier();
        if line > 0u {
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
        var uneven = 0u;
        for (var digit = 0u; digit < params.digits; digit++) {
            uneven |= u32((aligned_digit(differences, params.low_bit + digit * DIGIT_BITS) & LAST_DIGIT) != 0u) << digit;
        }
        atomicOr(&words[NOTES_AT], uneven);
        if KEY_WORDS == 2u {
            atomicMax(&words[NOTES_AT + 1u], extremes.x);
            atomicMax(&words[NOTES_AT + 2u], extremes.y);
        }
    }
    workgroupBarrier();
    if NOTING && thread == 0u {
        atomicOr(&new_notes[0], word(NOTES_AT));
        if KEY_WORDS == 2u {
            atomicMax(&new_notes[1], word(NOTES_AT + 1u));
            atomicMax(&new_notes[2], word(NOTES_AT + 2u));
        }
    }

    let digits = min(vec2(thread, thread + 1u) * DIGITS_PER_THREAD, vec2(RADIX));
    var count = 0u;
    for (var digit = digits.x; digit < digits.y; digit++) {
        count += word(digit);
    }
    count = scan_exclusive(count, thread);
    for (var digit = digits.x; digit < digits.y; digit++) {
        count += word(digit);
        counts[first_line * RADIX + digit] = count;
        if GROUPED {
            atomicAdd(&new_notes[group_line(batch.row_number, batch.index >> (params.group_bits & 31u)) + digit], count);
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let current = this_pass();
    if (current.action != SORT) | current.is_counted {
        return;
    }
    let batching = batch_bits();
    let batches = span_count(SPAN << batching);
    for (var id = grid.workgroup.x; id < batches; id = next_work(id, grid)) {
        let batch = span_at(id, SPAN << batching);
        let dense_line = batch.row_number * div_ceil(batch.row.length, SPAN) + (batch.index << batching);
        count_batch(batch, select(dense_line, id, RAGGED), current.shift, thread);
    }
}
