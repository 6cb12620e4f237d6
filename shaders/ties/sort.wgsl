// Sorts the second range of each span in place, and empties it, unless that takes long. Each key
// looks along its tie for those that it must pass.
//
// With REPLACED, only keys that tie are fetched. For the ranges that are left, it puts keys in
// `keys_out` that sort as the real ones do.

#import ties/ties

struct Params {
    has_payload: u32,
}

var<storage, read_write> keys_in: array<Key>;
var<storage, read> stand_ins: array<u32>;
var<storage, read_write> keys_out: array<Key>;
var<storage, read_write> payload: array<u32>;

// A key looks at no more than this many others. Longer ties are faster to merge.
const LONGEST_TIE = 32u;

const UNSORTED = 1u;
const LONG = 2u;

// Each has its stand-in as its high word.
var<workgroup> codes: array<Key, TILE>;
var<workgroup> findings: atomic<u32>;

fn are_tied(code: Key, other: Key) -> bool { return high_word(code) == high_word(other); }

// It may take the first key and the last for tied, which costs only a load.
fn is_tied(at: u32, last: u32) -> bool { return (stand_ins[max(at, 1u) - 1u] == stand_ins[at]) | (stand_ins[min(at + 1u, last)] == stand_ins[at]); }

fn fetch_low_word(row: Row, at: u32) -> u32 { return low_word(encode(load_key(row.start + payload[at]))); }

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

// Each kind of load is in flight for all items at once. Keys that tie with none share an address.
fn fetch_codes(row: Row, items: Items, thread: u32) {
    var highs: array<u32, ITEMS>;
    var sources: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let at = address_of(items, item);
        highs[item] = stand_ins[at];
        sources[item] = select(items.last, at, is_tied(at, items.last));
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        sources[item] = fetch_low_word(row, sources[item]);
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        codes[item * THREADS + thread] = key_of(sources[item], highs[item]);
    }
}

fn sort_range(id: u32, thread: u32) {
    let span = span_at(id, params.span);
    let start = bounds[4u * id + 2u];
    let length = max(bounds[4u * id + 3u], start) - start;
    let items = Items(start + thread, THREADS, start + length - 1u);
    var keys: array<Key, ITEMS>;
    if REPLACED && length > 0u {
        fetch_codes(span.row, items, thread);
    }
    if !REPLACED && length > 0u {
        keys = load_keys(items);
        @unroll for (var item = 0u; item < ITEMS; item++) {
            codes[item * THREADS + thread] = key_of(low_word(encode(keys[item])), stand_in(encode(keys[item])));
        }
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
    var places: array<u32, ITEMS>;
    var values: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let at = item * THREADS + thread;
        places[item] = at;
        if found == UNSORTED && at < length {
            places[item] = place_of(at, length);
        }
        if params.has_payload != 0u && places[item] != at {
            values[item] = payload[start + at];
        }
    }
    storageBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let moves = places[item] != item * THREADS + thread;
        if !REPLACED && moves {
            keys_in[start + places[item]] = keys[item];
        }
        if params.has_payload != 0u && moves {
            payload[start + places[item]] = values[item];
        }
    }
    if thread == 0u && found != (UNSORTED | LONG) {
        bounds[4u * id + 3u] = start;
    }
    if REPLACED {
        for (var offset = thread; offset < span.length; offset += THREADS) {
            let at = span.row.start + span.first + offset;
            if at - start < length {
                if found == (UNSORTED | LONG) {
                    keys_out[at] = codes[at - start];
                }
            } else if is_tied(at, span.row.start + span.row.length - 1u) {
                keys_out[at] = key_of(fetch_low_word(span.row, at), 0u);
            }
        }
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
