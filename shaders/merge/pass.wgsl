// Merges neighbouring sorted runs of `params.run` keys within each row. A workgroup makes one tile
// of the output.

#import common/pairs
#import merge/runs
#import rows/rows

struct Params {
    // The length of the sorted runs that are merged.
    run: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> payload_in: array<u32>;

// How many keys the left run gives before the tile's start, and before its end.
var<workgroup> splits: array<atomic<u32>, 2>;

// Each half of the workgroup finds one split, testing as many places at once as it has threads.
fn find_splits(left: u32, left_length: u32, right_length: u32, diagonals: vec2<u32>, thread: u32) {
    const SEARCHERS = THREADS / 2u;
    let side = quotient(thread, SEARCHERS);
    let diagonal = select(diagonals.x, diagonals.y, side == 1u);
    let limit = min(diagonal, left_length);
    var split = max(diagonal, right_length) - right_length;
    atomicStore(&splits[side], split);
    for (var unknown = left_length; unknown > 0u;) {
        let stride = quotient(unknown + SEARCHERS - 1u, SEARCHERS);
        let taken = split + (remainder(thread, SEARCHERS) + 1u) * stride;
        var reached = 0u;
        if taken <= limit {
            let last_left = encode(load_key(left + taken - 1u));
            let next_right = encode(load_key(left + left_length + diagonal - taken));
            reached = select(taken, 0u, less(next_right, last_left));
        }
        workgroupBarrier();
        atomicMax(&splits[side], reached);
        workgroupBarrier();
        split = atomicLoad(&splits[side]);
        unknown = stride - 1u;
    }
}

fn merge_tile(span: Span, thread: u32) {
    let diagonal = span.first % (2u * params.run);
    let pair = span.first - diagonal;
    let left_length = min(params.run, span.row.length - pair);
    let right_length = min(params.run, span.row.length - pair - left_length);
    let start = span.row.start + pair;
    find_splits(start, left_length, right_length, vec2(diagonal, diagonal + span.length), thread);

    // Cells below `middle` come from the left run, the others from the right one.
    let split = atomicLoad(&splits[0]);
    let middle = min(atomicLoad(&splits[1]) - split, span.length);
    let left = start + split;
    let right = start + left_length + diagonal - split - middle;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let cell = min(item * THREADS + thread, span.length - 1u);
        codes[item] = load_key(cell + select(right, left, cell < middle));
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        cells[item * THREADS + thread] = encode(codes[item]);
    }
    workgroupBarrier();
    merge_runs(0u, middle, span.length, min(thread * ITEMS, span.length));
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        put_word(thread * ITEMS + item, sources[item] + select(right, left, sources[item] < middle));
    }
    workgroupBarrier();

    // Neighbouring threads read from two rising streams, so these loads are nearly coalesced.
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let source = take_word(min(item * THREADS + thread, span.length - 1u));
        if params.writes_keys != 0u {
            codes[item] = load_key(source);
        }
        if params.writes_payload != 0u {
            sources[item] = payload_in[source];
        }
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let position = item * THREADS + thread;
        if position < span.length {
            if params.writes_keys != 0u {
                keys_out[span.row.start + span.first + position] = codes[item];
            }
            if params.writes_payload != 0u {
                payload_out[span.row.start + span.first + position] = sources[item];
            }
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let spans = span_count(TILE);
    for (var id = grid.workgroup.x; id < spans; id += grid.workgroups.x) {
        merge_tile(span_at(id, TILE), thread);
    }
}
