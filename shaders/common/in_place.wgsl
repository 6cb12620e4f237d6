// For kernels whose outputs may be their inputs. Such a range is bound once, as the output.

#import common/pairs

struct Params {
    keys_in_place: u32,
    payload_in_place: u32,
}

var<storage, read_write> keys_in: array<Key>;
var<storage, read_write> payload_in: array<u32>;

fn load_keys_in_place(items: Items) -> array<Key, ITEMS> {
    if params.keys_in_place == 0u {
        return load_keys(items);
    }
    var keys: array<Key, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        keys[item] = keys_out[address_of(items, item)];
    }
    return keys;
}

fn load_payload_in_place(items: Items) -> array<u32, ITEMS> {
    if params.payload_in_place == 0u {
        return load_payload(items);
    }
    var payload: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        payload[item] = payload_out[address_of(items, item)];
    }
    return payload;
}

// Waits until all threads have read what the stores after it may overwrite.
fn finish_loading() {
    workgroupBarrier();
    if (params.keys_in_place | params.payload_in_place) != 0u {
        storageBarrier();
    }
}
