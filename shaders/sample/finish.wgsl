// Sorts a bucket into its place in the result. A first dispatch counts, and a second merges the buckets
// that are left. One kernel for both would save a microsecond, and take twice as long to compile.

#import sample/count if !MERGES
#import sample/merge if MERGES
#import sample/pieces

override MERGES: bool;

const WORDS = BIN_WORDS;
// So many neighbouring cells are read at once, which is all that most bins have.
const WINDOW = 4u;

// First the offsets of the pieces, then tags or codes while their places are found, and then the result.
var<workgroup> cells: array<Key, TILE + WINDOW>;
// A bit for each index at which a piece starts, from the top bit down.
var<workgroup> piece_marks: array<atomic<u32>, TILE / 32u>;

// The thread has the keys with the indices item * THREADS + thread.
var<private> keys: array<Key, ITEMS>;
var<private> values: array<u32, ITEMS>;
var<private> places: array<u32, ITEMS>;

// A piece leaves its offset at its first index, and at every multiple of 32.
fn gather(piece: Piece, size: u32, thread: u32) {
    atomicOr(&piece_marks[min(piece.first, TILE - 1u) >> 5u], u32(piece.first < piece.end) << (~piece.first & 31u));
    for (var index = piece.first; index < piece.end; index = (index | 31u) + 1u) {
        cells[index] = key_of(0u, piece.offset);
    }
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS < size {
            let index = min(item * THREADS + thread, size - 1u);
            let marks = (atomicLoad(&piece_marks[index >> 5u]) | 0x80000000u) >> (~index & 31u);
            let address = index + high_word(cells[index - lowest_bit(marks)]);
            keys[item] = load_key(address);
            if params.writes_payload != 0u {
                values[item] = payload_in[address];
            }
        }
    }
}

// Puts the first `size` of these in `cells`, each at its place. Every thread must call this.
fn arrange(moved: array<Key, ITEMS>, size: u32, thread: u32) {
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < size {
            cells[places[item]] = moved[item];
        }
    }
    workgroupBarrier();
}

fn store(bucket: Bucket, size: u32, thread: u32) {
    if params.writes_keys != 0u {
        arrange(keys, size, thread);
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let place = item * THREADS + min(thread, THREADS - 1u);
            if place < size {
                keys_out[destination_of(bucket, place)] = cells[place];
            }
        }
    }
    if params.writes_payload != 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            keys[item] = key_of(0u, values[item]);
        }
        arrange(keys, size, thread);
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let place = item * THREADS + min(thread, THREADS - 1u);
            if place < size {
                payload_out[destination_of(bucket, place)] = high_word(cells[place]);
            }
        }
    }
}

fn keep_places(thread: u32) {
    @unroll for (var item = 0u; item < ITEMS; item++) {
        places[item] = item * THREADS + thread;
    }
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    sort_bucket(grid.workgroup.x, thread);
}
