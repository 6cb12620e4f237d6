// Swaps the last two axes of `outer x length x inner`, so that long strided rows become contiguous.
// A tile is 2^width_bits wide, and as tall as that leaves it.

#import common/pairs

struct Params {
    outer: u32,
    length: u32,
    inner: u32,
    width_bits: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> payload_in: array<u32>;

const PADDED_TILE = TILE + TILE / 32u;

var<workgroup> tile_keys: array<Key, PADDED_TILE>;
var<workgroup> tile_payload: array<u32, PADDED_TILE>;

fn padded(at: u32) -> u32 { return at + (at >> 5u); }

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let width = 1u << params.width_bits;
    let height = TILE >> params.width_bits;
    let across = div_ceil(params.inner, width);
    let down = div_ceil(params.length, height);
    // Direct3D's compilers reject these inside the loop.
    var keys: array<Key, ITEMS>;
    var payload: array<u32, ITEMS>;
    for (var tile = grid.workgroup.x; tile < params.outer * down * across; tile += grid.workgroups.x) {
        let start = tile / (down * across) * params.length * params.inner;
        let top = tile / across % down * height;
        let left = tile % across * width;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let at = item * THREADS + thread;
            let y = min(top + (at >> params.width_bits), params.length - 1u);
            let x = min(left + (at & (width - 1u)), params.inner - 1u);
            if params.writes_keys != 0u {
                keys[item] = load_key(start + y * params.inner + x);
            }
            if params.writes_payload != 0u {
                payload[item] = payload_in[start + y * params.inner + x];
            }
        }
        @unroll for (var item = 0u; item < ITEMS; item++) {
            tile_keys[padded(item * THREADS + thread)] = keys[item];
            tile_payload[padded(item * THREADS + thread)] = payload[item];
        }
        workgroupBarrier();
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let at = item * THREADS + thread;
            let y = at & (height - 1u);
            let x = at >> lowest_bit(height);
            if top + y < params.length && left + x < params.inner {
                let destination = start + (left + x) * params.length + top + y;
                if params.writes_keys != 0u {
                    keys_out[destination] = tile_keys[padded(y * width + x)];
                }
                if params.writes_payload != 0u {
                    payload_out[destination] = tile_payload[padded(y * width + x)];
                }
            }
        }
        workgroupBarrier();
    }
}
