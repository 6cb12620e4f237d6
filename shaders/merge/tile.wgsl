// Sorts short rows, or the tiles of long ones, in workgroup memory: each thread sorts its own keys,
// and then teams merge. Only codes and their places move; keys and values follow once, at the end.

// The cell that each of the thread's codes was loaded into.
var<private> origins: array<u32, ITEMS>;

fn order_neighbours(at: u32) {
    let swap = less(codes[at + 1u], codes[at]);
    let code = codes[at];
    let origin = origins[at];
    codes[at] = select(code, codes[at + 1u], swap);
    origins[at] = select(origin, origins[at + 1u], swap);
    codes[at + 1u] = select(codes[at + 1u], code, swap);
    origins[at + 1u] = select(origins[at + 1u], origin, swap);
}

// Only neighbours swap, so ties keep their order, and padding stays behind real keys.
fn sort_in_thread() {
    for (var round = 0u; round < ITEMS; round++) {
        for (var item = 0u; item < ITEMS; item++) {
            if item % 2u == round % 2u && item + 1u < ITEMS {
                order_neighbours(item);
            }
        }
    }
}

// Sorts the `length` codes of each team, and leaves their origins in the cells.
fn sort_cells(threads: u32, length: u32, thread: u32) {
    let own = thread * ITEMS;
    let member = thread % threads;
    let team_start = own - member * ITEMS;
    let team_end = team_start + length;
    let busy = own < team_end;
    if busy {
        for (var item = 0u; item < ITEMS; item++) {
            codes[item] = select(bits_from(0u), cells[own + item], own + item < team_end);
            origins[item] = own + item;
        }
        sort_in_thread();
    }
    for (var run = 1u; run < threads; run *= 2u) {
        if busy {
            for (var item = 0u; item < ITEMS; item++) {
                cells[own + item] = codes[item];
            }
        }
        workgroupBarrier();
        if busy {
            let diagonal = (member & (2u * run - 1u)) * ITEMS;
            let start = own - diagonal;
            merge_runs(start, min(start + run * ITEMS, team_end), min(start + 2u * run * ITEMS, team_end), diagonal);
        }
        workgroupBarrier();
        if busy {
            for (var item = 0u; item < ITEMS; item++) {
                put_word(own + item, origins[item]);
            }
        }
        workgroupBarrier();
        if busy {
            for (var item = 0u; item < ITEMS; item++) {
                origins[item] = take_word(sources[item]);
            }
        }
        workgroupBarrier();
    }
    if busy {
        for (var item = 0u; item < ITEMS; item++) {
            put_word(own + item, origins[item]);
        }
    }
}

// Loads a team's keys or values, in input order. All loads are issued before the first is used.
fn stage(team: Team, threads: u32, values: bool, encoded: bool) {
    if team.length == 0u {
        return;
    }
    for (var item = 0u; item < ITEMS; item++) {
        let at = team_address(team, min(item * threads + team.member, team.length - 1u));
        if values {
            codes[item] = key_of(0u, load_payload_in_place(at));
        } else {
            codes[item] = load_key_in_place(at);
        }
    }
    for (var item = 0u; item < ITEMS; item++) {
        let cell = (team.slot * ITEMS + item) * threads + team.member;
        cells[cell] = select(codes[item], encode(codes[item]), encoded);
    }
}

fn finish_staging() {
    workgroupBarrier();
    if params.in_place != 0u {
        storageBarrier();
    }
}

fn sort_tile(tile: u32, thread: u32) {
    let threads = team_threads(tile);
    let team = team_at(tile, threads, thread);
    stage(team, threads, false, true);
    workgroupBarrier();
    // Along a strided axis a thread loads for one team and sorts for another.
    let has_team = thread / threads < THREADS / threads;
    sort_cells(threads, select(team.length, params.length, params.inner > 1u && has_team), thread);
    workgroupBarrier();

    let first_cell = team.slot * threads * ITEMS;
    for (var item = 0u; item < ITEMS; item++) {
        origins[item] = min(take_word(first_cell + item * threads + team.member), TILE - 1u);
    }
    let kept = select(team.length, min(team.length, params.k), params.k != 0u);
    let start = output_start(team.row) + (team.first + team.member) * params.inner;
    let step = threads * params.inner;
    if params.write_keys != 0u {
        workgroupBarrier();
        stage(team, threads, false, false);
        finish_staging();
        for (var item = 0u; item < ITEMS; item++) {
            if item * threads + team.member < kept {
                keys_out[start + item * step] = cells[origins[item]];
            }
        }
    }
    if params.payload == VALUES {
        workgroupBarrier();
        stage(team, threads, true, false);
        finish_staging();
        for (var item = 0u; item < ITEMS; item++) {
            if item * threads + team.member < kept {
                payload_out[start + item * step] = take_word(origins[item]);
            }
        }
    } else if params.payload == INDICES {
        for (var item = 0u; item < ITEMS; item++) {
            if item * threads + team.member < kept {
                payload_out[start + item * step] = team.first + origins[item] - first_cell;
            }
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let tiles = tile_count();
    for (var tile = place.workgroup.x; tile < tiles; tile += place.workgroups.x) {
        sort_tile(tile, thread);
    }
}
