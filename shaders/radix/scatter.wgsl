// Ranks a tile's keys by one digit, reorders them in workgroup memory, and writes each digit's run
// to where the table says. One of the two `rank_` files supplies `rank_exactly` and the entry point.
//
// Every team of 32 threads has a 16-bit counter for each digit, two teams to a word. The counters
// share `words` with the tile, which is exchanged once they are no longer needed.

@group(0) @binding(5) var<storage, read_write> table: array<u32>;

const TEAM_PAIRS = THREADS / 64u;
const MASKS_AT = TEAM_PAIRS * RADIX;
const SCAN_AT = MASKS_AT + MASK_WORDS;
const WORDS = max(TILE, SCAN_AT + SCAN_WORDS);

// For each digit, its run's address in the output less the run's position in the tile.
var<workgroup> bases: array<u32, RADIX>;

var<private> digits: array<u32, ITEMS>;
// First the counter word that a key saw, then the key's position in the reordered tile.
var<private> ranks: array<u32, ITEMS>;
// Where the runs of this thread's digits start in the reordered tile.
var<private> run_starts: array<u32, DIGITS_PER_THREAD>;

fn counter_of(digit: u32, thread: u32) -> u32 { return thread / 64u * RADIX + digit; }
fn counter_shift(thread: u32) -> u32 { return (thread & 32u) / 2u; }
fn counter_unit(thread: u32) -> u32 { return 1u << counter_shift(thread); }

// Lanes that run together hold neighbouring keys, so that ranking in order of item keeps ties.
fn position_of(item: u32, thread: u32) -> u32 {
    let lane = thread & (lane_count() - 1u);
    return (thread - lane) * ITEMS + item * lane_count() + lane;
}

fn group_line(first_line: u32, group: u32, shift: u32) -> u32 { return (first_line + (group << shift)) * RADIX; }

// How many keys of the row go before this tile's run of `digit`.
fn keys_before(span: Span, id: u32, digit: u32) -> u32 {
    let shift = group_shift();
    let groups = groups_in(span.row, shift);
    let group = span.index >> shift;
    let first_line = id - span.index;
    let lower = max(digit, 1u) - 1u;
    var before = 0u;
    if span.index != (group << shift) {
        before = table[id * RADIX + digit];
    }
    if groups > params.unscanned_groups {
        let all_lower = table[group_line(first_line, groups - 1u, shift) + lower];
        let earlier = group_line(first_line, max(group, 1u) - 1u, shift);
        let earlier_lower = select(0u, table[earlier + lower], group > 0u);
        before += select(0u, table[earlier + digit], group > 0u) + select(0u, all_lower - earlier_lower, digit > 0u);
        return before;
    }
    for (var first = 0u; first < groups; first += ITEMS) {
        var counts: array<u32, ITEMS>;
        for (var item = 0u; item < ITEMS; item++) {
            let line = group_line(first_line, min(first + item, groups - 1u), shift);
            counts[item] = table[line + select(lower, digit, first + item < group)];
        }
        for (var item = 0u; item < ITEMS; item++) {
            before += select(0u, counts[item], first + item < select(group, groups, digit > 0u));
        }
    }
    return before;
}

fn clear_counters(thread: u32) {
    for (var at = 0u; at < MASKS_AT / THREADS; at++) {
        set_word(at * THREADS + thread, 0u);
    }
}

// Turns ranks within a team and digit into positions in the reordered tile.
fn finish_ranks(thread: u32) {
    workgroupBarrier();
    let has_digits = thread < RADIX;
    var sum = 0u;
    if has_digits {
        for (var at = 0u; at < DIGITS_PER_THREAD * TEAM_PAIRS; at++) {
            sum += word(at % TEAM_PAIRS * RADIX + thread * DIGITS_PER_THREAD + at / TEAM_PAIRS);
        }
    }
    sum = scan_exclusive((sum & 0xffffu) + (sum >> 16u), thread);
    if has_digits {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            run_starts[own] = sum;
            for (var pair = 0u; pair < TEAM_PAIRS; pair++) {
                let counter = pair * RADIX + thread * DIGITS_PER_THREAD + own;
                let counts = word(counter);
                set_word(counter, sum * 0x10001u + (counts << 16u));
                sum += (counts & 0xffffu) + (counts >> 16u);
            }
        }
    }
    workgroupBarrier();
    for (var item = 0u; item < ITEMS; item++) {
        ranks[item] = ((ranks[item] + word(counter_of(digits[item], thread))) >> counter_shift(thread)) & 0xffffu;
    }
    workgroupBarrier();
}

// Ranks keys in whatever order their atomics land, which is far cheaper than finding peers, and
// then checks the outcome: it is stable exactly if (digit, position) rises through the tile.
fn rank_by_arrival(thread: u32) -> bool {
    clear_counters(thread);
    workgroupBarrier();
    for (var item = 0u; item < ITEMS; item++) {
        ranks[item] = atomicAdd(&words[counter_of(digits[item], thread)], counter_unit(thread));
    }
    finish_ranks(thread);
    for (var item = 0u; item < ITEMS; item++) {
        set_word(ranks[item], (digits[item] << 16u) + position_of(item, thread));
    }
    workgroupBarrier();
    var previous = word(max(thread * ITEMS, 1u) - 1u);
    var stable = true;
    for (var item = 0u; item < ITEMS; item++) {
        let tag = word(thread * ITEMS + item);
        stable &= previous <= tag;
        previous = tag;
    }
    // No tag is ALL, so it can carry the verdict.
    if !stable {
        set_word(0u, ALL);
    }
    workgroupBarrier();
    if thread == 0u {
        bases[0] = word(0u);
    }
    return workgroupUniformLoad(&bases[0]) != ALL;
}

fn rank_tile(thread: u32, turns: u32) {
    if RANK_BY_ARRIVAL {
        if rank_by_arrival(thread) {
            return;
        }
    }
    clear_counters(thread);
    rank_exactly(thread, turns);
    finish_ranks(thread);
}

// Moves each word to its key's rank, and hands back the words at item * THREADS + thread.
fn exchange(values: ptr<function, array<u32, ITEMS>>, thread: u32) {
    for (var item = 0u; item < ITEMS; item++) {
        set_word(ranks[item], (*values)[item]);
    }
    workgroupBarrier();
    for (var item = 0u; item < ITEMS; item++) {
        (*values)[item] = word(item * THREADS + thread);
    }
}

fn load_payload(span: Span, position: u32) -> u32 {
    if params.payload == INDICES {
        return span.first + position;
    }
    return payload_in[span.row.start + span.first + min(position, span.length - 1u)];
}

fn scatter_tile(span: Span, id: u32, shift: u32, thread: u32, turns: u32) {
    var highs: array<u32, ITEMS>;
    var lows: array<u32, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        let key = load_key(span.row.start + span.first + min(position_of(item, thread), span.length - 1u));
        highs[item] = high_word(key);
        lows[item] = low_word(key);
    }
    // A row of one tile has no table: its runs go where they are.
    let counted = params.bin == SPLIT_BIN;
    var befores: array<u32, DIGITS_PER_THREAD>;
    if counted && thread < RADIX {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            befores[own] = keys_before(span, id, thread * DIGITS_PER_THREAD + own);
        }
    }
    for (var item = 0u; item < ITEMS; item++) {
        digits[item] = digit_of(encode(key_of(lows[item], highs[item])), shift);
    }
    if span.length < TILE {
        // Padding comes last and has the last digit, so it stays past the end.
        for (var item = 0u; item < ITEMS; item++) {
            digits[item] = select((1u << DIGIT_BITS) - 1u, digits[item], position_of(item, thread) < span.length);
        }
    }
    rank_tile(thread, turns);
    if thread < RADIX {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            bases[thread * DIGITS_PER_THREAD + own] = span.row.start + select(0u, befores[own] - run_starts[own], counted);
        }
    }

    var payload: array<u32, ITEMS>;
    if HAS_PAYLOAD {
        for (var item = 0u; item < ITEMS; item++) {
            payload[item] = load_payload(span, position_of(item, thread));
        }
    }
    exchange(&highs, thread);
    if KEY_WORDS == 2u {
        workgroupBarrier();
        exchange(&lows, thread);
    }
    var destinations: array<u32, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        let key = key_of(lows[item], highs[item]);
        let position = item * THREADS + thread;
        destinations[item] = bases[digit_of(encode(key), shift)] + position;
        if position < span.length && (!HAS_PAYLOAD || params.write_keys != 0u) {
            keys_out[destinations[item]] = key;
        }
    }
    if HAS_PAYLOAD {
        workgroupBarrier();
        exchange(&payload, thread);
        for (var item = 0u; item < ITEMS; item++) {
            if item * THREADS + thread < span.length {
                payload_out[destinations[item]] = payload[item];
            }
        }
    }
    workgroupBarrier();
}

fn copy_tile(span: Span, thread: u32) {
    var keys: array<Key, ITEMS>;
    var payload: array<u32, ITEMS>;
    let start = span.row.start + span.first;
    for (var item = 0u; item < ITEMS; item++) {
        keys[item] = load_key(start + min(item * THREADS + thread, span.length - 1u));
        if HAS_PAYLOAD {
            payload[item] = load_payload(span, item * THREADS + thread);
        }
    }
    for (var item = 0u; item < ITEMS; item++) {
        let position = item * THREADS + thread;
        if position < span.length && params.write_keys != 0u {
            keys_out[start + position] = keys[item];
        }
        if position < span.length && HAS_PAYLOAD {
            payload_out[start + position] = payload[item];
        }
    }
}

fn scatter_tiles(place: Place, thread: u32, turns: u32) {
    let current = this_pass();
    let spans = select(span_count(TILE), 0u, current.action == SKIP);
    for (var id = place.workgroup.x; id < spans; id += place.workgroups.x) {
        if current.action == COPY {
            copy_tile(span_at(id, TILE), thread);
        } else {
            scatter_tile(span_at(id, TILE), id, current.shift, thread, turns);
        }
    }
}
