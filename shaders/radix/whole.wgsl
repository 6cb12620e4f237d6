// Sorts a row that fits one tile, by all its digits, without leaving workgroup memory.

#import common/in_place
#import radix/rank
#import rows/rows

fn sort_row(row: Row, thread: u32, lanes: u32) {
    let position = first_position(thread, lanes);
    let items = Items(row.start + position, lanes, row.start + row.length - 1u);
    var keys = load_keys_in_place(items);
    var payload: array<u32, ITEMS>;
    if WRITES_PAYLOAD && params.reads_payload != 0u {
        payload = load_payload_in_place(items);
    } else {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            payload[item] = position + item * lanes;
        }
    }
    for (var digit = 0u; digit < params.digits; digit++) {
        workgroupBarrier();
        let digits = digits_of(keys, items, params.low_bit + digit * DIGIT_BITS, row.length == TILE);
        _ = rank_tile(digits, thread, lanes);
        place_tags(digits, thread, lanes);
        var tags: array<u32, ITEMS>;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            tags[item] = word(position + item * lanes);
        }
        keys = reordered_keys(keys, tags, position, lanes);
        if WRITES_PAYLOAD {
            payload = reordered(payload, tags, position, lanes);
        }
    }
    finish_loading();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let at = items.first + item * lanes;
        if at <= items.last {
            if params.writes_keys != 0u {
                keys_out[at] = keys[item];
            }
            if WRITES_PAYLOAD {
                payload_out[at] = payload[item];
            }
        }
    }
}

fn sort_tiles(grid: Grid, thread: u32, lanes: u32) {
    let rows = span_count(TILE);
    for (var id = grid.workgroup.x; id < rows; id = next_work(id, grid)) {
        sort_row(span_at(id, TILE).row, thread, lanes);
    }
}
