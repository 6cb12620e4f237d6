// Selects in short rows, many to a workgroup, with no histogram. A thread takes up to 16 neighbouring
// keys and slices them into planes, one for each bit, so that a single operation tests them all. Its
// team narrows the candidates by two bits a round.

#import common/scan
#import rows/teams
#import select/result

// 16, whatever ITEMS is. It is an override so that it can bound an unrolled loop.
override PLANES: u32;

struct Params {
    // The lowest bit that a code can have set.
    low_bit: u32,
}

// A team sums its counts in PARTS counters, as atomics on a single one would queue. Two sets are
// used in turn, so that a round needs one barrier. Later the same words hold the result's order.
const PARTS = 4u;
const SET_WORDS = PARTS * THREADS;
const SCAN_AT = max(2u * SET_WORDS, TILE + TILE / 32u);
const WORDS = SCAN_AT + SCAN_WORDS;

// A bit for each of the thread's keys.
struct Kinds {
    below: u32,
    candidates: u32,
}

var<private> planes: array<u32, PLANES>;

fn padded(at: u32) -> u32 { return at + (at >> 5u); }

fn swap_blocks(size: u32, mask: u32) {
    @unroll for (var item = 0u; item < PLANES; item++) {
        if (item & size) == 0u {
            let moved = ((planes[item] >> size) ^ planes[item | size]) & mask;
            planes[item | size] ^= moved;
            planes[item] ^= moved << size;
        }
    }
}

// Leaves bit b of each code's word in the low half of planes[b], and bit 16 + b in its high half.
fn slice(codes: array<Key, ITEMS>, high: bool) {
    planes = array<u32, PLANES>();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        planes[item] = select(low_word(codes[item]), high_word(codes[item]), high);
    }
    swap_blocks(8u, 0x00ff00ffu);
    swap_blocks(4u, 0x0f0f0f0fu);
    swap_blocks(2u, 0x33333333u);
    swap_blocks(1u, 0x55555555u);
}

// The team's sum of `count` over this and all earlier rounds that used the same set of counters.
fn team_sum(count: u32, round: u32, team: Team) -> u32 {
    let at = (round & 1u) * SET_WORDS + min(team.number, THREADS - 1u) * PARTS;
    atomicAdd(&words[at + (team.member & (PARTS - 1u))], count);
    workgroupBarrier();
    return atomicLoad(&words[at]) + atomicLoad(&words[at + 1u]) + atomicLoad(&words[at + 2u]) + atomicLoad(&words[at + 3u]);
}

fn classify(codes: array<Key, ITEMS>, present: u32, rank: u32, team: Team, thread: u32) -> Kinds {
    for (var at = 0u; at < 2u * PARTS; at++) {
        atomicStore(&words[at * THREADS + min(thread, THREADS - 1u)], 0u);
    }
    workgroupBarrier();
    var kinds = Kinds(0u, present);
    var seen = vec2(0u);
    // Outside the loop, so that the high words need no registers in it.
    slice(codes, true);
    for (var half = 0u; half * 16u < 32u * KEY_WORDS - params.low_bit; half++) {
        if KEY_WORDS == 2u && half == 2u {
            slice(codes, false);
        }
        @unroll for (var item = 0u; item < PLANES; item++) {
            if (item & 1u) == 0u {
                let high = planes[PLANES - 1u - item] >> (16u - (half & 1u) * 16u);
                let low = planes[(PLANES - 2u - item) & (PLANES - 1u)] >> (16u - (half & 1u) * 16u);
                // The keys that are below if the pivot's next digit is 1, 2 or 3.
                let under = kinds.below | (kinds.candidates & ~high);
                let belows = vec3(kinds.below | (under & ~low), under, under | (kinds.candidates & ~low));
                // Ten bits each, so rows must be shorter than 1,024.
                let counts = countOneBits(belows) << vec3(0u, 10u, 20u);
                let sum = team_sum(counts.x + counts.y + counts.z, item >> 1u, team);
                let reached = ((vec3(sum - seen.x) >> vec3(0u, 10u, 20u)) & vec3(1023u)) <= vec3(rank);
                seen = vec2(seen.y, sum);
                let upper = select(belows.z, under | kinds.candidates, reached.z);
                let not_above = select(select(belows.x, belows.y, reached.x), upper, reached.y);
                kinds.below = select(select(kinds.below, belows.x, reached.x), select(belows.y, belows.z, reached.z), reached.y);
                kinds.candidates = not_above & ~kinds.below;
            }
        }
    }
    return kinds;
}

fn select_tile(tile: u32, thread: u32) {
    let threads = team_threads(tile);
    let team = team_at(tile, threads, thread);
    let first = team.member * ITEMS;
    var codes = load_keys(team_items(team, first, 1u));
    @unroll for (var item = 0u; item < ITEMS; item++) {
        codes[item] = encode(codes[item]);
    }
    let present = (1u << min(max(team.length, first) - first, ITEMS)) - 1u;
    var pivot = first_pivot(team.length);
    var kinds = classify(codes, present, pivot.rank, team, thread);
    if pivot.settled != 0u {
        kinds = Kinds(0u, present);
    }

    let counts = countOneBits(kinds.below) + (countOneBits(kinds.candidates) << 16u);
    // One scan runs through all teams in turn; subtracting where a team starts parts them.
    let team_first = team.number * threads;
    var before = scan_exclusive(counts, team_first + team.member);
    set_word(team_first + team.member, before + counts);
    workgroupBarrier();
    let team_start = select(0u, word(max(team_first, 1u) - 1u), team_first > 0u);
    let totals = unpacked(word(team_first + threads - 1u) - team_start);
    pivot.below = totals.x;
    pivot.candidates = totals.y;
    pivot.rank -= totals.x;
    before -= team_start;
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let below = (kinds.below & (1u << item)) != 0u;
        let candidate = (kinds.candidates & (1u << item)) != 0u;
        let destination = destination_of(first + item, unpacked(before), pivot, below, candidate);
        if (first + item < team.length) & (destination != ALL) {
            set_word(padded(team_first * ITEMS + destination), first + item);
        }
        before += u32(below) + (u32(candidate) << 16u);
    }
    workgroupBarrier();

    // Neighbouring threads write neighbouring results.
    let kept = select(team.length, min(team.length, params.kept), TOP);
    var positions: array<u32, ITEMS>;
    var results: array<Key, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        positions[item] = word(padded(team_first * ITEMS + min(item * threads + team.member, max(kept, 1u) - 1u)));
        results[item] = load_key(team_address(team, select(0u, positions[item], kept > 0u)));
    }
    let start = output_start(team.row);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * threads + team.member < kept {
            write_result(start + (item * threads + team.member) * params.inner, results[item], positions[item]);
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let tiles = tile_count();
    for (var tile = grid.workgroup.x; tile < tiles; tile += grid.workgroups.x) {
        select_tile(tile, thread);
    }
}
