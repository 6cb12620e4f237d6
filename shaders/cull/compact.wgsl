// Moves the visible keys of each tile, in their order, to the place that `sum.wgsl` found.
//
// Neighbouring threads load and store neighbouring keys, but each ranks a run of its own. So the
// marks, and then the positions of the visible keys, pass through workgroup memory.

#import cull/marks

struct Params {
    // Without values to read, a key's payload is its position.
    reads_payload: u32,
    writes_payload: u32,
}

var<storage, read> starts: array<u32>;
var<storage, read> payload_in: array<u32>;
var<storage, read_write> keys_out: array<u32>;
var<storage, read_write> payload_out: array<u32>;

var<workgroup> tile: array<u32, TILE>;

const SCAN_AT = 0u;
const WORDS = SCAN_WORDS;

// Leaves in `tile` the positions of the span's visible keys, and in `scan_total` their number.
fn list_visible(span: Span, thread: u32) {
    let own = min(thread, THREADS - 1u);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        tile[item * THREADS + own] = in_sight(span, item * THREADS + own);
    }
    workgroupBarrier();
    var seen = 0u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        seen |= tile[own * ITEMS + item] << item;
    }
    // The scan's barriers also keep the stores below from the loads above.
    var place = scan_exclusive(countOneBits(seen), thread);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if (seen & (1u << item)) != 0u {
            tile[place] = span.first + own * ITEMS + item;
            place++;
        }
    }
    workgroupBarrier();
}

fn move_listed(start: u32, count: u32, thread: u32) {
    var keys: array<u32, ITEMS>;
    var payload: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        payload[item] = tile[min(item * THREADS + thread, count - 1u)];
        keys[item] = keys_in[payload[item]];
    }
    if params.reads_payload != 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            payload[item] = payload_in[payload[item]];
        }
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let at = item * THREADS + thread;
        if at < count {
            keys_out[start + at] = keys[item];
            if params.writes_payload != 0u {
                payload_out[start + at] = payload[item];
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var id = grid.workgroup.x; id < span_count(TILE); id += grid.workgroups.x) {
        let start = starts[id];
        list_visible(span_at(id, TILE), thread);
        if scan_total > 0u {
            move_listed(start, scan_total, thread);
        }
        workgroupBarrier();
    }
}
