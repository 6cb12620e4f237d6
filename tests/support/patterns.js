// Key types and named input patterns. Loads in Node and in a page.

export const ARRAY_TYPES = {
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  f64: Float64Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f16: globalThis.Float16Array,
  bf16: Uint16Array,
  i16: Int16Array,
  u16: Uint16Array,
  i8: Int8Array,
  u8: Uint8Array,
};

export const DTYPES = Object.keys(ARRAY_TYPES);

const FRACTION_BITS = { f64: 52n, f32: 23n, f16: 10n, bf16: 7n };

export function dtypeOf(array) {
  if (array instanceof Uint8ClampedArray) return 'u8';
  return DTYPES.findLast((dtype) => ARRAY_TYPES[dtype] && array instanceof ARRAY_TYPES[dtype]);
}

/** The same memory as unsigned integers, through which copies keep NaN payloads. */
export function bitsOf(array) {
  const Bits = ARRAY_TYPES[`u${8 * array.BYTES_PER_ELEMENT}`];
  return new Bits(array.buffer, array.byteOffset, array.length);
}

/** A repeatable source of random choices. */
export function seeded(seed) {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (again ^ (again >>> 16)) >>> 0;
  };
  const below = (limit) => word() % limit;
  return { word, below, pick: (choices) => choices[below(choices.length)] };
}

function fromNumbers(dtype, length, numberAt) {
  const keys = new ARRAY_TYPES[dtype](length);
  const float = new Float32Array(1);
  const floatBits = bitsOf(float);
  const toBf16 = (number) => {
    float[0] = number;
    return floatBits[0] >>> 16;
  };
  const convert = { bf16: toBf16, i64: BigInt, u64: BigInt }[dtype] ?? Number;
  for (let i = 0; i < length; i++) keys[i] = convert(numberAt(i));
  return keys;
}

function randomBits(dtype, length, random) {
  const Keys = ARRAY_TYPES[dtype];
  const words = new Uint32Array(Math.ceil((length * Keys.BYTES_PER_ELEMENT) / 4));
  for (let i = 0; i < words.length; i++) words[i] = random.word();
  return new Keys(words.buffer, 0, length);
}

function drawnFrom(choices, length, random) {
  const keys = new choices.constructor(length);
  const [from, to] = [bitsOf(choices), bitsOf(keys)];
  for (let i = 0; i < length; i++) to[i] = random.pick(from);
  return keys;
}

/** Both zeros, subnormals, infinities, NaNs of both signs, and the ends of the integer range. */
function extremesOf(dtype) {
  const Keys = ARRAY_TYPES[dtype];
  const width = 8 * Keys.BYTES_PER_ELEMENT;
  const sign = 1n << BigInt(width - 1);
  const infinity = sign - (1n << (FRACTION_BITS[dtype] ?? 1n));
  const magnitudes = [0n, 1n, infinity - 1n, infinity, infinity + 1n, sign - 1n];
  const bits = magnitudes.flatMap((magnitude) => [magnitude, magnitude | sign]);
  return new Keys(ARRAY_TYPES[`u${width}`].from(bits, width === 64 ? BigInt : Number).buffer);
}

/** Keys that differ only in the bytes that `varies` accepts, given as a share of the width. */
function varyingIn(varies) {
  return (dtype, length, random) => {
    const keys = randomBits(dtype, length, random);
    const bytes = new Uint8Array(keys.buffer, 0, keys.byteLength);
    const width = keys.BYTES_PER_ELEMENT;
    for (let i = 0; i < bytes.length; i++) if (!varies((i % width) / width)) bytes[i] = 0x41;
    return keys;
  };
}

/** Each takes `(dtype, length, random)` and returns keys. */
export const PATTERNS = {
  random: randomBits,
  rising: (dtype, length) => fromNumbers(dtype, length, (i) => i),
  falling: (dtype, length) => fromNumbers(dtype, length, (i) => length - i),
  sawtooth: (dtype, length) => fromNumbers(dtype, length, (i) => (i % 5) - 2),
  equal: (dtype, length) => fromNumbers(dtype, length, () => 7),
  'all bits set': (dtype, length) => {
    const keys = new ARRAY_TYPES[dtype](length);
    new Uint8Array(keys.buffer).fill(0xff);
    return keys;
  },
  '16 distinct': (dtype, length, random) =>
    drawnFrom(randomBits(dtype, 16, random), length, random),
  extremes: (dtype, length, random) => drawnFrom(extremesOf(dtype), length, random),
  'low half varies': varyingIn((share) => share < 0.5),
  'high half varies': varyingIn((share) => share >= 0.5),
  hard: (dtype, length, random) => {
    const choices = randomBits(dtype, 48 + (length >> 2), random);
    const extremes = drawnFrom(extremesOf(dtype), choices.length >> 2, random);
    bitsOf(choices).set(bitsOf(extremes));
    return drawnFrom(choices, length, random);
  },
};
