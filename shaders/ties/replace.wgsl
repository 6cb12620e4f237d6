// Writes the stand-in of each key.

#import common/load
#import rows/rows
#import ties/stand_in

var<storage, read> keys_in: array<Key>;
var<storage, read_write> stand_ins: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    range = noted_range();
    let total = params.rows * dense_length();
    for (var first = grid.workgroup.x * TILE; first < total; first += grid.workgroups.x * TILE) {
        let keys = load_keys(Items(first + thread, THREADS, total - 1u));
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if first + item * THREADS + thread < total {
                stand_ins[first + item * THREADS + thread] = stand_in(encode(keys[item]));
            }
        }
    }
}
