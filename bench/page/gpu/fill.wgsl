// Makes keys. None is NaN or zero as a float, so that check.wgsl can order them by their bits.

struct Fill {
  pattern: u32,
  key_bytes: u32,
  is_float: u32,
  length: u32,
}

// In the order of PATTERNS.
const RANDOM = 0u;
const NORMAL = 1u;
const SORTED = 2u;
const REVERSED = 3u;
const EQUAL = 4u;
const FEW_DISTINCT = 5u;
const TIMESTAMPS = 6u;
const WHOLE_NUMBERS = 7u;
const POSITIONS = 8u;

@group(0) @binding(0) var<storage, read_write> fill: Fill;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

fn hash(seed: u32) -> u32 {
  var x = (seed ^ (seed >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

fn draw(at: u32, stream: u32) -> u32 {
  return hash(hash(at) + stream);
}

// Any integer, or a float uniform in (-1, 1).
fn random(at: u32) -> vec2u {
  var high = draw(at, 1);
  let halvings = countLeadingZeros(draw(at, 3));
  if fill.is_float == 1 && fill.key_bytes == 8 {
    high = (high & 0x800fffffu) | ((1022 - halvings) << 20);
  } else if fill.is_float == 1 {
    high = (high & 0x807fffffu) | ((126 - halvings) << 23);
  }
  return vec2(high, draw(at, 2));
}

fn normal(at: u32) -> u32 {
  let radius = sqrt(max(0.0, -2 * log((f32(draw(at, 1)) + 1) * 0x1p-32f)));
  let value = radius * cos((f32(draw(at, 2)) * 0x1p-31f - 1) * 3.14159265);
  return bitcast<u32>(select(value, 1e-20, abs(value) < 1e-20));
}

// Rises as any 32-bit type, and changes every byte on the way.
fn ramp(at: u32) -> u32 {
  return 0x00800000u + at * ((0x7e000000u / fill.length - 1) | 1);
}

// The high word first. A narrower key is the top of the high word.
fn key(at: u32) -> vec2u {
  switch fill.pattern {
    case NORMAL: { return vec2(normal(at), 0); }
    case SORTED: { return vec2(ramp(at), 0); }
    case REVERSED: { return vec2(ramp(fill.length - 1 - at), 0); }
    case EQUAL: { return random(0); }
    case FEW_DISTINCT: { return random(draw(at, 4) % 16); }
    // Milliseconds since 1970, over about a year.
    case TIMESTAMPS: { return vec2(0x190 + draw(at, 1) % 8, draw(at, 2)); }
    case WHOLE_NUMBERS: {
      let whole = 1 + draw(at, 1) % 5000;
      let as_f64 = (bitcast<u32>(f32(whole)) >> 3) + ((1023u - 127u) << 20);
      return vec2(select(whole, as_f64, fill.is_float == 1), 0);
    }
    case POSITIONS: { return vec2(at, 0); }
    case RANDOM, default: { return random(at); }
  }
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var at = thread.x; at < (fill.length * fill.key_bytes + 3) / 4; at += 256 * groups.x) {
    switch fill.key_bytes {
      case 2: { words[at] = (key(2 * at).x >> 16) | (key(2 * at + 1).x & 0xffff0000u); }
      case 8: { words[at] = key(at / 2)[1 - at % 2]; }
      default: { words[at] = key(at).x; }
    }
  }
}
