// `searchsorted` with needles of other types than its keys, and how much of the keys it reads.
// Searches for a column's own values are with the random calls of the sorts.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as d3 from 'd3-array';
import {
  ARROW_TYPES,
  arrowData,
  arrowDataOf,
  arrowSource,
  chunkOf,
  dictionaryChunk,
  READERS,
  streamOf,
} from '../support/arrow.js';
import { columnReference } from '../support/column-reference.js';
import {
  drawn,
  listOf,
  plainColumn,
  plainSource,
  searchCall,
  TEXT,
  typedSource,
} from '../support/columns.js';
import { PATTERNS } from '../support/patterns.js';
import { assertRefused, check, checkKept, ENTRIES, randomTest, watched } from './harness.js';

const NUMERIC = [
  'small integers',
  'wide integers',
  'numbers',
  'any bigints',
  'numbers and bigints',
];
const DTYPES = ['f64', 'f32', 'i64', 'u64', 'i32', 'u32', 'i16', 'u8', 'i8'];

/** Checks where the needles go on each side: together, one by one, and in the column kept. */
async function checkPlaces(keys, needles, left, right, order) {
  for (const [side, places] of Object.entries({ left, right })) {
    const call = { op: 'searchsorted', keys, needles, options: { ...order, side } };
    await check(call, Uint32Array.from(places));
    await checkKept(call, undefined, Uint32Array.from(places));
    if (!Array.isArray(needles)) continue;
    for (const [at, needle] of needles.entries())
      await check({ ...call, needles: needle }, places[at]);
  }
}

randomTest('numbers, text and dates, as d3 bisects them', async (random) => {
  for (const [draw, Column] of [
    [() => random.below(300) / 4 - 20, Float32Array],
    [() => random.below(300) / 7, Array],
    [TEXT.ascii, Array],
    [() => new Date(random.below(300) * 1e9), Array],
  ]) {
    for (const count of [2, 3000]) {
      const keys = Column.from(d3.sort(drawn(random, draw, random.below(2000))));
      const needles = Column.from(drawn(random, draw, count, Infinity));
      for (const [side, bisect] of Object.entries({ left: d3.bisectLeft, right: d3.bisectRight })) {
        const expected = Uint32Array.from(needles, (needle) => bisect(keys, needle));
        await check({ op: 'searchsorted', keys, needles, options: { side } }, expected);
      }
    }
  }
});

randomTest('needles of any width, in keys of any other', async (random) => {
  for (let round = 0; round < 400; round++) {
    const [length, count] = [random.below(200), random.pick([1, 3, 40, 600])];
    const isTyped = random.below(4);
    const source = isTyped
      ? typedSource(random, length)
      : plainSource(random, length, random.pick(NUMERIC));
    const pattern = random.pick(['hard', 'extremes', 'sawtooth', 'rising']);
    const needles =
      isTyped && random.below(2)
        ? PATTERNS[pattern](random.pick(DTYPES), count, random)
        : plainColumn(random, random.pick(NUMERIC), count);
    await check(searchCall(random, source, { needles }));
  }
});

test('needles that a conversion would round, wrap or clamp', async () => {
  const big = 2n ** 53n;
  await checkPlaces(BigInt64Array.of(big - 1n, big, big + 1n), [2 ** 53, 2 ** 63], [1, 3], [2, 3]);
  await checkPlaces(Float64Array.of(2 ** 53, Infinity), [big + 1n, 2n ** 1024n], [1, 1], [1, 1]);
  await checkPlaces(
    Uint8Array.of(0, 255),
    [-1, -0.5, -0, 255.5, 256],
    [0, 0, 0, 2, 2],
    [0, 0, 1, 2, 2],
  );
  await checkPlaces(Float32Array.of(0, Infinity), [1e-60, -1e-60, 1e60], [1, 0, 1], [1, 0, 1]);
  await checkPlaces(Float32Array.of(-0, 0), [-0, 0, 0n], [0, 1, 1], [1, 2, 2], { zeros: 'signed' });
});

test('a null needle goes where nulls do, also where there are none', async () => {
  await checkPlaces(['a', 'b', null, null], [null, 'b'], [2, 1], [4, 2]);
  await checkPlaces([null, 2, 1], [null, 3], [0, 1], [1, 1], { nulls: 'first', descending: true });
  await checkPlaces(Float32Array.of(1, NaN), [null], [2], [2]);
  await checkPlaces(Float32Array.of(1, 0), [null, 9], [1, 1], [2, 1], {
    validity: Uint8Array.of(1, 0),
  });
  await checkPlaces([], [null, 1, 'a'], [0, 0, 0], [0, 0, 0]);
});

for (const [library, read] of Object.entries(READERS)) {
  const column = (name, values) => read(streamOf([chunkOf(name, values)]));

  test(`against dates and timestamps a number is milliseconds: ${library}`, async () => {
    const day = 86_400_000;
    const needles = [day, new Date(day), day + 0.5, -1];
    for (const keys of [
      [new Date(0), new Date(day), new Date(2 * day), null],
      column('Date32', [0n, 1n, 2n, null]),
      column('Timestamp s', [0n, 86_400n, 86_401n, null]),
      column('Timestamp ns', [0n, 86_400n * 10n ** 9n, 86_400n * 10n ** 9n + 500_001n, null]),
    ]) {
      await checkPlaces(keys, needles, [1, 1, 2, 0], [2, 2, 2, 0]);
    }
  });

  test(`a number is sought as results show it, and any other needle exactly: ${library}`, async () => {
    const now = 1_700_000_000n * 10n ** 9n;
    const times = column('Timestamp ns', [now - 1n, now, now + 1n]);
    await checkPlaces(times, [1_700_000_000_000, now], [0, 1], [3, 2]);
    await checkPlaces(times, column('Timestamp s', [1_700_000_000n]), [1], [2]);
    const one = 10n ** 30n;
    const decimals = column('Decimal256', [one - 1n, one, one + 1n, one + one / 4n]);
    await checkPlaces(decimals, [1, 1n, 1.25], [0, 1, 3], [3, 2, 4]);
    await checkPlaces(decimals, column('Decimal128 of cents', [100n, 125n]), [1, 3], [2, 4]);
    await checkPlaces(Float64Array.of(1, 1.25), decimals, [0, 0, 1, 1], [0, 1, 1, 2]);
  });

  test(`an ordered dictionary is searched in its own order: ${library}`, async () => {
    const entries = [chunkOf('Utf8', ['low', 'medium', 'high', 'top'])];
    const levels = read(streamOf([dictionaryChunk(entries, [0, 0, 2, null], { ordered: true })]));
    await checkPlaces(
      levels,
      ['high', 'medium', 'top', 'low', null],
      [2, 2, 3, 0, 3],
      [3, 2, 3, 2, 4],
    );
    await assertRefused(
      ({ searchsorted }) => searchsorted(levels, ['low', 'lowest']),
      RangeError,
      /lowest/,
    );
  });

  test(`a needle of a kind that the column cannot hold is named: ${library}`, async () => {
    for (const [keys, needles, shown] of [
      [Float64Array.of(1), 'fig', /fig/],
      [Int32Array.of(1), [1, '2'], /needles\[1\]/],
      [new Int32Array(0), 'fig', /fig/],
      [Int32Array.of(1), column('Utf8', ['fig']), /fig/],
      [column('Int32', [1n]), ['fig'], /fig/],
      [column('Utf8', ['1']), 17, /17/],
      [column('Date32', [1n]), '1970-01-02', /1970/],
    ]) {
      await assertRefused(
        ({ searchsorted }) => searchsorted(keys, needles),
        TypeError,
        /needle/,
        shown,
      );
    }
  });
}

randomTest('sorted Arrow vectors of every type, in chunks', async (random) => {
  for (const name of Object.keys(ARROW_TYPES)) {
    const read = name.includes('hundreds')
      ? READERS['Arrow JS']
      : random.pick(Object.values(READERS));
    const data = arrowData(random, name, 60, { distinct: 30, nulls: 10 });
    const { keys: all } = arrowSource(data, read);
    const rows = Uint32Array.from({ length: 40 }, () => random.below(60));
    const options = { descending: random.below(2) === 1, nulls: random.pick(['first', 'last']) };
    const order = columnReference({ op: 'argsort', keys: all, options: { ...options, rows } });
    const sorted = arrowDataOf(
      random,
      name,
      Array.from(order, (row) => data.exact[row]),
    );
    const { keys } = arrowSource(sorted, read);
    // Results show these rounded, or as objects, so what they show is no needle.
    const showsNeedles = !/Decimal|Timestamp (us|ns|with)|Binary/.test(name);
    for (const needles of showsNeedles ? [all, data.shown] : [all]) {
      const side = random.pick(['left', 'right']);
      await check({ op: 'searchsorted', keys, needles, options: { ...options, side } });
    }
  }
});

test('a few needles read only log n keys each', async () => {
  for (const entry of Object.values(ENTRIES)) {
    for (const valueAt of [
      (row) => row,
      (row) => `${row}`.padStart(7, '0'),
      (row) => new Date(row),
    ]) {
      const read = new Set();
      const keys = watched(valueAt, read);
      const most = 2 * (Math.ceil(Math.log2(keys.length)) + 2);
      const places = await entry.searchsorted(keys, [valueAt(1_234_567), valueAt(5)]);
      assert.deepEqual(places, Uint32Array.of(1_234_567, 5));
      assert.ok(read.size > 0 && read.size <= most, `${read.size} keys were read`);
    }
  }
});

// A search for the first keys never visits the last quarter, so only a check of all would mind.
test('a few needles check only the row numbers and keys that they visit', async () => {
  const rows = Uint32Array.from({ length: 100_000 }, (_, at) => at).fill(2 ** 31, 75_000, 99_000);
  const plain = Array.from(rows.keys()).fill({}, 75_000, 99_000);
  for (const [keys, options] of [
    [Float64Array.from(rows.keys()), { rows }],
    [Array.from(rows.keys()), { rows }],
    [plain, {}],
  ]) {
    await check(
      { op: 'searchsorted', keys, needles: Float64Array.of(7, 900), options },
      Uint32Array.of(7, 900),
    );
    const [kind, name] =
      keys === plain ? [TypeError, /sorted\[\d+\]/] : [RangeError, /rows\[\d+\]/];
    await assertRefused(({ searchsorted }) => searchsorted(keys, 80_000, options), kind, name);
  }
});

randomTest(
  'many needles, in keys on both sides of each size at which methods change',
  async (random) => {
    for (const length of [1024, 4096, 65_536, 131_072].flatMap((edge) => [edge - 1, edge + 1])) {
      for (const run of [1, length >> 3]) {
        const Keys = random.pick([Float32Array, Float64Array, Int32Array]);
        const keys = new Keys(length).map((_, row) => Math.floor(row / run));
        const needles = keys.map(() => random.below(keys.at(-1) + 3) - 1);
        const right = random.below(2);
        const places = new Uint32Array(length).map((_, at) =>
          Math.min(Math.max((needles[at] + right) * run, 0), length),
        );
        const options = { side: right ? 'right' : 'left' };
        await check({ op: 'searchsorted', keys, needles, options }, places);
      }
    }
  },
);

randomTest('keys out of order give places within bounds', async (random) => {
  for (const entry of Object.values(ENTRIES)) {
    // With ends of one kind, needles of another would be refused.
    const mixed = [true, ...plainColumn(random, 'mixed', 4998), 'z'];
    for (const keys of [PATTERNS.hard('f32', 5000, random), mixed]) {
      for (const needles of [keys.slice(0, 2), keys]) {
        const places = await entry.searchsorted(keys, needles, { side: 'right' });
        assert.ok(places.length === needles.length && places.every((place) => place <= 5000));
      }
    }
  }
});

test('needles may be kept, and may be overwritten by their places', async () => {
  const keys = Uint32Array.from({ length: 3000 }, (_, row) => 2 * row);
  for (const entry of Object.values(ENTRIES)) {
    for (const count of [2, 3000]) {
      const places = Uint32Array.from(listOf(count, (at) => count - 1 - at));
      const needles = places.map((place) => 2 * place);
      assert.deepEqual(await entry.searchsorted(keys, await entry.keep(needles)), places);
      assert.equal(await entry.searchsorted(keys, needles, { out: needles }), needles);
      assert.deepEqual(needles, places);
    }
  }
});

test('wrong arguments of a search are named, and leave out alone', async () => {
  const [keys, out] = [Float64Array.of(1, 2, 3), Uint32Array.of(7, 7)];
  for (const [start, kind, ...patterns] of [
    [({ searchsorted }) => searchsorted(3, 1), TypeError, /sorted/, /3/],
    [({ searchsorted }) => searchsorted(keys, new Set([1])), TypeError, /needles/],
    [({ searchsorted }) => searchsorted([1], [1, {}], { out }), TypeError, /needles/, /\b1\b/],
    [({ searchsorted }) => searchsorted(keys, 1, { side: 'middle' }), TypeError, /side/, /middle/],
    [({ searchsorted }) => searchsorted(keys, 1, { shape: [3] }), TypeError, /shape/],
    [({ searchsorted }) => searchsorted(keys, 1, { offsets: [0, 3] }), TypeError, /offsets/],
    [({ searchsorted }) => searchsorted(keys, 1, { nan: 'middle' }), TypeError, /nan/, /middle/],
    [({ searchsorted }) => searchsorted(keys, 1, { dtype: 'bf16' }), TypeError, /dtype/],
    [({ searchsorted }) => searchsorted(keys, 1, {}, 1), TypeError, /extra argument/],
    [({ searchsorted }) => searchsorted(keys, keys, { out: keys }), TypeError, /out/],
    [({ searchsorted }) => searchsorted(keys, keys, { out }), RangeError, /out/, /2/, /3/],
    [
      ({ searchsorted }) => searchsorted(keys, 1, { validity: new Uint8Array(2) }),
      RangeError,
      /validity/,
    ],
  ]) {
    await assertRefused(start, kind, ...patterns);
  }
  assert.deepEqual(out, Uint32Array.of(7, 7));
});
