// Finds one bucket among the grouped tiles, of which there are at most THREADS. Its pieces, one after
// the other, have its ties in input order. A key's index is its number in that sequence.

#import common/pairs
#import sample/buckets
#import sample/rake

struct Params {
    // The keys in each grouped tile.
    tile_keys: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> payload_in: array<u32>;
var<storage, read> table: array<u32>;

// Where a bucket goes in the result.
struct Bucket {
    start: u32,
    size: u32,
}

struct Piece {
    // The indices of its keys are from `first` up to `end`.
    first: u32,
    end: u32,
    // An index plus this is the key's address.
    offset: u32,
}

fn bucket_at(number: u32) -> Bucket {
    let start = select(table[number], 0u, number == 0u);
    return Bucket(start, table[number + 1u] - start);
}

// The bucket's piece of the thread's tile. Every thread must call this.
fn own_piece(bucket: u32, thread: u32) -> Piece {
    let tile_start = thread * params.tile_keys;
    let entry = select(0u, table[entry_of(bucket, min(thread, params.tiles - 1u))], tile_start < table[BUCKETS]);
    let length = (entry >> 16u) - (entry & 0xffffu);
    let first = sum_before(length, true, thread);
    return Piece(first, first + length, tile_start + (entry & 0xffffu) - first);
}

// What is left of a piece among `size` keys from the index `first` on, which becomes 0.
fn part_of(piece: Piece, first: u32, size: u32) -> Piece {
    let ends = clamp(vec2(piece.first, piece.end), vec2(first), vec2(first + size)) - first;
    return Piece(ends.x, ends.y, piece.offset + first);
}
