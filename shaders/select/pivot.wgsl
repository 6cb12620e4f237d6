// What is known of the key at the wanted rank.

#import common/key
#import rows/rows

struct Params {
    // The wanted rank, from the row's end if negative. Of rows cut to `kept`, the last is wanted.
    @optional kth: u32,
    // Whether ranks come from `fractions.wgsl`, and the keys there must be found to the last bit.
    @optional by_fraction: u32,
}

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
    let decided = candidates == 1u || (params.kept != 0u && rank + 1u == candidates);
    return u32(decided && params.by_fraction == 0u);
}

// A row with no position `kth` is settled at once: all its keys are candidates, so none moves.
fn first_pivot(length: u32) -> Pivot {
    var rank = select(params.kth, params.kth + length, bitcast<i32>(params.kth) < 0);
    if params.kept != 0u {
        rank = min(params.kept, length) - 1u;
    }
    return Pivot(Key(), Key(), 0u, length, rank, is_settled(length, rank) | u32(rank >= length));
}

// A pivot as it is kept between steps.
@export const PIVOT_WORDS = 8u;

fn pivot_of(fields: array<u32, PIVOT_WORDS>) -> Pivot {
    return Pivot(key_of(fields[0], fields[1]), key_of(fields[2], fields[3]), fields[4], fields[5], fields[6], fields[7]);
}

fn is_candidate(code: Key, pivot: Pivot) -> bool { return same(code & pivot.known, pivot.prefix); }

// Two counts of at most 16 bits share one scan.
fn unpacked(counts: u32) -> vec2<u32> { return vec2(counts & 0xffffu, counts >> 16u); }
