// Gives the number of keys that a pass has not culled to the later passes, and to the caller.

#import radix/before

struct Params {
    // The word of `visible` that gets it.
    visible_at: u32,
}

var<storage, read_write> row_length: u32;
var<storage, read_write> visible: array<u32>;

@compute @workgroup_size(THREADS)
fn main() {
    var total = 0u;
    if CHAINED {
        total = keys_below(0u, 0u, RADIX);
    } else if dense_length() > 0u {
        total = keys_before(span_at(0u, SPAN), 0u, this_pass(), RADIX);
    }
    row_length = total;
    visible[params.visible_at] = total;
}
