// Copies the caller's count to scratch, where kernels can read it as a uniform value.

#import common/grid

struct Params {
    capacity: u32,
    // The word of `count` that holds it.
    count_at: u32,
}

var<storage, read> count: array<u32>;
var<storage, read_write> row_length: u32;

@compute @workgroup_size(THREADS)
fn main() {
    row_length = min(count[params.count_at], params.capacity);
}
