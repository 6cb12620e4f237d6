// Selects with one workgroup a row, in one dispatch and with no scratch. Once the candidates fit
// in workgroup memory, later digits are counted there; until then the row is read again.

#import select/digits
#import select/marks

const CACHE = 5u * THREADS / KEY_WORDS;

var<workgroup> cache: array<Key, CACHE>;

fn count_candidate(code: Key, pivot: Pivot, shift: u32) {
    atomicAdd(&words[digit_of(code, shift)], 1u);
    if pivot.candidates <= CACHE {
        cache[min(atomicAdd(&words[CACHED_AT], 1u), CACHE - 1u)] = code;
    }
}

fn select_row(span: Span, thread: u32) {
    var pivot = first_pivot(span.length);
    var cached = 0u;
    set_word(CACHED_AT, 0u);
    for (var digit = 0u; digit < params.digits; digit++) {
        let shift = shift_of(digit);
        if pivot.settled == 0u {
            clear_histogram(thread);
        }
        workgroupBarrier();
        if pivot.settled == 0u && cached == 0u {
            count_span(span, pivot, shift, thread);
            cached = select(0u, pivot.candidates, pivot.candidates <= CACHE && are_few(pivot.candidates, span.row));
        } else if pivot.settled == 0u {
            for (var at = thread; at < cached; at += THREADS) {
                atomicAdd(&words[digit_of(cache[at], shift)], u32(is_candidate(cache[at], pivot)));
            }
        }
        pivot = narrowed(pivot, shift, thread);
    }
    place_span(span, pivot, vec2(0u), thread);
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let spans = span_count(params.span);
    for (var id = grid.workgroup.x; id < spans; id += grid.workgroups.x) {
        select_row(span_at(id, params.span), thread);
    }
}
