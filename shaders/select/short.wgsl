// Selects in short rows, many to a workgroup. A thread keeps ITEMS neighbouring keys in registers,
// and its team finds the pivot bit by bit, by counting the codes under each guess.

// Two counters a team, used in turn so that a round needs one barrier.
const SCAN_AT = 2u * THREADS;
const WORDS = SCAN_AT + SCAN_WORDS;

var<private> codes: array<Key, ITEMS>;

fn find_code(rank: u32, slot: u32, thread: u32) -> Key {
    set_word(thread, 0u);
    set_word(THREADS + thread, 0u);
    workgroupBarrier();
    var found = Key();
    var seen = vec2(0u);
    for (var bit = 32u * KEY_WORDS; bit > params.shift; bit--) {
        let guess = found | shifted_up(1u, bit - 1u);
        var count = 0u;
        for (var item = 0u; item < ITEMS; item++) {
            count += u32(less(codes[item], guess));
        }
        let counter = bit % 2u * THREADS + slot;
        atomicAdd(&words[counter], count);
        workgroupBarrier();
        let sum = word(counter);
        found = select(found, guess, sum - seen.x <= rank);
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
    let code = find_code(pivot.rank, team.slot, thread);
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
    let start = output_start(team.row);
    for (var item = 0u; item < ITEMS; item++) {
        let below = is_below(codes[item], pivot);
        let candidate = is_candidate(codes[item], pivot);
        if first + item < team.length {
            place_key(keys[item], first + item, unpacked(before), pivot, start, below, candidate);
        }
        before += u32(below) + (u32(candidate) << 16u);
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let tiles = tile_count();
    for (var tile = place.workgroup.x; tile < tiles; tile += place.workgroups.x) {
        select_tile(tile, fresh(thread, tile));
    }
}
