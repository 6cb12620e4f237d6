// Sorts a bucket that `count.wgsl` has left, whatever its keys and its size. One of more than TILE
// keys takes several rounds, each of which sorts some of them and counts the others that go between.
// No round depends on another, so the workgroups of the buckets before it take their share.

#import merge/cells
#import sample/bins
#import sample/pieces

struct Params {
    // Without `sorted`, each workgroup sorts its own bucket, and no other.
    has_sorted: u32,
}

// For each bucket, whether it is done.
var<storage, read> sorted: array<u32>;

const WORDS = BIN_WORDS;
const LEVELS = countTrailingZeros(THREADS);
// A round needs a bin for each key, and a second cell.
const ROUND = min(BINS, TILE / 2u);
// So many workgroups share the rounds of a bucket: enough that one round each usually does.
const SHARERS = 6u;
// Each thread has this many loads in flight.
const BATCH = 4u;

var<workgroup> piece_firsts: array<u32, THREADS>;
var<workgroup> piece_offsets: array<u32, THREADS>;

fn address_in_bucket(index: u32) -> u32 {
    var piece = 0u;
    for (var level = 0u; level < LEVELS; level++) {
        let stride = (THREADS / 2u) >> level;
        piece += select(0u, stride, piece_firsts[piece + stride] <= index);
    }
    return index + piece_offsets[piece];
}

fn code_at(index: u32) -> Key { return encode(load_key(address_in_bucket(index))); }

fn load_cells(first: u32, length: u32, thread: u32) {
    for (var batch = 0u; batch < length; batch += BATCH * THREADS) {
        var loaded: array<Key, BATCH>;
        for (var part = 0u; part < BATCH; part++) {
            loaded[part] = code_at(first + min(batch + part * THREADS + thread, length - 1u));
        }
        for (var part = 0u; part < BATCH; part++) {
            if batch + part * THREADS + thread < length {
                cells[batch + part * THREADS + thread] = loaded[part];
            }
        }
    }
    workgroupBarrier();
}

// Leaves in each bin how many keys of other rounds go before the round's key of that rank.
fn count_other_rounds(size: u32, first: u32, length: u32, thread: u32) {
    clear_bins(thread);
    for (var rank = thread; rank < length; rank += THREADS) {
        cells[ROUND + rank] = code_at(first + take_word(rank));
    }
    workgroupBarrier();
    for (var others = 0u; others < size - length; others += THREADS) {
        let other = min(others + thread, size - length - 1u);
        let is_later = other >= first;
        let code = code_at(other + select(0u, length, is_later));
        var rank = 0u;
        for (var stride = 1u << (bit_width(length) - 1u); stride > 0u; stride >>= 1u) {
            rank += select(0u, stride, precedes(cells[ROUND + min(rank + stride, length) - 1u], code, is_later));
        }
        atomicAdd(&words[bin_word(min(rank, length - 1u))], u32((rank < length) & (other == others + thread)));
    }
    scan_bins(1u, true, thread);
}

// `cells` has the round's indices, less `first`, in sorted order.
fn store_round(bucket: Bucket, first: u32, length: u32, thread: u32) {
    var keys: array<Key, BATCH>;
    var values: array<u32, BATCH>;
    for (var batch = 0u; batch < length; batch += BATCH * THREADS) {
        for (var part = 0u; part < BATCH; part++) {
            let address = address_in_bucket(first + take_word(min(batch + part * THREADS + thread, length - 1u)));
            if params.writes_keys != 0u {
                keys[part] = load_key(address);
            }
            if params.writes_payload != 0u {
                values[part] = payload_in[address];
            }
        }
        for (var part = 0u; part < BATCH; part++) {
            let rank = batch + part * THREADS + thread;
            let place = bucket.start + rank + select(0u, word(bin_word(min(rank, BINS - 1u))), bucket.size > TILE);
            if rank < length && params.writes_keys != 0u {
                keys_out[place] = keys[part];
            }
            if rank < length && params.writes_payload != 0u {
                payload_out[place] = values[part];
            }
        }
    }
    workgroupBarrier();
}

fn sort_bucket(number: u32, share: u32, thread: u32) {
    let bucket = bucket_at(number);
    let piece = own_piece(number, thread);
    piece_firsts[thread] = piece.first;
    piece_offsets[thread] = piece.offset;
    workgroupBarrier();
    let round = select(TILE, ROUND, bucket.size > TILE);
    let sharers = select(1u, SHARERS, params.has_sorted != 0u);
    for (var first = share * round; first < bucket.size; first += sharers * round) {
        let length = min(round, bucket.size - first);
        let threads = div_ceil(length, ITEMS);
        load_cells(first, length, thread);
        sort_cells(threads, select(0u, length, thread < threads), thread);
        workgroupBarrier();
        if bucket.size > TILE {
            count_other_rounds(bucket.size, first, length, thread);
        }
        store_round(bucket, first, length, thread);
    }
}

// A bit for each of the buckets from `first` on that is left. All their loads are in flight at once,
// since this is all that most workgroups do.
fn buckets_left(first: u32) -> u32 {
    var left = 0u;
    for (var share = 0u; share < SHARERS; share++) {
        left |= u32(sorted[remainder(first + share, BUCKETS)] == 0u) << share;
    }
    return select(1u, left, params.has_sorted != 0u);
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let first = grid.workgroup.x;
    let shares = buckets_left(first);
    if shares != 0u {
        for (var left = shares; left != 0u; left &= left - 1u) {
            let number = remainder(first + lowest_bit(left), BUCKETS);
            if number == first || bucket_at(number).size > TILE {
                sort_bucket(number, lowest_bit(left), thread);
                workgroupBarrier();
            }
        }
    }
}
