// `columnOf`: a key of each object, wherever a call takes a column.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as slim from 'wgsort/slim';
import { listOf } from '../support/columns.js';
import { assertList, LENGTHS, testEntries } from './entries.js';
import { assertRefused, ENTRIES } from './harness.js';

const CALLS = {
  sort: (entry, keys) => entry.sort(keys, { descending: true }),
  argsort: (entry, keys) => entry.argsort(keys, { rows: Uint32Array.of(7, 1, 3, 1) }),
  sortWithIndices: (entry, keys) => entry.sortWithIndices(keys, { shape: [2, keys.length / 2] }),
  sortByKey: (entry, keys) => entry.sortByKey(keys, listOf(keys.length, String)),
  partition: (entry, keys) => entry.partition(keys, 5),
  argpartition: (entry, keys) => entry.argpartition(keys, 5),
  topk: (entry, keys) => entry.topk(keys, 4, { offsets: [0, 2, keys.length] }),
  quantiles: (entry, keys) => entry.quantiles(keys, [0, 0.3, 1]),
  rank: (entry, keys) => entry.rank(keys, { ties: 'average' }),
  unique: (entry, keys) => entry.unique(keys),
  argsortBy: (entry, keys) => entry.argsortBy([{ keys, nulls: 'first' }], { skip: 1, limit: 5 }),
  groupBy: (entry, keys) => entry.groupBy([keys]),
  keep: async (entry, keys) => entry.sort(await entry.keep(keys)),
  updateOrder: (entry, keys) => entry.updateOrder([], [keys], []),
  needles: (entry, keys) => entry.searchsorted(Float64Array.of(1, 5, 9), keys),
  searchsorted: async (entry, keys) =>
    entry.searchsorted(keys, [0, 4, null], { rows: await entry.argsort(keys) }),
};

for (const [name, call] of Object.entries(CALLS)) {
  testEntries(`${name} gives what it does on the mapped array`, async (entry, random) => {
    for (const length of LENGTHS) {
      const keys = listOf(length, () => (random.below(9) ? random.below(40) / 4 : null));
      const items = keys.map((n) => ({ n, inner: { n } }));
      const expected = await call(entry, keys);
      for (const key of ['n', 'inner.n', (item) => item.n])
        assert.deepEqual(await call(entry, entry.columnOf(items, key)), expected, `${key}`);
    }
  });
}

test('it reads nothing, needs no WebAssembly, and suits every entry', async () => {
  for (const maker of [slim, ...Object.values(ENTRIES)]) {
    let reads = 0;
    const get = (items, name) => ++reads && items[name];
    const column = maker.columnOf(new Proxy([{ n: 2 }, { n: 1 }], { get }), 'n');
    assert.equal(reads, 0);
    for (const { sort } of Object.values(ENTRIES)) assertList(await sort(column), [1, 2]);
  }
});

testEntries('each call sees the items as they are then', async ({ columnOf, sort, keep }) => {
  for (const key of ['n', (item) => item.n]) {
    const items = [{ n: 2 }, { n: 1 }];
    const column = columnOf(items, key);
    const kept = await keep(column);
    assertList(await sort(column), [1, 2]);
    items[1].n = 5;
    items.push({ n: 3 });
    assert.equal(column.length, 3);
    assertList(await sort(column), [2, 3, 5]);
    assertList(await sort(kept), [1, 2]);
  }
});

testEntries("results hold the key's own values", async ({ columnOf, sort, groupBy }) => {
  const items = [{ at: new Date(2) }, { at: new Date(1) }];
  assert.equal((await sort(columnOf(items, 'at')))[0], items[1].at);
  assert.equal((await groupBy([columnOf(items, 'at')])).keys[0][1], items[0].at);
});

test('wrong arguments throw at once', () => {
  for (const { columnOf } of Object.values(ENTRIES)) {
    for (const [items, key, message] of [
      [new Set(), 'n', /^items /],
      [[], undefined, /^key /],
      [[], ['a', 'b'], /^key /],
      [[], (a, b) => a - b, /comparator/],
    ]) {
      assert.throws(() => columnOf(items, key), { name: 'TypeError', message });
    }
  }
});

test('a key with no order is refused by its place', () => {
  const items = [{ n: 1 }, { n: {} }];
  return assertRefused((entry) => entry.sort(entry.columnOf(items, 'n')), TypeError, /\[1\]\.n /);
});
