// Ranks keys in whatever order their atomics land, which is far cheaper than finding their peers.
// That order is never trusted. The ranks are stable exactly if the tags rise through the tile, and
// until they do, neighbours swap. Where a warp's atomics land in lane order, nothing has to.

const MASK_WORDS = 0u;

fn rank_digits(digits: Words, thread: u32, lanes: u32) -> Words {
    var ranks: Words;
    for (var item = 0u; item < ITEMS; item++) {
        ranks[item] = atomicAdd(&words[counter_of(digits[item], thread) % COUNTER_WORDS], counter_unit(thread));
    }
    return ranks;
}

fn tags_rise(thread: u32) -> bool {
    var previous = word(max(thread * ITEMS, 1u) - 1u);
    var rising = true;
    for (var item = 0u; item < ITEMS; item++) {
        let tag = atomicLoad(&words[thread % THREADS * ITEMS + item]);
        rising &= previous <= tag;
        previous = tag;
    }
    // No word is left for the verdict, so it borrows the top bit of the first tag.
    const FAILED = 1u << 31u;
    if !rising {
        atomicOr(&words[0], FAILED);
    }
    workgroupBarrier();
    if thread == 0u {
        bases[0] = atomicAnd(&words[0], ~FAILED) & FAILED;
    }
    return workgroupUniformLoad(&bases[0]) == 0u;
}

// Only one team's keys with one digit can be out of order, so 32 * ITEMS steps sort any tile.
fn settle_tags(thread: u32) {
    for (var rounds = 16u * ITEMS; rounds > 0u && !tags_rise(thread); rounds--) {
        for (var parity = 0u; parity < 2u; parity++) {
            for (var at = 2u * thread + parity; at + 1u < TILE; at += 2u * THREADS) {
                let pair = vec2(word(at), word(at + 1u));
                set_word(at, min(pair.x, pair.y));
                set_word(at + 1u, max(pair.x, pair.y));
            }
            workgroupBarrier();
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    sort_tiles(place, thread, 32u);
}
