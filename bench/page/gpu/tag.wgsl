// Turns each f32 key into a u64 that sorts by its row first.

@group(0) @binding(0) var<storage, read_write> row_length: u32;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> tagged: array<vec2u>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var at = thread.x; at < arrayLength(&tagged); at += 256 * groups.x) {
    let flip = select(0x80000000u, 0xffffffffu, keys[at] >> 31 == 1);
    tagged[at] = vec2(keys[at] ^ flip, at / row_length);
  }
}
