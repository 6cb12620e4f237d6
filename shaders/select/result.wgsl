// Where a pivot sends the keys.

#import select/pivot

// Whether only the keys up to the pivot are kept.
override TOP: bool;

struct Params {
    // A partition writes keys or else indices. The top keys come with theirs.
    writes_keys: u32,
}

var<storage, read_write> keys_in: array<Key>;
var<storage, read_write> keys_out: array<Key>;
var<storage, read_write> indices_out: array<u32>;

// Where in the result the key at `position` goes, given how many keys below and candidates come
// before it. ALL for a key that is dropped.
fn destination_of(position: u32, before: vec2<u32>, pivot: Pivot, below: bool, candidate: bool) -> u32 {
    if TOP {
        return select(ALL, before.x + min(before.y, pivot.rank + 1u), below | (candidate & (before.y <= pivot.rank)));
    }
    let above = pivot.candidates + position - before.x - before.y;
    return select(pivot.below + select(above, before.y, candidate), before.x, below);
}

fn write_result(at: u32, key: Key, position: u32) {
    if TOP || params.writes_keys != 0u {
        keys_out[at] = key;
    }
    if TOP || params.writes_keys == 0u {
        indices_out[at] = position;
    }
}
