// Ranks a tile's keys by one digit, reorders them in workgroup memory, and writes each digit's run
// to where `counts` says.

#import common/pairs
#import radix/before if !CHAINED
#import radix/chain if CHAINED
#import radix/rank

override WRITES_KEYS: bool;
// For the order by two digits: the first pass writes one word for each key, with the digit that is
// left above its index. The second sorts those words, and writes just the index.
override PACKS: bool;
override UNPACKS: bool;

@export const PACKED_INDEX_BITS = 24u;

struct Params {
    // Added to an address, it hides from the compiler that it has seen those keys.
    @optional zero: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> payload_in: array<u32>;

// Pairs run out of registers unless they let go of their keys while ranking: in long tiles, and on
// the small GPUs that take several tiles a span.
const RELOAD = WRITES_PAYLOAD && (ITEMS > 19u || SPAN > TILE);

// How many keys of the row go before the next tile's runs of the thread's own digits.
var<private> befores: array<u32, DIGITS_PER_THREAD>;

fn set_bases(span: Span, id: u32, current: Pass, starts: array<u32, DIGITS_PER_THREAD + 1u>, thread: u32) {
    if thread < RADIX {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            let digit = thread * DIGITS_PER_THREAD + own;
            let count = starts[own + 1u] - starts[own];
            bases[digit] = span.row.start + befores[own] + look_back(span, id, current, digit, count) - starts[own];
            befores[own] += count;
        }
    }
}

fn destination_of(tag: u32, position: u32) -> u32 { return bases[tag >> 24u] + position; }

// These write the items at item * THREADS + thread. A copy with no branches for whole tiles would gain
// 2%, and take up to half as long again to compile.
fn store_keys(keys: array<Key, ITEMS>, tags: array<u32, ITEMS>, length: u32, thread: u32) {
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < length {
            keys_out[destination_of(tags[item], item * THREADS + thread)] = keys[item];
        }
    }
}

fn store_payload(payload: array<u32, ITEMS>, tags: array<u32, ITEMS>, length: u32, thread: u32) {
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < length {
            payload_out[destination_of(tags[item], item * THREADS + thread)] = payload[item];
        }
    }
}

fn scatter_tile(span: Span, id: u32, tile: u32, current: Pass, thread: u32, lanes: u32) {
    let first = span.first + tile * TILE;
    let length = select(min(span.length - tile * TILE, TILE), span.length, TILES == 1u);
    let start = span.row.start + first;
    let position = first_position(thread, lanes);
    let items = Items(start + position, lanes, start + length - 1u);
    var keys = load_keys(items);
    if (tile == 0u) & (thread < RADIX) {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            befores[own] = keys_before(span, id, current, thread * DIGITS_PER_THREAD + own);
        }
    }
    let digits = digits_of(keys, items, current.shift, length == TILE);
    var starts = rank_tile(digits, thread, lanes);
    if CHAINED && thread < RADIX {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            announce(id, thread * DIGITS_PER_THREAD + own, starts[own + 1u] - starts[own]);
        }
    }
    place_tags(digits, thread, lanes);
    let kept = select(length, scan_total, CULLS);
    if !CHAINED {
        set_bases(span, id, current, starts, thread);
    }

    if RELOAD {
        keys = load_keys(Items(items.first + params.zero, items.stride, items.last));
    }
    var tags: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        tags[item] = atomicLoad(&words[item * THREADS + min(thread, THREADS - 1u)]);
    }
    if WRITES_KEYS {
        keys = reordered_keys(keys, tags, position, lanes);
    } else {
        workgroupBarrier();
    }
    if PACKS {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let digit = digit_of(keys[item], current.shift + DIGIT_BITS);
            keys[item] = key_of(0u, (digit << PACKED_INDEX_BITS) | (first + (tags[item] & 0xffffu)));
        }
    }
    if UNPACKS {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            keys[item] &= ~bits_from(PACKED_INDEX_BITS);
        }
    }
    var payload: array<u32, ITEMS>;
    if WRITES_PAYLOAD && params.reads_payload != 0u {
        payload = load_payload(items);
    }
    // The later a span looks back, the less it waits.
    if CHAINED {
        set_bases(span, id, current, starts, thread);
        workgroupBarrier();
    }
    if WRITES_KEYS {
        store_keys(keys, tags, kept, thread);
    }
    if WRITES_PAYLOAD {
        if params.reads_payload != 0u {
            payload = reordered(payload, tags, position, lanes);
        } else {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                payload[item] = first + (tags[item] & 0xffffu);
            }
        }
        store_payload(payload, tags, kept, thread);
    }
}

fn copy_span(span: Span, thread: u32) {
    // Four loads in flight are enough for a copy, and need few registers.
    for (var first = thread; first < span.length; first += 4u * THREADS) {
        let positions = span.first + min(first + vec4(0u, 1u, 2u, 3u) * THREADS, vec4(span.length - 1u));
        let at = span.row.start + positions;
        var keys = array(load_key(at.x), load_key(at.y), load_key(at.z), load_key(at.w));
        var payload = positions;
        if WRITES_PAYLOAD && params.reads_payload != 0u {
            payload = vec4(payload_in[at.x], payload_in[at.y], payload_in[at.z], payload_in[at.w]);
        }
        for (var part = 0u; part < 4u; part++) {
            if WRITES_KEYS && first + part * THREADS < span.length {
                keys_out[at[part]] = keys[part];
            }
            if WRITES_PAYLOAD && first + part * THREADS < span.length {
                payload_out[at[part]] = payload[part];
            }
        }
    }
}

fn sort_tiles(grid: Grid, thread: u32, lanes: u32) {
    let current = this_pass();
    let spans = span_count(SPAN);
    if BY_STAND_INS {
        range = noted_range();
    }
    // FXC rejects one loop with both branches inside.
    if current.action == SORT {
        for (var id = grid.workgroup.x; id < spans; id = next_work(id, grid)) {
            let span = span_at(id, SPAN);
            for (var tile = 0u; tile < TILES; tile++) {
                if TILES == 1u || tile * TILE < span.length {
                    scatter_tile(span, id, tile, current, thread, lanes);
                    workgroupBarrier();
                }
            }
        }
    } else if !PACKS && !UNPACKS && !CULLS && current.action == COPY {
        for (var id = grid.workgroup.x; id < spans; id = next_work(id, grid)) {
            copy_span(span_at(id, SPAN), thread);
        }
    }
}
