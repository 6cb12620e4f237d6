// Merges sorted runs of codes in workgroup memory. ITEMS is odd, which spreads threads over banks.

#import common/key

var<workgroup> cells: array<Key, TILE>;

var<private> codes: array<Key, ITEMS>;
var<private> sources: array<u32, ITEMS>;

// Merges cells start..middle with middle..end, and leaves the ITEMS codes from position `diagonal`
// on in `codes`, with the cells they came from in `sources`. The left run wins ties.
fn merge_runs(start: u32, middle: u32, end: u32, diagonal: u32) {
    let mirror = start + middle + diagonal;
    var left = max(mirror, start + end) - end;
    var limit = min(start + diagonal, middle);
    while left < limit {
        let guess = (left + limit) >> 1u;
        if less(cells[mirror - 1u - guess], cells[guess]) {
            limit = guess;
        } else {
            left = guess + 1u;
        }
    }
    var right = mirror - left;
    var left_code = cells[min(left, TILE - 1u)];
    var right_code = cells[min(right, TILE - 1u)];
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let take_right = (right < end) & ((left >= middle) | less(right_code, left_code));
        let source = select(left, right, take_right);
        codes[item] = select(left_code, right_code, take_right);
        sources[item] = source;
        let next = cells[min(source + 1u, TILE - 1u)];
        left = select(source + 1u, left, take_right);
        right = select(right, source + 1u, take_right);
        left_code = select(next, left_code, take_right);
        right_code = select(right_code, next, take_right);
    }
}

// Indices and values pass through the same cells as codes.
fn put_word(at: u32, value: u32) { cells[at] = key_of(0u, value); }
fn take_word(at: u32) -> u32 { return high_word(cells[min(at, TILE - 1u)]); }
