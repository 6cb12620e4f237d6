// The bindings that all kernels share. Binding 5 is a table whose type each kernel declares.
// A caller's buffers are always writable: one dispatch cannot bind a buffer both ways.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> keys_in: array<Key>;
@group(0) @binding(2) var<storage, read_write> payload_in: array<u32>;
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

// These two serve kernels that may work in place, where the one range is bound as the output.
fn load_key_in_place(at: u32) -> Key {
    if (params.in_place & 1u) != 0u {
        return keys_out[at];
    }
    return load_key(at);
}

fn load_payload_in_place(at: u32) -> u32 {
    if (params.in_place & 2u) != 0u {
        return payload_out[at];
    }
    return payload_in[at];
}
