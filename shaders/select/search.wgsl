// Finds pivots with many workgroups a row. Round d, for each digit, narrows the pivot by the
// histogram of round d - 1 and counts digit d. The last round tallies each span for `place.wgsl`,
// or answers searches by fraction.

#import select/digits
#import select/fractions
#import select/tallies

struct Params {
    round: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read_write> state: array<atomic<u32>>;

fn count_candidate(code: Key, pivot: Pivot, shift: u32) {
    atomicAdd(&words[digit_of(code, shift)], 1u);
}

fn entry(at: u32) -> u32 { return atomicLoad(&state[at]); }

fn histogram_at(search: u32, digit: u32) -> u32 { return search + PIVOT_WORDS + digit * (RADIX + PIVOT_WORDS); }

fn store_pivot(at: u32, pivot: Pivot) {
    var fields = array(
        low_word(pivot.prefix), high_word(pivot.prefix), low_word(pivot.known), high_word(pivot.known),
        pivot.below, pivot.candidates, pivot.rank, pivot.settled,
    );
    for (var field = 0u; field < PIVOT_WORDS; field++) {
        atomicStore(&state[at + field], fields[field]);
    }
}

// The pivot as it was after `digits` digits. Every thread must call this.
fn earlier_pivot(span: Span, search: u32, which: u32, digits: u32, thread: u32) -> Pivot {
    if thread < PIVOT_WORDS {
        set_word(FOUND_AT + thread, entry(histogram_at(search, digits) - PIVOT_WORDS + thread));
    }
    workgroupBarrier();
    var fields: array<u32, PIVOT_WORDS>;
    for (var field = 0u; field < PIVOT_WORDS; field++) {
        fields[field] = word(FOUND_AT + field);
    }
    var pivot = pivot_of(fields);
    if digits == 0u {
        if params.by_fraction != 0u {
            pivot = Pivot(Key(), Key(), 0u, span.row.length, rank_of(which, fields[0]), 0u);
        } else {
            pivot = first_pivot(span.row.length);
        }
    }
    return pivot;
}

fn current_pivot(span: Span, search: u32, which: u32, thread: u32) -> Pivot {
    var pivot = earlier_pivot(span, search, which, max(params.round, 1u) - 1u, thread);
    if params.round > 0u {
        let histogram = histogram_at(search, params.round - 1u);
        if pivot.settled == 0u {
            for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
                set_word(own * THREADS + thread, entry(histogram + own * THREADS + thread));
            }
        }
        pivot = narrowed(pivot, shift_of(params.round - 1u), thread);
        if span.index == 0u && thread == 0u {
            store_pivot(histogram + RADIX, pivot);
        }
    }
    return pivot;
}

// How many of the span's keys are below the pivot, and how many are candidates.
fn tally_span(span: Span, pivot: Pivot, thread: u32) -> vec2<u32> {
    var counts = vec2(0u);
    for (var first = 0u; first < span.length; first += TILE) {
        let present = load_tile(span.row.start + span.first + first, span.length - first, thread);
        if !are_all_above(pivot) {
            counts += countOneBits(unpacked(classify_tile(present, pivot)));
        }
    }
    return sums_of(counts, thread);
}

// In the first round a row's searches would all count the same, so the first counts for them all.
fn served_searches() -> u32 { return select(1u, params.searches, params.round == 0u); }

fn count_round(span: Span, search: u32, pivot: Pivot, thread: u32) {
    clear_histogram(thread);
    workgroupBarrier();
    if pivot.settled == 0u {
        count_span(span, pivot, shift_of(params.round), thread);
    }
    workgroupBarrier();
    for (var digit = thread; digit < RADIX; digit += THREADS) {
        let count = word(digit);
        if count != 0u {
            for (var served = 0u; served < served_searches(); served++) {
                atomicAdd(&state[histogram_at(search + served * params.search_words, params.round) + digit], count);
            }
        }
    }
}

fn count_numbers(span: Span, search: u32, thread: u32) {
    var numbers = span.length;
    if FLOAT {
        let nan = Pivot(nan_code(), bits_from(0u), 0u, 0u, 0u, 0u);
        numbers = tally_span(span, nan, thread).x;
    }
    if thread < params.searches {
        atomicAdd(&state[search + thread * params.search_words], numbers);
    }
}

fn run_round(id: u32, which: u32, thread: u32) {
    let span = span_at(id, params.span);
    let number = span.row_number * params.searches + which;
    let search = number * params.search_words;
    let pivot = current_pivot(span, search, which, thread);
    if params.round < params.digits {
        count_round(span, search, pivot, thread);
        if params.by_fraction != 0u && params.round == 0u {
            count_numbers(span, search, thread);
        }
    } else if params.by_fraction == 0u {
        let tally = tally_span(span, pivot, thread);
        if thread < 2u {
            atomicStore(&state[params.tallies_at + 2u * id + thread], select(tally.x, tally.y, thread == 1u));
        }
    } else if span.index == 0u && thread == 0u {
        write_answer(number, entry(search), pivot.prefix);
    }
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let works = span_count(params.span) * params.searches;
    for (var work = grid.workgroup.x; work < works; work += grid.workgroups.x) {
        if work % params.searches == 0u || params.round > 0u {
            run_round(work / params.searches, work % params.searches, thread);
        }
        workgroupBarrier();
    }
}
