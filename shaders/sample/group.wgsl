// Groups the keys of a tile by bucket, stably and where the tile lies, and enters the pieces in `table`.
//
// Each warp takes a stretch of neighbouring keys, and has a bin for each bucket. Where atomics land
// in order, counting alone is then stable. Where they do not, each bin is put in order afterwards.

#import common/pairs
#import rows/rows
#import sample/bins
#import sample/buckets

struct Params {
    // Whether the order of arrival is worth a check.
    ordered_atomics: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> payload_in: array<u32>;
var<storage, read> splitters: array<Splitter>;
var<storage, read_write> table: array<atomic<u32>>;

// BINS is BUCKETS * WARPS. Once they are read, their words hold the tile.
const WORDS = max(BIN_WORDS, TILE);
const WARPS = THREADS / 32u;
const LEVELS = countTrailingZeros(BUCKETS);

// The splitters as a search tree, level by level from index 1.
var<workgroup> tree_codes: array<Key, BUCKETS>;
var<workgroup> tree_positions: array<u32, BUCKETS>;
// The second is set if some bin is out of order.
var<workgroup> verdicts: array<atomic<u32>, 2>;

// For each of the thread's keys, the word of its bin, and its place in the grouped tile.
var<private> bins: array<u32, ITEMS>;
var<private> places: array<u32, ITEMS>;

fn plant_tree(thread: u32) {
    for (var turn = 0u; turn < (BUCKETS + THREADS - 1u) / THREADS; turn++) {
        let node = clamp(turn * THREADS + thread, 1u, BUCKETS - 1u);
        let splitter = splitters[((2u * node + 1u) << (LEVELS - bit_width(node))) - BUCKETS];
        if node == turn * THREADS + thread {
            tree_codes[node] = splitter.code;
            tree_positions[node] = splitter.position;
        }
    }
    workgroupBarrier();
}

// Padding comes last and gets the last bucket, so it stays past the end.
fn buckets_of(keys: array<Key, ITEMS>, items: Items) -> array<u32, ITEMS> {
    var codes: array<Key, ITEMS>;
    var nodes: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        codes[item] = select(bits_from(0u), encode(keys[item]), items.first + item * 32u <= items.last);
        nodes[item] = 1u;
    }
    for (var level = 0u; level < LEVELS; level++) {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let node = nodes[item];
            nodes[item] = 2u * node + u32(precedes(tree_codes[node], codes[item], tree_positions[node] <= items.first + item * 32u));
        }
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        nodes[item] -= BUCKETS;
    }
    return nodes;
}

fn enter_pieces(tile: u32, length: u32, thread: u32) {
    for (var turn = 0u; turn < (BUCKETS + THREADS - 1u) / THREADS; turn++) {
        let bucket = turn * THREADS + thread;
        if bucket < BUCKETS {
            let last = word(bin_word(bucket * WARPS + WARPS - 1u));
            let end = min(start_of(last) + count_of(last), length);
            atomicAdd(&table[bucket + 1u], end);
            atomicStore(&table[entry_of(bucket, tile)], start_of(word(bin_word(bucket * WARPS))) | (end << 16u));
        }
    }
}

// Whether `places` are stable as they are. Every thread must call this.
fn arrived_in_order(lane: u32) -> bool {
    @unroll for (var item = 0u; item < ITEMS; item++) {
        atomicStore(&words[places[item]], item * 32u + lane);
    }
    workgroupBarrier();
    var is_late = false;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        is_late |= word(max(places[item], start_of(bins[item]) + 1u) - 1u) > item * 32u + lane;
    }
    atomicStore(&verdicts[u32(is_late)], 1u);
    workgroupBarrier();
    return atomicLoad(&verdicts[1]) == 0u;
}

// A bin has a word for each of its keys. Few keys list there their offsets in the stretch, and many
// have room for a bitmap of it.
fn has_bitmap(bin: u32) -> bool { return count_of(bin) >= ITEMS; }

fn place_in_bin(bin: u32, item: u32, lane: u32) -> u32 {
    var place = start_of(bin);
    for (var at = 0u; at < select(count_of(bin), item + 1u, has_bitmap(bin)); at++) {
        let entry = word(start_of(bin) + at);
        let earlier = select((1u << lane) - 1u, ALL, at < item);
        place += select(u32(entry < item * 32u + lane), countOneBits(entry & earlier), has_bitmap(bin));
    }
    return place;
}

// Every thread must call this, all with the same `is_needed`.
fn order_bins(is_needed: bool, lane: u32) {
    if is_needed {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            atomicStore(&words[places[item]], 0u);
        }
    }
    workgroupBarrier();
    if is_needed {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let entry = select(vec2(places[item], item * 32u + lane), vec2(start_of(bins[item]) + item, 1u << lane), has_bitmap(bins[item]));
            atomicOr(&words[entry.x], entry.y);
        }
    }
    workgroupBarrier();
    if is_needed {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            places[item] = place_in_bin(bins[item], item, lane);
        }
    }
}

fn find_places(buckets: array<u32, ITEMS>, tile: u32, thread: u32) {
    @unroll for (var item = 0u; item < ITEMS; item++) {
        bins[item] = bin_word(buckets[item] * WARPS + (thread >> 5u));
        places[item] = atomicAdd(&words[bins[item]], 1u);
    }
    scan_bins(WITH_STARTS, true, thread);
    enter_pieces(tile, dense_length() - tile * TILE, thread);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        bins[item] = word(bins[item]);
        places[item] += start_of(bins[item]);
    }
    workgroupBarrier();
    var is_stable = false;
    if params.ordered_atomics != 0u {
        is_stable = arrived_in_order(thread & 31u);
    }
    order_bins(!is_stable, thread & 31u);
}

// Puts the thread's words at their places, and gives back those at item * THREADS + thread.
fn moved(values: array<u32, ITEMS>, thread: u32) -> array<u32, ITEMS> {
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        atomicStore(&words[places[item]], values[item]);
    }
    workgroupBarrier();
    var found: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        found[item] = atomicLoad(&words[item * THREADS + min(thread, THREADS - 1u)]);
    }
    return found;
}

// The outputs have room for whole tiles.
fn store_keys(keys: array<Key, ITEMS>, tile: u32, thread: u32) {
    var highs: array<u32, ITEMS>;
    var lows: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        highs[item] = high_word(keys[item]);
        lows[item] = low_word(keys[item]);
    }
    highs = moved(highs, thread);
    if WIDE {
        lows = moved(lows, thread);
    }
    @unroll for (var item = 0u; item < ITEMS; item++) {
        keys_out[tile * TILE + item * THREADS + thread] = key_of(lows[item], highs[item]);
    }
}

fn store_payload(items: Items, tile: u32, thread: u32) {
    var values: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        values[item] = items.first + item * 32u;
    }
    if params.reads_payload != 0u {
        values = load_payload(items);
    }
    values = moved(values, thread);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        payload_out[tile * TILE + item * THREADS + thread] = values[item];
    }
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let tile = grid.workgroup.x;
    if tile * TILE < dense_length() {
        let items = Items(tile * TILE + (thread & ~31u) * ITEMS + (thread & 31u), 32u, dense_length() - 1u);
        let keys = load_keys(items);
        plant_tree(thread);
        find_places(buckets_of(keys, items), tile, thread);
        store_keys(keys, tile, thread);
        if params.writes_payload != 0u {
            store_payload(items, tile, thread);
        }
    }
}
