// Merges all of a row's sorted runs of `params.run` keys at once. A key's place is the sum, over
// the runs, of the keys that precede it. That is far more work than merging in pairs, but with a
// thread for each search a small input is done in one short step. A workgroup places `params.span`
// keys, few enough that it has those threads.

#import common/pairs
#import rows/rows

struct Params {
    // The length of the sorted runs that are merged.
    run: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> payload_in: array<u32>;

var<workgroup> places: array<atomic<u32>, THREADS>;

// How many keys of the run at `first` precede the key at `position`. 0 for a run past the row's end.
fn keys_before(row: Row, first: u32, position: u32, code: Key) -> u32 {
    var low = first;
    var high = min(first + params.run, row.length);
    while low < high {
        let middle = (low + high) >> 1u;
        let other = encode(load_key(row.start + middle));
        let precedes = less(other, code) | (same(other, code) & (middle < position));
        low = select(low, middle + 1u, precedes);
        high = select(middle, high, precedes);
    }
    return low - first;
}

fn place_keys(span: Span, thread: u32) {
    let own = thread % params.span;
    let position = span.first + min(own, span.length - 1u);
    let key = load_key(span.row.start + position);
    var payload = 0u;
    if params.writes_payload != 0u {
        payload = payload_in[span.row.start + position];
    }
    atomicAdd(&places[own], keys_before(span.row, thread / params.span * params.run, position, encode(key)));
    workgroupBarrier();
    let at = span.row.start + atomicExchange(&places[thread], 0u);
    if thread < span.length {
        if params.writes_keys != 0u {
            keys_out[at] = key;
        }
        if params.writes_payload != 0u {
            payload_out[at] = payload;
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let spans = span_count(params.span);
    for (var id = grid.workgroup.x; id < spans; id += grid.workgroups.x) {
        place_keys(span_at(id, params.span), thread);
    }
}
