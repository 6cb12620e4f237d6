import assert from 'node:assert/strict';
import * as tanstack from '@tanstack/table-core';
import { storeReactivityBindings } from '@tanstack/table-core/store-reactivity-bindings';
import { randomTest } from '../columns/harness.js';
import { loadExample } from './load.js';

const { createWgsortRowModel } = await loadExample('tanstack/sorted-row-model.ts');

const WORDS = ['a', 'B', 'b', 'item2', 'Item10', 'item02', '7', '10', '', 'É', 'z', '\uff5e', '😀'];
const CLEAN = {
  number: [-Infinity, -2.5, -0, 0, 1, 2, 10, Infinity],
  bigint: [-1n, 0n, 2n ** 70n, 2n ** 70n + 1n],
  boolean: [false, true],
  date: [0, 5, 5, -9, 1e12].map((ms) => new Date(ms)),
  words: WORDS,
  letters: WORDS.filter((word) => !/\d/.test(word)),
};
const AWKWARD = [null, Number.NaN, new Date(Number.NaN), '3', 3, { a: 1 }];
const IDS = ['a', 'b', 'c'];

const byLength = (a, b, id) => `${a.getValue(id)}`.length - `${b.getValue(id)}`.length;

function tableOf(sortedRowModel, { sortFns, ...options }) {
  return tanstack.constructTable({
    features: tanstack.tableFeatures({
      coreReactivityFeature: storeReactivityBindings(),
      rowSortingFeature: tanstack.rowSortingFeature,
      columnFilteringFeature: tanstack.columnFilteringFeature,
      filteredRowModel: tanstack.createFilteredRowModel(),
      sortedRowModel,
      sortFns,
    }),
    getSubRows: (row) => row.children,
    ...options,
  });
}

/** A random table. Unless `isAwkward`, it has nothing that the example hands to TanStack. */
function draw({ below, pick }, isAwkward) {
  const chance = (share) => below(100) < 100 * share;
  const sometimes = (share) => isAwkward && chance(share);
  const pools = [];
  const columns = IDS.map((accessorKey) => {
    const kind = pick(Object.keys(CLEAN));
    const sortUndefined = pick([1, -1, 'first', 'last', false]);
    const pool = [...CLEAN[kind]];
    if ((sortUndefined || isAwkward) && chance(0.5)) pool.push(undefined);
    if (sometimes(0.3)) pool.push(pick(AWKWARD));
    pools.push(pool);
    // Only `datetime` finds two `Date`s equal.
    const isDate = kind === 'date' && !isAwkward;
    const names = isDate ? ['datetime'] : ['auto', 'auto', ...Object.keys(tanstack.sortFns)];
    return {
      accessorKey,
      sortUndefined,
      sortFn: sometimes(0.15) ? byLength : pick(names),
      invertSorting: chance(0.3),
      enableSorting: !sometimes(0.1),
      filterFn: (row) => row.index % 3 > 0,
    };
  });
  const rowsOf = (length, depth) =>
    Array.from({ length }, () => ({
      ...Object.fromEntries(IDS.map((id, i) => [id, pick(pools[i])])),
      children: depth > 0 && chance(0.2) ? rowsOf(4, depth - 1) : undefined,
    }));
  return {
    columns,
    data: rowsOf(pick(isAwkward ? [0, 1, 9, 60] : [3, 9, 60, 1500]), sometimes(0.3) ? 2 : 0),
    sortFns: sometimes(0.2) ? {} : tanstack.sortFns,
    initialState: { columnFilters: chance(0.3) ? [{ id: 'a', value: true }] : [] },
  };
}

function drawSorting({ below }) {
  const first = below(IDS.length);
  const length = 1 + below(IDS.length);
  return Array.from({ length }, (_, i) => ({
    id: IDS[(first + i) % IDS.length],
    desc: below(2) === 0,
  }));
}

const tree = (rows) => rows.map(({ id, subRows }) => [id, ...tree(subRows)]);
const shapeOf = ({ rows, flatRows, rowsById }) => [
  tree(rows),
  flatRows.map(({ id }) => id),
  Object.keys(rowsById),
];

/** Sorts random tables both ways, and shows `inspect` each model that the example gave. */
function compareModels(random, isAwkward, inspect) {
  for (let round = 0; round < (isAwkward ? 400 : 100); round++) {
    const options = draw(random, isAwkward);
    const tables = [createWgsortRowModel(), tanstack.createSortedRowModel()].map((model) =>
      tableOf(model, options),
    );
    for (const sorting of [drawSorting(random), drawSorting(random)]) {
      for (const table of tables) table.setSorting(sorting);
      const [ours, theirs] = tables.map((table) => table.getSortedRowModel());
      assert.deepEqual(shapeOf(ours), shapeOf(theirs), `round ${round}`);
      assert.equal(tables[0].getSortedRowModel(), ours, 'the model is kept until a change');
      inspect?.(ours);
    }
  }
}

randomTest('wgsort gives TanStack’s own rows under every built-in sortFn and option', (random) => {
  // TanStack's model makes two arrays, so one array shows that it had no part.
  compareModels(random, false, ({ rows, flatRows }) => assert.ok(rows === flatRows));
});

randomTest('sub-rows, nulls, mixed kinds and a custom sortFn give TanStack’s own rows', (random) =>
  compareModels(random, true),
);
