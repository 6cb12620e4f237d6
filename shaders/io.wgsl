// What all kernels share. One of the `inputs_` files declares bindings 1 and 2, and a kernel with a
// table declares binding 5.
//
// Hot loops index workgroup arrays directly, from `min(thread, THREADS - 1u)` in the same function.
// Only then can a browser prove the index in range, and leave out its clamp.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage, read_write> keys_out: array<Key>;
@group(0) @binding(4) var<storage, read_write> payload_out: array<u32>;
// What is read from these two is uniform, so it may decide whether a barrier is reached.
@group(0) @binding(6) var<storage, read> bins: array<u32>;
@group(0) @binding(7) var<storage, read> notes: array<u32>;

const ALL = 0xffffffffu;
const TILE = THREADS * ITEMS;

// Dispatches are capped at the device's limit, so every kernel loops over its share of the work.
struct Place {
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(num_workgroups) workgroups: vec3<u32>,
}

fn div_ceil(count: u32, size: u32) -> u32 { return (count + size - 1u) / size; }

// Browsers spell out `firstTrailingBit` and `countLeadingZeros` in 15 operations. These take 3.
fn lowest_bit(bits: u32) -> u32 { return countOneBits(~bits & (bits - 1u)); }
// Division by a power of two. Chrome on Apple GPUs hides even a constant divisor from the compiler.
fn quotient(value: u32, divisor: u32) -> u32 { return value >> lowest_bit(divisor); }
fn remainder(value: u32, divisor: u32) -> u32 { return value & (divisor - 1u); }
// Exact below 2^24.
fn bit_width(value: u32) -> u32 { return max(bitcast<u32>(f32(value)) >> 23u, 126u) - 126u; }

fn code_flip() -> Key { return key_of(params.flip_low, params.flip_high); }
fn code_mask() -> Key { return key_of(params.mask_low, params.mask_high); }
fn nan_code() -> Key { return key_of(params.nan_low, params.nan_high); }

fn encode(key: Key) -> Key {
    return select((as_integer(key) ^ code_flip()) & code_mask(), nan_code(), is_nan(key));
}

// Where a thread's items lie. Those that would be past `last` repeat it, so that no load needs a
// branch and all are in flight at once.
struct Items {
    first: u32,
    step: u32,
    last: u32,
}

fn address_of(items: Items, item: u32) -> u32 { return min(items.first + item * items.step, items.last); }

fn load_keys(items: Items) -> array<Key, ITEMS> {
    var keys: array<Key, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        keys[item] = load_key(address_of(items, item));
    }
    return keys;
}

fn load_payload(items: Items) -> array<u32, ITEMS> {
    var payload: array<u32, ITEMS>;
    for (var item = 0u; item < ITEMS; item++) {
        payload[item] = payload_in[address_of(items, item)];
    }
    return payload;
}
