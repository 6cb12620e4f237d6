// Seeded inputs made on the CPU. Those that stay on the GPU come from page/gpu/fill.wgsl.

import { lengthOf, type Work } from './measure.js';

function hash(x: number): number {
  const once = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Uniform in (0, 1), and never exactly a half. */
function uniform(seed: number, at: number): number {
  return (hash(hash(at) + seed) + 0.5) / 2 ** 32;
}

/** Uniform in (-1, 1). */
export function randomFloats(length: number, seed = 1): Float32Array {
  const keys = new Float32Array(length);
  for (let at = 0; at < length; at++) keys[at] = 2 * uniform(seed, at) - 1;
  return keys;
}

/** A category, a delay in whole minutes and a time, so that each column has ties to break. */
export function randomTable(length: number): [Uint8Array, Int32Array, Float64Array] {
  const table = [new Uint8Array(length), new Int32Array(length), new Float64Array(length)] as const;
  const [category, delay, time] = table;
  for (let row = 0; row < length; row++) {
    category[row] = 50 * uniform(1, row);
    delay[row] = -30 * Math.log(uniform(2, row)) - 20;
    time[row] = Date.UTC(2024, 0) + Math.floor(uniform(3, row) * 365 * 86_400_000);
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
