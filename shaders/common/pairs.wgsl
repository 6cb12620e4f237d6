// Keys that move with a payload: a 32-bit value from `payload_in`, which the kernel declares like
// `keys_in`, or else each key's index in its row.

#import common/load

struct Params {
    reads_payload: u32,
    writes_keys: u32,
    writes_payload: u32,
}

var<storage, read_write> keys_out: array<Key>;
var<storage, read_write> payload_out: array<u32>;

fn load_payload(items: Items) -> array<u32, ITEMS> {
    var payload: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        payload[item] = payload_in[address_of(items, item)];
    }
    return payload;
}
