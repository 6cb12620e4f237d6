// Counts one digit of a span's candidates, and narrows the pivot by that histogram. The kernel
// declares `count_candidate`.

#import common/scan
#import select/tile

override DIGIT_BITS: u32;

struct Params {
    // The lowest bit that a code can have set.
    low_bit: u32,
    digits: u32,
}

const RADIX = 1u << DIGIT_BITS;
const DIGITS_PER_THREAD = RADIX / THREADS;

// `words` starts with the histogram.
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
    return u32(max(i32(32u * KEY_WORDS) - i32((digit + 1u) * DIGIT_BITS), i32(params.low_bit)));
}

fn digit_of(code: Key, shift: u32) -> u32 { return shifted_down(code, shift) & (RADIX - 1u); }

fn clear_histogram(thread: u32) {
    for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
        atomicStore(&words[own * THREADS + min(thread, THREADS - 1u)], 0u);
    }
}

// Narrow keys have too few digits to gain from setting candidates aside.
fn are_few(candidates: u32, row: Row) -> bool { return PER_WORD == 1u && candidates <= row.length >> 3u; }

// Adds the span's candidates to the histogram, through `count_candidate` if they are few.
fn count_span(span: Span, pivot: Pivot, shift: u32, thread: u32) {
    for (var first = 0u; first < span.length; first += TILE) {
        let present = load_tile(span.row.start + span.first + first, span.length - first, thread);
        if present == (1u << ITEMS) - 1u && pivot.candidates == span.row.length {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                atomicAdd(&words[digit_of(code_at(item), shift)], 1u);
            }
            continue;
        }
        if PER_WORD > 1u {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                if is_candidate(code_at(item), pivot) && (present & (1u << item)) != 0u {
                    atomicAdd(&words[digit_of(code_at(item), shift)], 1u);
                }
            }
            continue;
        }
        var candidates = 0u;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            candidates |= select(0u, 1u << item, is_candidate(code_at(item), pivot));
        }
        candidates &= present;
        if !are_few(pivot.candidates, span.row) {
            @unroll for (var item = 0u; item < ITEMS; item++) {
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

// Narrows an unsettled pivot by the histogram. Every thread must call this. It runs for settled
// pivots too, so it has fewer barriers than a scan would need.
fn narrowed(pivot: Pivot, shift: u32, thread: u32) -> Pivot {
    let own = min(thread, THREADS - 1u);
    if thread < 16u {
        set_word(SIXTEENS_AT + thread, 0u);
    }
    workgroupBarrier();
    var count = 0u;
    if pivot.settled == 0u {
        for (var turn = 0u; turn < DIGITS_PER_THREAD; turn++) {
            // Threads start at different digits, to use different banks.
            count += word(own * DIGITS_PER_THREAD + remainder(turn + ((own * DIGITS_PER_THREAD) >> 5u), DIGITS_PER_THREAD));
        }
        atomicStore(&words[SCAN_AT + own], count);
        if count != 0u {
            atomicAdd(&words[SIXTEENS_AT + (own >> 4u)], count);
        }
    }
    workgroupBarrier();
    if count != 0u {
        look_for_rank(pivot.rank, count, thread);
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
