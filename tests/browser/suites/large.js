// Sizes that only a real GPU sorts in reasonable time. The first test runs everywhere.

import { createSorter, sort } from 'wgsort';
import { PATTERNS } from '../../support/patterns.js';
import { assertEqual, assertSame, check } from '../page/assert.js';
import { ALGORITHMS, makeCall, SELECTIONS } from '../page/calls.js';
import { callOnGpu } from '../page/columns.js';
import { guestSorter, ownSorter, requestDevice, SORTERS } from '../page/devices.js';
import { checkFlatSorts } from '../page/flat-sorts.js';
import { ON_HARDWARE } from '../page/settings.js';

const MILLION = 1_000_003;

const flat = (random, dtype, length, fixed) =>
  makeCall(random, 'sort', dtype, { shape: [length] }, fixed);

const HARDWARE_TESTS = {
  async '1,000,003 keys, with every algorithm on every device'(random) {
    for (const makeSorter of Object.values(SORTERS)) {
      for (const algorithm of ALGORITHMS) {
        for (const dtype of ['f32', 'u64']) {
          await checkFlatSorts(
            await makeSorter(),
            flat(random, dtype, MILLION, { algorithm, pattern: 'hard' }),
          );
        }
      }
    }
  },

  async 'selection over 1,000,003 keys, and over many long rows'(random) {
    for (const shape of [[MILLION], [512, 2049]]) {
      for (const op of [...SELECTIONS, 'quantiles']) {
        await check(
          await ownSorter(),
          makeCall(random, op, 'f32', { shape }, { pattern: 'hard', k: 2048 }),
        );
      }
    }
  },

  async '2^24 keys, with subgroups and without'(random) {
    await checkFlatSorts(await ownSorter(), flat(random, 'f32', 2 ** 24, { pattern: 'random' }));
    await checkFlatSorts(
      await guestSorter(),
      flat(random, 'i32', 2 ** 24, { pattern: '16 distinct' }),
    );
  },

  // NVIDIA cards rank by arrival, so they reach the ballot kernels only under no name.
  async 'radix ranks by ballots, on an adapter that gives no name'(random) {
    const device = await requestDevice({}, { requiredFeatures: ['subgroups'] });
    Object.defineProperty(device, 'adapterInfo', { value: {} });
    const sorter = await createSorter({ device, backend: 'gpu' });
    assertEqual(sorter.info.adapter, 'unnamed adapter', 'info.adapter');
    for (const length of [3001, MILLION]) {
      const fixed = { algorithm: 'radix', pattern: 'hard' };
      await checkFlatSorts(sorter, flat(random, 'f32', length, fixed));
    }
    assertEqual(sorter.info.subgroups, true, 'info.subgroups');
    sorter.destroy();
  },

  // A comparator would take minutes, so each row's place in the order is fixed first.
  async '10^7 kept rows: pages, groups, ranks and distinct values'() {
    const [length, cityCount] = [10_000_000, 200];
    const size = length / cityCount;
    const places = new Uint32Array(length).map((_, row) => (row * 7919) % length);
    const cities = new Uint8Array(length).map((_, row) => places[row] / size);
    const scores = new Float64Array(length).map((_, row) => places[row] / 7 - 1e5);
    const [byScore, byCity] = [new Uint32Array(length), new Uint32Array(length)];
    const offsets = new Uint32Array(cityCount + 1).map((_, city) => city * size);
    const ends = offsets.slice();
    places.forEach((place, row) => {
      byScore[place] = row;
      byCity[ends[cities[row]]++] = row;
    });
    const order = byScore.slice();
    for (let start = 0; start < length; start += size)
      order.subarray(start, start + size).reverse();

    const sorter = await ownSorter();
    const [city, score] = await Promise.all([sorter.keep(cities), sorter.keep(scores)]);
    const check = (op, keys, options, expected) =>
      callOnGpu(sorter, { op, keys, options }, expected);
    const columns = [city, { keys: score, descending: true }];
    for (const skip of [0, size - 50, length / 2 + 12_345, length - 40]) {
      const page = { skip, limit: 100 };
      await check('argsortBy', columns, page, order.slice(skip, skip + 100));
      await check('argsortBy', [city], page, byCity.slice(skip, skip + 100));
      await check('argsortBy', [score], page, byScore.slice(skip, skip + 100));
    }
    await check('argsortBy', columns, {}, order);

    const values = new Uint8Array(cityCount).map((_, at) => at);
    const indices = offsets.slice(0, -1).map((start) => byCity[start]);
    await check('groupBy', [city], {}, { rows: byCity, offsets, keys: [values] });
    await check('unique', city, {}, { values, counts: indices.map(() => size), indices });
    await check(
      'unique',
      score,
      {},
      {
        values: scores.toSorted(),
        counts: new Uint32Array(length).fill(1),
        indices: byScore,
      },
    );
    await check('rank', score, {}, new Float64Array(places));
    const middles = new Float64Array(cities).map((at) => at * size + (size - 1) / 2);
    await check('rank', city, { ties: 'average' }, middles);
    for (const column of [city, score]) column.destroy();
    sorter.trim();
  },

  async '2^26 keys'(random) {
    const sorter = await ownSorter();
    await checkFlatSorts(sorter, { keys: PATTERNS.random('u32', 2 ** 26, random) });
    sorter.trim();
  },
};

export default {
  async '1,000,003 random keys, with no set-up and on the GPU'(random) {
    const keys = PATTERNS.random('u32', MILLION, random);
    const expected = keys.toSorted();
    assertSame(await sort(keys), expected, 'sort');
    await check(await ownSorter(), { op: 'sort', keys }, { expected });
  },
  ...(ON_HARDWARE && HARDWARE_TESTS),
};
