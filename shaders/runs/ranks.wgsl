// Writes the rank of each sorted key, as an f64, where that key came from.

#import runs/places

struct Params {
    // Twice a rank is a sum of these times: the position of the run's first key, that of its last,
    // the run's number in its row, and the key's own position.
    first_weight: u32,
    last_weight: u32,
    run_weight: u32,
    own_weight: u32,
}

var<storage, read> indices: array<u32>;
// For each key, the runs that start up to it. For each run, the number of its first key.
var<storage, read> runs: array<u32>;
var<storage, read> starts: array<u32>;
var<storage, read_write> ranks: array<vec2<u32>>;

fn half_as_f64(twice: u32) -> vec2<u32> {
    let zeros = countLeadingZeros(twice | 1u);
    let fraction = (twice << zeros) << 1u;
    return select(vec2(fraction << 20u, ((1053u - zeros) << 20u) | (fraction >> 12u)), vec2(0u), twice == 0u);
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    for (var number = grid.workgroup.x * THREADS + thread; number < params.total; number += grid.workgroups.x * THREADS) {
        let place = place_of(number);
        let at = address_at(place);
        let row_start = number - place.x;
        let run = runs[number];
        var twice = params.first_weight * (starts[run - 1u] - row_start) + params.own_weight * place.x;
        twice += params.last_weight * (starts[run] - 1u - row_start) + params.run_weight * (run - runs[row_start]);
        ranks[address_at(vec2(indices[at], place.y))] = select(half_as_f64(twice), vec2(0u, 0x7ff80000u), is_nan(load_key(at)));
    }
}
