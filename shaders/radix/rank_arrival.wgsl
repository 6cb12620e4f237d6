// Ranks keys in whatever order their atomics land, which is far cheaper than finding their peers.
// `settle.wgsl` checks the outcome. Where a warp's atomics land in lane order, it has nothing to repair.

#import radix/settle

const MASK_WORDS = 0u;

fn rank_digits(digits: array<u32, ITEMS>, thread: u32, lanes: u32) -> array<u32, ITEMS> {
    var ranks: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        ranks[item] = atomicAdd(&words[counter_of(digits[item], thread)], increment_of(digits[item], thread));
    }
    return ranks;
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    sort_tiles(grid, thread, 32u);
}
