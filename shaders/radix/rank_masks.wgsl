// Exact ranking without subgroups: the threads of a team find their peers, those with the same
// digit, through a mask in workgroup memory.

const MASK_WORDS = THREADS / 32u * RADIX;

fn lane_count() -> u32 { return 32u; }

fn rank_exactly(thread: u32, turns: u32) {
    for (var at = thread; at < MASK_WORDS; at += THREADS) {
        set_word(MASKS_AT + at, 0u);
    }
    workgroupBarrier();
    let bit = 1u << (thread % 32u);
    for (var item = 0u; item < ITEMS; item++) {
        let mask = MASKS_AT + thread / 32u * RADIX + digits[item];
        let counter = counter_of(digits[item], thread);
        atomicOr(&words[mask], bit);
        workgroupBarrier();
        ranks[item] = word(counter) + countOneBits(word(mask) & (bit - 1u)) * counter_unit(thread);
        workgroupBarrier();
        atomicAnd(&words[mask], ~bit);
        atomicAdd(&words[counter], counter_unit(thread));
    }
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    scatter_tiles(place, thread, 1u);
}
