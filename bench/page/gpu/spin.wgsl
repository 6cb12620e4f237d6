// Occupies the card without touching its caches.

@group(0) @binding(0) var<storage, read_write> sink: u32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  var x = thread.x | 1;
  for (var turn = 0; turn < 2048; turn++) {
    x = (x ^ (x >> 15)) * 0x846ca68bu;
  }
  if x == 0 {
    sink = thread.x;
  }
}
