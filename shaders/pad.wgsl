// Fills the end of each row of `params.kept` results that had fewer keys than that.

#import common/key
#import rows/offsets

struct Params {
    pad_low: u32,
    pad_high: u32,
}

var<storage, read_write> offsets: array<u32>;
var<storage, read_write> keys_out: array<Key>;
var<storage, read_write> indices_out: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var at = grid.workgroup.x * THREADS + thread; at < params.rows * params.kept; at += grid.workgroups.x * THREADS) {
        if at % params.kept >= unbinned_row(at / params.kept).length {
            keys_out[at] = key_of(params.pad_low, params.pad_high);
            indices_out[at] = ALL;
        }
    }
}
