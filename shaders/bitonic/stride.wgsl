// One stride too long for a tile, in place.

#import bitonic/network
#import rows/rows

struct Params {
    stride: u32,
    // Whether this stride opens its phase.
    mirrors: u32,
}

var<storage, read_write> keys: array<Key>;
var<storage, read_write> indices: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let stride = params.stride;
    let spans = span_count(TILE);
    for (var id = grid.workgroup.x; id < spans; id += grid.workgroups.x) {
        let span = span_at(id, TILE);
        if (span.first & stride) != 0u {
            continue;
        }
        for (var low = span.first + thread; low < span.first + span.length; low += THREADS) {
            let high = partner_of(low, stride, params.mirrors != 0u);
            if high < span.row.length {
                let at = vec2(low, high) + span.row.start;
                let low_key = keys[at.x];
                let high_key = keys[at.y];
                let pair = vec2(indices[at.x], indices[at.y]);
                if out_of_order(low_key, pair.x, high_key, pair.y) {
                    keys[at.x] = high_key;
                    keys[at.y] = low_key;
                    indices[at.x] = pair.y;
                    indices[at.y] = pair.x;
                }
            }
        }
    }
}
