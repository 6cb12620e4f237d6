// `updateOrder` against the built-in stable sort, and what it makes of wrong arguments.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import * as wgsort from 'wgsort';
import { countTurns } from '../browser/page/turns.js';
import { COLLATORS, listOf, TEXT } from '../support/columns.js';
import { assertList, rowsTo, testEntries } from './entries.js';
import { assertRefused } from './harness.js';

/** As in `src/ops/update_order.rs`: if more rows move than one in this many, all are sorted. */
const MOST_MOVING = 48;

const valuesAt = (items, field) => items.map((item) => item[field]);

/** Each gives a column of a field, as the items are now. */
const KINDS = {
  'a name': (entry, items, field) => ({ keys: entry.columnOf(items, field) }),
  'a key function': (entry, items, field) => ({ keys: entry.columnOf(items, (it) => it[field]) }),
  'a plain array': (_, items, field) => ({ keys: valuesAt(items, field) }),
  'a typed array': (_, items, field) =>
    field === 'text'
      ? { keys: valuesAt(items, field) }
      : {
          keys: Float64Array.from(valuesAt(items, field)),
          validity: Uint8Array.from(items, (item) => item[field] !== null),
        },
  'Arrow JS': (_, items, field) => {
    const type = field === 'text' ? new arrow.Utf8() : new arrow.Float64();
    return { keys: arrow.vectorFromArray(valuesAt(items, field), type) };
  },
  'a dictionary of flechette': (_, items, field) => {
    const type = flechette.dictionary(field === 'text' ? flechette.utf8() : flechette.float64());
    return { keys: flechette.columnFromArray(valuesAt(items, field), type, { maxBatchRows: 700 }) };
  },
  'a kept column': async (entry, items, field, collator) => ({
    keys: await entry.keep(valuesAt(items, field), { collator }),
    collator: undefined,
  }),
};

function sortedRows(items, by, rows) {
  return rows.toSorted((a, b) => {
    for (const { field, descending, nulls, collator } of by) {
      const [x, y] = [items[a][field], items[b][field]];
      const side =
        x === null || y === null
          ? ((x === null) - (y === null)) * (nulls === 'first' ? -1 : 1)
          : (collator?.compare(x, y) ?? (x > y) - (x < y)) * (descending ? -1 : 1);
      if (side) return side;
    }
    return 0;
  });
}

/** Each changes about `count` items or their filter, and returns the rows to list. */
const STEPS = {
  change: ({ items, random, draw }, count) =>
    listOf(items.length && count, () => {
      const row = random.below(items.length);
      items[row] = draw();
      return row;
    }),
  append({ items, draw }, count) {
    items.push(...listOf(count, draw));
    return [];
  },
  shorten({ items }, count) {
    items.length = Math.max(0, items.length - count);
    return [];
  },
  'move the last row into a gap': ({ items, random }, count) =>
    listOf(Math.min(count, items.length), () => {
      const row = random.below(items.length);
      items[row] = items.at(-1);
      items.pop();
      return row;
    }),
  'pop and push'({ items, draw }) {
    items.pop();
    return [items.push(draw()) - 1];
  },
  filter({ items, random, hidden }, count) {
    for (const row of [...hidden].slice(0, count)) hidden.delete(row);
    for (let left = random.below(2) * count; left > 0; left--)
      hidden.add(random.below(items.length + 1));
    return [];
  },
};

async function checkHistory(entry, random, kind, length) {
  const words = listOf(random.pick([2, 30, 2000]), () => TEXT.words(random));
  const [spread, nulls] = [random.pick([3, 1e6]), random.pick([0, 10, 60])];
  const orNull = (value) => (random.below(100) < nulls ? null : value);
  const draw = () => ({
    text: orNull(random.pick(words)),
    few: orNull(random.below(3)),
    number: orNull(random.below(spread) / 4),
  });
  const by = listOf(1 + random.below(3), () => {
    const field = random.pick(['text', 'few', 'number']);
    const collator =
      field === 'text' && random.below(3) ? random.pick(Object.values(COLLATORS)) : undefined;
    return { field, collator, descending: !random.below(2), nulls: random.pick(['first', 'last']) };
  });
  const table = { items: listOf(length, draw), hidden: new Set(), random, draw };
  const { items, hidden } = table;
  const few = Math.floor(length / MOST_MOVING);
  let order = Uint32Array.from(sortedRows(items, by, rowsTo(length)));

  for (const count of [1, 3, few >> 1, 0, few, few + 2, length >> 2, 2]) {
    const steps = ['change', random.pick(Object.keys(STEPS))].slice(random.below(2));
    const listed = steps.flatMap((step) => STEPS[step](table, Math.ceil(count / steps.length)));
    const changed = random.below(2) ? listed : Uint32Array.from([...listed, ...listed].reverse());
    const shown = rowsTo(items.length).filter((row) => !hidden.has(row));
    const rows = hidden.size > 0 ? Uint32Array.from(shown) : undefined;
    const columns = [];
    for (const { field, ...options } of by) {
      const make = KINDS[kind] ?? random.pick(Object.values(KINDS));
      columns.push({ ...options, ...(await make(entry, items, field, options.collator)) });
    }

    const given = [order, changed, rows];
    const before = structuredClone(given);
    order = await entry.updateOrder(order, columns, changed, { rows });
    const what = `after ${steps} of ${count} among ${length}`;
    assert.deepEqual(order, Uint32Array.from(sortedRows(items, by, shown)), what);
    assert.deepEqual(given, before, `the arguments ${what}`);
    assert.notEqual(order.buffer, given[0].buffer);
  }
}

for (const kind of [...Object.keys(KINDS), 'several kinds']) {
  testEntries(`random histories on ${kind}`, async (entry, random) => {
    for (const length of [random.below(50), 500, 2500])
      await checkHistory(entry, random, kind, length);
  });
}

const byNumber = (keys, rows = rowsTo(keys.length)) => rows.toSorted((a, b) => keys[a] - keys[b]);

testEntries('rows that all move to one place, on both sides of the threshold', async (entry) => {
  const length = 200 * MOST_MOVING;
  for (const count of [1, 199, 200, 201]) {
    for (const target of [-1, 25, 25.5, 99]) {
      const keys = Float32Array.from({ length }, (_, row) => row % 50);
      const [order, changed] = [byNumber(keys), listOf(count, (at) => 47 * at)];
      for (const row of changed) keys[row] = target;
      const before = keys.slice();
      assertList(await entry.updateOrder(order, [keys], changed), byNumber(keys));
      assert.deepEqual(keys, before);
    }
  }
});

testEntries('NaN, zeros and mixed kinds go where argsortBy puts them', async (entry, random) => {
  const numbers = [NaN, 0, -0, 1, -Infinity];
  const mixed = [...numbers, null, 2n ** 70n, 2n ** 70n + 1n, 'a', true, new Date(1)];
  for (const [Keys, choices] of [
    [Float64Array, numbers],
    [Array, mixed],
  ]) {
    for (const options of [
      {},
      { nulls: 'first', zeros: 'signed' },
      { nan: 'largest', descending: true },
    ]) {
      const keys = Keys.from({ length: 3000 }, () => random.pick(choices));
      const columns = [{ keys, ...options }];
      const [order, changed] = [
        await entry.argsortBy(columns),
        listOf(20, () => random.below(3000)),
      ];
      for (const row of changed) keys[row] = random.pick(choices);
      assert.deepEqual(
        await entry.updateOrder(order, columns, changed),
        await entry.argsortBy(columns),
      );
    }
  }
});

testEntries(
  'an empty order, an empty table, and rows that take no part',
  async ({ updateOrder }) => {
    assertList(await updateOrder([], [[3, 1, 2]], []), [1, 2, 0]);
    assertList(await updateOrder([1, 0], [[]], [0]), []);
    assertList(await updateOrder([1, 2, 0], [[3, 1, 2]], [1], { rows: Uint32Array.of() }), []);
    assertList(
      await updateOrder([1, 2, 0], [[3, 9, 2]], [1, 7, 2 ** 32 - 1], {
        rows: Uint32Array.of(0, 2),
      }),
      [2, 0],
    );
  },
);

testEntries('it reads few keys, and each once', async ({ updateOrder, columnOf }, random) => {
  const keys = listOf(100_000, () => random.below(1000));
  const [order, items, read] = [byNumber(keys), rowsTo(keys.length), []];
  const column = columnOf(items, (row) => read.push(row) && keys[row]);
  assertList(await updateOrder(order, [column], []), order);
  assertList(read, []);

  const changed = listOf(100, () => random.below(keys.length));
  for (const row of changed) keys[row] = random.below(1000);
  assertList(await updateOrder(order, [column], changed), byNumber(keys));
  assert.ok(read.length < 3000, `${read.length} keys were read`);
  assert.equal(new Set(read).size, read.length);
});

testEntries('a removal and a push in one batch, listed in a Set', async ({ updateOrder }) => {
  const keys = rowsTo(1000);
  const order = byNumber(keys);
  keys[1] = keys.pop();
  const changed = new Set([1, keys.length]);
  keys.push(-5);
  assertList(await updateOrder(order, [keys], changed), byNumber(keys));
});

test('it gives turns, and stops at any', async () => {
  const keys = Float64Array.from({ length: 200_000 }, (_, row) => row % 1000);
  const [order, changed] = [await wgsort.argsort(keys), listOf(500, (at) => 311 * at)];
  for (const row of changed) keys[row] = -row;
  const [before, reason] = [order.slice(), new Error('stop')];
  const update = (signal) => wgsort.updateOrder(order, [keys], changed, { signal });
  await assert.rejects(update(AbortSignal.abort(reason)), reason);
  const turns = await countTurns(update);
  assert.ok(turns >= 3, `${turns} turns`);
  for (const target of [0, 1, turns >> 1, turns - 2]) {
    const controller = new AbortController();
    const onTurn = (turn) => turn === target && controller.abort(reason);
    await countTurns(() => assert.rejects(update(controller.signal), reason), { onTurn });
  }
  assert.deepEqual(order, before);
  assert.deepEqual(await update(), await wgsort.argsort(keys));
});

testEntries('a wrong order, or changes not listed, lose no row', async (entry, random) => {
  for (const length of [30, 1000, 20_000]) {
    for (const count of [0, 1, length >> 7, length >> 2]) {
      const keys = Int32Array.from({ length }, () => random.below(random.pick([5, 1e6])));
      const shuffled = byNumber(listOf(length + 5, random.word)).slice(random.below(3));
      const changed = listOf(count, () => random.below(length));
      for (const order of [shuffled, byNumber(keys).reverse()])
        assertList((await entry.updateOrder(order, [keys], changed)).sort(), rowsTo(length));
    }
  }
});

test('wrong arguments are refused by name', async () => {
  const [order, columns] = [[1, 2, 0], [[3, 1, 2]]];
  for (const [args, kind, pattern] of [
    [[[1, 2, 1], columns, []], RangeError, /^order\[2\] is 1/],
    [[Uint32Array.of(0, 0), columns, [0]], RangeError, /^order\[1\] is 0/],
    [[[900, 1, 900], columns, []], RangeError, /^order\[2\] is 900/],
    [[[1, -1], columns, []], RangeError, /^order\[1\]/],
    [[undefined, columns, []], TypeError, /^order /],
    [[order, columns], TypeError, /^changed /],
    [[order, columns, 1], TypeError, /^changed /],
    [[order, columns, new Set(['1'])], TypeError, /^changed\[0\]/],
    [[order, columns, ['1']], TypeError, /^changed\[0\]/],
    [[order, columns, [0, -1]], RangeError, /^changed\[1\]/],
    [[order, columns, [0.5]], RangeError, /^changed\[0\]/],
    [[order, [], []], RangeError, /^columns /],
    [[order, [...columns, [1]], []], RangeError, /columns\[1\]/],
    [[order, columns, [], { rows: Uint32Array.of(1, 0) }], RangeError, /^rows\[1\].*rise/],
    [[order, columns, [], { rows: Uint32Array.of(1, 1) }], RangeError, /^rows\[1\].*rise/],
    [[order, columns, [], { rows: Uint32Array.of(1, 3) }], RangeError, /^rows\[1\]/],
    [[order, columns, [], { limit: 2 }], TypeError, /limit/],
  ]) {
    await assertRefused((entry) => entry.updateOrder(...args), kind, pattern);
  }
});

test('a list of changes may be emptied as soon as the call is made', async () => {
  const keys = rowsTo(5000);
  const [order, changed] = [Uint32Array.from(keys), [7]];
  keys[7] = -1;
  const pending = wgsort.updateOrder(order, [keys], changed);
  changed.length = 0;
  assertList(await pending, byNumber(keys));
});
