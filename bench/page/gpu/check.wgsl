// Checks a result exactly. Each index must lie in its row, and each entry must strictly follow
// the one before it by (key, index), which leaves only one arrangement.

struct Check {
  order: u32,
  key_bytes: u32,
  is_float: u32,
  is_signed: u32,
  total: u32,
  // Keys in a row and entries in its result, and the step between them. Unused for ragged rows.
  row_length: u32,
  result_length: u32,
  stride: u32,
  ragged_rows: u32,
  kth: u32,
  has_keys: u32,
  indices_are_flat: u32,
}

// In the order of ORDERS.
const ASCENDING = 0u;
const LARGEST = 1u;
const SPLIT = 2u;
const UNCHANGED = 3u;

@group(0) @binding(0) var<storage, read_write> check: Check;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> result_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> indices: array<u32>;
@group(0) @binding(4) var<storage, read_write> offsets: array<u32>;
// Places found right, not wrong: a check that did not run must not pass.
@group(0) @binding(5) var<storage, read_write> right: atomic<u32>;

struct Row {
  start: u32,
  result_start: u32,
  length: u32,
  result_length: u32,
}

// The high word first. A narrower key is the top of the high word.
fn unpack(first: u32, second: u32, at: u32) -> vec2u {
  switch check.key_bytes {
    case 2: { return vec2((first >> (16 * (at % 2))) << 16, 0); }
    case 8: { return vec2(second, first); }
    default: { return vec2(first, 0); }
  }
}

fn key_bits(row: Row, index: u32) -> vec2u {
  let at = row.start + index * check.stride;
  let word = at * check.key_bytes / 4;
  return unpack(keys[word], keys[word + check.key_bytes / 8], at);
}

fn result_bits(row: Row, place: u32) -> vec2u {
  let at = row.result_start + place * check.stride;
  let word = at * check.key_bytes / 4;
  return unpack(result_keys[word], result_keys[word + check.key_bytes / 8], at);
}

fn index_at(row: Row, place: u32) -> u32 {
  return indices[row.result_start + place * check.stride] - check.indices_are_flat * row.start;
}

fn ordinal(row: Row, index: u32) -> vec2u {
  let bits = key_bits(row, index);
  if check.is_float == 1 && bits.x >> 31 == 1 {
    return ~bits;
  }
  return bits ^ vec2(check.is_signed << 31, 0);
}

fn less(a: vec2u, b: vec2u) -> bool {
  return a.x < b.x || (a.x == b.x && a.y < b.y);
}

fn sort_key(row: Row, index: u32) -> vec2u {
  let key = ordinal(row, index);
  switch check.order {
    case LARGEST: { return ~key; }
    case SPLIT: {
      let pivot = ordinal(row, index_at(row, check.kth));
      return vec2(u32(!less(key, pivot)), u32(less(pivot, key)));
    }
    case UNCHANGED: { return vec2(0); }
    case ASCENDING, default: { return key; }
  }
}

fn precedes(row: Row, first: u32, second: u32) -> bool {
  let a = sort_key(row, first);
  let b = sort_key(row, second);
  return less(a, b) || (all(a == b) && first < second);
}

fn row_around(at: u32) -> Row {
  if check.ragged_rows == 0 {
    let outer = at / (check.row_length * check.stride) * check.stride;
    let inner = at % check.stride;
    let length = check.row_length;
    return Row(outer * length + inner, outer * check.result_length + inner, length, check.result_length);
  }
  var row = 0u;
  for (var end = check.ragged_rows; row < end;) {
    let middle = (row + end) / 2;
    if offsets[middle + 1] <= at { row = middle + 1; } else { end = middle; }
  }
  let length = offsets[row + 1] - offsets[row];
  return Row(offsets[row], offsets[row], length, length);
}

fn entry_is_right(row: Row, place: u32) -> bool {
  let index = index_at(row, place);
  return index < row.length
    && (place == 0 || precedes(row, index_at(row, place - 1), index))
    && (check.has_keys == 0 || all(result_bits(row, place) == key_bits(row, index)));
}

// A key that beats the last winner of a top-k must be among the winners.
fn is_left_out(row: Row, index: u32) -> bool {
  var end = row.result_length - 1;
  if !precedes(row, index, index_at(row, end)) {
    return false;
  }
  var place = 0u;
  while place < end {
    let middle = (place + end) / 2;
    if precedes(row, index_at(row, middle), index) { place = middle + 1; } else { end = middle; }
  }
  return index_at(row, place) != index;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  var found = 0u;
  for (var at = thread.x; at < check.total; at += 256 * groups.x) {
    let row = row_around(at);
    let place = (at - row.start) / check.stride;
    let misplaced = place < row.result_length && !entry_is_right(row, place);
    found += u32(!misplaced && !(check.order == LARGEST && is_left_out(row, place)));
  }
  atomicAdd(&right, found);
}
