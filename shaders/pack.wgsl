// Puts some bits of a column's codes into a word for each row, which other columns may share.

#import common/load
#import rows/rows

struct Params {
    // Whether `addresses` says which row each word is for.
    indirect: u32,
    // The bits of the word that earlier steps have filled.
    filled: u32,
    // A key gives `code >> shift & taken`.
    shift: u32,
    taken: u32,
    // Where those bits go.
    place: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> addresses: array<u32>;
var<storage, read_write> packed: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var at = grid.workgroup.x * THREADS + thread; at < dense_length(); at += grid.workgroups.x * THREADS) {
        var row = at;
        if params.indirect != 0u {
            row = addresses[at];
        }
        var bits = (shifted_down(encode(load_key(row)), params.shift) & params.taken) << params.place;
        if params.filled != 0u {
            bits |= packed[at];
        }
        packed[at] = bits;
    }
}
