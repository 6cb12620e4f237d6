// Arrow vectors of every type from each library, against the values that they were built from, and
// against DuckDB.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import * as arrow17 from 'apache-arrow-17';
import {
  ARROW_TYPES,
  arrowData,
  arrowSource,
  chunkOf,
  dictionaryChunk,
  dictionaryData,
  READERS,
  streamOf,
} from '../support/arrow.js';
import { columnReference } from '../support/column-reference.js';
import {
  COLLATORS,
  columnCall,
  listOf,
  opsFor,
  plainSource,
  tableCall,
  typedSource,
  validityOf,
} from '../support/columns.js';
import { duckdbColumn, duckdbOrders } from './duckdb.js';
import { assertRefused, check, randomTest } from './harness.js';

/** These change what flechette's own getters return, which must not change a result. */
const CONVERSIONS = {
  useBigInt: true,
  useBigIntTimestamp: true,
  useDate: true,
  useDecimalInt: true,
};

/** `lacks` matches the data that the library itself cannot read. */
const LIBRARIES = [
  { read: READERS['Arrow JS'], slices: true },
  { read: (stream) => arrow17.tableFromIPC(stream).getChild('key'), slices: true, lacks: /View/ },
  { read: READERS.flechette, lacks: /hundreds|dictionary of (Int64|Uint64|Duration ns)/ },
  {
    read: (stream) => flechette.tableFromIPC(stream, CONVERSIONS).getChild('key'),
    lacks: /hundreds/,
  },
];

/** DuckDB refuses these, or rounds them to microseconds. */
const BEYOND_DUCKDB = /Float16|Decimal(32|64|256)|hundreds|(Time|Duration) ns/;

/** The data from each library that reads it: whole, and sliced where the library can. */
function sourcesOf(random, data) {
  const { length } = data.exact;
  const from = random.below(length + 1);
  const slice = [from, from + random.below(length - from + 1)];
  return LIBRARIES.filter(({ lacks }) => !lacks?.test(data.name)).flatMap(({ read, slices }) => [
    arrowSource(data, read),
    ...(slices ? [arrowSource(data, read, slice)] : []),
  ]);
}

async function checkRandomCalls(random, data) {
  for (const source of sourcesOf(random, data)) {
    await check(columnCall(random, 'sortWithIndices', source, { flat: true }));
    await check(columnCall(random, random.pick(opsFor(source)), source));
    if (source.quantities) await check(columnCall(random, 'quantiles', source));
  }
}

for (const name of Object.keys(ARROW_TYPES)) {
  randomTest(name, async (random) => {
    await checkRandomCalls(random, arrowData(random, name, random.below(3)));
    await checkRandomCalls(random, arrowData(random, name, 100 + random.below(100)));
    await checkRandomCalls(random, arrowData(random, name, 200, { distinct: Infinity, nulls: 15 }));
  });

  randomTest(`dictionaries of ${name}`, async (random) => {
    for (const ordered of [false, true])
      await checkRandomCalls(random, dictionaryData(random, name, random.below(200), { ordered }));
  });

  if (BEYOND_DUCKDB.test(name)) continue;
  randomTest(`${name}, as DuckDB orders it`, async (random) => {
    for (const make of [arrowData, dictionaryData]) {
      const data = make(random, name, 400, { distinct: Infinity, nulls: 10, index: 'Int16' });
      const [up, down] = duckdbOrders(data.stream, 'key NULLS LAST', 'key DESC NULLS FIRST');
      for (const { read, lacks } of LIBRARIES) {
        if (lacks?.test(data.name)) continue;
        const { keys } = arrowSource(data, read);
        assert.deepEqual(columnReference({ op: 'argsort', keys }), up, 'the reference');
        await check({ op: 'argsort', keys }, up);
        await check({ op: 'argsort', keys, options: { descending: true, nulls: 'first' } }, down);
      }
    }
  });
}

randomTest(
  'tables that mix Arrow with other columns, and validity with its nulls',
  async (random) => {
    for (let round = 0; round < 100; round++) {
      const length = random.below(200);
      const fromArrow = () => {
        const make = random.pick([arrowData, dictionaryData]);
        const data = make(random, random.pick(Object.keys(ARROW_TYPES)), length, { distinct: 5 });
        const source = arrowSource(data, READERS['Arrow JS']);
        return random.below(3) ? source : { ...source, validity: validityOf(random, length, 20) };
      };
      const makers = listOf(3, () => random.pick([fromArrow, fromArrow, plainSource, typedSource]));
      await check(
        tableCall(
          random,
          makers.map((make) => make(random, length)),
        ),
      );
    }
  },
);

/** A vector from each library, whose chunks have each a dictionary of their own. */
function withDictionaries(chunks, form) {
  const streams = chunks.map(([entries, codes]) =>
    streamOf([dictionaryChunk([chunkOf('Utf8', entries)], codes, form)]),
  );
  return LIBRARIES.map(({ read }) => {
    const vectors = streams.map(read);
    return new vectors[0].constructor(vectors.flatMap((vector) => vector.data));
  });
}

test('chunks may have different dictionaries', async () => {
  const chunks = [
    [
      ['pear', 'fig'],
      [0, 1, null],
    ],
    [
      ['fig', null, 'apple'],
      [0, 1, 2],
    ],
  ];
  for (const keys of withDictionaries(chunks)) {
    const values = ['apple', 'fig', 'fig', 'pear', null, null];
    const indices = Uint32Array.of(5, 1, 3, 0, 2, 4);
    await check({ op: 'sortWithIndices', keys }, { values, indices });
  }
});

test('the ordered dictionaries of chunks must agree', async () => {
  const first = [
    ['low', 'medium'],
    [1, 0],
  ];
  const longer = [
    ['low', 'medium', 'high'],
    [2, 0, 1],
  ];
  for (const keys of withDictionaries([first, longer], { ordered: true })) {
    const call = { op: 'sort', keys, options: { collator: COLLATORS.en } };
    await check(call, ['low', 'low', 'medium', 'medium', 'high']);
  }
  for (const keys of withDictionaries(
    [
      first,
      [
        ['medium', 'low'],
        [0, 1],
      ],
    ],
    { ordered: true },
  ))
    await assertRefused(({ sort }) => sort(keys), TypeError, /order/);
});

test('ordered dictionaries may overlap, if they leave no place open', async () => {
  const withOneRowEach = (...lists) =>
    withDictionaries(
      lists.map((list) => [[...list], Array.from(list, (_, code) => code)]),
      { ordered: true },
    );
  for (const [lists, sorted] of [
    [['zm', 'ma'], 'zmma'],
    [['ma', 'za', 'zm'], 'zzmmaa'],
    [['zmz', 'a', 'ma'], 'zzmmaa'],
  ]) {
    for (const keys of withOneRowEach(...lists)) await check({ op: 'sort', keys }, [...sorted]);
  }
  for (const lists of [
    ['zm', 'za'],
    ['z', 'ma', 'am'],
    ['zm', 'ma', 'az'],
  ]) {
    for (const keys of withOneRowEach(...lists))
      await assertRefused(({ sort }) => sort(keys), TypeError, /one place for '[zma]'/);
  }
});

test('vectors that the libraries build themselves', async () => {
  for (const [values, sorted] of [
    [
      ['b', null, 'a', 'b'],
      ['a', 'b', 'b', null],
    ],
    [
      [2.5, null, -1],
      [-1, 2.5, null],
    ],
    [
      [2n, null, -1n],
      [-1n, 2n, null],
    ],
    [
      [true, null, false],
      [false, true, null],
    ],
    [
      [new Date(5), null, new Date(-7)],
      [-7, 5, null],
    ],
    [
      [null, null],
      [null, null],
    ],
  ]) {
    for (const build of [arrow.vectorFromArray, arrow17.vectorFromArray, flechette.columnFromArray])
      await check({ op: 'sort', keys: build(values) }, sorted);
  }
});

test('a type that does not sort is named', async () => {
  const list = arrow.vectorFromArray([[1], [2]]);
  const struct = arrow.vectorFromArray([{ a: 1 }, { a: 2 }]);
  const months = arrow.makeData({ type: new arrow.IntervalYearMonth(), data: Int32Array.of(1, 2) });
  for (const [chunk, name] of [
    [list.data[0], /list/i],
    [struct.data[0], /struct/i],
    [months, /interval/i],
    [dictionaryChunk(list.data, [1, 0]), /list/i],
  ]) {
    for (const { read } of LIBRARIES)
      await assertRefused(({ argsort }) => argsort(read(streamOf([chunk]))), TypeError, name);
  }
});

test('Arrow text and binary have no quantiles', async () => {
  for (const chunk of [chunkOf('Utf8', ['1']), chunkOf('Binary', [Uint8Array.of(1)])]) {
    const keys = new arrow.Vector([chunk]);
    await assertRefused(({ quantiles }) => quantiles(keys, [0.5]), TypeError, /keys/);
  }
});

test("DuckDB's sums, which are decimals", async () => {
  const keys = duckdbColumn(`
    SELECT sum(price) FROM (VALUES (0, 10.00), (1, -1.25), (0, 2.50), (2, 3.00)) AS t(shop, price)
    GROUP BY shop ORDER BY shop`);
  await check({ op: 'sort', keys }, [-1.25, 3, 12.5]);
  await check({ op: 'quantiles', keys, qs: [0.5] }, Float64Array.of(3));
});

const dataset = (name) =>
  readFileSync(new URL(`../../node_modules/vega-datasets/data/${name}`, import.meta.url));

test('flights as objects, as DuckDB orders them', async () => {
  const flights = JSON.parse(dataset('flights-20k.json'));
  const stream = arrow.tableToIPC(arrow.tableFromJSON(flights));
  const [byDelay, byDate] = duckdbOrders(stream, 'origin, delay DESC', 'destination DESC, date');
  const flightsAt = (rows) => Array.from(rows, (row) => flights[row]);
  const call = { op: 'sortBy', keys: flights, by: ['origin', { key: 'delay', descending: true }] };
  await check(call, flightsAt(byDelay));
  await check(
    { ...call, options: { skip: 9000, limit: 100 } },
    flightsAt(byDelay.slice(9000, 9100)),
  );
  const by = [{ key: 'destination', descending: true }, ({ date }) => new Date(`${date} UTC`)];
  await check({ ...call, by }, flightsAt(byDate));

  const table = flechette.tableFromIPC(stream);
  const keys = [table.getChild('origin'), { keys: table.getChild('delay'), descending: true }];
  await check({ op: 'argsortBy', keys }, byDelay);
});

test('flights as Arrow, as DuckDB orders them', async () => {
  const file = dataset('flights-200k.arrow');
  const stream = arrow.tableToIPC(arrow.tableFromIPC(file), 'stream');
  const [expected] = duckdbOrders(stream, 'distance, delay DESC, time');
  assert.equal(expected.length, 200_000);
  for (const library of [arrow, arrow17, flechette]) {
    const table = library.tableFromIPC(file);
    const [distance, delay, time] = ['distance', 'delay', 'time'].map((name) =>
      table.getChild(name),
    );
    const keys = [distance, { keys: delay, descending: true }, time];
    await check({ op: 'argsortBy', keys }, expected);
  }
});
