// Where NaN goes, a `k` above the length, and ranks in groups.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { listOf } from '../support/columns.js';
import { assertList, LENGTHS, rowsTo, testEntries } from './entries.js';
import { assertRefused } from './harness.js';

/** Each makes a column of numbers, NaNs and nulls, and the options that it needs. */
const NULLABLE = {
  'a typed array': (values) => [
    Float32Array.from(values),
    { validity: Uint8Array.from(values, (value) => value !== null) },
  ],
  'Arrow JS': (values) => [arrow.vectorFromArray(values, new arrow.Float64())],
  flechette: (values) => [flechette.columnFromArray(values, flechette.float32())],
};

/** Options, and the order that they give. */
const ORDERS = [
  [{}, [1, Infinity, NaN, null]],
  [{ descending: true }, [Infinity, 1, NaN, null]],
  [{ nulls: 'first' }, [null, NaN, 1, Infinity]],
  [{ nulls: 'first', descending: true }, [null, NaN, Infinity, 1]],
  [{ nan: 'largest', descending: true }, [NaN, Infinity, 1, null]],
  [{ nan: 'largest', nulls: 'first' }, [null, 1, Infinity, NaN]],
  [{ nan: 'first' }, [NaN, 1, Infinity, null]],
  [{ nan: 'last', nulls: 'first' }, [null, 1, Infinity, NaN]],
];

const drawnFrom = (random, choices, length) => listOf(length, () => random.pick(choices));
const orderBy = (values, placeOf) =>
  rowsTo(values.length).sort((a, b) => placeOf(values[a]) - placeOf(values[b]));
const placeIn = (order) => (value) => order.findIndex((other) => Object.is(other, value));

for (const [name, make] of Object.entries(NULLABLE)) {
  testEntries(`NaN lies between the values and the nulls of ${name}`, async (entry, random) => {
    for (const length of LENGTHS) {
      const values = drawnFrom(random, ORDERS[0][1], length);
      const [keys, own] = make(values);
      const kept = await entry.keep(keys, own);
      for (const [options, order] of ORDERS) {
        const [expected, what] = [orderBy(values, placeIn(order)), JSON.stringify(options)];
        assertList(await entry.argsort(keys, { ...own, ...options }), expected, what);
        assertList(await entry.argsort(kept, options), expected, what);
        const page = await entry.argsortBy([{ keys, ...own, ...options }], { limit: 5 });
        assertList(page, expected.slice(0, 5), what);
      }
    }
  });
}

testEntries("a plain array's NaN is a null, unless nan is given", async (entry, random) => {
  assertList(await entry.sort([1, NaN, 3], { nan: 'first' }), [NaN, 1, 3]);
  for (const length of LENGTHS) {
    const values = drawnFrom(random, ORDERS[0][1], length);
    const columns = [values, entry.columnOf(values, (it) => it), await entry.keep(values)];
    for (const [options, order] of ORDERS) {
      const placeOf = (value) => placeIn(order)(options.nan ? value : value || null);
      for (const keys of columns)
        assertList(await entry.argsort(keys, options), orderBy(values, placeOf));
    }
  }
});

testEntries('with no nulls, NaN still goes to their end', async ({ sort, partition }) => {
  for (const Keys of [Float32Array, Float64Array]) {
    const keys = Keys.of(1, NaN, 3);
    assertList(await sort(keys, { descending: true }), [3, 1, NaN]);
    assertList(await sort(keys, { nulls: 'first' }), [NaN, 1, 3]);
    assertList(await sort(keys, { descending: true, nan: 'largest' }), [NaN, 3, 1]);
    assertList(await partition(keys, 0, { descending: true }), [3, 1, NaN]);
  }
});

testEntries('topk takes a NaN only when numbers run out', async ({ topk, keep }) => {
  for (const length of [3, ...LENGTHS, 100_000]) {
    const values = listOf(length, (row) => [1, NaN, 3][row] ?? NaN);
    const typed = Float64Array.from(values);
    for (const keys of [typed, values, arrow.makeVector(typed), await keep(typed)]) {
      assertList((await topk(keys, 1)).values, [3]);
      assertList((await topk(keys, 3)).indices, [2, 0, 1]);
      assertList((await topk(keys, 3, { largest: false })).indices, [0, 2, 1]);
      assertList((await topk(keys, 1, { nan: 'largest' })).indices, [1]);
    }
  }
});

testEntries('topk on one flat row gives all that there are', async ({ topk, keep }) => {
  const values = [5, 9, 1, 7, 3];
  const typed = Int32Array.from(values);
  for (const keys of [typed, values, arrow.makeVector(typed), await keep(values)]) {
    for (const k of [6, 10, 2 ** 27, Infinity])
      assertList((await topk(keys, k)).values, [9, 7, 5, 3, 1]);
    assertList((await topk(keys, 10, { rows: Uint32Array.of(0, 2, 3) })).values, [7, 5, 1]);
    assertList((await topk(keys, 10, { rows: Uint32Array.of() })).indices, []);
    assertList((await topk(keys, 10, { sorted: false })).indices, [0, 1, 2, 3, 4]);
  }
  for (const empty of [[], new Float32Array(0)]) assertList((await topk(empty, 10)).values, []);
});

test('topk on a matrix still refuses a k above the length of its rows', () =>
  assertRefused((entry) => entry.topk(new Int8Array(6), 4, { shape: [2, 3] }), RangeError, /^k /));

testEntries("rank in groups gives each row's rank at that row", async (entry, random) => {
  const { groupBy, rank } = entry;
  assertList(await rank([30, 2, 10, 1], { groups: await groupBy([[...'baba']]) }), [1, 1, 0, 0]);
  for (const length of [12, 300, 1500]) {
    const [teams, scores] = [4, 30].map((count) => listOf(length, () => random.below(count)));
    const rows = Uint32Array.from(rowsTo(length).filter((row) => row % 5));
    const groups = await groupBy([teams], { rows });
    const beaten = (row) =>
      rows.filter((it) => teams[it] === teams[row] && scores[it] < scores[row]);
    const expected = listOf(length, (row) => (row % 5 ? beaten(row).length : NaN));
    const typed = Float32Array.from(scores);
    for (const keys of [scores, typed, arrow.makeVector(typed), await entry.keep(scores)]) {
      const out = new Float64Array(length);
      assertList(await rank(keys, { groups }), expected);
      assert.equal(await rank(keys, { groups, out }), out);
      assertList(out, expected);
      const inGroupOrder = await rank(keys, { rows: groups.rows, offsets: groups.offsets });
      assertList(
        inGroupOrder,
        Array.from(groups.rows, (row) => expected[row]),
      );
    }
  }
});
