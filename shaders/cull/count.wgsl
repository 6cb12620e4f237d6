// Counts the visible keys of each tile.

#import cull/marks

var<storage, read_write> counts: array<u32>;

const SCAN_AT = 0u;
const WORDS = SCAN_WORDS;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var id = grid.workgroup.x; id < span_count(TILE); id += grid.workgroups.x) {
        let span = span_at(id, TILE);
        var count = 0u;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            count += in_sight(span, item * THREADS + thread);
        }
        _ = scan_exclusive(count, thread);
        if thread == 0u {
            counts[id] = scan_total;
        }
        workgroupBarrier();
    }
}
