// What all kernels share.
//
// Hot loops index workgroup arrays directly, from `min(thread, THREADS - 1u)` in the same function.
// Only then can a browser prove the index in range, and leave out its clamp.

// A power of two.
override THREADS: u32;
// Keys a thread.
override ITEMS: u32;

const ALL = 0xffffffffu;
const TILE = THREADS * ITEMS;

// Dispatches are capped at the device's limit, so every kernel loops over its share of the work.
struct Grid {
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
