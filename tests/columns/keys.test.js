// How `sortBy` and `columnOf` find an item's key, and the mistakes that they catch.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { listOf } from '../support/columns.js';
import { assertList, assertRises, LENGTHS, rowsTo, testEntries } from './entries.js';
import { assertRefused } from './harness.js';

const rows = [{ n: 2 }, { n: 3 }, { n: 1 }];
const having = (name, length = 3) => listOf(length, (row) => ({ [name]: length - row }));

async function assertKeyRefused(items, key, ...patterns) {
  for (const start of [
    (entry) => entry.sortBy(items, key),
    (entry) => entry.sortBy(items, [{ key, descending: true }], { limit: 1 }),
    (entry) => entry.argsort(entry.columnOf(items, key)),
    (entry) => entry.groupBy([entry.columnOf(items, key)]),
    (entry) => entry.keep(entry.columnOf(items, key)),
    (entry) => entry.searchsorted(entry.columnOf(items, key), 1),
    (entry) => entry.updateOrder([], [entry.columnOf(items, key)], []),
  ]) {
    await assertRefused(start, TypeError, ...patterns);
  }
}

for (const [wrong, right] of [
  ['N', 'n'],
  ['\uFEFFn', 'n'],
  ['n', '\uFEFFn'],
  [' n', 'n'],
  ['first_name', 'firstName'],
  ['firstName', 'First Name'],
  ['größe', 'Größe'],
  ['dealy', 'delay'],
  ['orign', 'origin'],
  ['origgin', 'origin'],
  ['orygin', 'origin'],
  ['delays', 'delay'],
]) {
  test(`${JSON.stringify(wrong)} beside ${JSON.stringify(right)} names the fix`, async () => {
    for (const length of LENGTHS)
      await assertKeyRefused(having(right, length), wrong, RegExp(`did you mean .${right}.\\?`));
  });
}

test('a minus before a name shows descending', () =>
  assertKeyRefused(rows, '-n', /key: .n., descending: true/));

test('a slip in a path, or in the name of a getter, names the fix', async () => {
  const nested = [{ user: { score: 2 } }, { user: { score: 1 } }];
  await assertKeyRefused(nested, 'user.Score', /did you mean .user\.score/);
  await assertKeyRefused(nested, 'User.score', /did you mean .user\.score/);
  class Flight {
    get delay() {
      return 1;
    }
  }
  await assertKeyRefused([new Flight(), new Flight()], 'dealy', /did you mean .delay/);
});

test('a word for a direction after a key shows descending', async () => {
  for (const word of ['desc', 'asc', 'DESC'])
    await assertRefused((entry) => entry.sortBy(rows, ['n', word]), TypeError, /descending/);
});

test('a name on maps or on primitives is refused', async () => {
  await assertKeyRefused([new Map([['n', 2]]), new Map([['n', 1]])], 'n', /item\.get\(.n.\)/);
  for (const items of [[2, 3, 1], ['b', 'a'], [2n, 1n], [true], [null, 2, 1]])
    await assertKeyRefused(items, 'n', /\bsort\b/);
});

testEntries(
  'a name that shows no mistake is an absent field',
  async ({ sortBy, sort, columnOf }) => {
    for (const [absent, present] of [
      ['comment', 'delay'],
      ['nmae', 'name'],
      ['score2', 'score1'],
      ['score1', 'score'],
      ['scoreB', 'scoreA'],
      ['dleya', 'delay'],
      ['desc', 'n'],
      ['user.age', 'n'],
    ]) {
      const items = having(present);
      assertList(await sortBy(items, absent), items);
      assertList(await sortBy(items, [absent, present]), items.toReversed());
      assertList(await sort(columnOf(items, absent)), [undefined, undefined, undefined]);
    }
    assertList(await sortBy([], 'n'), []);
    assertList(await sortBy([null, undefined], 'n'), [null, undefined]);
  },
);

testEntries('one item that has the name is enough', async ({ sortBy }) => {
  for (const length of LENGTHS) {
    const items = [...having('N', length), { n: 1 }];
    assert.equal((await sortBy(items, 'n'))[0], items[length]);
    assertList(await sortBy(items, 'n', { rows: Uint32Array.of(1, 0) }), [items[1], items[0]]);
  }
  const described = [{ desc: 'b' }, { desc: 'a' }];
  assertList(await sortBy(described, ['n', 'desc']), described.toReversed());
  assertList(await sortBy(['ccc', 'a', 'bb'], 'length'), ['a', 'bb', 'ccc']);
});

testEntries('the check of a name stops at the first item that has it', async ({ sortBy }) => {
  const asked = new Set();
  const items = listOf(5000, (row) => {
    const has = (item, name) => asked.add(row) && name in item;
    return new Proxy(row < 2 ? {} : { n: row }, { has });
  });
  assert.equal((await sortBy(items, 'n'))[0], items[2]);
  assertList(asked, [0, 1, 2]);
});

test('every name is checked before any key is read', async () => {
  let reads = 0;
  await assertRefused((entry) => entry.sortBy(rows, [() => reads++, 'N']), TypeError);
  assert.equal(reads, 0);
});

testEntries('a key function is never checked', async ({ sortBy }) => {
  assertList(await sortBy(rows, (row) => row.N), rows);
});

testEntries('a name with dots is a path', async (entry, random) => {
  for (const [path, wrap] of [
    ['u.n', (n) => ({ u: { n } })],
    ['a.b.c.d.e', (e) => ({ a: { b: { c: { d: { e } } } } })],
    ['list.1', (n) => ({ list: [0, n] })],
    ['name.length', (n) => ({ name: 'x'.repeat(n) })],
    ['u.n', (n) => (n % 2 ? { 'u.n': n, u: { n: -n } } : { u: { n } })],
  ]) {
    await assertRises(entry, random, [0, 1, 2, 3, 4], async (keys, descending) => {
      const items = keys.map((key, row) => ({ ...wrap(key), row }));
      return (await entry.sortBy(items, { key: path, descending })).map(({ row }) => row);
    });
  }
});

testEntries('a null on the way of a path is a null', async ({ sortBy }) => {
  const nulls = [{ u: null }, {}, null, { u: {} }, { 'u.n': undefined, u: { n: 0 } }];
  const [two, one] = [{ u: { n: 2 } }, { u: { n: 1 } }];
  assertList(await sortBy([two, ...nulls, one], 'u.n'), [one, two, ...nulls]);
  const by = { key: 'u.n', nulls: 'first' };
  assertList(await sortBy([two, ...nulls, one], by), [...nulls, one, two]);
});

test('a comparator is refused, with the form of a key', async () => {
  for (const key of [(a, b) => a - b, new Intl.Collator().compare, (_, index) => index]) {
    for (const by of [key, [key], ['length', { key }]]) {
      const start = (entry) => entry.sortBy(['b', 'a'], by);
      await assertRefused(start, TypeError, /comparator/, /\(item\) => /);
    }
  }
});

testEntries('a key function gets the item alone, at most once', async (entry, random) => {
  for (const length of [...LENGTHS, 40_000]) {
    const items = listOf(length, (row) => ({ row, n: random.pick([undefined, 'a', row % 7]) }));
    for (const call of [
      (key) => entry.sortBy(items, key),
      (key) => entry.sortBy(items, key, { skip: 2, limit: 3 }),
      (key) => entry.sortWithIndices(entry.columnOf(items, key)),
      (key) => entry.topk(entry.columnOf(items, key), 3),
      (key) => entry.groupBy([entry.columnOf(items, key)]),
    ]) {
      const runs = new Uint8Array(length);
      await call((item, ...others) => {
        runs[item.row] += 1 + others.length;
        return item.n;
      });
      assertList(new Set(runs), [1]);
    }
  }
});

test('a key that gives a tuple shows a list of keys', () =>
  assertRefused((entry) => entry.sortBy(rows, (row) => [row.n, 1]), TypeError, /\[\(item\) => /));

test('sortBy with no key names sort', () =>
  assertRefused((entry) => entry.sortBy([2, 1]), TypeError, /\bsort\b/));

testEntries('sortBy takes any iterable', async ({ sortBy }) => {
  function* generated() {
    yield* rows;
  }
  for (const items of [new Set(rows), new Map(rows.entries()).values(), generated()])
    assertList(await sortBy(items, 'n'), [rows[2], rows[0], rows[1]]);
  assertList(await sortBy(new Set(rowsTo(5000)), (n) => -n, { limit: 2 }), [4999, 4998]);
});

test('a string, a Map and a table are no items, and the error says what to pass', async () => {
  for (const [items, pattern] of [
    ['cab', /\[\.\.\./],
    [new Map([[1, { n: 1 }]]), /values\(\)/],
    [arrow.tableFromArrays({ n: [2, 1] }), /argsortBy/],
    [flechette.tableFromArrays({ n: [2, 1] }), /argsortBy/],
    [{ n: 1 }, /iterable/],
    [null, /iterable/],
  ]) {
    await assertRefused((entry) => entry.sortBy(items, 'n'), TypeError, pattern);
  }
});
