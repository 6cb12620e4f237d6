// Makes keys. As floats they have no zero and only one NaN, so that check.wgsl can order them by their bits.
// peers/keys.cuh repeats the patterns that CUB is timed on, so those use integer arithmetic only.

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
const OUTLIERS = 8u;
const SMALL_CLUSTERS = 9u;
const LARGE_CLUSTERS = 10u;
const MANY_DISTINCT = 11u;
const FAR_OUTLIERS = 12u;
const SORTED_RUNS = 13u;
const HALF_NAN = 14u;
const SIXTEEN_BITS = 15u;
const POSITIONS = 16u;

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

fn normal_f32(at: u32) -> u32 {
  let radius = sqrt(max(0.0, -2 * log((f32(draw(at, 1)) + 1) * 0x1p-32f)));
  let value = radius * cos((f32(draw(at, 2)) * 0x1p-31f - 1) * 3.14159265);
  return bitcast<u32>(select(value, 1e-20, abs(value) < 1e-20));
}

// `whole.fraction` times `2^power`, rounded towards zero. `whole` is not zero.
fn to_f64(whole: u32, fraction: u32, power: i32) -> vec2u {
  let shift = countLeadingZeros(whole);
  let top = (whole << shift) | ((fraction >> 1) >> (31 - shift));
  let exponent = u32(1023 + 31 + power) - shift;
  return vec2((exponent << 20) | ((top >> 11) & 0xfffffu), (top << 21) | ((fraction << shift) >> 11));
}

// Twelve uniform draws add up to nearly a standard normal one. Another fills the low bits.
fn normal_f64(at: u32) -> vec2u {
  var sum = -(6i << 28);
  for (var stream = 4u; stream < 16; stream++) {
    sum += i32(draw(at, stream) >> 4);
  }
  return to_f64(u32(abs(sum)) + 1, draw(at, 2), -28) | vec2(u32(sum < 0) << 31, 0);
}

// Milliseconds since 1970, over about four years.
fn timestamp(at: u32) -> vec2u {
  let time = vec2(0x188 + draw(at, 1) % 32, draw(at, 2));
  return select(time, to_f64(time.x, time.y, 32), fill.is_float == 1);
}

// For u64. Two keys stretch the range over every byte, and the rest share their high word.
fn among_outliers(at: u32) -> vec2u {
  if at == fill.length / 3 {
    return vec2(0xffffffffu);
  }
  return select(vec2(0x5a5a5a5au, draw(at, 2)), vec2(0u), at == fill.length / 3 * 2);
}

// For u64. Each high word is shared by about `size` keys, which lie anywhere in the input.
fn clustered(at: u32, size: u32) -> vec2u {
  let cluster = draw(at, 4) % ((fill.length + size - 1) / size);
  return vec2(draw(cluster, 1), draw(at, 2));
}

// Rises as any 32-bit type, and changes every byte on the way.
fn ramp(at: u32) -> u32 {
  return 0x00800000u + at * ((0x7e000000u / fill.length - 1) | 1);
}

// For floats. All but two keys are between 2 and 4, and those are near the ends of the range.
fn among_far_outliers(at: u32) -> vec2u {
  if at == fill.length / 3 || at == fill.length / 3 * 2 {
    return vec2(select(0x7f000000u, 0xff000000u, at == fill.length / 3), 0);
  }
  return vec2(0x40000000u | (draw(at, 1) >> select(9u, 12u, fill.key_bytes == 8)), draw(at, 2));
}

// Each 1,000 neighbours rise, with random gaps, over the same range.
fn in_sorted_runs(at: u32) -> vec2u {
  return vec2(0x40000000u + ((at % 1000) << 14) + (draw(at, 1) >> 18), draw(at, 2));
}

// The high word first. A narrower key is the top of the high word.
fn key(at: u32) -> vec2u {
  switch fill.pattern {
    case NORMAL: { return select(vec2(normal_f32(at), 0), normal_f64(at), fill.key_bytes == 8); }
    case SORTED: { return vec2(ramp(at), 0); }
    case REVERSED: { return vec2(ramp(fill.length - 1 - at), 0); }
    case EQUAL: { return random(0); }
    case FEW_DISTINCT: { return random(draw(at, 4) % 16); }
    case TIMESTAMPS: { return timestamp(at); }
    case WHOLE_NUMBERS: {
      let whole = 1 + draw(at, 1) % 5000;
      let as_f64 = (bitcast<u32>(f32(whole)) >> 3) + ((1023u - 127u) << 20);
      return vec2(select(whole, as_f64, fill.is_float == 1), 0);
    }
    case OUTLIERS: { return among_outliers(at); }
    case SMALL_CLUSTERS: { return clustered(at, 40); }
    case LARGE_CLUSTERS: { return clustered(at, 4000); }
    case MANY_DISTINCT: { return random(draw(at, 4) % 1000); }
    case FAR_OUTLIERS: { return among_far_outliers(at); }
    case SORTED_RUNS: { return in_sorted_runs(at); }
    case HALF_NAN: { return select(random(at), vec2(0x7ff80000u, 0), draw(at, 4) % 2 == 0); }
    case SIXTEEN_BITS: { return vec2(draw(at, 1) >> 16, 0); }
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
