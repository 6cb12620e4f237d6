// Marks the first of each run of sorted keys that tie.

#import runs/places

struct Params {
    // Whether to keep the marks that are there.
    adds: u32,
}

var<storage, read_write> marks: array<u32>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var number = grid.workgroup.x * THREADS + thread; number < params.total; number += grid.workgroups.x * THREADS) {
        let place = place_of(number);
        let at = address_at(place);
        let starts = place.x == 0u || !same(encode(load_key(at)), encode(load_key(at - params.inner)));
        if starts || params.adds == 0u {
            marks[number] = u32(starts);
        }
    }
}
