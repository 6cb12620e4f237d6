// Arrow vectors whose buffers do not have the shape that their type promises.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as arrow from 'apache-arrow';
import * as arrow17 from 'apache-arrow-17';
import * as wgsort from 'wgsort';
import { listOf } from '../support/columns.js';
import { assertList, LENGTHS, testEntries } from './entries.js';
import { assertRefused } from './harness.js';

/** The vector must give what a plain array of `values` does, as it is and kept. */
async function assertReadsAs(entry, vector, values) {
  const rows = Uint32Array.of(values.length - 1, 0, values.length >> 1);
  for (const keys of [vector, await entry.keep(vector)]) {
    for (const call of [
      (column) => entry.sortWithIndices(column),
      (column) => entry.sort(column, { rows }),
      (column) => entry.unique(column, { nulls: 'first' }),
      (column) => entry.topk(column, 2),
      (column) => entry.rank(column),
    ]) {
      assert.deepEqual(await call(keys), await call(values), `${call} on ${vector.type}`);
    }
  }
}

const typesOf = (library) => [
  [new library.Utf8(), String],
  [new library.LargeUtf8(), String],
  [new library.Dictionary(new library.Utf8(), new library.Int32()), String],
  [new library.Binary(), (n) => Uint8Array.of(n, 1)],
  [new library.Bool(), (n) => n % 2 === 1],
  [new library.Int16(), Number],
  [new library.Float64(), (n) => n / 2],
  [new library.Int64(), BigInt],
  [new library.TimestampMillisecond(), Number],
];
const valuesOf = (random, length, form) => listOf(length, () => form(1 + random.below(99)));

testEntries('a short column of text in a table', async ({ sort, unique }) => {
  const text = (...values) => arrow.vectorFromArray(values, new arrow.Utf8());
  const table = new arrow.Table({ key: text('b', 'a'), other: arrow.makeVector(new Int8Array(3)) });
  const keys = table.getChild('key').concat(text('d', 'c'));
  assertList(await sort(keys), ['a', 'b', 'c', 'd', null]);
  assertList((await unique(keys)).values, ['a', 'b', 'c', 'd', null]);
});

for (const [version, library] of Object.entries({ 'Arrow JS': arrow, 'Arrow JS 17': arrow17 })) {
  const PADDERS = {
    Table: (key, other) => new library.Table({ key, other }),
    RecordBatch: (key, other) =>
      new library.RecordBatch({ key: key.data[0], other: other.data[0] }),
  };
  for (const [name, pad] of Object.entries(PADDERS)) {
    testEntries(`the padding in a ${name} of ${version} is null`, async (entry, random) => {
      for (const [type, form] of typesOf(library)) {
        for (const length of [3, 300]) {
          const [short, more] = [length >> 1, 2].map((count) => valuesOf(random, count, form));
          const other = library.makeVector(new Int8Array(length));
          const padded = pad(library.vectorFromArray(short, type), other).getChild('key');
          const values = listOf(length, (row) => short[row] ?? null);
          await assertReadsAs(entry, padded, values);
          const joined = padded.concat(library.vectorFromArray(more, type));
          await assertReadsAs(entry, joined, [...values, ...more]);
        }
      }
    });
  }
}

testEntries('a bitmap counts for nothing where nullCount is 0', async (entry, random) => {
  for (const length of LENGTHS) {
    const data = Int32Array.from(valuesOf(random, length, Number));
    const nullBitmap = new Uint8Array(length);
    const chunk = arrow.makeData({ type: new arrow.Int32(), data, nullBitmap, nullCount: 0 });
    for (const vector of [new arrow.Vector([chunk]), new arrow.Vector([chunk]).slice(3, -1)])
      await assertReadsAs(entry, vector, [...vector]);
  }
});

testEntries('times held as pairs of i32, as by Arrow JS 14 and 15', async (entry, random) => {
  for (const type of [new arrow.DateMillisecond(), new arrow.TimestampMillisecond()]) {
    for (const length of LENGTHS) {
      const times = listOf(length, () => (random.below(40_000) - 20_000) * 86_400_000);
      const halves = new Int32Array(BigInt64Array.from(times, BigInt).buffer);
      const unaligned = Int32Array.of(0, ...halves).subarray(1);
      for (const values of [halves, unaligned])
        await assertReadsAs(
          entry,
          { type, length, data: [{ length, nullCount: 0, values }] },
          times,
        );
    }
  }
});

test('buffers that end before a row that is not null are refused', async () => {
  const values = Uint8Array.of(97, 98);
  for (const [type, buffers] of [
    [new arrow.Int32(), { values: Int32Array.of(2, 1) }],
    [new arrow.Decimal(2, 10), { values: new Uint32Array(9) }],
    [new arrow.Utf8(), { values, valueOffsets: Int32Array.of(0, 1, 2) }],
  ]) {
    const vector = { type, length: 3, data: [{ length: 3, nullCount: 0, ...buffers }] };
    await assertRefused((entry) => entry.sort(vector), TypeError, /^keys\[2\] /);
  }
});

test('offsets that fall, or that pass their bytes, are refused', async () => {
  for (const length of LENGTHS) {
    for (const wrong of [0, 1_000_000]) {
      const keys = arrow.vectorFromArray(
        listOf(length, (row) => `${row % 7}`),
        new arrow.Utf8(),
      );
      keys.data[0].valueOffsets[5] = wrong;
      await assertRefused((entry) => entry.sort(keys), TypeError, /offsets/);
    }
  }
});

test('a result too long for a plain array is refused before any key is read', async () => {
  const [chunk] = arrow.makeVector(new Int8Array(2 ** 20)).data;
  const unread = new Proxy(Array(134_000_001), {
    get: (array, name) => (/^\d/.test(String(name)) ? assert.fail('a key was read') : array[name]),
  });
  for (const keys of [new arrow.Vector(Array(128).fill(chunk)), unread]) {
    for (const call of ['sort', 'sortWithIndices'])
      await assertRefused((entry) => entry[call](keys), RangeError, /limit .* 134000000/);
  }
});

test('a plain result of more than 2^25 elements has no gap', async () => {
  const keys = new Int8Array(2 ** 25 + 2 ** 17 + 3).fill(7);
  [keys[5], keys[6]] = [9, -1];
  const sorted = await wgsort.sort(arrow.makeVector(keys));
  assert.deepEqual([sorted.length, sorted[0], sorted.at(-1)], [keys.length, -1, 9]);
  assert.equal(
    sorted.findIndex((key, at) => at > 0 && key !== 7),
    keys.length - 1,
  );
});

test('numbers with no nulls keep their signs, and a short group is padded with null', async () => {
  const keys = arrow.makeVector(Float64Array.of(2.5, -0, Number.NaN, 0, 1));
  assert.deepEqual(await wgsort.sort(keys), [-0, 0, 1, 2.5, Number.NaN]);
  const { values } = await wgsort.topk(keys, 2, { offsets: [0, 1, 5] });
  assert.deepEqual(values, [2.5, null, 1, -0]);
});
