// What a needle means beside keys of another form.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { DateTime } from 'luxon';
import { chunkOf, dictionaryChunk, READERS, streamOf } from '../support/arrow.js';
import { listOf } from '../support/columns.js';
import { assertList, rowsTo, testEntries } from './entries.js';
import { assertRefused } from './harness.js';
import { TEMPORAL } from './temporal.js';

/** The values in each library, as they are, in a dictionary and kept. */
async function formsOf({ keep }, type, values) {
  const chunk = chunkOf(type, values);
  const streams = [chunk, dictionaryChunk([chunk], rowsTo(values.length))].map((it) =>
    streamOf([it]),
  );
  const vectors = streams.flatMap((stream) => Object.values(READERS).map((read) => read(stream)));
  return [...vectors, await keep(vectors[0]), await keep(vectors[3])];
}

/** Searches for a needle by itself, in a list of one, and in a list long enough for the engine. */
async function assertBounds({ searchsorted }, keys, needle, bounds, options) {
  for (const [at, side] of ['left', 'right'].entries()) {
    assert.equal(await searchsorted(keys, needle, { ...options, side }), bounds[at], `${side}`);
    for (const length of [1, 100]) {
      const places = await searchsorted(keys, Array(length).fill(needle), { ...options, side });
      assertList(places, Array(length).fill(bounds[at]));
    }
  }
}

testEntries('a number meets decimals as results show them', async (entry) => {
  for (const [type, tenth] of [
    ['Decimal32', 100n],
    ['Decimal64', 1000n],
    ['Decimal128 of cents', 10n],
    ['Decimal256', 10n ** 29n],
  ]) {
    for (const keys of await formsOf(entry, type, [tenth, 2n * tenth, 3n * tenth, 10n * tenth])) {
      await assertBounds(entry, keys, 0.1, [0, 1]);
      await assertBounds(entry, keys, 0.3, [2, 3]);
      await assertBounds(entry, keys, 0.1 + 0.2, [3, 3]);
      await assertBounds(entry, keys, 1n, [3, 4]);
      assertList(await entry.searchsorted(keys, Float64Array.of(0.1, 0.2, 0.3)), [0, 1, 2]);
    }
  }
});

testEntries('every microsecond that sort gave is found', async (entry) => {
  const times = listOf(2000, (row) => 1_700_000_000_000_000n + 7n * BigInt(row));
  for (const keys of await formsOf(entry, 'Timestamp us', times)) {
    const shown = await entry.sort(keys);
    assertList(await entry.searchsorted(keys, shown), rowsTo(times.length));
    const ends = await entry.searchsorted(keys, Float64Array.from(shown), { side: 'right' });
    assertList(
      ends,
      listOf(times.length, (row) => row + 1),
    );
  }
});

testEntries("a bigint is in a timestamp's own unit", async (entry) => {
  for (const [unit, milliseconds] of Object.entries({ s: 2e6, ms: 2000, us: 2, ns: 0.002 })) {
    for (const keys of await formsOf(entry, `Timestamp ${unit}`, [1000n, 2000n, 3000n])) {
      await assertBounds(entry, keys, 2000n, [1, 2]);
      await assertBounds(entry, keys, 2001n, [2, 2]);
      await assertBounds(entry, keys, milliseconds, [1, 2]);
      assertList(
        await entry.searchsorted(keys, new BigInt64Array(50).fill(2000n)),
        Array(50).fill(1),
      );
    }
  }
});

testEntries('nanoseconds that show alike are told apart only by exact needles', async (entry) => {
  const first = 1_700_000_000_000_000_000n;
  for (const keys of await formsOf(entry, 'Timestamp ns', [first, first + 1n, first + 2n])) {
    await assertBounds(entry, keys, 1_700_000_000_000, [0, 3]);
    await assertBounds(entry, keys, first + 1n, [1, 2]);
    await assertBounds(entry, keys, TEMPORAL.Instant(first + 2n), [2, 3]);
    await assertBounds(entry, keys, new Date(1_700_000_000_000), [0, 1]);
  }
});

testEntries("an Arrow library's element is one needle or a TypeError", async (entry) => {
  for (const type of [
    'Decimal32',
    'Decimal128 of cents',
    'Decimal256',
    'Binary',
    'Date64',
    'Int64',
  ]) {
    const values =
      type === 'Binary' ? [1, 2, 3].map((it) => Uint8Array.of(it, 0)) : [10n, 20n, 30n];
    const stream = streamOf([chunkOf(type, values)]);
    const withDates = flechette.tableFromIPC(stream, { useDate: true }).getChild('key');
    for (const keys of [withDates, ...Object.values(READERS).map((read) => read(stream))]) {
      const outcome = await (async () => entry.searchsorted(keys, keys.get(1)))().catch((it) => it);
      assert.ok(outcome === 1 || outcome instanceof TypeError, `${type} gave ${outcome}`);
    }
  }
});

testEntries('dates and numbers meet as milliseconds in a plain array', async (entry) => {
  const numbers = [1000, 5000, 9000];
  const forms = [Number, (it) => new Date(it), (it) => DateTime.fromMillis(it)];
  for (const values of forms.map((form) => numbers.map((it) => form(it)))) {
    const ofItems = entry.columnOf(
      values.map((at) => ({ at })),
      'at',
    );
    for (const form of forms) {
      for (const keys of [values, ofItems, await entry.keep(values), [...values, null, null]]) {
        await assertBounds(entry, keys, form(4000), [1, 1]);
        await assertBounds(entry, keys, form(5000), [1, 2]);
      }
      const options = { descending: true, nulls: 'first' };
      await assertBounds(entry, [null, ...values.toReversed()], form(9000), [1, 2], options);
    }
  }
});

test('a needle of another kind than all the keys is refused', async () => {
  for (const [keys, needle, options] of [
    [[1, 5, 9], '4'],
    [[1, 5, 9, null], true],
    [[null, 1, 5], '4', { nulls: 'first' }],
    [['a', 9, 1], '4', { rows: Uint32Array.of(2, 1) }],
    [['1', '5'], 4],
    [['1', '5'], new Date(4)],
    [[new Date(1), new Date(5)], '1970-01-01'],
    [[false, true], 1],
    [Int32Array.of(1, 5), '4'],
    [arrow.vectorFromArray(['1', '5']), 4],
  ]) {
    for (const needles of [needle, [needle], Array(100).fill(needle)]) {
      const start = (entry) => entry.searchsorted(keys, needles, options);
      await assertRefused(start, TypeError, /^needles/);
    }
  }
});

testEntries('an array of several kinds, or of none, takes any needle', async (entry) => {
  const mixed = [true, 5, new Date(1), 'a', null];
  for (const [at, needle] of mixed.entries())
    await assertBounds(entry, mixed, needle, [at, at + 1]);
  for (const keys of [[], [null, null]]) await assertBounds(entry, keys, 'a', [0, 0]);
});

testEntries('beside binary values, a Uint8Array is one needle', async (entry) => {
  const keys = [Uint8Array.of(1), Uint8Array.of(1, 2), Uint8Array.of(3)];
  await assertBounds(entry, keys, Uint8Array.of(1, 2), [1, 2]);
  assertList(await entry.searchsorted([1, 2, 3], Uint8Array.of(1, 2)), [0, 1]);
});

testEntries('a NaN at an end does not make an array one of numbers', async (entry) => {
  await assertBounds(entry, [1, 'a', NaN], 'a', [1, 2], { nan: 'last' });
  await assertBounds(entry, [NaN, 'a', 1], 'a', [1, 2], { nan: 'first', descending: true });
});

testEntries('a NaN among plain needles is what the keys take it for', async (entry) => {
  const values = [1, NaN, null];
  await assertBounds(entry, values, NaN, [1, 3]);
  await assertBounds(entry, values, NaN, [1, 2], { nan: 'last' });
  await assertBounds(entry, Float32Array.of(1, NaN), NaN, [1, 2]);
  await assertBounds(entry, arrow.vectorFromArray(values, new arrow.Float64()), NaN, [1, 2]);
});
