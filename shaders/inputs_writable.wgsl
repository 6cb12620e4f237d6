// For kernels that may read and write one buffer of the caller's, which a dispatch cannot bind both
// read-only and writable.

@group(0) @binding(1) var<storage, read_write> keys_in: array<Key>;
@group(0) @binding(2) var<storage, read_write> payload_in: array<u32>;

// A kernel that works in place has the one range bound as its output.
fn load_keys_in_place(items: Items) -> array<Key, ITEMS> {
    if (params.in_place & 1u) == 0u {
        return load_keys(items);
    }
    var keys: array<Key, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        keys[item] = keys_out[address_of(items, item)];
    }
    return keys;
}

fn load_payload_in_place(items: Items) -> array<u32, ITEMS> {
    if (params.in_place & 2u) == 0u {
        return load_payload(items);
    }
    var payload: array<u32, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        payload[item] = payload_out[address_of(items, item)];
    }
    return payload;
}

// Waits until all threads have read what the stores after it may overwrite.
fn finish_loading() {
    workgroupBarrier();
    if params.in_place != 0u {
        storageBarrier();
    }
}
