// Selects with many workgroups a row. Step d, for each digit, narrows the pivot by the histogram of
// step d - 1 and counts digit d. The next step tallies each span, and the last places the keys.
// Quantiles run `params.searches` searches on every row, and end with the pivots.
//
// For each search the zeroed table holds the count of numbers, and for each digit a histogram and
// the pivot that it gave. The spans' tallies follow at `params.tallies_at`. The last step binds
// the table as `notes`.

@group(0) @binding(5) var<storage, read_write> table: array<atomic<u32>>;

fn count_candidate(code: Key, pivot: Pivot, shift: u32) {
    atomicAdd(&words[digit_of(code, shift)], 1u);
}

fn entry(at: u32) -> u32 { return atomicLoad(&table[at]); }

fn histogram_at(search: u32, digit: u32) -> u32 { return search + PIVOT_WORDS + digit * (RADIX + PIVOT_WORDS); }

fn store_pivot(at: u32, pivot: Pivot) {
    var fields = array(
        low_word(pivot.prefix), high_word(pivot.prefix), low_word(pivot.known), high_word(pivot.known),
        pivot.below, pivot.candidates, pivot.rank, pivot.settled,
    );
    for (var field = 0u; field < PIVOT_WORDS; field++) {
        atomicStore(&table[at + field], fields[field]);
    }
}

fn pivot_of(fields: array<u32, PIVOT_WORDS>) -> Pivot {
    return Pivot(key_of(fields[0], fields[1]), key_of(fields[2], fields[3]), fields[4], fields[5], fields[6], fields[7]);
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
    if digits == 0u && params.mode == SELECT_QUANTILES {
        pivot = Pivot(Key(), Key(), 0u, span.row.length, quantile_rank(which, fields[0]), 0u);
    } else if digits == 0u {
        pivot = first_pivot(span.row.length);
    }
    return pivot;
}

fn current_pivot(span: Span, search: u32, which: u32, thread: u32) -> Pivot {
    var pivot = earlier_pivot(span, search, which, max(params.step, 1u) - 1u, thread);
    if params.step > 0u {
        let histogram = histogram_at(search, params.step - 1u);
        if pivot.settled == 0u {
            for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
                set_word(own * THREADS + thread, entry(histogram + own * THREADS + thread));
            }
        }
        pivot = narrowed(pivot, shift_of(params.step - 1u), thread);
        if span.index == 0u && thread == 0u {
            store_pivot(histogram + RADIX, pivot);
        }
    }
    return pivot;
}

fn sums_of(counts: vec2<u32>, thread: u32) -> vec2<u32> {
    _ = scan_exclusive(counts.x, thread);
    let first = scan_total;
    workgroupBarrier();
    _ = scan_exclusive(counts.y, thread);
    workgroupBarrier();
    return vec2(first, scan_total);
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

fn count_step(span: Span, search: u32, pivot: Pivot, thread: u32) {
    clear_histogram(thread);
    if pivot.settled == 0u {
        count_span(span, pivot, shift_of(params.step), thread);
    }
    workgroupBarrier();
    for (var digit = thread; digit < RADIX; digit += THREADS) {
        if word(digit) != 0u {
            atomicAdd(&table[histogram_at(search, params.step) + digit], word(digit));
        }
    }
}

fn count_numbers(span: Span, search: u32, thread: u32) {
    var numbers = span.length;
    if FLOAT {
        let nan = Pivot(nan_code(), bits_from(0u), 0u, 0u, 0u, 0u);
        numbers = tally_span(span, nan, thread).x;
    }
    atomicAdd(&table[search], select(0u, numbers, thread == 0u));
}

fn tally_of(id: u32) -> vec2<u32> {
    return vec2(notes[params.tallies_at + 2u * id], notes[params.tallies_at + 2u * id + 1u]);
}

fn place_step(span: Span, id: u32, search: u32, thread: u32) {
    // Most spans hold no winner of a small top-k, and need not be read.
    if !TOP || any(tally_of(id) != vec2(0u)) {
        var counts = vec2(0u);
        for (var earlier = id - span.index + thread; earlier < id; earlier += THREADS) {
            counts += tally_of(earlier);
        }
        var fields: array<u32, PIVOT_WORDS>;
        for (var field = 0u; field < PIVOT_WORDS; field++) {
            fields[field] = notes[histogram_at(search, params.digits) - PIVOT_WORDS + field];
        }
        place_span(span, pivot_of(fields), sums_of(counts, thread), thread);
    }
}

fn run_step(id: u32, which: u32, thread: u32) {
    let span = span_at(id, params.span);
    let number = span.row_number * params.searches + which;
    let search = number * histogram_at(0u, params.digits);
    if PLACING {
        place_step(span, id, search, thread);
        return;
    }
    let pivot = current_pivot(span, search, which, thread);
    if params.step < params.digits {
        count_step(span, search, pivot, thread);
        if params.mode == SELECT_QUANTILES && params.step == 0u {
            count_numbers(span, search, thread);
        }
    } else if params.mode != SELECT_QUANTILES {
        let tally = tally_span(span, pivot, thread);
        if thread < 2u {
            atomicStore(&table[params.tallies_at + 2u * id + thread], select(tally.x, tally.y, thread == 1u));
        }
    } else if span.index == 0u && thread == 0u {
        write_answer(number, entry(search), pivot.prefix);
    }
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let works = span_count(params.span) * params.searches;
    for (var work = place.workgroup.x; work < works; work += place.workgroups.x) {
        run_step(work / params.searches, work % params.searches, thread);
        workgroupBarrier();
    }
}
