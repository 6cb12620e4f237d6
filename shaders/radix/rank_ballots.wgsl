// Ranking with subgroups: a ballot for each bit of the digit finds a lane's peers. A subgroup wider
// than a warp is cut into warps, and narrower ones take turns at their warp's counters.
// Nothing orders the atomics of different lanes, so `settle.wgsl` checks the outcome.

enable subgroups;
// Whole subgroups take their turn at ranking, which the analysis cannot see.
diagnostic(off, subgroup_uniformity);

#import radix/settle

// Whether a subgroup may have more than 32 lanes.
override WIDE_SUBGROUPS: bool;

const MASK_WORDS = 0u;

var<private> lane: u32;
// The lanes that share this thread's counters for certain.
var<private> mates: u32;

fn warp_ballot(vote: bool) -> u32 {
    let ballot = subgroupBallot(vote);
    let half = select(ballot.xy, ballot.zw, WIDE_SUBGROUPS && lane >= 64u);
    return select(half.x, half.y, WIDE_SUBGROUPS && (lane & 32u) != 0u);
}

fn peers_of(digit: u32) -> u32 {
    var peers = warp_ballot(true) & mates;
    for (var bit = 0u; bit < DIGIT_BITS + u32(CULLS); bit++) {
        let vote = (digit & (1u << bit)) != 0u;
        let ballot = warp_ballot(vote);
        peers &= select(~ballot, ballot, vote);
    }
    return peers;
}

fn rank_digits(digits: array<u32, ITEMS>, thread: u32, lanes: u32) -> array<u32, ITEMS> {
    var ranks: array<u32, ITEMS>;
    let own = lane & 31u;
    for (var turn = 0u; turn < 32u; turn += lanes) {
        if lanes == 32u || (thread & (32u - lanes)) == turn {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                let peers = peers_of(digits[item]);
                let leader = lowest_bit(peers);
                let leads = leader == own;
                // Some devices drop atomics that only a few lanes issue, so the others add 0.
                let counter = counter_of(select(own, digits[item], leads), thread);
                let before = atomicAdd(&words[counter], select(0u, countOneBits(peers), leads) * increment_of(digits[item], thread));
                let peers_before = countOneBits(peers & ((1u << own) - 1u)) * counter_unit(thread);
                ranks[item] = subgroupShuffle(before, lane - own + leader) + peers_before;
            }
        }
        workgroupBarrier();
    }
    return ranks;
}

// Subgroups need not follow the invocation index, so they draw their places: full ones as a block,
// from the start. The lanes of any other draw one each from the end, and rank their keys alone.
@compute @workgroup_size(THREADS)
fn main(
    grid: Grid,
    @builtin(subgroup_invocation_id) own_lane: u32,
    @builtin(subgroup_size) size: u32,
) {
    lane = own_lane;
    let full = subgroupAdd(1u) == size;
    mates = select(1u << (lane & 31u), ALL, full);
    let drawn = atomicAdd(&words[u32(full)], select(1u, select(0u, size, lane == 0u), full));
    let first = subgroupShuffle(drawn, select(lane, 0u, full));
    workgroupBarrier();
    sort_tiles(grid, select(THREADS - 1u - first, first + lane, full), min(size, 32u));
}
