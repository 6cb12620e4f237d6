// Calls on either side of each condition under which rows are compared in JavaScript.

import assert from 'node:assert/strict';
import * as arrow from 'apache-arrow';
import { columnReference } from '../support/column-reference.js';
import {
  COLLATORS,
  columnCall,
  listOf,
  opsFor,
  PLAIN,
  plainColumn,
  plainSource,
  randomBits,
  randomRows,
  tableCall,
  typedSource,
} from '../support/columns.js';
import { assertList, testEntries } from './entries.js';
import { assertRefused, check, ENTRIES, randomTest } from './harness.js';

const KINDS = Object.keys(PLAIN);

randomTest('every call on the most rows that are compared, and on one more', async (random) => {
  for (const length of [64, 65]) {
    for (const kind of KINDS) {
      const source = plainSource(random, length, kind);
      for (const op of opsFor(source)) await check(columnCall(random, op, source, { flat: true }));
      const others = listOf(4, () => typedSource(random, length));
      await check(tableCall(random, [source, ...others]));
    }
  }
});

randomTest('the first few, by each kind of bound and among many ties', async (random) => {
  for (const kind of KINDS) {
    for (const distinct of [1, 2, 40, Infinity]) {
      const keys = plainColumn(random, kind, random.pick([1500, 3500]), { distinct });
      const rows = random.below(3) ? undefined : randomRows(random, keys.length);
      const zeros = random.pick([undefined, 'signed']);
      const [nan, largest] = [random.pick([undefined, 'first', 'largest']), random.below(2) === 1];
      const options = { rows, zeros, nan, largest, sorted: random.below(4) > 0 };
      await check({ op: 'topk', keys, k: random.pick([1, 10, 400, 600]), options });
      const column = {
        keys,
        zeros,
        nan,
        descending: largest,
        nulls: random.pick(['first', 'last']),
      };
      const page = { rows, skip: random.pick([0, 0, 700]), limit: 20 };
      await check({ op: 'argsortBy', keys: [column], options: page });
      await check({ op: 'argsortBy', keys: [column, keys.toReversed()], options: page });
    }
  }
});

randomTest('a page that leaves too many rows to compare, and one by a collator', async (random) => {
  const keys = plainColumn(random, 'words', 30_000, { distinct: Infinity, nulls: 2 });
  for (const limit of [1500, 2500]) {
    await check({ op: 'argsortBy', keys: [keys], options: { skip: 9000, limit } });
    await check({ op: 'topk', keys, k: limit });
  }
  const texts = listOf(3000, () => PLAIN.words(random));
  const column = { keys: arrow.vectorFromArray(texts, new arrow.Utf8()), collator: COLLATORS.sv };
  const page = { op: 'argsortBy', keys: [column], options: { skip: 50, limit: 30 } };
  const plain = { ...page, keys: [{ ...column, keys: texts }] };
  await check(page, columnReference(plain));
});

randomTest('ragged rows that are short, but for one', async (random) => {
  for (const kind of ['words', '64-bit bigints', 'mixed']) {
    for (const longest of [5, 64, 65]) {
      const offsets = [0];
      for (let row = 0; row < 200; row++)
        offsets.push(offsets[row] + (row === 150 ? longest : random.below(6)));
      const keys = plainColumn(random, kind, offsets.at(-1), { nulls: 5 });
      for (const op of ['sortWithIndices', 'argsort'])
        await check({ op, keys, options: { offsets, descending: op === 'argsort' } });
    }
  }
});

randomTest('wrong offsets and rows are refused there too', async (random) => {
  const keys = listOf(300, () => PLAIN.words(random));
  const bounds = listOf(101, (row) => 3 * row);
  for (const offsets of [bounds.with(0, 1), bounds.with(50, 140), bounds.with(100, 299)])
    await assertRefused(({ sort }) => sort(keys, { offsets }), RangeError, /^offsets\[/);
  const rows = Uint32Array.from(keys.keys()).with(250, 300);
  await assertRefused(({ topk }) => topk(keys, 3, { rows }), RangeError, /^rows\[250\] is 300/);
});

randomTest('a search with the options that skip the check refuses wrong ones', async () => {
  const [keys, rows] = [[1, 2, 3], Uint32Array.of(0, 1, 2)];
  for (const [options, named] of [
    [{ rows: [0, 1] }, /rows/],
    [{ rows, side: 'middle' }, /side/],
    [{ rows, descending: 1 }, /descending/],
    [{ rows, limit: 1 }, /limit/],
  ])
    await assertRefused(({ searchsorted }) => searchsorted(keys, 2, options), TypeError, named);
});

testEntries(
  'a NaN among dates is a null, for one needle and for many',
  async ({ searchsorted }) => {
    const keys = arrow.vectorFromArray([1, 2, null], new arrow.TimestampMillisecond());
    for (const length of [1, 100]) {
      for (const needles of [
        Array(length).fill(Number.NaN),
        new Float64Array(length).fill(Number.NaN),
      ])
        assertList(await searchsorted(keys, needles, { side: 'right' }), Array(length).fill(3));
    }
  },
);

randomTest('a wrong limit is named, however few the items are', async () => {
  for (const [limit, kind] of [
    ['ten', TypeError],
    [10n, TypeError],
    [Number.NaN, RangeError],
  ])
    await assertRefused(({ sortBy }) => sortBy([{ n: 1 }], 'n', { limit }), kind, /limit/);
});

testEntries(
  'fields that a call does not take may be inherited',
  async ({ sort, rank, argsortBy }) => {
    for (const length of [3, 65]) {
      const keys = [null, ...listOf(length - 1, (row) => `${999 - row}`)];
      const inherited = Object.create({ limit: 2, skip() {} });
      assert.deepEqual(await sort(keys, inherited), await sort(keys));
      assert.deepEqual(await rank(keys, Object.create({ nulls: 'first' })), await rank(keys));
      const ragged = Object.create({ offsets: [0, 1, length] });
      assert.deepEqual(await argsortBy([keys], ragged), await argsortBy([keys]));
    }
  },
);

randomTest('wgsort/sync refuses a backend at every size', () => {
  for (const length of [3, 65, 1001]) {
    const start = () => ENTRIES['wgsort/sync'].rank(Array(length).fill(1), { backend: 'cpu' });
    assert.throws(start, /backend does not apply/);
  }
});

testEntries('many needles, where a slice of a dictionary is all null', async ({ searchsorted }) => {
  const texts = [...listOf(200, (row) => `${100 + row}`), ...Array(40).fill(null)];
  const keys = arrow.vectorFromArray(texts);
  assertList(await searchsorted(keys.slice(200), Array(40).fill('a')), Array(40).fill(0));
  assertList(await searchsorted(keys, keys.slice(200)), Array(40).fill(200));
});

testEntries('many needles of another type than the keys', async ({ searchsorted }, random) => {
  for (const base of [0n, 2n ** 53n - 500n, -(2n ** 53n) - 500n]) {
    const keys = BigInt64Array.from({ length: 1000 }, (_, row) => base + BigInt(row));
    const needles = Float64Array.from({ length: 200 }, () => Number(base) + random.below(1000));
    const expected = Array.from(needles, (needle) => keys.filter((key) => key < needle).length);
    assertList(await searchsorted(keys, needles), expected);
    assertList(await searchsorted(keys, [...keys]), keys.keys());
    const asKeys = needles.toSorted();
    const below = Array.from(keys, (key) => asKeys.filter((needle) => needle < key).length);
    assertList(await searchsorted(asKeys, keys), below);
  }
});

testEntries('a wide decimal shows as the number nearest to it', async ({ sort }, random) => {
  for (const scale of [0, 2, 18, 22, 23]) {
    const halfway = (2n ** 53n + 1n) * 10n ** BigInt(Math.min(scale, 20));
    const draw = () => randomBits(random, 20 + random.below(105)) * random.pick([1n, -1n]);
    const values = [...listOf(2000, draw), halfway - 1n, halfway, halfway + 1n];
    values.sort((a, b) => (a < b ? -1 : +(a > b)));
    const halves = BigUint64Array.from(values.flatMap((value) => [value, value >> 64n]));
    const [type, data] = [new arrow.Decimal(scale, 38, 128), new Uint32Array(halves.buffer)];
    const keys = arrow.makeVector(arrow.makeData({ type, length: values.length, data }));
    // Parsing rounds correctly.
    assert.deepEqual(
      await sort(keys),
      values.map((value) => Number(`${value}e-${scale}`)),
    );
  }
});
