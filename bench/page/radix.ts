// The CPU path's rival: a radix sort of f32 in plain JS, as a careful programmer would write it.
// Three 11-bit digits, one counting pass for all of them, and scratch that is kept between calls.

const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;
const MASK = DIGITS - 1;
const SIGN = 1 << 31;

const starts = new Int32Array(3 * DIGITS);
let scratch = new Int32Array(0);

function borrow(length: number, part: number, parts: number): Int32Array {
  if (scratch.length < parts * length) scratch = new Int32Array(parts * length);
  return scratch.subarray(part * length, (part + 1) * length);
}

/** Writes keys that order as unsigned integers, and works out where each digit's run starts. */
function encodeAndCount(keys: Float32Array, encoded: Int32Array): void {
  const bits = new Int32Array(keys.buffer, keys.byteOffset, keys.length);
  starts.fill(0);
  for (let at = 0; at < bits.length; at++) {
    const raw = bits[at] as number;
    const key = raw ^ ((raw >> 31) | SIGN);
    encoded[at] = key;
    (starts[key & MASK] as number)++;
    (starts[DIGITS + ((key >>> DIGIT_BITS) & MASK)] as number)++;
    (starts[2 * DIGITS + (key >>> (2 * DIGIT_BITS))] as number)++;
  }
  for (let base = 0; base < starts.length; base += DIGITS) {
    for (let digit = base, sum = 0; digit < base + DIGITS; digit++) {
      const count = starts[digit] as number;
      starts[digit] = sum;
      sum += count;
    }
  }
}

function claim(key: number, pass: number): number {
  return (starts[pass * DIGITS + ((key >>> (pass * DIGIT_BITS)) & MASK)] as number)++;
}

export function radixSort(keys: Float32Array): Float32Array {
  const { length } = keys;
  const result = new Int32Array(length);
  const spare = borrow(length, 0, 1);
  encodeAndCount(keys, spare);
  for (let at = 0; at < length; at++) {
    const key = spare[at] as number;
    result[claim(key, 0)] = key;
  }
  for (let at = 0; at < length; at++) {
    const key = result[at] as number;
    spare[claim(key, 1)] = key;
  }
  for (let at = 0; at < length; at++) {
    const key = spare[at] as number;
    result[claim(key, 2)] = key ^ ((~key >> 31) | SIGN);
  }
  return new Float32Array(result.buffer);
}

export function radixArgsort(keys: Float32Array): Uint32Array {
  const { length } = keys;
  const order = new Int32Array(length);
  const [even, odd, spare] = [borrow(length, 0, 3), borrow(length, 1, 3), borrow(length, 2, 3)];
  encodeAndCount(keys, even);
  for (let at = 0; at < length; at++) {
    const key = even[at] as number;
    const to = claim(key, 0);
    odd[to] = key;
    order[to] = at;
  }
  for (let at = 0; at < length; at++) {
    const key = odd[at] as number;
    const to = claim(key, 1);
    even[to] = key;
    spare[to] = order[at] as number;
  }
  for (let at = 0; at < length; at++) order[claim(even[at] as number, 2)] = spare[at] as number;
  return new Uint32Array(order.buffer);
}
