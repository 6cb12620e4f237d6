// Ranks a tile's keys by one digit, reorders them in workgroup memory, and writes each digit's run
// to where `counts` says.

#import common/pairs
#import radix/passes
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

fn batch_line(first_line: u32, batch: u32, batching: u32) -> u32 { return (first_line + (batch << batching)) * RADIX; }

// `keys_before` with GROUPED. The loops have fixed lengths, so that all their loads are in flight at once.
fn grouped_keys_before(span: Span, id: u32, digit: u32) -> u32 {
    let lower = max(digit, 1u) - 1u;
    let bits = params.group_bits & 31u;
    let own = span.index >> bits;
    let end = min((own + 1u) << bits, div_ceil(span.row.length, SPAN));
    var before = 0u;
    for (var group = 0u; group < GROUPS; group++) {
        let count = notes[group_line(span.row_number, group) + select(lower, digit, group < own)];
        before += select(0u, count, (group < own) | ((group > own) & (digit > 0u)));
    }
    for (var member = 0u; member < GROUP_SPANS; member++) {
        let other = (own << bits) + member;
        let count = counts[(id - span.index + min(other, end - 1u)) * RADIX + select(lower, digit, other < span.index)];
        before += select(0u, count, (other < span.index) | ((other < end) & (digit > 0u)));
    }
    return before;
}

// How many keys of the row go before this span's run of `digit`.
fn keys_before(span: Span, id: u32, digit: u32) -> u32 {
    if GROUPED {
        return grouped_keys_before(span, id, digit);
    }
    let batching = batch_bits();
    let batches = batches_in(span.row, batching);
    let batch = span.index >> batching;
    let first_line = id - span.index;
    let lower = max(digit, 1u) - 1u;
    var before = 0u;
    if span.index != (batch << batching) {
        before = counts[id * RADIX + digit];
    }
    if batches > params.unscanned_batches {
        let all_lower = counts[batch_line(first_line, batches - 1u, batching) + lower];
        let earlier = batch_line(first_line, max(batch, 1u) - 1u, batching);
        let earlier_lower = select(0u, counts[earlier + lower], batch > 0u);
        before += select(0u, counts[earlier + digit], batch > 0u) + select(0u, all_lower - earlier_lower, digit > 0u);
        return before;
    }
    for (var other = 0u; other < select(batch, batches, digit > 0u); other++) {
        before += counts[batch_line(first_line, other, batching) + select(lower, digit, other < batch)];
    }
    return before;
}

fn destination_of(tag: u32, position: u32) -> u32 { return bases[tag >> 24u] + position; }

// These write the items at item * THREADS + thread. Whole tiles are spared a branch for each key.
fn store_keys(keys: array<Key, ITEMS>, tags: array<u32, ITEMS>, length: u32, thread: u32) {
    if length == TILE {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            keys_out[destination_of(tags[item], item * THREADS + thread)] = keys[item];
        }
        return;
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < length {
            keys_out[destination_of(tags[item], item * THREADS + thread)] = keys[item];
        }
    }
}

fn store_payload(payload: array<u32, ITEMS>, tags: array<u32, ITEMS>, length: u32, thread: u32) {
    if length == TILE {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            payload_out[destination_of(tags[item], item * THREADS + thread)] = payload[item];
        }
        return;
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < length {
            payload_out[destination_of(tags[item], item * THREADS + thread)] = payload[item];
        }
    }
}

fn scatter_tile(span: Span, id: u32, tile: u32, shift: u32, thread: u32, lanes: u32) {
    let first = span.first + tile * TILE;
    let length = select(min(span.length - tile * TILE, TILE), span.length, TILES == 1u);
    let start = span.row.start + first;
    let position = first_position(thread, lanes);
    let items = Items(start + position, lanes, start + length - 1u);
    var keys = load_keys(items);
    if (tile == 0u) & (thread < RADIX) {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            befores[own] = keys_before(span, id, thread * DIGITS_PER_THREAD + own);
        }
    }
    var starts = place_tags(digits_of(keys, items, shift, length == TILE), thread, lanes);
    if thread < RADIX {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            bases[thread * DIGITS_PER_THREAD + own] = span.row.start + befores[own] - starts[own];
            befores[own] += starts[own + 1u] - starts[own];
        }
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
            let digit = digit_of(keys[item], shift + DIGIT_BITS);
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
    if WRITES_KEYS {
        store_keys(keys, tags, length, thread);
    }
    if WRITES_PAYLOAD {
        if params.reads_payload != 0u {
            payload = reordered(payload, tags, position, lanes);
        } else {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                payload[item] = first + (tags[item] & 0xffffu);
            }
        }
        store_payload(payload, tags, length, thread);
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
    // FXC rejects one loop with both branches inside.
    if current.action == SORT {
        for (var id = grid.workgroup.x; id < spans; id = next_work(id, grid)) {
            let span = span_at(id, SPAN);
            for (var tile = 0u; tile < TILES; tile++) {
                if TILES == 1u || tile * TILE < span.length {
                    scatter_tile(span, id, tile, current.shift, thread, lanes);
                    workgroupBarrier();
                }
            }
        }
    } else if !PACKS && !UNPACKS && current.action == COPY {
        for (var id = grid.workgroup.x; id < spans; id = next_work(id, grid)) {
            copy_span(span_at(id, SPAN), thread);
        }
    }
}
