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

// The codes that the first steps of any search meet. Node n leads to 2n, or past its key to 2n + 1.
// Lanes that part ways each cost a load from a buffer, but share one from here.
var<workgroup> tree: array<Key, TILE>;

fn node_code(node: u32) -> Key {
    var place = 0u;
    var size = dense_length();
    for (var level = bit_width(node >> 1u); level > 0u; level--) {
        place += ((node >> (level - 1u)) & 1u) * (size - (size >> 1u));
        size >>= 1u;
    }
    return encode(load_key(min(place + (size >> 1u), max(dense_length(), 1u) - 1u)));
}

fn goes_before(code: Key, needle: Key) -> u32 { return u32(less(code, needle) | ((params.right != 0u) & same(code, needle))); }

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var node = thread; node < TILE; node += THREADS) {
        tree[node] = node_code(node);
    }
    workgroupBarrier();
    for (var at = grid.workgroup.x * THREADS + thread; at < params.needle_count; at += grid.workgroups.x * THREADS) {
        let needle = encode(key_in_word(needles[quotient(at, PER_WORD)], remainder(at, PER_WORD)));
        var place = 0u;
        // The sizes are the same for every needle, so the lanes stay together.
        var size = dense_length();
        for (var node = 1u; node < TILE; size >>= 1u) {
            let passes = goes_before(tree[node], needle);
            place += passes * (size - (size >> 1u));
            node = 2u * node + passes;
        }
        for (; size > 0u; size >>= 1u) {
            place += goes_before(encode(load_key(place + (size >> 1u))), needle) * (size - (size >> 1u));
        }
        places[at] = place;
    }
}
