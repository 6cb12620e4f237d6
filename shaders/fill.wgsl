// Writes 0 and each next multiple of `params.increment`.

#import common/grid

struct Params {
    words: u32,
    increment: u32,
}

var<storage, read_write> filled: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var at = grid.workgroup.x * THREADS + thread; at < params.words; at += grid.workgroups.x * THREADS) {
        filled[at] = at * params.increment;
    }
}
