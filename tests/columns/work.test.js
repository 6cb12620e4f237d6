// How much a call reads and compares, and text that is hard to sort. Work is counted, never timed.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import * as arrow from 'apache-arrow';
import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';
import { byCodePoint, columnReference } from '../support/column-reference.js';
import { listOf, TEXT } from '../support/columns.js';
import { check, ENTRIES, randomTest, watched } from './harness.js';

/** A permutation of the rows of any length that the prime does not divide. */
const scrambled = (length) => listOf(length, (row) => (row * 7919) % length);
const inverse = (places) => {
  const rows = new Uint32Array(places.length);
  for (const [row, place] of places.entries()) rows[place] = row;
  return rows;
};

test('one very long string among short ones, and two that differ only at the end', async () => {
  const long = 'é'.repeat(5_000_000);
  const keys = [`${long}b`, 'z', long, `${long}a`, '', `${long}b`, ...Array(20_000).fill('\uffff')];
  const expected = Uint32Array.from([4, 1, 2, 3, 0, 5, ...listOf(20_000, (at) => at + 6)]);
  await check({ op: 'argsort', keys }, expected);
});

test('many strings with a long shared prefix', async () => {
  const [places, prefix] = [scrambled(100_000), 'shared/'.repeat(40)];
  const keys = places.map((place) => prefix + `${place}`.padStart(6, '0'));
  await check({ op: 'argsort', keys }, inverse(places));
});

// Each byte of depth splits off one string, which is the worst case of a sort by leading bytes.
test('strings that are each a prefix of the next', async () => {
  const places = scrambled(3000);
  await check({ op: 'argsort', keys: places.map((place) => 'a'.repeat(place)) }, inverse(places));
  const keys = places.map((place) => `${'a'.repeat(3000 - place)}b`);
  await check({ op: 'argsort', keys }, inverse(places));
});

/** A collator that fails past twice the comparisons of a merge sort, so that no fault hangs. */
function rationed(length, compare) {
  let left = 2 * length * Math.log2(length);
  return {
    compare(a, b) {
      assert.ok(left-- > 0, 'too many comparisons');
      return compare(a, b);
    },
  };
}

randomTest('a collator that contradicts itself still gives each row once', async (random) => {
  const keys = scrambled(30_000).map((place) => `key ${place}`);
  const everyRow = Uint32Array.from(keys.keys());
  const answers = [() => 1, () => -1, () => NaN, () => random.below(3) - 1];
  for (const entry of Object.values(ENTRIES)) {
    for (const answer of answers) {
      const rows = await entry.argsort(keys, { collator: rationed(keys.length, answer) });
      assert.deepEqual(rows.sort(), everyRow, `${answer}`);
      const column = { keys, collator: rationed(keys.length, answer) };
      const page = await entry.argsortBy([column], { skip: 15_000, limit: 50 });
      assert.equal(new Set(page).size, 50, `${answer}`);
    }
  }
});

test('a collator is asked about n log n times, whatever the order of the text', async () => {
  const length = 20_000;
  for (const places of [
    scrambled(length),
    listOf(length, (row) => length - row),
    listOf(length, (row) => Math.min(2 * row, 2 * (length - row) - 1)),
  ]) {
    const keys = places.map((place) => `${place}`.padStart(5, '0'));
    // The reverse of code point order, so that sorting by code point first is no help.
    const collator = rationed(length, (a, b) => byCodePoint(b, a));
    const expected = columnReference({ op: 'argsort', keys, options: { descending: true } });
    assert.deepEqual(sync.argsort(keys, { collator }), expected);
  }
});

test('strings that repeat are compared once each, also beside very long ones', () => {
  const keys = listOf(20_000, (row) => (row % 9999 ? `${row % 7}` : '3'.repeat(2000)));
  let asked = 0;
  const collator = { compare: (a, b) => ++asked && byCodePoint(a, b) };
  assert.deepEqual(sync.argsort(keys, { collator }), columnReference({ op: 'argsort', keys }));
  assert.ok(asked < 100, `${asked} comparisons`);
});

randomTest('a collator whose order can be guessed is asked about once a string', (random) => {
  for (const [letters, options] of [
    ['0123456789abcdef', {}],
    ['abcdefghijklmnopqrstuvwxyzABCZéÅ -', {}],
    ['абвгдежзиклмнопрстя', {}],
    ['abcxyz0123456789-', { numeric: true, ignorePunctuation: true }],
  ]) {
    const keys = listOf(20_000, () => listOf(12, () => random.pick([...letters])).join(''));
    const { compare } = new Intl.Collator('en', options);
    let asked = 0;
    sync.argsort(keys, { collator: { compare: (a, b) => ++asked && compare(a, b) } });
    assert.ok(asked < 1.5 * keys.length, `${asked} comparisons for ${letters}`);
  }
});

randomTest('a key function runs at most once an item, with the item alone', async (random) => {
  for (const length of [50, 80_000]) {
    const items = listOf(length, (index) => ({
      index,
      group: random.below(3),
      name: TEXT.ascii(random),
    }));
    const repeats = Uint32Array.from({ length }, () => random.below(length >> 1));
    for (const options of [
      {},
      { limit: 10 },
      { skip: length >> 1, limit: 10 },
      { rows: repeats },
    ]) {
      for (const entry of Object.values(ENTRIES)) {
        const by = ['group', 'name'].map((name) => {
          const runs = new Uint8Array(length);
          return (item, ...more) => {
            const { index } = item;
            assert.deepEqual(more, []);
            assert.equal(runs[index]++, 0, `item ${index}, with ${Object.keys(options)}`);
            return item[name];
          };
        });
        assert.equal((await entry.sortBy(items, by, options)).length, options.limit ?? length);
      }
    }
  }
});

test('with 10 rows of a large table, only those are read', async () => {
  const rows = Uint32Array.from({ length: 10 }, (_, at) => 1_999_999 - at * 199_999);
  for (const entry of Object.values(ENTRIES)) {
    const read = new Set();
    const [same, numbers] = [watched(() => 'same', read), watched((row) => row, read)];
    const items = watched((row) => ({ row }), read);
    assert.deepEqual(await entry.argsortBy([same, numbers], { rows }), rows.toReversed());
    assert.deepEqual(await entry.sort(numbers, { rows }), [...rows.toReversed()]);
    assert.deepEqual(await entry.sortBy(items, 'row', { rows, limit: 1 }), [{ row: rows[9] }]);
    assert.deepEqual(read, new Set(rows));
  }
});

// Together these columns are twice what WebAssembly can hold, so copying them whole cannot work.
test('with 10 rows of a large typed table, no column is copied whole', async () => {
  const keys = Float64Array.from({ length: 2_000_000 }, (_, row) => -row);
  const columns = Array(500).fill({ keys, validity: new Uint8Array(keys.length).fill(1) });
  const rows = Uint32Array.from({ length: 10 }, (_, at) => at * 199_999);
  await check({ op: 'argsortBy', keys: columns, options: { rows } }, rows.toReversed());
});

test('very many columns', async () => {
  await check(
    { op: 'argsortBy', keys: listOf(100_000, (at) => Int32Array.of(at)) },
    Uint32Array.of(0),
  );
  const tied = listOf(10_000, (at) => (at % 2 ? ['a', 'a'] : Float64Array.of(1, 1)));
  await check({ op: 'argsortBy', keys: [...tied, [2, 1]] }, Uint32Array.of(1, 0));
});

test('sortBy gives a new array, and changes neither its items nor their list', async () => {
  const items = Object.freeze([{ size: 1 }, { size: 2 }].map(Object.freeze));
  for (const entry of Object.values(ENTRIES)) {
    const sorted = await entry.sortBy(items, 'size');
    assert.notEqual(sorted, items);
    assert.ok(sorted.length === 2 && sorted.every((item, at) => item === items[at]));
  }
});

test('a property name may have dots, and may be inherited or belong to a string', async () => {
  await check({
    op: 'sortBy',
    keys: [
      { 'a.b': 2, a: { b: 1 } },
      { 'a.b': 1, a: { b: 2 } },
    ],
    by: 'a.b',
  });
  await check({ op: 'sortBy', keys: [new Set([1, 2]), null, new Set()], by: 'size' });
  await check({ op: 'sortBy', keys: ['ccc', undefined, '', 'bb'], by: 'length' });
});

test('arrays and dates may come from another realm', async () => {
  const keys = runInNewContext('[new Date(5), new Date(NaN), new Date(-5)]');
  await check({ op: 'argsort', keys }, Uint32Array.of(2, 0, 1));
});

test('options, keys and the list of columns are read when the call is made', async () => {
  const places = scrambled(100_000);
  const items = places.map((place) => ({ place }));
  const [by, columns, options] = [[{ key: 'place' }], [{ keys: places }], { skip: 1 }];
  const pending = [wgsort.sortBy(items, by, options), wgsort.argsortBy(columns, options)];
  for (const list of [by, columns]) list.pop().descending = true;
  options.skip = 5;
  const [sorted, rows] = await Promise.all(pending);
  assert.deepEqual(rows, inverse(places).slice(1));
  assert.ok(sorted.length === rows.length && sorted.every(({ place }, at) => place === at + 1));
});

test('a key function or a collator may itself sort', async () => {
  const lists = [['d', 'b'], ['c', 'a'], ['e']];
  const least = (list) => sync.sort(list)[0];
  await check({ op: 'sortBy', keys: lists, by: least }, [lists[1], lists[0], lists[2]]);
  const collator = { compare: (a, b) => (a === b ? 0 : least([a, b]) === a ? 1 : -1) };
  await check({ op: 'sort', keys: lists.flat(), options: { collator } }, [...'edcba']);
});

const utf8 = (values) => arrow.vectorFromArray(values, new arrow.Utf8());
const argsortOf = (keys, options) => columnReference({ op: 'argsort', keys, options });

test("a collator may know only the column's values", async () => {
  const minor = (version) => Number(version.match(/\.(\d+)$/)[1]);
  const options = { collator: { compare: (a, b) => minor(a) - minor(b) } };
  for (const length of [7, 300, 6000]) {
    const keys = scrambled(length).map((at) => (at % 3 === 1 ? null : `1.${at}`));
    const expected = argsortOf(keys, options);
    for (const column of [keys, utf8(keys), arrow.vectorFromArray(keys)]) {
      await check({ op: 'argsort', keys: column, options }, expected);
    }
  }
});

test('a collator places an empty string that stands beside nulls', async () => {
  const [keys, collator] = [['', 'a', null, 'b'], { compare: (a, b) => byCodePoint(b, a) }];
  for (const column of [keys, utf8(keys)]) {
    await check({ op: 'argsort', keys: column, options: { collator } }, Uint32Array.of(3, 1, 0, 2));
  }
});

randomTest('Arrow text that repeats, up to where repeats are no longer sought', async (random) => {
  const near = ['', '\0', '\0\0', 'abc', 'abcd', 'abcd\0', 'abcde', 'x'.repeat(1024)];
  for (const keys of [
    listOf(3000, () => random.pick([...near, null])),
    [...listOf(3000, () => random.pick(near)), 'x'.repeat(1025), 'abc'],
    listOf(3000, (row) => `${(row * 7) % 1500}`),
    listOf(3000, (row) => `${(row * 7) % 1501}`),
    listOf(140_000, (row) => `${(row * 7) % 65_537}`),
  ]) {
    await check({ op: 'argsort', keys: utf8(keys), options: {} }, argsortOf(keys));
  }
});
