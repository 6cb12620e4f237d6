// Sorts short rows, or the tiles of long ones, in workgroup memory. Only codes and their places
// move; keys and values follow once, at the end.

#import common/in_place
#import merge/cells
#import rows/teams

// Where the thread's item lies in the cells when they are in input or output order.
fn cell_of(team: Team, threads: u32, item: u32) -> u32 {
    return team.number * ITEMS * threads + team.member + item * threads;
}

fn sort_tile(tile: u32, thread: u32) {
    // With few items, holding keys and values beats waiting for them a second time.
    const HOLD = ITEMS * KEY_WORDS <= 5u;
    let threads = team_threads(tile);
    let team = team_at(tile, threads, thread);
    let items = team_items(team, team.member, threads);
    var keys = load_keys_in_place(items);
    var values: array<u32, ITEMS>;
    if HOLD && params.reads_payload != 0u {
        values = load_payload_in_place(items);
    }
    if team.length > 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            cells[cell_of(team, threads, item)] = encode(keys[item]);
        }
    }
    workgroupBarrier();
    // Along a strided axis a thread loads for one team and sorts for another.
    let has_team = thread / threads < THREADS / threads;
    sort_cells(threads, select(team.length, params.length, params.inner > 1u && has_team), thread);
    if !HOLD {
        keys = array<Key, ITEMS>();
        if params.writes_keys != 0u {
            keys = load_keys_in_place(items);
        }
    }
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        origins[item] = take_word(cell_of(team, threads, item));
    }

    let kept = select(team.length, min(team.length, params.kept), params.kept != 0u);
    let kept_items = div_ceil(max(kept, team.member) - team.member, threads);
    let start = output_start(team.row) + (team.first + team.member) * params.inner;
    if params.writes_keys != 0u {
        workgroupBarrier();
        if team.length > 0u {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                cells[cell_of(team, threads, item)] = keys[item];
            }
        }
    }
    if !HOLD && params.reads_payload != 0u {
        values = load_payload_in_place(items);
    }
    if params.writes_keys != 0u {
        finish_loading();
        @unroll for (var item = 0u; item < ITEMS; item++) {
            keys[item] = cells[min(origins[item], TILE - 1u)];
        }
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if item < kept_items {
                keys_out[start + item * items.stride] = keys[item];
            }
        }
    }
    if params.reads_payload != 0u {
        workgroupBarrier();
        if team.length > 0u {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                put_word(cell_of(team, threads, item), values[item]);
            }
        }
        finish_loading();
        @unroll for (var item = 0u; item < ITEMS; item++) {
            values[item] = take_word(origins[item]);
        }
    } else {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            values[item] = origins[item] + team.first - team.number * ITEMS * threads;
        }
    }
    if params.writes_payload != 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if item < kept_items {
                payload_out[start + item * items.stride] = values[item];
            }
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let tiles = tile_count();
    for (var tile = grid.workgroup.x; tile < tiles; tile += grid.workgroups.x) {
        sort_tile(tile, thread);
    }
}
