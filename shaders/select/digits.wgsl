// Radix select over a span: count one digit of the candidates, narrow the pivot, and at last place
// the keys.

const RADIX = 1u << DIGIT_BITS;
const DIGITS_PER_THREAD = RADIX / THREADS;

// `words` holds the histogram or, while placing, each thread's marks and their prefix sum.
const PREFIXES_AT = THREADS;
const SCAN_AT = max(RADIX, 2u * THREADS);
// While narrowing, the scan's words hold the count of each thread, and then of each 16 threads.
const SIXTEENS_AT = SCAN_AT + THREADS;
const CACHED_AT = SCAN_AT + SCAN_WORDS;
// Where one thread tells the others of the pivot. Metal is reported to lose such a write unless it
// is atomic, so the pivot is never a uniform value, and decides no barrier.
const FOUND_AT = CACHED_AT + 1u;
const WORDS = FOUND_AT + PIVOT_WORDS;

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

// A cheap test that spares most threads `classify_tile` when the pivot's rank is low.
fn are_all_above(pivot: Pivot) -> bool {
    var lowest = code_at(0u);
    for (var item = 0u; item < ITEMS; item++) {
        lowest = select(lowest, code_at(item), less(code_at(item), lowest));
    }
    return less(pivot.prefix | ~pivot.known, lowest);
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

// Narrow keys have too few digits to gain from setting candidates aside.
fn are_few(candidates: u32, row: Row) -> bool { return PER_WORD == 1u && candidates <= row.length >> 3u; }

// Adds the span's candidates to the histogram, through `count_candidate` if they are few.
fn count_span(span: Span, pivot: Pivot, shift: u32, thread: u32) {
    for (var first = 0u; first < span.length; first += TILE) {
        let present = load_tile(span.row.start + span.first + first, span.length - first, thread);
        if present == 0xffffu && pivot.candidates == span.row.length {
            for (var item = 0u; item < ITEMS; item++) {
                atomicAdd(&words[digit_of(code_at(item), shift)], 1u);
            }
            continue;
        }
        if PER_WORD > 1u {
            for (var item = 0u; item < ITEMS; item++) {
                if is_candidate(code_at(item), pivot) && (present & (1u << item)) != 0u {
                    atomicAdd(&words[digit_of(code_at(item), shift)], 1u);
                }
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
                atomicAdd(&words[digit_of(code_at(item), shift)], (candidates >> item) & 1u);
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

// Tells all threads the digit that holds the rank, if it is one of this thread's `count` keys.
fn look_for_rank(rank: u32, count: u32, thread: u32) {
    var before = 0u;
    for (var other = 0u; other < THREADS / 16u; other++) {
        before += select(0u, atomicLoad(&words[SIXTEENS_AT + other]), other < (thread >> 4u));
    }
    if before <= rank && rank - before < word(SIXTEENS_AT + (thread >> 4u)) {
        for (var other = 0u; other < 16u; other++) {
            before += select(0u, word(SCAN_AT + (thread & ~15u) + other), other < (thread & 15u));
        }
        if before <= rank && rank - before < count {
            var digit = thread * DIGITS_PER_THREAD;
            for (; digit + 1u < (thread + 1u) * DIGITS_PER_THREAD && before + word(digit) <= rank; digit++) {
                before += word(digit);
            }
            set_word(FOUND_AT, digit);
            set_word(FOUND_AT + 1u, before);
            set_word(FOUND_AT + 2u, word(digit));
        }
    }
}

// Threads start at different digits, to use different banks.
fn own_digit(turn: u32, thread: u32) -> u32 {
    let first = thread * DIGITS_PER_THREAD;
    return first + remainder(turn + (first >> 5u), DIGITS_PER_THREAD);
}

// Narrows an unsettled pivot by the histogram, which it leaves clear. Every thread must call this.
// It runs for settled pivots too, so it has fewer barriers than a scan would need.
fn narrowed(pivot: Pivot, shift: u32, thread: u32) -> Pivot {
    if thread < 16u {
        set_word(SIXTEENS_AT + thread, 0u);
    }
    workgroupBarrier();
    var count = 0u;
    if pivot.settled == 0u {
        for (var turn = 0u; turn < DIGITS_PER_THREAD; turn++) {
            count += word(own_digit(turn, thread));
        }
        set_word(SCAN_AT + thread, count);
        if count != 0u {
            atomicAdd(&words[SIXTEENS_AT + (thread >> 4u)], count);
        }
    }
    workgroupBarrier();
    if count != 0u {
        look_for_rank(pivot.rank, count, thread);
        for (var turn = 0u; turn < DIGITS_PER_THREAD; turn++) {
            set_word(own_digit(turn, thread), 0u);
        }
    }
    workgroupBarrier();
    var next = pivot;
    if pivot.settled == 0u {
        let below = word(FOUND_AT + 1u);
        let candidates = word(FOUND_AT + 2u);
        let rank = pivot.rank - below;
        let prefix = pivot.prefix | shifted_up(word(FOUND_AT), shift);
        next = Pivot(prefix, bits_from(shift), pivot.below + below, candidates, rank, is_settled(candidates, rank));
    }
    return next;
}

// A team's first 16 words mark its keys that are below the pivot, and its other 16 the candidates.
fn marks_of(position: u32) -> u32 { return (position >> 9u) * 32u + ((position >> 5u) & 15u); }

// How many keys below and candidates come before a position in the tile.
fn marks_before(position: u32) -> vec2<u32> {
    let at = min(marks_of(position), THREADS - 17u);
    let earlier = (1u << (position & 31u)) - 1u;
    let below = (atomicLoad(&words[PREFIXES_AT + at]) & 0xffffu) + countOneBits(atomicLoad(&words[at]) & earlier);
    let candidates = (atomicLoad(&words[PREFIXES_AT + at + 16u]) >> 16u) + countOneBits(atomicLoad(&words[at + 16u]) & earlier);
    return vec2(below, candidates);
}

// Writes the span's keys in input order. `first_before` counts the row's earlier spans.
// Threads mark their keys in a bitmap of the tile, and one scan counts the marks.
fn place_span(span: Span, pivot: Pivot, first_before: vec2<u32>, thread: u32) {
    let start = output_start(span.row);
    let lane = thread & 31u;
    var before = first_before;
    for (var first = span.first; first < span.first + span.length; first += TILE) {
        let present = load_tile(span.row.start + first, span.first + span.length - first, thread);
        if first > span.first {
            workgroupBarrier();
        }
        set_word(thread, 0u);
        workgroupBarrier();
        var kinds = 0u;
        if !TOP || !are_all_above(pivot) {
            kinds = classify_tile(present, pivot);
        }
        if TOP && before.y > pivot.rank {
            kinds &= 0xffffu;
        }
        // Lanes start at different bits, so that few meet at one word.
        for (var bits = (kinds >> lane) | ((kinds << 1u) << (31u - lane)); bits != 0u; bits &= bits - 1u) {
            let bit = (lowest_bit(bits) + lane) & 31u;
            let position = position_of(bit & 15u, thread);
            atomicOr(&words[marks_of(position) + (bit & 16u)], 1u << (position & 31u));
        }
        workgroupBarrier();
        set_word(PREFIXES_AT + thread, scan_exclusive(countOneBits(word(thread)) << (thread & 16u), thread));
        workgroupBarrier();
        if TOP {
            // Winners are few, so they are visited by bit and read again.
            for (var bits = kinds; bits != 0u; bits &= bits - 1u) {
                let bit = lowest_bit(bits);
                let position = position_of(bit & 15u, thread);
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
