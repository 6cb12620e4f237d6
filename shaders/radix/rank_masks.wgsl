// Exact ranking without subgroups: the threads of a warp find their peers, those with the same
// digit, through a mask in workgroup memory.

#import common/scan
#import radix/digits

const MASK_WORDS = THREADS / 32u * RADIX;

fn rank_digits(digits: array<u32, ITEMS>, thread: u32, lanes: u32) -> array<u32, ITEMS> {
    var ranks: array<u32, ITEMS>;
    let bit = 1u << (thread & 31u);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let mask = COUNTER_WORDS + (thread >> 5u) * RADIX + column_of(digits[item], thread);
        let counter = counter_of(digits[item], thread);
        atomicOr(&words[mask], select(bit, 0u, is_culled(digits[item])));
        workgroupBarrier();
        let peers_before = countOneBits(atomicLoad(&words[mask]) & (bit - 1u));
        ranks[item] = (atomicLoad(&words[counter]) + peers_before * counter_unit(thread)) & (0xffffu * counter_unit(thread));
        workgroupBarrier();
        atomicAnd(&words[mask], ~bit);
        atomicAdd(&words[counter], increment_of(digits[item], thread));
    }
    return ranks;
}

// These ranks are stable as they are.
fn settle_tags(thread: u32) {}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    sort_tiles(grid, thread, 32u);
}
