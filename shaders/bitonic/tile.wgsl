// The strides that fit in workgroup memory: every phase of a short row or a tile, or the end of a
// longer phase. Keys stay raw, beside the indices that break their ties.

#import bitonic/network
#import common/in_place
#import rows/teams

struct Params {
    // Whether this is the end of a longer phase, whose indices are in `payload_out`.
    finishing: u32,
    // Whether a key's address stands in for its index.
    by_address: u32,
}

var<workgroup> tile_keys: array<Key, TILE>;
var<workgroup> tile_indices: array<u32, TILE>;

fn run_phase(team: Team, threads: u32, half: u32, opens: bool) {
    let first_cell = team.number * threads * ITEMS;
    for (var stride = half; stride > 0u; stride >>= 1u) {
        for (var pair = team.member; pair < threads * (ITEMS / 2u); pair += threads) {
            let position = 2u * pair - (pair & (stride - 1u));
            let positions = vec2(position, partner_of(position, stride, opens && stride == half));
            if positions.y < team.length {
                let at = positions + first_cell;
                let low = tile_keys[at.x];
                let high = tile_keys[at.y];
                let indices = vec2(tile_indices[at.x], tile_indices[at.y]);
                if out_of_order(low, indices.x, high, indices.y) {
                    tile_keys[at.x] = high;
                    tile_keys[at.y] = low;
                    tile_indices[at.x] = indices.y;
                    tile_indices[at.y] = indices.x;
                }
            }
        }
        workgroupBarrier();
    }
}

fn run_tile(tile: u32, thread: u32) {
    let threads = team_threads(tile);
    let team = team_at(tile, threads, thread);
    let first_cell = team.number * threads * ITEMS;
    let finishing = params.finishing != 0u;
    let items = team_items(team, team.member, threads);
    let keys = load_keys_in_place(items);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let position = item * threads + team.member;
        if position < team.length {
            var index = select(team.first + position, address_of(items, item), params.by_address != 0u);
            if finishing {
                index = payload_out[address_of(items, item)];
            }
            tile_keys[first_cell + position] = keys[item];
            tile_indices[first_cell + position] = index;
        }
    }
    workgroupBarrier();
    for (var half = select(1u, TILE / 2u, finishing); half < threads * ITEMS; half *= 2u) {
        run_phase(team, threads, half, !finishing);
    }
    for (var position = team.member; position < team.length; position += threads) {
        let at = team_address(team, position);
        if params.writes_keys != 0u {
            keys_out[at] = tile_keys[first_cell + position];
        }
        if params.writes_payload != 0u {
            payload_out[at] = tile_indices[first_cell + position];
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let tiles = tile_count();
    for (var tile = grid.workgroup.x; tile < tiles; tile += grid.workgroups.x) {
        run_tile(tile, thread);
    }
}
