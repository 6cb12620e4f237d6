// For kernels that have only scratch on one side. Read-only loads take half the instructions.

@group(0) @binding(1) var<storage, read> keys_in: array<Key>;
@group(0) @binding(2) var<storage, read> payload_in: array<u32>;
