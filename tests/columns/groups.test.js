// Groups, distinct values and ranks against d3 and DuckDB, and at the sizes where methods change.
// Their random calls on each kind of column are with those of the sorts.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as d3 from 'd3-array';
import { arrowData, arrowSource, dictionaryData, READERS } from '../support/arrow.js';
import {
  assertColumnResult,
  columnReference,
  invokeWith,
  keysAt,
  ranksOf,
} from '../support/column-reference.js';
import {
  columnCall,
  drawn,
  listOf,
  plainColumn,
  searchCall,
  TEXT,
  TIES,
  tableCall,
  validityOf,
} from '../support/columns.js';
import { PATTERNS } from '../support/patterns.js';
import { duckdbLoad, duckdbNumbers } from './duckdb.js';
import { assertRefused, check, checkKept, ENTRIES, randomTest } from './harness.js';

const withNulls = (random, values) => values.map((value) => (random.below(9) ? value : null));

/** Values that d3 orders as we do: its text goes by code unit, and it takes no bigints. */
const FOR_D3 = {
  numbers: (random) => random.pick([0, -0, Infinity, random.below(50) - 20, random.word() / 7]),
  text: TEXT.ascii,
  dates: (random) => new Date(random.below(400) * 86_400_000),
};

for (const [name, draw] of Object.entries(FOR_D3)) {
  randomTest(`${name}, as d3 ranks and groups them`, async (random) => {
    for (let round = 0; round < 10; round++) {
      const keys = withNulls(random, drawn(random, draw, 1 + random.below(500)));
      await check({ op: 'rank', keys }, d3.rank(keys));
      await check(
        { op: 'rank', keys, options: { descending: true } },
        d3.rank(keys, d3.descending),
      );

      const groups = d3.group(keys.keys(), (row) => keys[row]).values();
      const runs = d3.sort(groups, ([row]) => keys[row]);
      const [values, counts] = [runs.map(([row]) => keys[row]), runs.map((run) => run.length)];
      const indices = Uint32Array.from(runs, ([row]) => row);
      await check({ op: 'unique', keys }, { values, counts: Uint32Array.from(counts), indices });
      const offsets = Uint32Array.of(0, ...d3.cumsum(counts));
      const rows = Uint32Array.from(runs.flat());
      await check({ op: 'groupBy', keys: [keys] }, { rows, offsets, keys: [values] });
    }
  });
}

randomTest('NaN in a typed array has no rank, as in d3', async (random) => {
  const keys = PATTERNS.hard('f64', 700, random).with(5, NaN);
  await check({ op: 'rank', keys }, d3.rank(keys));
});

randomTest('quartiles and a top three by group, as d3 rolls them up', async (random) => {
  const cities = [...drawn(random, TEXT.ascii, 2000, 30), '~ one flight', '~ no known delay'];
  const delays = withNulls(
    random,
    listOf(2001, () => random.below(500) / 8),
  ).concat(null);
  const byCity = d3.group(cities.keys(), (row) => cities[row]);
  const qs = [0.25, 0.5, 0.75];
  for (const entry of Object.values(ENTRIES)) {
    const groups = await entry.groupBy([cities]);
    const lists = groups.keys[0].map((city) => byCity.get(city).map((row) => delays[row]));
    assert.equal(lists.length, byCity.size);
    const boxes = lists.flatMap((list) => qs.map((q) => d3.quantile(list, q) ?? NaN));
    assert.deepEqual([...(await entry.quantiles(delays, qs, { groups }))], boxes);
    const best = lists.flatMap((list) =>
      [...d3.sort(list.filter(Number.isFinite), d3.descending), null, null, null].slice(0, 3),
    );
    assert.deepEqual((await entry.topk(delays, 3, { groups })).values, best);
  }
});

for (const [name, make] of [
  ['Float64', arrowData],
  ['Int64', arrowData],
  ['Decimal128', arrowData],
  ['Timestamp ns', arrowData],
  ['Utf8', arrowData],
  ['Binary', arrowData],
  ['Utf8', dictionaryData],
]) {
  const title = `${make === dictionaryData ? 'a dictionary of ' : ''}${name}`;
  randomTest(`${title}, as DuckDB groups, ranks and counts it`, async (random) => {
    const data = make(random, name, 400, { distinct: 150, nulls: 10, index: 'Int16' });
    const { keys } = arrowSource(data, random.pick(Object.values(READERS)));
    const thirds = listOf(400, (row) => row % 3);
    const descending = random.below(2) === 1;
    // DuckDB takes NaN for the largest number, where we put it beside the nulls.
    const nan = name === 'Float64' ? 'isnan(key) NULLS LAST, ' : '';
    const order = `${nan}key ${descending ? 'DESC' : 'ASC'} NULLS LAST`;
    duckdbLoad(data.stream);
    const runs = duckdbNumbers(`
      SELECT min(rowid) AS first, count(*) AS size FROM data GROUP BY key ORDER BY ${order}`);
    const pairs = duckdbNumbers(`
      SELECT min(rowid) AS first, count(*) AS size
      FROM data GROUP BY rowid % 3, key ORDER BY rowid % 3, ${order}`);
    const isCounted = `(key IS NOT NULL${name === 'Float64' ? ' AND NOT isnan(key)' : ''})`;
    const within = `PARTITION BY rowid % 3, ${isCounted} ORDER BY ${order}`;
    const ranks = duckdbNumbers(`
      SELECT
        CASE WHEN ${isCounted} THEN -1 END AS shift,
        shift + rank() OVER (${within}) AS min,
        shift + count(*) OVER (${within}) AS max,
        shift + dense_rank() OVER (${within}) AS dense,
        shift + row_number() OVER (${within}, rowid) AS ordinal
      FROM data ORDER BY rowid`);
    ranks.average = ranks.min.map((min, at) => (min + ranks.max[at]) / 2);
    const places = duckdbNumbers(`
      SELECT rank() OVER (ORDER BY ${order}) - 1 AS "left", count(*) OVER (ORDER BY ${order}) AS "right"
      FROM data ORDER BY rowid`);

    for (const entry of Object.values(ENTRIES)) {
      const { indices, counts } = await entry.unique(keys, { descending });
      assert.deepEqual({ first: [...indices], size: [...counts] }, runs);
      const { rows, offsets } = await entry.groupBy([thirds, { keys, descending }]);
      const first = Array.from(offsets.slice(0, -1), (start) => rows[start]);
      assert.deepEqual({ first, size: d3.pairs(offsets, (start, end) => end - start) }, pairs);
    }
    const groups = columnReference({ op: 'groupBy', keys: [thirds] });
    const rows = columnReference({ op: 'argsort', keys, options: { descending } });
    for (const [call, expected] of [
      ...TIES.map((ties) => [
        { op: 'rank', keys, options: { descending, groups, ties } },
        Float64Array.from(ranks[ties]),
      ]),
      ...['left', 'right'].map((side) => [
        { op: 'searchsorted', keys, needles: keys, options: { descending, rows, side } },
        Uint32Array.from(places[side]),
      ]),
    ]) {
      assertColumnResult(call, columnReference(call), expected);
      await check(call, expected);
    }
  });
}

/** Each makes a source with about that many distinct values. */
const SPREADS = [
  (random, length, distinct) => ({
    keys: Int32Array.from(drawn(random, () => random.below(2 * distinct) - 9, length, distinct)),
  }),
  (random, length, distinct) => ({
    keys: Float64Array.from(drawn(random, FOR_D3.numbers, length, distinct)).with(7, NaN),
  }),
  (random, length, distinct) => ({
    keys: Float32Array.from(drawn(random, random.word, length, distinct)),
    validity: validityOf(random, length, 5),
  }),
  (random, length, distinct) => ({
    keys: plainColumn(random, 'ascii', length, { distinct, nulls: 5 }),
  }),
];

for (const edge of [1024, 4096]) {
  randomTest(`few and many distinct values, on both sides of ${edge} rows`, async (random) => {
    for (const length of [edge - 1, edge, edge + 1]) {
      for (const distinct of [random.pick([1, 20, 300]), length]) {
        const source = random.pick(SPREADS)(random, length, distinct);
        const needles = source.keys.slice(0, random.pick([2, 3000]));
        for (const call of [
          { ...tableCall(random, [source], 'groupBy'), options: {} },
          columnCall(random, 'unique', source, { flat: true }),
          columnCall(random, 'rank', source, { flat: true }),
          searchCall(random, source, { needles, flat: true }),
        ]) {
          const expected = columnReference(call);
          await check(call, expected);
          if (random.below(3) === 0) await checkKept(call, undefined, expected);
        }
      }
    }
  });
}

/** The groups of small whole numbers by counting, which long columns need as it is quick. */
function countedGroups(codes, limit) {
  const starts = new Uint32Array(limit + 1);
  for (const code of codes) starts[code + 1] += 1;
  for (let code = 0; code < limit; code++) starts[code + 1] += starts[code];
  const [rows, ends] = [new Uint32Array(codes.length), starts.slice()];
  codes.forEach((code, row) => {
    rows[ends[code]++] = row;
  });
  return { rows, offsets: starts.filter((start, code) => start !== starts[code - 1]) };
}

/** Each gives a column that is in the order of its codes. */
const FROM_CODES = [
  (codes) => new Int32Array(codes).map((code) => code - 9),
  (codes) => codes.map((code) => code * 32_003),
  (codes) => new Float32Array(codes).map((code) => code / 4 - 2),
  (codes) => new Float64Array(codes).map((code) => (code - 9) / 7),
  (codes) => [...codes],
];

for (const edge of [65_536, 131_072]) {
  randomTest(`few and many distinct values, on both sides of ${edge} rows`, async (random) => {
    for (const length of [edge - 1, edge + 1]) {
      for (const limit of [random.pick([1, 20, 300, 5000]), length]) {
        const codes = new Uint32Array(length).map(() => random.below(limit));
        const keys = random.pick(FROM_CODES)(codes);
        const { rows, offsets } = countedGroups(codes, limit);
        const indices = offsets.slice(0, -1).map((start) => rows[start]);
        const counts = indices.map((_, run) => offsets[run + 1] - offsets[run]);
        const [values, ties] = [keysAt(keys, indices), random.pick(TIES)];
        const ranks = ranksOf(rows, offsets, ties, new Float64Array(length));
        await check({ op: 'groupBy', keys: [keys] }, { rows, offsets, keys: [values] });
        await check({ op: 'unique', keys }, { values, counts, indices });
        await check({ op: 'rank', keys, options: { ties } }, ranks);
      }
    }
  });
}

test('a value that a sample would miss is still found', async () => {
  for (const [Keys, rare] of [
    [Int32Array, -(2 ** 31)],
    [Float64Array, -0.5],
  ]) {
    const keys = new Keys(140_000).map((_, row) => row % 2).with(77_777, rare);
    const [counts, indices] = [Uint32Array.of(1, 70_000, 69_999), Uint32Array.of(77_777, 0, 1)];
    await check({ op: 'unique', keys }, { values: Keys.of(rare, 0, 1), counts, indices });
    const ranks = new Float64Array(keys).map((key) => (key < 0 ? 0 : 1 + 70_000 * key));
    await check({ op: 'rank', keys }, ranks);
  }
});

test('no rows make no group, and an empty group has no ranks', async () => {
  const none = new Uint32Array(0);
  for (const keys of [[], new Float32Array(0)]) {
    const groups = { rows: none, offsets: Uint32Array.of(0), keys: [keys] };
    await check({ op: 'groupBy', keys: [keys] }, groups);
    await check({ op: 'unique', keys }, { values: keys, counts: none, indices: none });
    await check({ op: 'quantiles', keys, qs: [0.5], options: { groups } }, new Float64Array(0));
    await check({ op: 'rank', keys, options: { groups } }, new Float64Array(0));
  }
  await check({ op: 'groupBy', keys: [['a'], Int8Array.of(1)], options: { rows: none } });
  for (const ties of TIES) {
    const options = { ties, offsets: [0, 0, 2, 2, 3, 5, 5] };
    await check(
      { op: 'rank', keys: [5, 4, null, 5, 6], options },
      Float64Array.of(1, 0, NaN, 0, 1),
    );
  }
});

test('ties do not reach across rows, columns or the edge of the nulls', async () => {
  const sevens = new Float32Array(6).fill(7);
  const options = { shape: [2, 3], ties: 'max' };
  await check({ op: 'rank', keys: sevens, options }, new Float64Array(6).fill(2));
  await check(
    { op: 'rank', keys: sevens, options: { ...options, axis: 0 } },
    new Float64Array(6).fill(1),
  );
  await check({
    op: 'groupBy',
    keys: [
      ['a', 'ab', 'a'],
      ['bc', 'c', 'bc'],
    ],
  });
  const validity = Uint8Array.of(0, 1, 1, 0);
  for (const keys of [Float64Array.of(NaN, NaN, Infinity, 1), Uint8Array.of(255, 255, 0, 0)]) {
    for (const nulls of ['first', 'last'])
      await check({ op: 'unique', keys, options: { validity, nulls } });
  }
});

randomTest('ranks may overwrite their keys, and groups are left as they were', async (random) => {
  for (const entry of Object.values(ENTRIES)) {
    const keys = PATTERNS.hard('f64', 500, random);
    const groups = await entry.groupBy([listOf(500, () => random.below(7))]);
    const [call, before] = [{ op: 'rank', keys, options: { groups } }, structuredClone(groups)];
    const expected = columnReference(call);
    assert.equal(await invokeWith(entry, call, { out: keys }), keys);
    assertColumnResult(call, keys, expected);
    assert.deepEqual(groups, before);
  }
});

test('wrong options of groups, distinct values and ranks are named', async () => {
  const keys = [3, null, 1, 2];
  const groups = columnReference({ op: 'groupBy', keys: [keys] });
  const { rows, offsets } = groups;
  for (const [start, ...patterns] of [
    [({ groupBy }) => groupBy(keys), /columns\[0\]/, /3/],
    [({ groupBy }) => groupBy([keys, [1, 2, {}, 4]]), /columns\[1\]/, /\b2\b/],
    [({ groupBy }) => groupBy([keys], { limit: 1 }), /limit/],
    [({ groupBy }) => groupBy([keys], { descending: true }), /descending/],
    [({ groupBy }) => groupBy([keys], { groups }), /groups/],
    [({ argsortBy }) => argsortBy([keys], { groups }), /groups/],
    [({ unique }) => unique(keys, { shape: [4] }), /shape/],
    [({ unique }) => unique(new Int8Array(4), { offsets }), /offsets/],
    [({ unique }) => unique(keys, { groups }), /groups/],
    [({ unique }) => unique(keys, {}, 1), /extra argument/],
    [({ rank }) => rank(keys, { ties: 'first' }), /ties/, /first/, /ordinal/],
    [({ rank }) => rank(keys, { nulls: 'first' }), /nulls/],
    [({ rank }) => rank(keys, { out: new Uint32Array(4) }), /out/, /Float64Array/],
    [({ sort }) => sort(keys, { ties: 'min' }), /ties/],
    [({ sort }) => sort(keys, { groups: 5 }), /groups/, /5/],
    [({ sort }) => sort(keys, { groups: { rows } }), /groups/],
    [({ sort }) => sort(keys, { groups: Promise.resolve(groups) }), /groups/],
    [({ sort }) => sort(keys, { groups, rows }), /groups/, /rows/],
    [({ rank }) => rank(keys, { groups, offsets }), /groups/, /offsets/],
    [({ topk }) => topk(keys, 1, { groups, shape: [4] }), /groups/, /shape/],
  ]) {
    await assertRefused(start, TypeError, ...patterns);
  }
  for (const [start, ...patterns] of [
    [({ groupBy }) => groupBy([]), /columns/],
    [({ groupBy }) => groupBy([keys, ['a']]), /columns\[1\]/, /1/, /4/],
    [({ groupBy }) => groupBy([keys], { rows: Uint32Array.of(4) }), /rows\[0\]/, /4/],
    [({ unique }) => unique(new Int8Array(4), { rows: Uint32Array.of(0, 9) }), /rows\[1\]/, /9/],
    [({ rank }) => rank(keys, { out: new Float64Array(3) }), /out/, /3/, /4/],
    [({ rank }) => rank(keys, { offsets: [0, 3, 2, 4] }), /offsets\[2\]/],
    [({ quantiles }) => quantiles([1, 2, 3], [0.5], { groups }), /rows\[1\]/, /3/],
  ]) {
    await assertRefused(start, RangeError, ...patterns);
  }
});
