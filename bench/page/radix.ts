// The CPU path's rival: a radix sort of f32 and u32 in plain JS, as a careful programmer would write it.
// Three 11-bit digits, one counting pass for all of them, and scratch that is kept between calls.
// Each loop has a function of its own. V8 compiles a long loop before the next one has ever run, and
// would then fall out of that code at the loop's end, call after call.

export type Words = Float32Array | Uint32Array;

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

function count(key: number): void {
  (starts[key & MASK] as number)++;
  (starts[DIGITS + ((key >>> DIGIT_BITS) & MASK)] as number)++;
  (starts[2 * DIGITS + (key >>> (2 * DIGIT_BITS))] as number)++;
}

function countIntegers(bits: Int32Array): void {
  for (let at = 0, end = bits.length; at < end; at++) count(bits[at] as number);
}

function countFloats(bits: Int32Array, encoded: Int32Array): void {
  for (let at = 0, end = bits.length; at < end; at++) {
    const raw = bits[at] as number;
    const key = raw ^ ((raw >> 31) | SIGN);
    encoded[at] = key;
    count(key);
  }
}

/** Turns each count into the sum of those before it. */
function sumUp(from: number, to: number): void {
  for (let at = from, sum = 0; at < to; at++) {
    const size = starts[at] as number;
    starts[at] = sum;
    sum += size;
  }
}

/**
 * Works out where each digit's run starts, and returns keys that order as unsigned integers:
 * the input itself, or for floats `spare`.
 */
function prepare(keys: Words, spare: Int32Array): Int32Array {
  const bits = new Int32Array(keys.buffer, keys.byteOffset, keys.length);
  const isFloat = keys instanceof Float32Array;
  starts.fill(0);
  if (isFloat) countFloats(bits, spare);
  else countIntegers(bits);
  for (let base = 0; base < starts.length; base += DIGITS) sumUp(base, base + DIGITS);
  return isFloat ? spare : bits;
}

function claim(key: number, pass: number): number {
  return (starts[pass * DIGITS + ((key >>> (pass * DIGIT_BITS)) & MASK)] as number)++;
}

function moveByLow(from: Int32Array, to: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    const key = from[at] as number;
    to[claim(key, 0)] = key;
  }
}

function moveByMiddle(from: Int32Array, to: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    const key = from[at] as number;
    to[claim(key, 1)] = key;
  }
}

function moveByHigh(from: Int32Array, to: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    const key = from[at] as number;
    to[claim(key, 2)] = key;
  }
}

function decodeByHigh(from: Int32Array, to: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    const key = from[at] as number;
    to[claim(key, 2)] = key ^ ((~key >> 31) | SIGN);
  }
}

export function radixSort(keys: Words): Words {
  const result = new Int32Array(keys.length);
  const spare = borrow(keys.length, 0, 1);
  moveByLow(prepare(keys, spare), result);
  moveByMiddle(result, spare);
  if (keys instanceof Float32Array) {
    decodeByHigh(spare, result);
    return new Float32Array(result.buffer);
  }
  moveByHigh(spare, result);
  return new Uint32Array(result.buffer);
}

function orderByLow(from: Int32Array, to: Int32Array, order: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    const key = from[at] as number;
    const place = claim(key, 0);
    to[place] = key;
    order[place] = at;
  }
}

function orderByMiddle(from: Int32Array, to: Int32Array, old: Int32Array, order: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    const key = from[at] as number;
    const place = claim(key, 1);
    to[place] = key;
    order[place] = old[at] as number;
  }
}

function orderByHigh(from: Int32Array, old: Int32Array, order: Int32Array): void {
  for (let at = 0, end = from.length; at < end; at++) {
    order[claim(from[at] as number, 2)] = old[at] as number;
  }
}

export function radixArgsort(keys: Words): Uint32Array {
  const { length } = keys;
  const order = new Int32Array(length);
  const [even, odd, spare] = [borrow(length, 0, 3), borrow(length, 1, 3), borrow(length, 2, 3)];
  orderByLow(prepare(keys, even), odd, order);
  orderByMiddle(odd, even, order, spare);
  orderByHigh(even, spare, order);
  return new Uint32Array(order.buffer);
}
