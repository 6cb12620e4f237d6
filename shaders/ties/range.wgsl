// Notes what `range_of` in `stand_in.wgsl` takes. Least values are inverted, so that all start at 0.

#import common/load
#import rows/rows
#import ties/stand_in

var<storage, read> keys_in: array<Key>;
var<storage, read_write> new_notes: array<atomic<u32>>;

var<workgroup> extremes: array<atomic<u32>, 3>;
// The bits that some low word has set, and that some has clear.
var<workgroup> low_bits: array<atomic<u32>, 2>;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let total = params.rows * dense_length();
    var own_extremes = vec3(0u);
    var own_bits = vec2(0u);
    for (var first = grid.workgroup.x * TILE; first < total; first += grid.workgroups.x * TILE) {
        let keys = load_keys(Items(first + thread, THREADS, total - 1u));
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let code = encode(keys[item]);
            let counted = select(ALL, 0u, is_nan(keys[item]));
            // Zero itself bounds no gap.
            let gap = distance_from_zero(high_word(code)) - 1u;
            own_extremes = max(own_extremes, vec3(high_word(code), ~high_word(code), ~gap) & vec3(counted));
            own_bits |= vec2(low_word(code), ~low_word(code)) & vec2(counted);
        }
    }
    for (var at = 0u; at < 3u; at++) {
        atomicMax(&extremes[at], own_extremes[at]);
    }
    atomicOr(&low_bits[0], own_bits.x);
    atomicOr(&low_bits[1], own_bits.y);
    workgroupBarrier();
    if thread < 3u {
        atomicMax(&new_notes[RANGE_AT + thread], atomicLoad(&extremes[thread]));
    }
    if thread < 2u {
        atomicOr(&new_notes[RANGE_AT + 3u + thread], atomicLoad(&low_bits[thread]));
    }
}
