// Rules that cross calls: one set of values has one order in every kind of column, and
// `searchsorted` finds every value that a result holds.

import assert from 'node:assert/strict';
import {
  ARROW_TYPES,
  arrowData,
  arrowDataOf,
  chunkOf,
  dictionaryChunk,
  READERS,
  streamOf,
} from '../support/arrow.js';
import { COLLATORS, drawn, PLAIN, plainColumn } from '../support/columns.js';
import { assertList, rowsTo, testEntries } from './entries.js';

const LENGTHS = [2, 30, 41, 60, 100, 250];
/** What flechette itself cannot read. */
const BEYOND = /(hundreds .*|(nt64|Duration ns) dictionary) of flechette/;
const TYPED = {
  Int8: Int8Array,
  Uint16: Uint16Array,
  Int32: Int32Array,
  Uint32: Uint32Array,
  Int64: BigInt64Array,
  Uint64: BigUint64Array,
  Float32: Float32Array,
  Float64: Float64Array,
};

const randomOrder = (random) => ({
  descending: random.below(2) === 1,
  nulls: random.pick([undefined, 'first', 'last']),
  nan: random.pick([undefined, undefined, 'first', 'last', 'largest']),
  zeros: random.pick([undefined, 'signed']),
});

/** The exact values in each kind of column that can hold them, with the options that it needs. */
async function columnsOf(entry, random, type, exact, collator) {
  const { draw } = ARROW_TYPES[type];
  const entries = [...exact.toReversed(), draw(random)];
  const codes = exact.map((_, row) => exact.length - 1 - row);
  const streams = {
    vector: arrowDataOf(random, type, exact).stream,
    dictionary: streamOf([dictionaryChunk([chunkOf(type, entries)], codes)]),
  };
  const columns = {
    plain: { keys: exact },
    'plain objects': {
      keys: entry.columnOf(
        exact.map((key) => ({ key })),
        'key',
      ),
    },
  };
  for (const [library, read] of Object.entries(READERS)) {
    for (const form in streams)
      if (!BEYOND.test(`${type} ${form} of ${library}`))
        columns[`${form} of ${library}`] = { keys: read(streams[form]) };
  }
  if (TYPED[type]) {
    const convert = /nt64/.test(type) ? BigInt : Number;
    columns.typed = {
      keys: TYPED[type].from(exact, (value) => convert(value ?? 1)),
      validity: Uint8Array.from(exact, (value) => value !== null),
    };
  }
  for (const [name, column] of Object.entries(columns)) {
    const { keys, ...own } = Object.assign(column, { collator });
    columns[`${name}, kept`] = { keys: await entry.keep(keys, own) };
  }
  return columns;
}

/** The first and the last place of each sorted value must be those that the search gives. */
async function assertFound(entry, keys, options, what) {
  const { values, indices: rows } = await entry.sortWithIndices(keys, options);
  const distinct = await entry.unique(keys, options);
  const search = (needles, side) => entry.searchsorted(keys, needles, { ...options, rows, side });
  const [starts, ends] = [await search(values, 'left'), await search(values, 'right')];
  const lost = rowsTo(rows.length).find((at) => !(starts[at] <= at && at < ends[at]));
  assert.equal(lost, undefined, `${what}: ${values[lost]} is not found at ${lost}`);

  const [from, to] = [
    await search(distinct.values, 'left'),
    await search(distinct.values, 'right'),
  ];
  distinct.indices.forEach((row, at) => {
    assert.ok(rows.subarray(from[at], to[at]).includes(row), `${what}: row ${row} is not found`);
  });
  return { counts: distinct.counts, found: to.map((end, at) => end - from[at]) };
}

for (const type of Object.keys(ARROW_TYPES).filter((name) => name !== 'Null')) {
  testEntries(`${type} has one order in every kind of column`, async (entry, random) => {
    const length = random.pick(LENGTHS);
    const { exact } = arrowData(random, type, length);
    const order = randomOrder(random);
    const collator = random.below(2) ? random.pick(Object.values(COLLATORS)) : undefined;
    const hidesNaN = !order.nan && exact.includes(null) && exact.includes(NaN);
    const page = { skip: random.below(length), limit: 7 };
    let expected;
    for (const [name, column] of Object.entries(
      await columnsOf(entry, random, type, exact, collator),
    )) {
      if (hidesNaN && name.startsWith('plain')) continue;
      const { keys, ...own } = column;
      const options = { ...own, ...order };
      const found = {
        order: await entry.argsort(keys, options),
        page: await entry.argsortBy([{ keys, ...options }], page),
        counts: (await entry.unique(keys, options)).counts,
        best: (await entry.topk(keys, 5, { ...own, nan: order.nan })).indices,
        ranks: await entry.rank(keys, { ...own, descending: order.descending }),
      };
      expected ??= found;
      assert.deepEqual(found, expected, `${name} differs, with ${JSON.stringify(order)}`);
      assertList(found.page, found.order.slice(page.skip, page.skip + page.limit));
    }
  });

  testEntries(`every ${type} in a result is found again`, async (entry, random) => {
    const length = random.pick(LENGTHS);
    // A typed result cannot show which of its elements are nulls.
    const hasNulls = random.below(2) === 1;
    const exact = hasNulls
      ? arrowData(random, type, length, { nulls: 20 }).exact
      : drawn(random, ARROW_TYPES[type].draw, length);
    const order = randomOrder(random);
    for (const [name, { keys }] of Object.entries(await columnsOf(entry, random, type, exact))) {
      if (hasNulls && name.startsWith('typed')) continue;
      const what = `${name}, with ${JSON.stringify(order)}`;
      const { counts, found } = await assertFound(entry, keys, order, what);
      // These may show two keys as one number, which then finds the rows of both.
      if (!/Decimal|Timestamp/.test(type)) assertList(found, counts, what);
    }
  });
}

for (const kind of Object.keys(PLAIN)) {
  testEntries(`every value of a plain array of ${kind} is found again`, async (entry, random) => {
    const values = plainColumn(random, kind, random.pick(LENGTHS));
    const collator = random.below(2) ? random.pick(Object.values(COLLATORS)) : undefined;
    const order = randomOrder(random);
    for (const [keys, options] of [
      [values, { ...order, collator }],
      [await entry.keep(values, { collator }), order],
    ]) {
      const { counts, found } = await assertFound(entry, keys, options, JSON.stringify(order));
      assertList(found, counts);
    }
  });
}
