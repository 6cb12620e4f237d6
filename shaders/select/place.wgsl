// Places the keys of rows whose pivots `search.wgsl` has found.

#import select/marks
#import select/tallies

// Being read-only, it may decide whether a barrier is reached.
var<storage, read> state: array<u32>;

const SCAN_AT = 2u * THREADS;
const WORDS = SCAN_AT + SCAN_WORDS;

fn tally_of(id: u32) -> vec2<u32> {
    return vec2(state[params.tallies_at + 2u * id], state[params.tallies_at + 2u * id + 1u]);
}

// The thread's share of their sum. All threads take as many turns, or FXC rejects the next barrier.
fn tallies_between(first: u32, end: u32, thread: u32) -> vec2<u32> {
    var counts = vec2(0u);
    for (var id = first; id < end; id += THREADS) {
        if id + thread < end {
            counts += tally_of(id + thread);
        }
    }
    return counts;
}

fn last_pivot(row_number: u32) -> Pivot {
    var fields: array<u32, PIVOT_WORDS>;
    for (var field = 0u; field < PIVOT_WORDS; field++) {
        fields[field] = state[(row_number + 1u) * params.search_words - PIVOT_WORDS + field];
    }
    return pivot_of(fields);
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let spans = span_count(params.span);
    for (var id = grid.workgroup.x; id < spans; id += grid.workgroups.x) {
        // When few keys are kept, most spans hold none of them, and need not be read.
        if !TOP || any(tally_of(id) != vec2(0u)) {
            let span = span_at(id, params.span);
            let counts = tallies_between(id - span.index, id, thread);
            place_span(span, last_pivot(span.row_number), sums_of(counts, thread), thread);
        }
    }
}
