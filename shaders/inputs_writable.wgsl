// For kernels that may read and write one buffer of the caller's, which a dispatch cannot bind both
// read-only and writable.

@group(0) @binding(1) var<storage, read_write> keys_in: array<Key>;
@group(0) @binding(2) var<storage, read_write> payload_in: array<u32>;
