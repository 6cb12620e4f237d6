// Counts one digit over each group of tiles, into the table that `passes.wgsl` describes.
// The first pass can also note which digits vary at all.

@group(0) @binding(5) var<storage, read_write> table: array<u32>;
@group(0) @binding(4) var<storage, read_write> note: atomic<u32>;
// The keys once more, four words at a time.
@group(0) @binding(2) var<storage, read> quads: array<vec4<u32>>;

const PER_QUAD = 4u / KEY_WORDS;

const UNEVEN_AT = RADIX;
const SCAN_AT = UNEVEN_AT + 1u;
const WORDS = SCAN_AT + SCAN_WORDS;

// Counts a key, and returns the bits in which its code differs from `sample`.
fn count_key(key: Key, shift: u32, sample: Key) -> Key {
    atomicAdd(&words[digit_of(key, shift)], 1u);
    return select(Key(), encode(key) ^ sample, NOTING);
}

fn count_quads(start: u32, shift: u32, sample: Key, thread: u32) -> Key {
    const QUADS = TILE / PER_QUAD;
    var loaded: array<vec4<u32>, ITEMS>;
    var differences = Key();
    for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS < QUADS {
            loaded[item] = quads[quotient(start, PER_QUAD) + min(item * THREADS + thread, QUADS - 1u)];
        }
    }
    for (var item = 0u; item < ITEMS; item++) {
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
    for (var item = 0u; item < ITEMS; item++) {
        atomicAdd(&words[digit_of(keys[item], shift)], u32(item * THREADS + thread < length));
        differences |= select(Key(), encode(keys[item]) ^ sample, NOTING);
    }
    return differences;
}

fn count_group(group: Span, first_line: u32, shift: u32, thread: u32) {
    for (var at = thread; at <= UNEVEN_AT; at += THREADS) {
        set_word(at, 0u);
    }
    var sample = Key();
    if NOTING {
        sample = encode(load_key(group.row.start));
    }
    var differences = Key();
    for (var tile = 0u; tile * TILE < group.length; tile++) {
        let first = tile * TILE;
        workgroupBarrier();
        if tile > 0u {
            for (var digit = thread; digit < RADIX; digit += THREADS) {
                table[(first_line + tile) * RADIX + digit] = word(digit);
            }
            workgroupBarrier();
        }
        differences |= count_tile(group.row.start + group.first + first, group.length - first, shift, sample, thread);
    }
    if NOTING {
        var uneven = 0u;
        for (var digit = 0u; digit < params.digits; digit++) {
            uneven |= u32((aligned_digit(differences, shift + digit * DIGIT_BITS) & LAST_DIGIT) != 0u) << digit;
        }
        atomicOr(&words[UNEVEN_AT], uneven);
    }
    workgroupBarrier();
    if NOTING && thread == 0u {
        atomicOr(&note, word(UNEVEN_AT));
    }

    let digits = min(vec2(thread, thread + 1u) * DIGITS_PER_THREAD, vec2(RADIX));
    var count = 0u;
    for (var digit = digits.x; digit < digits.y; digit++) {
        count += word(digit);
    }
    count = scan_exclusive(count, thread);
    for (var digit = digits.x; digit < digits.y; digit++) {
        count += word(digit);
        table[first_line * RADIX + digit] = count;
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let current = this_pass();
    if current.action != SORT {
        return;
    }
    let grouping = group_bits();
    let groups = span_count(TILE << grouping);
    for (var id = place.workgroup.x; id < groups; id = next_work(id, place)) {
        let group = span_at(id, TILE << grouping);
        let dense_line = group.row_number * div_ceil(group.row.length, TILE) + (group.index << grouping);
        count_group(group, select(dense_line, id, RAGGED), current.shift, thread);
    }
}
