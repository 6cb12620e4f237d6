// Numbers the keys of all rows, one row after another, however they lie.

#import common/load
#import rows/rows

var<storage, read> keys_in: array<Key>;
var<storage, read> offsets: array<u32>;

// Of the key with this number: its position in its row, and the address of the row's first key.
fn place_of(number: u32) -> vec2<u32> {
    if !RAGGED {
        let row = number / params.length;
        return vec2(number - row * params.length, dense_start(row, params.length));
    }
    var row = 0u;
    for (var size = params.rows; size > 1u; size -= size >> 1u) {
        row += select(0u, size >> 1u, offsets[row + (size >> 1u)] <= number);
    }
    let start = min(offsets[row], number);
    return vec2(number - start, start);
}

fn address_at(place: vec2<u32>) -> u32 { return place.y + place.x * params.inner; }
