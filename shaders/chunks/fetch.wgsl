// Once the chosen chunks are single keys, writes those and their indices. Places that a short row
// cannot fill are left to be padded.

#import chunks/chosen
#import common/load

var<storage, read_write> keys_in: array<Key>;
var<storage, read_write> keys_out: array<Key>;
var<storage, read_write> indices_out: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var at = grid.workgroup.x * THREADS + thread; at < params.rows * params.kept; at += grid.workgroups.x * THREADS) {
        let row = dense_row(at / params.kept);
        let position = chosen_chunk(row.index, at - row.index * params.kept);
        if position < row.length {
            keys_out[at] = load_key(row.start + position);
            indices_out[at] = position;
        }
    }
}
