// Radix sort under each way of ranking keys. Left alone, an adapter would never take some of them.
//
// In software every case is `sortWithIndices` of f32, which shows stability with the fewest kernels.

import { PATTERNS } from '../../support/patterns.js';
import { checkAll } from '../page/assert.js';
import { makeCall, ragged, SORTS } from '../page/calls.js';
import { checkFlatSorts } from '../page/flat-sorts.js';
import { delay, distance, time } from '../page/flights.js';
import { RANKINGS } from '../page/ranked-sorter.js';
import { ON_HARDWARE } from '../page/settings.js';

const RADIX = { algorithm: 'radix' };
const OPS = ON_HARDWARE ? SORTS : ['sortWithIndices'];
/** Few distinct digits make lanes collide, and keys with all bits set look like a tile's padding. */
const HARD_PATTERNS = ON_HARDWARE
  ? Object.keys(PATTERNS)
  : ['hard', 'equal', 'all bits set', '16 distinct', 'random'];

const SHORT = { shape: [3001] };
const LONG = { shape: [40_001] };
const RAGGED = ragged([0, 1, 0, 7, 64, 513, 0, 3001, 34_001, 2, 9001, 0]);

function checkPatterns(sorter, random, dtype, layout) {
  const calls = HARD_PATTERNS.flatMap((pattern) =>
    OPS.map((op) => makeCall(random, op, dtype, layout, { ...RADIX, pattern })),
  );
  return checkAll(sorter, calls);
}

function checkLarge(sorter, random, dtype, length, pattern) {
  const call = makeCall(random, 'sort', dtype, { shape: [length] }, { ...RADIX, pattern });
  return checkFlatSorts(sorter, call);
}

const CASES = {
  'a row that one workgroup sorts': (sorter, random) => checkPatterns(sorter, random, 'f32', SHORT),

  'a long row': (sorter, random) => checkPatterns(sorter, random, 'f32', LONG),

  'the flights'(sorter) {
    const columns = [Float32Array.from(delay), time, ...(ON_HARDWARE ? [delay, distance] : [])];
    const calls = columns.map((keys) => ({ op: 'sortWithIndices', keys, options: RADIX }));
    return checkAll(sorter, calls);
  },
};

const HARDWARE_CASES = {
  'ragged rows': (sorter, random) => checkPatterns(sorter, random, 'f32', RAGGED),

  async '64-bit keys'(sorter, random) {
    for (const layout of [SHORT, LONG, RAGGED]) {
      for (const dtype of ['u64', 'f64']) await checkPatterns(sorter, random, dtype, layout);
    }
  },

  async 'enough keys to skip constant digits'(sorter, random) {
    for (const pattern of ['low half varies', 'high half varies', 'rising', 'equal', 'hard']) {
      await checkLarge(sorter, random, 'u32', 2 ** 21 + 3, pattern);
    }
  },

  '2^24 pairs': (sorter, random) => checkLarge(sorter, random, 'f32', 2 ** 24, 'hard'),
};

const tests = {};
for (const [ranking, withSorter] of Object.entries(RANKINGS)) {
  for (const [name, check] of Object.entries({ ...CASES, ...(ON_HARDWARE && HARDWARE_CASES) })) {
    tests[`by ${ranking}, ${name}`] = (random) => withSorter((sorter) => check(sorter, random));
  }
}

export default tests;
