// Radix select over a span: count one digit of the candidates, narrow the pivot, and at last place
// the keys. A span is read in tiles of 16 keys a thread.

const RADIX = 1u << DIGIT_BITS;
const DIGITS_PER_THREAD = RADIX / THREADS;

// `words` holds the histogram or, while placing, each thread's marks and their prefix sum.
const PREFIXES_AT = THREADS;
const SCAN_AT = max(RADIX, 2u * THREADS);
const CACHED_AT = SCAN_AT + SCAN_WORDS;
const WORDS = CACHED_AT + 1u;

var<workgroup> shared_pivot: Pivot;

// The words that hold the thread's keys.
var<private> loaded: array<Key, ITEMS>;

// Keys that share a word go to one thread, which loads them together.
const PER_WORD = max(32u / STORED_BITS, 1u);

// Each team of 32 threads takes 32 * ITEMS neighbouring keys.
fn position_of(item: u32, thread: u32) -> u32 {
    return (thread & ~31u) * ITEMS + thread % 32u * PER_WORD + item / PER_WORD * 32u * PER_WORD + item % PER_WORD;
}

// Returns a bit for each of the thread's keys that is within `length`.
fn load_tile(start: u32, length: u32, thread: u32) -> u32 {
    let first = position_of(0u, thread);
    let last = start + length - 1u;
    for (var item = 0u; item < ITEMS; item++) {
        if item * PER_WORD < ITEMS {
            loaded[item] = keys_in[min((start + first) / PER_WORD + item * 32u, last / PER_WORD)];
        }
    }
    // A row that starts inside a word takes the rest of each word from the next.
    let skipped = start % PER_WORD * STORED_BITS;
    if skipped != 0u {
        for (var item = 0u; item < ITEMS; item++) {
            if item * PER_WORD < ITEMS {
                let next = keys_in[min((start + first) / PER_WORD + item * 32u + 1u, last / PER_WORD)];
                loaded[item] = key_of(0u, (high_word(loaded[item]) >> skipped) | (high_word(next) << (32u - skipped)));
            }
        }
    }
    let left = max(length, first) - first;
    let present = left / (32u * PER_WORD) * PER_WORD + min(left % (32u * PER_WORD), PER_WORD);
    return (1u << min(present, ITEMS)) - 1u;
}

fn key_at(item: u32) -> Key { return key_in_word(loaded[item / PER_WORD], item % PER_WORD); }
fn code_at(item: u32) -> Key { return code_in_word(loaded[item / PER_WORD], item % PER_WORD); }

// Digits go from the top. The last one may overlap the one before, whose bits all candidates share.
fn shift_of(digit: u32) -> u32 {
    return u32(max(i32(32u * KEY_WORDS) - i32((digit + 1u) * DIGIT_BITS), i32(params.shift)));
}

fn digit_of(code: Key, shift: u32) -> u32 { return shifted_down(code, shift) & (RADIX - 1u); }

fn clear_histogram(thread: u32) {
    for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
        set_word(own * THREADS + thread, 0u);
    }
    set_word(CACHED_AT, 0u);
    workgroupBarrier();
}

// A bit for each of the thread's keys that is below the pivot, and above those for each candidate.
fn classify_tile(present: u32, pivot: Pivot) -> u32 {
    let highest = pivot.prefix | ~pivot.known;
    var below = 0u;
    var above = 0u;
    for (var item = 0u; item < ITEMS; item++) {
        below |= select(0u, 1u << item, less(code_at(item), pivot.prefix));
        above |= select(0u, 1u << item, less(highest, code_at(item)));
    }
    return (below & present) | ((present & ~below & ~above) << 16u);
}

fn are_few(candidates: u32, row: Row) -> bool { return candidates <= row.length / 8u; }

// Adds the span's candidates to the histogram, through `count_candidate` if they are few.
fn count_span(span: Span, pivot: Pivot, shift: u32, thread: u32) {
    for (var first = 0u; first < span.length; first += TILE) {
        let present = load_tile(span.row.start + span.first + first, span.length - first, thread);
        if present == 0xffffu && pivot.candidates == span.row.length {
            for (var item = 0u; item < ITEMS; item++) {
                atomicAdd(&words[shifted_down(code_at(item), shift) % RADIX], 1u);
            }
            continue;
        }
        var candidates = 0u;
        for (var item = 0u; item < ITEMS; item++) {
            candidates |= select(0u, 1u << item, is_candidate(code_at(item), pivot));
        }
        candidates &= present;
        if !are_few(pivot.candidates, span.row) {
            for (var item = 0u; item < ITEMS; item++) {
                atomicAdd(&words[shifted_down(code_at(item), shift) % RADIX], (candidates >> item) & 1u);
            }
            continue;
        }
        // Candidates are few, so they are visited by bit and read again.
        for (; candidates != 0u; candidates &= candidates - 1u) {
            let position = span.first + first + position_of(lowest_bit(candidates), thread);
            count_candidate(encode(load_key(span.row.start + position)), pivot, shift);
        }
    }
}

// Finds the digit whose keys hold the pivot's rank. Every thread must call this.
fn narrowed(pivot: Pivot, shift: u32, thread: u32) -> Pivot {
    workgroupBarrier();
    let first = thread * DIGITS_PER_THREAD;
    var count = 0u;
    for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
        // Threads start at different digits, to use different banks.
        count += word(first + (own + first / 32u) % DIGITS_PER_THREAD);
    }
    var before = scan_exclusive(count, thread);
    if before <= pivot.rank && pivot.rank - before < count {
        var digit = first;
        for (; digit + 1u < first + DIGITS_PER_THREAD && before + word(digit) <= pivot.rank; digit++) {
            before += word(digit);
        }
        let prefix = pivot.prefix | shifted_up(digit, shift);
        let rank = pivot.rank - before;
        shared_pivot = Pivot(prefix, bits_from(shift), pivot.below + before, word(digit), rank, is_settled(word(digit), rank));
    }
    return workgroupUniformLoad(&shared_pivot);
}

// A team's first 16 words mark its keys that are below the pivot, and its other 16 the candidates.
fn marks_of(position: u32) -> u32 { return position / 512u * 32u + position / 32u % 16u; }

// How many keys below and candidates come before a position in the tile.
fn marks_before(position: u32) -> vec2<u32> {
    let at = marks_of(position) % THREADS;
    let earlier = (1u << (position % 32u)) - 1u;
    let below = (atomicLoad(&words[PREFIXES_AT + at]) & 0xffffu) + countOneBits(atomicLoad(&words[at]) & earlier);
    let candidates = (atomicLoad(&words[PREFIXES_AT + at + 16u]) >> 16u) + countOneBits(atomicLoad(&words[at + 16u]) & earlier);
    return vec2(below, candidates);
}

// Writes the span's keys in input order. `first_before` counts the row's earlier spans.
// Threads mark their keys in a bitmap of the tile, and one scan counts the marks.
fn place_span(span: Span, pivot: Pivot, first_before: vec2<u32>, thread: u32) {
    let start = output_start(span.row);
    let lane = thread % 32u;
    var before = first_before;
    for (var first = span.first; first < span.first + span.length; first += TILE) {
        let present = load_tile(span.row.start + first, span.first + span.length - first, thread);
        workgroupBarrier();
        set_word(thread, 0u);
        workgroupBarrier();
        var kinds = classify_tile(present, pivot);
        if TOP && before.y > pivot.rank {
            kinds &= 0xffffu;
        }
        // Lanes start at different bits, so that few meet at one word.
        for (var bits = (kinds >> lane) | ((kinds << 1u) << (31u - lane)); bits != 0u; bits &= bits - 1u) {
            let bit = (lowest_bit(bits) + lane) % 32u;
            let position = position_of(bit % 16u, thread);
            atomicOr(&words[marks_of(position) + (bit & 16u)], 1u << (position % 32u));
        }
        workgroupBarrier();
        set_word(PREFIXES_AT + thread, scan_exclusive(countOneBits(word(thread)) << (thread & 16u), thread));
        workgroupBarrier();
        if TOP {
            // Winners are few, so they are visited by bit and read again.
            for (var bits = kinds; bits != 0u; bits &= bits - 1u) {
                let bit = lowest_bit(bits);
                let position = position_of(bit % 16u, thread);
                let destination = destination_of(0u, before + marks_before(position), pivot, bit <= 15u, bit >= 16u);
                if destination != ALL {
                    write_result(start + destination, load_key(span.row.start + first + position), first + position);
                }
            }
        } else {
            for (var item = 0u; item < ITEMS; item++) {
                let position = position_of(item, thread);
                let below = (kinds & (1u << item)) != 0u;
                let candidate = (kinds & (0x10000u << item)) != 0u;
                let destination = destination_of(first + position, before + marks_before(position), pivot, below, candidate);
                if (present & (1u << item)) != 0u {
                    write_result(start + destination, key_at(item), first + position);
                }
            }
        }
        before += unpacked(scan_total);
    }
    workgroupBarrier();
}
