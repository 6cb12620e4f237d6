// Exact ranking with subgroups: a ballot for each bit of the digit finds a lane's peers. A subgroup
// wider than a team is cut into teams, and narrower ones take turns at their team's counters.

const MASK_WORDS = 0u;

var<private> lane: u32;

fn team_ballot(vote: bool) -> u32 {
    let ballot = subgroupBallot(vote);
    if !WIDE_SUBGROUPS {
        return ballot.x;
    }
    let half = select(ballot.xy, ballot.zw, lane >= 64u);
    return select(half.x, half.y, (lane & 32u) != 0u);
}

fn peers_of(digit: u32, lanes: u32) -> u32 {
    var peers = ALL >> (32u - lanes);
    for (var bit = 0u; bit < DIGIT_BITS; bit++) {
        let vote = (digit & (1u << bit)) != 0u;
        let ballot = team_ballot(vote);
        peers &= select(~ballot, ballot, vote);
    }
    return peers;
}

fn rank_digits(digits: Words, thread: u32, lanes: u32) -> Words {
    var ranks: Words;
    let lower_lanes = (1u << (lane % 32u)) - 1u;
    for (var turn = 0u; turn < 32u / lanes; turn++) {
        if lanes == 32u || thread % 32u / lanes == turn {
            for (var item = 0u; item < ITEMS; item++) {
                let peers = peers_of(digits[item], lanes);
                let leader = lowest_bit(peers);
                let leads = leader == lane % 32u;
                // Some devices drop atomics that only a few lanes issue, so the others add 0.
                let counter = counter_of(select(lane % 32u, digits[item], leads), thread) % COUNTER_WORDS;
                let before = atomicAdd(&words[counter], select(0u, countOneBits(peers), leads) * counter_unit(thread));
                let peers_before = countOneBits(peers & lower_lanes) * counter_unit(thread);
                ranks[item] = subgroupShuffle(before, (lane & ~31u) + leader) + peers_before;
            }
        }
        workgroupBarrier();
    }
    return ranks;
}

// These ranks are stable as they are.
fn settle_tags(thread: u32) {}

@compute @workgroup_size(THREADS)
fn main(
    place: Place,
    @builtin(subgroup_invocation_id) own_lane: u32,
    @builtin(subgroup_size) size: u32,
) {
    lane = own_lane;
    // Subgroups need not follow the invocation index, so they draw their places.
    let first = subgroupShuffle(atomicAdd(&words[0], select(0u, size, lane == 0u)), 0u);
    workgroupBarrier();
    sort_tiles(place, first + lane, min(size, 32u));
}
