// Sorts the second range of each span in place, and empties it, unless that takes long. Each key
// looks along its tie for those that it must pass.

#import ties/ties

struct Params {
    has_payload: u32,
}

var<storage, read_write> keys_in: array<Key>;
var<storage, read_write> payload: array<u32>;

// A key looks at no more than this many others. Longer ties are faster to merge.
const LONGEST_TIE = 32u;

const UNSORTED = 1u;
const LONG = 2u;

var<workgroup> codes: array<Key, TILE>;
var<workgroup> findings: atomic<u32>;

// Keys that tie have the same high word.
fn place_of(at: u32, length: u32) -> u32 {
    let code = codes[at];
    var place = at;
    for (var other = at - 1u; (other < length) & are_tied(code, codes[min(other, TILE - 1u)]); other--) {
        place -= u32(low_word(code) < low_word(codes[other]));
    }
    for (var other = at + 1u; (other < length) & are_tied(code, codes[min(other, TILE - 1u)]); other++) {
        place += u32(low_word(codes[other]) < low_word(code));
    }
    return place;
}

fn sort_range(id: u32, thread: u32) {
    let start = bounds[4u * id + 2u];
    let length = max(bounds[4u * id + 3u], start) - start;
    let items = Items(start + thread, THREADS, start + length - 1u);
    var keys: array<Key, ITEMS>;
    if length > 0u {
        keys = load_keys(items);
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        codes[item * THREADS + thread] = encode(keys[item]);
    }
    atomicStore(&findings, 0u);
    workgroupBarrier();
    var found = 0u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let at = item * THREADS + thread;
        let is_long = (at >= LONGEST_TIE) & are_tied(codes[at], codes[max(at, LONGEST_TIE) - LONGEST_TIE]);
        let falls = less(codes[at], codes[max(at, 1u) - 1u]);
        found |= select(0u, select(0u, LONG, is_long) | select(0u, UNSORTED, falls), at < length);
    }
    atomicOr(&findings, found);
    workgroupBarrier();
    found = atomicLoad(&findings);
    var values: array<u32, ITEMS>;
    if found == UNSORTED && params.has_payload != 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            values[item] = payload[address_of(items, item)];
        }
    }
    storageBarrier();
    if found == UNSORTED {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let at = item * THREADS + thread;
            let place = place_of(at, length);
            if at < length && place != at {
                keys_in[start + place] = keys[item];
                if params.has_payload != 0u {
                    payload[start + place] = values[item];
                }
            }
        }
    }
    if thread == 0u && found != (UNSORTED | LONG) {
        bounds[4u * id + 3u] = start;
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let spans = open_ties();
    for (var id = grid.workgroup.x; id < spans; id += grid.workgroups.x) {
        sort_range(id, thread);
    }
}
