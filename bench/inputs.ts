// Seeded inputs made on the CPU. Those that stay on the GPU come from page/gpu/fill.wgsl.

import { lengthOf, type Work } from './measure.js';

const YEAR_MS = 365 * 86_400_000;

function hash(x: number): number {
  const once = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Uniform in (0, 1), and never exactly a half. */
export function uniform(seed: number, at: number): number {
  return (hash(hash(at) + seed) + 0.5) / 2 ** 32;
}

/** Each whole number under `length` once, in random order. */
export function shuffled(length: number): Uint32Array {
  const order = new Uint32Array(length);
  for (let at = 0; at < length; at++) {
    const other = Math.floor((at + 1) * uniform(7, at));
    order[at] = order[other] as number;
    order[other] = at;
  }
  return order;
}

/** Uniform in (-1, 1). */
export function randomFloats(length: number, seed = 1): Float32Array {
  const keys = new Float32Array(length);
  for (let at = 0; at < length; at++) keys[at] = 2 * uniform(seed, at) - 1;
  return keys;
}

/** Uniform in (-1, 1). A second draw fills the low bits, which a sort could otherwise skip. */
export function randomDoubles(length: number, seed = 1): Float64Array {
  const keys = new Float64Array(length);
  for (let at = 0; at < length; at++) {
    keys[at] = 2 * (uniform(seed, at) + (uniform(~seed, at) - 0.5) / 2 ** 32) - 1;
  }
  return keys;
}

/** Whole numbers under `count`. */
export function randomCodes(length: number, count: number): Int32Array {
  const codes = new Int32Array(length);
  for (let at = 0; at < length; at++) codes[at] = count * uniform(4, at);
  return codes;
}

/** Milliseconds since 1970, over a year. */
export function randomTimes(length: number): Float64Array {
  const times = new Float64Array(length);
  const start = Date.UTC(2024, 0);
  for (let at = 0; at < length; at++) times[at] = start + Math.floor(uniform(3, at) * YEAR_MS);
  return times;
}

/** One row in twenty is null. */
export function randomValidity(length: number, seed = 5): Uint8Array {
  const validity = new Uint8Array(length);
  for (let at = 0; at < length; at++) validity[at] = Number(uniform(seed, at) > 0.05);
  return validity;
}

/** `exp(z)` for a standard normal `z`, by Box and Muller's method. */
function logNormal(seed: number, at: number): number {
  const radius = Math.sqrt(-2 * Math.log(uniform(seed, at)));
  return Math.exp(radius * Math.cos(2 * Math.PI * uniform(~seed, at)));
}

export type Keys = Float32Array | Float64Array | Uint32Array | Uint16Array;

function uniformKeys({ dtype }: Work, length: number, seed: number): Keys {
  if (dtype === 'f32') return randomFloats(length, seed);
  if (dtype === 'f64') return randomDoubles(length, seed);
  const keys = dtype === 'u16' ? new Uint16Array(length) : new Uint32Array(length);
  for (let at = 0; at < length; at++) keys[at] = uniform(seed, at) * 2 ** 32;
  return keys;
}

const LOG_NORMAL = {
  f32: { Type: Float32Array, median: 1, most: Infinity },
  f64: { Type: Float64Array, median: 1, most: Infinity },
  u32: { Type: Uint32Array, median: 1e6, most: 2 ** 32 - 1 },
  u16: { Type: Uint16Array, median: 1e3, most: 2 ** 16 - 1 },
};

export function randomKeys(work: Work, seed: number): Keys {
  const { dtype } = work;
  const length = lengthOf(work);
  if (!(dtype in LOG_NORMAL)) throw new Error(`no ${dtype} keys are made on the CPU`);
  if (!work.logNormal) return uniformKeys(work, length, seed);
  const { Type, median, most } = LOG_NORMAL[dtype as keyof typeof LOG_NORMAL];
  const keys = new Type(length);
  for (let at = 0; at < length; at++) keys[at] = Math.min(most, median * logNormal(seed, at));
  return keys;
}

/** A category, a delay in whole minutes and a time, so that each column has ties to break. */
export function randomTable(length: number): [Uint8Array, Int32Array, Float64Array] {
  const table = [new Uint8Array(length), new Int32Array(length), randomTimes(length)] as const;
  const [category, delay] = table;
  for (let row = 0; row < length; row++) {
    category[row] = 50 * uniform(1, row);
    delay[row] = -30 * Math.log(uniform(2, row)) - 20;
  }
  return [...table];
}

export function raggedOffsets(work: Work): Uint32Array<ArrayBuffer> {
  const total = lengthOf(work);
  const rowLength = {
    '0..64': (draw: number) => 65 * draw,
    '0..4096': (draw: number) => 4097 * draw,
    // The r-th longest row is about 1/r as long as the longest.
    Zipf: (draw: number) => Math.min(1 / draw, total / 16),
  }[work.ragged ?? '0..64'];
  const offsets = [0];
  for (let end = 0; end < total; offsets.push(end)) {
    end = Math.min(total, end + Math.floor(rowLength(uniform(1, offsets.length))));
  }
  return Uint32Array.from(offsets);
}
