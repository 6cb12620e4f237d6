// What is known of the key at the wanted rank, and where that sends the other keys.

struct Pivot {
    // The pivot's code has `prefix` in the bits of `known`. Keys that agree are the candidates.
    prefix: Key,
    known: Key,
    below: u32,
    candidates: u32,
    // The pivot's rank among the candidates.
    rank: u32,
    // Whether more digits could no longer change the result.
    settled: u32,
}

fn is_settled(candidates: u32, rank: u32) -> u32 {
    let decided = candidates == 1u || (params.mode == SELECT_TOP && rank + 1u == candidates);
    return u32(decided && params.mode != SELECT_QUANTILES);
}

// A row with no position `kth` is settled at once: all its keys are candidates, so none moves.
fn first_pivot(length: u32) -> Pivot {
    var rank = select(params.kth, params.kth + length, bitcast<i32>(params.kth) < 0);
    if params.mode == SELECT_TOP {
        rank = min(params.k, length) - 1u;
    }
    return Pivot(Key(), Key(), 0u, length, rank, is_settled(length, rank) | u32(rank >= length));
}

fn is_candidate(code: Key, pivot: Pivot) -> bool { return same(code & pivot.known, pivot.prefix); }

// Where in the result the key at `position` goes, given how many keys below and candidates come
// before it. ALL for a key that top-k drops.
fn destination_of(position: u32, before: vec2<u32>, pivot: Pivot, below: bool, candidate: bool) -> u32 {
    if TOP {
        return select(ALL, before.x + min(before.y, pivot.rank + 1u), below | (candidate & (before.y <= pivot.rank)));
    }
    let above = pivot.candidates + position - before.x - before.y;
    return select(pivot.below + select(above, before.y, candidate), before.x, below);
}

// A partition gives keys or indices, and top-k both.
fn write_result(at: u32, key: Key, position: u32) {
    if TOP || params.write_keys != 0u {
        keys_out[at] = key;
    }
    if TOP || params.write_keys == 0u {
        payload_out[at] = position;
    }
}

// Two counts of at most 16 bits share one scan.
fn unpacked(counts: u32) -> vec2<u32> { return vec2(counts & 0xffffu, counts >> 16u); }
