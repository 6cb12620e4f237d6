// A kept column gives what its source would have given when it was kept.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';
import { ARROW_TYPES, arrowData, arrowSource, dictionaryData, READERS } from '../support/arrow.js';
import { CASES } from '../support/column-cases.js';
import { assertColumnResult, columnReference, invokeWith } from '../support/column-reference.js';
import {
  COLLATORS,
  columnCall,
  keptCall,
  listOf,
  opsFor,
  PLAIN,
  plainColumn,
  plainSource,
  tableCall,
  typedSource,
  validityOf,
} from '../support/columns.js';
import { PATTERNS } from '../support/patterns.js';
import { assertRefused, checkKept, ENTRIES, randomTest } from './harness.js';

const shortLength = (random) => random.below(random.pick([4, 20, 300, 300]));

function fromArrow(random, length, name = random.pick(Object.keys(ARROW_TYPES))) {
  const make = random.pick([arrowData, arrowData, dictionaryData]);
  return arrowSource(
    make(random, name, length, { ordered: random.below(2) === 1 }),
    READERS['Arrow JS'],
  );
}

const anySource = (random, length) =>
  random.pick([typedSource, plainSource, fromArrow])(random, length);

async function checkEachOp(random, source) {
  for (const op of opsFor(source)) await checkKept(columnCall(random, op, source));
}

test('the cases with known answers, kept', async () => {
  for (const { call, expected } of Object.values(CASES).flat())
    await checkKept(call, undefined, expected);
});

randomTest('every call on kept typed arrays', async (random) => {
  for (let round = 0; round < 60; round++)
    await checkEachOp(random, typedSource(random, shortLength(random)));
});

randomTest('every call on kept plain arrays of each kind', async (random) => {
  for (const kind of Object.keys(PLAIN)) {
    for (const length of [shortLength(random), 100])
      await checkEachOp(random, plainSource(random, length, kind));
  }
});

randomTest('every call on kept Arrow vectors of each type', async (random) => {
  for (const name of Object.keys(ARROW_TYPES))
    await checkEachOp(random, fromArrow(random, shortLength(random), name));
});

randomTest('every call on kept slices of each Arrow type', async (random) => {
  for (const name of Object.keys(ARROW_TYPES)) {
    const data = random.pick([arrowData, dictionaryData])(random, name, 60);
    await checkEachOp(random, arrowSource(data, READERS['Arrow JS'], [21, 21 + random.below(12)]));
  }
});

randomTest('tables that mix kept columns with others', async (random) => {
  for (let round = 0; round < 150; round++) {
    const length = shortLength(random);
    const sources = listOf(1 + random.below(4), () => anySource(random, length));
    await checkKept(tableCall(random, sources), () => random.below(4));
  }
});

randomTest(
  'one kept column serves calls in any order, and is not changed by them',
  async (random) => {
    for (const entry of Object.values(ENTRIES)) {
      const source = {
        keys: PATTERNS.hard('f32', 200, random),
        validity: validityOf(random, 200, 10),
      };
      const keys = await entry.keep(source.keys, { validity: source.validity });
      for (let round = 0; round < 100; round++) {
        const call = columnCall(random, random.pick(opsFor({ quantities: true })), source);
        if (call.keys !== source.keys) continue;
        const result = await invokeWith(
          entry,
          { ...call, keys },
          { validity: undefined, collator: undefined },
        );
        assertColumnResult(call, result);
        // A result belongs to the caller, who may write to it.
        for (const array of ArrayBuffer.isView(result) ? [result] : Object.values(result))
          array.fill(0);
      }
    }
  },
);

randomTest('keyBits applies to a kept column', async (random) => {
  const keys = PATTERNS.random('u32', 300, random);
  for (const validity of [undefined, validityOf(random, 300, 10)])
    await checkKept({ op: 'sortWithIndices', keys, options: { keyBits: 5, validity } });
});

// Codes get wider at these counts, and one more is needed for the nulls.
for (const edge of [256, 0x7c00, 65_536]) {
  randomTest(`kept columns of about ${edge} distinct values`, async (random) => {
    for (const count of [edge - 2, edge - 1, edge, edge + 1]) {
      const keys = listOf(count + 2, (row) => (row % (count + 1) ? row - 1 : null));
      const rising = Uint32Array.from({ length: count }, (_, at) => at + 1);
      const [descending, nullsFirst] = [random.below(2) === 1, random.below(2) === 1];
      const order = new Uint32Array(count + 2);
      order.set(descending ? rising.reverse() : rising, nullsFirst ? 2 : 0);
      order.set([0, count + 1], nullsFirst ? 0 : count);
      const column = { keys, descending, nulls: nullsFirst ? 'first' : 'last' };
      const columns = [{ keys: new Int8Array(count + 2) }, column].slice(random.below(2));
      await checkKept({ op: 'argsortBy', keys: columns }, undefined, order);
    }
  });
}

randomTest('pages at any depth of one to four long kept columns', async (random) => {
  const length = 40_000 + random.below(1000);
  const sources = [
    { keys: plainColumn(random, 'words', length, { distinct: 5, nulls: 20 }) },
    {
      keys: PATTERNS['16 distinct']('i16', length, random),
      validity: validityOf(random, length, 5),
    },
    { keys: PATTERNS.hard('f32', length, random) },
    { keys: PATTERNS.random('f64', length, random) },
  ];
  for (const chosen of [[0], [3], [0, 3], [0, 1, 2, 3]]) {
    const { keys } = tableCall(
      random,
      chosen.map((at) => sources[at]),
    );
    const call = { op: 'argsortBy', keys };
    const whole = columnReference(call);
    for (const entry of Object.values(ENTRIES)) {
      const kept = await keptCall(entry, call);
      assertColumnResult(call, await invokeWith(entry, kept), whole);
      for (const skip of [0, random.below(length), random.below(length), length - 40]) {
        const options = { skip, limit: random.pick([1, 100, 100, 3000]) };
        const page = whole.slice(skip, skip + options.limit);
        assertColumnResult({ ...call, options }, await invokeWith(entry, kept, options), page);
      }
    }
  }
});

/** Overwrites all that a column holds. */
function spoil(keys) {
  if (Array.isArray(keys)) {
    for (const key of keys) if (key instanceof Date) key.setTime(0);
    keys.fill('spoilt').pop();
  } else if (ArrayBuffer.isView(keys)) {
    new Uint8Array(keys.buffer).fill(0);
  } else {
    for (const {
      values,
      nullBitmap,
      valueOffsets,
      variadicBuffers = [],
      dictionary,
    } of keys.data) {
      for (const array of [values, nullBitmap, valueOffsets, ...variadicBuffers])
        if (array) new Uint8Array(array.buffer, array.byteOffset, array.byteLength).fill(0);
      if (dictionary) spoil(dictionary);
    }
  }
}

randomTest('later changes to the source do not reach a kept column', async (random) => {
  const makers = [
    () => ({ ...typedSource(random, 50, 'f64'), validity: validityOf(random, 50, 20) }),
    ...['numbers', 'dates', 'words'].map(
      (kind) => () => plainSource(random, 50, kind, { nulls: 10 }),
    ),
    ...['Int32', 'Decimal128', 'Utf8', 'BinaryView'].flatMap((name) =>
      [arrowData, dictionaryData].map(
        (make) => () => arrowSource(make(random, name, 50, { nulls: 10 }), READERS['Arrow JS']),
      ),
    ),
  ];
  for (const entry of Object.values(ENTRIES)) {
    for (const make of makers) {
      const source = make();
      const calls = opsFor(source).map((op) => columnCall(random, op, source));
      // The needles are no part of the column, so they must outlast it.
      const search = calls.find((call) => call.op === 'searchsorted');
      const isCopied = Array.isArray(search.needles) || ArrayBuffer.isView(search.needles);
      const kept = await Promise.all(calls.map((call) => keptCall(entry, call)));
      kept[calls.indexOf(search)].needles = isCopied
        ? structuredClone(search.needles)
        : await entry.keep(search.needles);
      const expected = calls.map(columnReference);
      for (const { keys, options } of calls) {
        spoil(keys);
        options.validity?.fill(0);
      }
      for (const [at, call] of calls.entries())
        assertColumnResult(call, await invokeWith(entry, kept[at]), expected[at]);
    }
  }
});

randomTest('text is ranked once, by keep', async (random) => {
  const keys = plainColumn(random, 'words', 6000, { distinct: 500, nulls: 5 });
  for (const entry of Object.values(ENTRIES)) {
    let comparisons = 0;
    const compare = (a, b) => {
      comparisons += 1;
      return COLLATORS.sv.compare(a, b);
    };
    const kept = await entry.keep(keys, { collator: { compare } });
    assert.ok(comparisons > 0);
    comparisons = 0;
    await entry.sort(kept, { descending: true, nulls: 'first' });
    await entry.argsortBy([kept], { skip: 3000, limit: 10 });
    await entry.groupBy([kept]);
    await entry.rank(kept);
    assert.equal(comparisons, 0);
  }
});

test('a kept column works on any sorter of its entry, and outlives its own', async () => {
  const [maker, other] = [
    await wgsort.createSorter(),
    await wgsort.createSorter({ backend: 'cpu' }),
  ];
  const kept = await maker.keep(['pear', null, 'fig']);
  const sorted = ['fig', 'pear', null];
  assert.deepEqual(await other.sort(kept), sorted);
  maker.trim();
  assert.deepEqual(await maker.sort(kept), sorted);
  maker.destroy();
  await assert.rejects(maker.sort(kept), { code: 'destroyed' });
  await assert.rejects(maker.keep([1]), { code: 'destroyed' });
  for (const sorter of [other, wgsort]) assert.deepEqual(await sorter.sort(kept), sorted);
  assert.throws(() => sync.sort(kept), TypeError);
  await assert.rejects(wgsort.sort(sync.keep([1])), TypeError);
  kept.destroy();
  other.destroy();
});

test('a kept column may be kept again, and each is destroyed by itself', async () => {
  for (const entry of Object.values(ENTRIES)) {
    const options = { collator: COLLATORS.en, validity: Uint8Array.of(1, 0, 1) };
    const first = await entry.keep(['B', 'A', 'a'], options);
    const second = await entry.keep(first);
    first.destroy();
    assert.deepEqual(await entry.argsort(second), Uint32Array.of(2, 0, 1));
  }
});

test('a kept column works as a proxy or a copy, which is how UI frameworks hold state', async () => {
  const deepProxy = (object) =>
    new Proxy(object, {
      get: (_, name) => (typeof object[name] === 'object' ? deepProxy(object[name]) : object[name]),
    });
  const copy = (object) => Object.create(null, Object.getOwnPropertyDescriptors(object));
  for (const entry of Object.values(ENTRIES)) {
    for (const store of [deepProxy, copy]) {
      const kept = await entry.keep(['pear', null, 'fig']);
      const held = store(kept);
      assert.deepEqual(await entry.sort(held), ['fig', 'pear', null]);
      assert.deepEqual(await entry.argsortBy([held]), Uint32Array.of(2, 0, 1));
      held.destroy();
      for (const column of [kept, held])
        await assert.rejects(async () => entry.sort(column), { code: 'destroyed' });
    }
  }
});

test('after destroy or dispose, every call refuses a kept column', async () => {
  for (const entry of Object.values(ENTRIES)) {
    for (const end of ['destroy', Symbol.dispose]) {
      const kept = await entry.keep([3, 1, 2]);
      assert.equal(kept.length, 3);
      kept[end]();
      kept[end]();
      for (const start of [
        () => entry.sort(kept),
        () => entry.quantiles(kept, [0.5]),
        () => entry.argsortBy([[1, 1, 1], { keys: kept }], { limit: 0 }),
        () => entry.groupBy([kept]),
        () => entry.unique(kept),
        () => entry.rank(kept),
        () => entry.searchsorted(kept, 1),
        () => entry.searchsorted([1], kept),
        () => entry.keep(kept),
      ]) {
        const isRight = (error) => error instanceof entry.SortError && error.code === 'destroyed';
        await assert.rejects(async () => start(), isRight, `${start}`);
      }
    }
  }
});

randomTest('calls in flight finish when their kept column is destroyed', async (random) => {
  const source = plainSource(random, 5000, 'numbers', { nulls: 5 });
  for (const op of opsFor(source)) {
    const call = columnCall(random, op, source);
    const kept = await keptCall(wgsort, call);
    const pending = invokeWith(wgsort, kept);
    kept.keys.destroy();
    assertColumnResult(call, await pending);
  }
});

test('how a column is read is said to keep, and how it is ordered to each call', async () => {
  const [keys, validity, collator] = [['b', 'a'], Uint8Array.of(1, 1), COLLATORS.en];
  const kept = new Map([
    [wgsort, await wgsort.keep(keys)],
    [sync, sync.keep(keys)],
  ]);
  for (const [name, value] of Object.entries({ validity, collator })) {
    const options = { [name]: value };
    for (const start of [
      (entry) => entry.sort(kept.get(entry), options),
      (entry) => entry.rank(kept.get(entry), options),
      (entry) => entry.searchsorted(kept.get(entry), 'a', options),
      (entry) => entry.argsortBy([{ keys: kept.get(entry), ...options }]),
      (entry) => entry.groupBy([keys, { keys: kept.get(entry), ...options }]),
    ]) {
      await assertRefused(start, TypeError, new RegExp(name), /keep|kept/);
    }
  }
  for (const [start, kind, ...patterns] of [
    [({ keep }) => keep('ab'), TypeError, /ab/],
    [({ keep }) => keep([1, 2, {}]), TypeError, /\b2\b/, /object/i],
    [({ keep }) => keep(keys, { descending: true }), TypeError, /descending/],
    [({ keep }) => keep(keys, { nulls: 'first' }), TypeError, /nulls/],
    [({ keep }) => keep(keys, { rows: Uint32Array.of(0) }), TypeError, /rows/],
    [({ keep }) => keep(new Float32Array(2), { dtype: 'bf16' }), TypeError, /dtype/],
    [({ keep }) => keep(keys, { validity: new Uint8Array(3) }), RangeError, /validity/, /3/],
    [(entry) => entry.quantiles(kept.get(entry), [0.5]), TypeError, /keys/],
    [(entry) => entry.argsortBy([kept.get(entry), [1]]), RangeError, /columns\[1\]/],
    [(entry) => entry.sort({ ...kept.get(entry) }), TypeError, /keys/],
  ]) {
    await assertRefused(start, kind, ...patterns);
  }
});

test('every new call stops for a signal that has aborted', async () => {
  const [keys, options] = [Float64Array.of(1, 2), { signal: AbortSignal.abort('planted') }];
  for (const start of [
    () => wgsort.keep(keys, options),
    () => wgsort.sortBy([1], (item) => item, options),
    () => wgsort.groupBy([keys], options),
    () => wgsort.unique(keys, options),
    () => wgsort.rank(keys, options),
    () => wgsort.searchsorted(keys, 1, options),
  ]) {
    await assert.rejects(start(), (reason) => reason === 'planted', `${start}`);
  }
  assert.throws(() => sync.keep(keys, options), TypeError);
});

test('a kept column that is kept again is searched by its collator or dtype', () => {
  const twice = (column, options) => sync.keep(sync.keep(column, options));
  const [text, halves] = [['a', 'B', 'c'], Uint16Array.of(0x3c00, 0x4000)];
  const collated = twice(text, { collator: COLLATORS.en });
  assert.deepEqual(sync.searchsorted(collated, text), Uint32Array.of(0, 1, 2));
  assert.deepEqual(
    sync.searchsorted(twice(halves, { dtype: 'f16' }), halves),
    Uint32Array.of(0, 1),
  );
});

test('a kept column that is kept again takes a new dtype', () => {
  const again = sync.keep(sync.keep(Uint16Array.of(0x3f80, 0xc000)), { dtype: 'bf16' });
  assert.deepEqual(sync.argsort(again), Uint32Array.of(1, 0));
});
