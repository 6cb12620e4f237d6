// Every call, key type, layout and algorithm against the reference, on each kind of device.

import { DTYPES, PATTERNS } from '../../support/patterns.js';
import { check, checkBothBackends } from '../page/assert.js';
import { ALGORITHMS, makeCall, makeTable, OPS, ragged, SELECTIONS, SORTS } from '../page/calls.js';
import { ownSorter, SORTERS } from '../page/devices.js';
import { ON_HARDWARE } from '../page/settings.js';

const flat = (length) => ({ shape: [length] });
const everyAxis = (shape) => shape.map((_, axis) => ({ shape, axis }));
const around = (...lengths) => lengths.flatMap((length) => [length - 1, length, length + 1]);

/** Between them, these reach every kernel: short, long and very long rows, in each layout. */
const LAYOUTS = [
  flat(301),
  flat(40_001),
  { shape: [37, 33] },
  { shape: [3, 5001] },
  { shape: [2, 513, 3], axis: 1 },
  { shape: [4099, 3], axis: 0 },
  ragged([0, 1, 0, 7, 64, 513, 0, 3001, 34_001, 2, 0]),
];

const BOUNDARY_LENGTHS = [
  0,
  1,
  2,
  700,
  ...around(256, 512, 1024, 1536, 2048, 3840, 4096, 8192),
  65_537,
];

const MANY_ROWS = [
  { shape: [66_000, 2] },
  ragged(Array.from({ length: 66_000 }, (_, row) => row % 3)),
];

const hard = (fixed) => ({ pattern: 'hard', ...fixed });

/** Goes round `choices`, from a random start. */
function inTurn(random, choices) {
  let turn = random.below(choices.length);
  return () => choices[turn++ % choices.length];
}

async function checkEveryKernel(sorter, dtype, random) {
  const nextSort = inTurn(random, SORTS);
  for (const layout of LAYOUTS) {
    for (const algorithm of ALGORITHMS)
      await check(sorter, makeCall(random, nextSort(), dtype, layout, hard({ algorithm })));
    for (const op of [...SELECTIONS, 'quantiles'])
      await check(sorter, makeCall(random, op, dtype, layout, hard()));
  }
}

const tests = {};

for (const [device, makeSorter] of Object.entries(SORTERS)) {
  for (const dtype of ['f32', 'u64']) {
    tests[`every kernel for ${dtype}, on ${device}`] = async (random) =>
      checkEveryKernel(await makeSorter(), dtype, random);
  }
}

for (const dtype of DTYPES) {
  tests[`every call and pattern for ${dtype}`] = async (random) => {
    const sorter = await ownSorter();
    const nextPattern = inTurn(random, Object.keys(PATTERNS));
    for (const op of OPS) {
      for (const layout of [flat(301), { shape: [5, 33] }, flat(301)]) {
        await checkBothBackends(
          sorter,
          makeCall(random, op, dtype, layout, { pattern: nextPattern() }),
        );
      }
    }
  };
}

for (const algorithm of ALGORITHMS) {
  tests[`${algorithm} at every boundary length and on every axis`] = async (random) => {
    const nextSort = inTurn(random, SORTS);
    const nextPattern = inTurn(random, Object.keys(PATTERNS));
    const layouts = [
      ...BOUNDARY_LENGTHS.map(flat),
      ...everyAxis([2, 513, 3]),
      ...everyAxis([3, 5, 67, 4]),
      ...MANY_ROWS,
    ];
    for (const layout of layouts) {
      const fixed = { algorithm, pattern: nextPattern() };
      await check(await ownSorter(), makeCall(random, nextSort(), 'f32', layout, fixed));
    }
  };
}

export default {
  ...tests,

  async 'selection on both sides of each threshold, for the first, middle and last rank'(random) {
    const nextOp = inTurn(random, SELECTIONS);
    const nextPattern = inTurn(random, [
      'hard',
      'equal',
      'all bits set',
      'low half varies',
      'random',
    ]);
    for (const length of [1, 2, ...around(512, 1024, 2048, 16_384)]) {
      for (const k of [0, 1, length >> 1, length]) {
        const fixed = { k, kth: Math.min(k, length - 1), pattern: nextPattern() };
        await check(
          await ownSorter(),
          makeCall(random, nextOp(), 'f32', { shape: [2, length] }, fixed),
        );
      }
    }
    for (const layout of MANY_ROWS)
      await check(await ownSorter(), makeCall(random, nextOp(), 'f32', layout));
  },

  async 'few and many quantiles'(random) {
    for (const count of [0, 1, 8, 9, 101]) {
      const qs = Array.from({ length: count }, () => random.below(1001) / 1000);
      for (const layout of [flat(5001), { shape: [33, 3], axis: 0 }, ragged([0, 1, 700])]) {
        await checkBothBackends(
          await ownSorter(),
          makeCall(random, 'quantiles', 'f32', layout, hard({ qs })),
        );
      }
    }
  },

  async 'values of every type move bit for bit'(random) {
    for (const valueDtype of DTYPES) {
      for (const layout of [flat(301), { shape: [33, 3], axis: 0 }, ragged([3, 0, 700])]) {
        await checkBothBackends(
          await ownSorter(),
          makeCall(random, 'sortByKey', 'f32', layout, { valueDtype }),
        );
      }
    }
  },

  async 'keyBits orders by the low bits alone'(random) {
    for (const [dtype, widths] of [
      ['u32', [0, 1, 8, 13, 24, 32]],
      ['u64', [5, 32, 33, 64]],
    ]) {
      for (const keyBits of widths) {
        for (const length of [301, 40_001]) {
          await checkBothBackends(
            await ownSorter(),
            makeCall(random, 'sortWithIndices', dtype, flat(length), {
              keyBits,
              pattern: 'random',
            }),
          );
        }
      }
    }
  },

  async 'tables of mixed columns, with nulls and selected rows'(random) {
    for (const length of [1, 301, 301, 5001, 40_001]) {
      await checkBothBackends(await ownSorter(), makeTable(random, ['u32', 'f32', 'u64'], length));
    }
  },
};
