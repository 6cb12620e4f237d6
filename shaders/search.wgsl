// Counts the keys of one sorted row that go before each needle.

#import common/load
#import rows/rows

struct Params {
    needle_count: u32,
    // Whether a key that ties with a needle goes before it.
    right: u32,
}

var<storage, read_write> keys_in: array<Key>;
var<storage, read_write> needles: array<Key>;
var<storage, read_write> places: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var at = grid.workgroup.x * THREADS + thread; at < params.needle_count; at += grid.workgroups.x * THREADS) {
        let needle = encode(key_in_word(needles[quotient(at, PER_WORD)], remainder(at, PER_WORD)));
        var place = 0u;
        // The sizes are the same for every needle, so the lanes stay together.
        for (var size = dense_length(); size > 0u; size >>= 1u) {
            let code = encode(load_key(place + (size >> 1u)));
            if less(code, needle) | ((params.right != 0u) & same(code, needle)) {
                place += size - (size >> 1u);
            }
        }
        places[at] = place;
    }
}
