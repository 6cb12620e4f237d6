// Sorts a bucket that `count.wgsl` has left, whatever its keys and its size. One of more than TILE keys
// takes several rounds, each of which sorts some of them, and counts the others that go between.

#import sample/bins
#import sample/pieces

// For each bucket, whether it is done.
var<storage, read> sorted: array<u32>;

// A round needs a bin for each key, and two cells for each piece.
const ROUND = min(BINS, TILE - 2u * THREADS);
const FIRSTS_AT = ROUND;
const OFFSETS_AT = FIRSTS_AT + THREADS;

// The first of the sorted cells from `start` up to `end` that does not go before `code`. There are
// at most `most`. Strides that were powers of two would all meet in one bank.
fn search_cells(start: u32, end: u32, most: u32, code: Key, loses_tie: bool) -> u32 {
    var found = start;
    for (var left = most * 5u / 3u; left > 0u; left >>= 1u) {
        let next = found + ((left + 1u) >> 1u);
        found = select(found, next, (next <= end) & precedes(cells[min(next - 1u, TILE)], code, loses_tie));
    }
    return found;
}

// Every thread must call this.
fn show_codes(size: u32, thread: u32) {
    var codes: array<Key, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        codes[item] = encode(keys[item]);
    }
    arrange(codes, size, thread);
}

// A merge sort in which the keys stay with their threads, and each searches the other run of its pair.
// Every thread must call this.
fn merge_places(size: u32, thread: u32) {
    keep_places(thread);
    for (var run = 1u; run < size; run *= 2u) {
        show_codes(size, thread);
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if item * THREADS + thread < size {
                let other = (places[item] ^ run) & (0u - run);
                let found = search_cells(other, min(other + run, size), run, encode(keys[item]), other < places[item]);
                places[item] = (places[item] & ~run) + found - other;
            }
        }
    }
}

fn address_in_bucket(index: u32) -> u32 {
    var piece = 0u;
    for (var stride = THREADS / 2u; stride > 0u; stride >>= 1u) {
        piece += select(0u, stride, high_word(cells[FIRSTS_AT + piece + stride]) <= index);
    }
    return index + high_word(cells[OFFSETS_AT + piece]);
}

// Leaves in each bin how many keys of other rounds go before the round's key at that place.
// Every thread must call this.
fn count_other_rounds(total: u32, piece: Piece, first: u32, size: u32, thread: u32) {
    show_codes(size, thread);
    clear_bins(thread);
    cells[FIRSTS_AT + thread] = key_of(0u, piece.first);
    cells[OFFSETS_AT + thread] = key_of(0u, piece.offset);
    workgroupBarrier();
    for (var other = thread; other < total - size; other += THREADS) {
        let is_later = other >= first;
        let code = encode(load_key(address_in_bucket(other + select(0u, size, is_later))));
        let place = search_cells(0u, size, size, code, is_later);
        atomicAdd(&words[bin_word(min(place, size - 1u))], u32(place < size));
    }
    scan_bins(1u, true, thread);
}

fn destination_of(bucket: Bucket, place: u32) -> u32 {
    return bucket.start + place + select(0u, word(bin_word(min(place, BINS - 1u))), bucket.size > TILE);
}

fn sort_bucket(number: u32, thread: u32) {
    if sorted[number] == 0u {
        let bucket = bucket_at(number);
        let piece = own_piece(number, thread);
        let round = select(TILE, ROUND, bucket.size > TILE);
        for (var first = 0u; first < bucket.size; first += round) {
            let size = min(round, bucket.size - first);
            gather(part_of(piece, first, size), size, thread);
            merge_places(size, thread);
            if bucket.size > TILE {
                count_other_rounds(bucket.size, piece, first, size, thread);
            }
            store(bucket, size, thread);
            atomicStore(&piece_marks[min(thread, TILE / 32u - 1u)], 0u);
            workgroupBarrier();
        }
    }
}
