// Reads keys from `keys_in`, which the kernel declares. It is read-only, which halves the cost of a
// load, unless the kernel may also write to a buffer of the caller's: the two could be one buffer,
// and a dispatch cannot bind that both ways.

#import common/key

const PER_WORD = max(32u / STORED_BITS, 1u);

fn load_key(at: u32) -> Key { return key_in_word(keys_in[quotient(at, PER_WORD)], remainder(at, PER_WORD)); }

// Where a thread's items lie. Those that would be past `last` repeat it, so that no load needs a
// branch and all are in flight at once.
struct Items {
    first: u32,
    stride: u32,
    last: u32,
}

fn address_of(items: Items, item: u32) -> u32 { return min(items.first + item * items.stride, items.last); }

fn load_keys(items: Items) -> array<Key, ITEMS> {
    var keys: array<Key, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        keys[item] = load_key(address_of(items, item));
    }
    return keys;
}
