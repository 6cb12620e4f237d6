// Short rows have their own code on the CPU, part of it WASM SIMD, and it changes with their length.

import { PATTERNS } from '../support/patterns.js';
import { range } from '../support/reference.js';
import { check, randomTest } from './harness.js';

const LENGTHS = [...range(132), 1024, 1025];
const OFFSETS = Uint32Array.from(range(LENGTHS.length + 1), (row) =>
  LENGTHS.slice(0, row).reduce((sum, length) => sum + length, 0),
);

const CALLS = [
  { op: 'sort' },
  { op: 'argsort' },
  { op: 'partition', kth: 3 },
  { op: 'argpartition', kth: -2 },
  { op: 'topk', k: 20 },
  { op: 'quantiles', qs: [0, 0.3, 0.5, 1] },
];

/** Keys of one width that differ in their last bits alone, but for one far away in most rows. */
function nearlyTied(dtype, length, random) {
  const keys = PATTERNS.equal(dtype, length);
  const bytes = new Uint8Array(keys.buffer);
  for (let at = 0; at < length; at++) {
    const byte = at % 29 === 0 ? keys.BYTES_PER_ELEMENT - 1 : 0;
    bytes[at * keys.BYTES_PER_ELEMENT + byte] = random.word();
  }
  return keys;
}

for (const dtype of ['f32', 'u32', 'i16', 'f64', 'i64']) {
  randomTest(`${dtype} rows of every short length`, async (random) => {
    for (const pattern of [PATTERNS.random, PATTERNS.hard, PATTERNS.falling, nearlyTied]) {
      const keys = pattern(dtype, OFFSETS.at(-1), random);
      for (const call of CALLS) await check({ ...call, keys, options: { offsets: OFFSETS } });
    }
  });
}

randomTest('short rows with results long enough to pause', async (random) => {
  const keys = PATTERNS.hard('f64', 60, random);
  const options = { offsets: Uint32Array.of(0, 5, 25, 60) };
  await check({ op: 'topk', keys, k: 70_000, options });
  await check({ op: 'quantiles', keys, qs: range(70_000).map((at) => at / 70_000), options });
});
