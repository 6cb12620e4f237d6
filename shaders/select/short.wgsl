// Selects in short rows, many to a workgroup. A thread keeps ITEMS neighbouring keys in registers,
// and its team finds the pivot two bits a round, by counting the codes under three guesses.

// A team sums its counts in PARTS counters, as atomics on a single one would queue. Two sets are
// used in turn, so that a round needs one barrier. Later the same words hold the result's order.
const PARTS = 4u;
const SET_WORDS = PARTS * THREADS;
const SCAN_AT = max(2u * SET_WORDS, TILE);
const WORDS = SCAN_AT + SCAN_WORDS;

var<private> codes: array<Key, ITEMS>;

fn find_code(rank: u32, team: Team, thread: u32) -> Key {
    for (var at = 0u; at < 2u * PARTS; at++) {
        atomicStore(&words[at * THREADS + thread % THREADS], 0u);
    }
    workgroupBarrier();
    var found = Key();
    var seen = vec2(0u);
    for (var round = 0u; round < 16u * KEY_WORDS; round++) {
        let shift = 32u * KEY_WORDS - 2u - 2u * round;
        if shift < params.shift {
            break;
        }
        // Ten bits each, so rows must be shorter than 1,024.
        var count = 0u;
        for (var item = 0u; item < ITEMS; item++) {
            count += select(0u, 1u, less(codes[item], found | shifted_up(1u, shift)));
            count += select(0u, 1u << 10u, less(codes[item], found | shifted_up(2u, shift)));
            count += select(0u, 1u << 20u, less(codes[item], found | shifted_up(3u, shift)));
        }
        let at = round % 2u * SET_WORDS + team.slot % THREADS * PARTS;
        atomicAdd(&words[at + team.member % PARTS], count);
        workgroupBarrier();
        let sum = atomicLoad(&words[at]) + atomicLoad(&words[at + 1u]) + atomicLoad(&words[at + 2u]) + atomicLoad(&words[at + 3u]);
        let passed = vec3<u32>(((vec3(sum - seen.x) >> vec3(0u, 10u, 20u)) & vec3(1023u)) <= vec3(rank));
        found |= shifted_up(passed.x + passed.y + passed.z, shift);
        seen = vec2(seen.y, sum);
    }
    return found;
}

fn select_tile(tile: u32, thread: u32) {
    let threads = team_threads(tile);
    let team = team_at(tile, threads, thread);
    let first = team.member * ITEMS;
    let keys = load_keys(team_items(team, first, 1u));
    for (var item = 0u; item < ITEMS; item++) {
        codes[item] = select(bits_from(0u), encode(keys[item]), first + item < team.length);
    }
    var pivot = first_pivot(team.length);
    let code = find_code(pivot.rank, team, thread);
    if pivot.settled == 0u {
        pivot.prefix = code;
        pivot.known = bits_from(0u);
    }

    var counts = 0u;
    for (var item = 0u; item < ITEMS; item++) {
        let kinds = u32(is_below(codes[item], pivot)) + (u32(is_candidate(codes[item], pivot)) << 16u);
        counts += select(0u, kinds, first + item < team.length);
    }
    // One scan runs through all teams in turn; subtracting where a team starts parts them.
    let team_first = team.slot * threads;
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
    for (var item = 0u; item < ITEMS; item++) {
        let below = is_below(codes[item], pivot);
        let candidate = is_candidate(codes[item], pivot);
        let destination = destination_of(first + item, unpacked(before), pivot, below, candidate);
        if (first + item < team.length) & (destination != ALL) {
            set_word(team_first * ITEMS + destination, first + item);
        }
        before += u32(below) + (u32(candidate) << 16u);
    }
    workgroupBarrier();

    // Neighbouring threads write neighbouring results.
    let kept = select(team.length, min(team.length, params.k), TOP);
    var positions: array<u32, ITEMS>;
    var results: array<Key, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        if item * threads + team.member < kept {
            positions[item] = word(team_first * ITEMS + item * threads + team.member);
            results[item] = load_key(team_address(team, positions[item]));
        }
    }
    let start = output_start(team.row);
    for (var item = 0u; item < ITEMS; item++) {
        if item * threads + team.member < kept {
            write_result(start + (item * threads + team.member) * params.inner, results[item], positions[item]);
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let tiles = tile_count();
    for (var tile = place.workgroup.x; tile < tiles; tile += place.workgroups.x) {
        select_tile(tile, thread);
    }
}
