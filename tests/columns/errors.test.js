// Bad columns and options get an error that says where the fault is.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, check, ENTRIES } from './harness.js';

const keys = [3, null, 1, 2];
const items = keys.map((size) => ({ size }));
const collator = new Intl.Collator('en');
const rows = Uint32Array.of(3, 0);

async function allRefused(kind, starts) {
  for (const [start, ...patterns] of starts) await assertRefused(start, kind, ...patterns);
  await check({ op: 'sort', keys }, [1, 2, 3, null]);
}

test('a value that has no order is named with its row', async () => {
  for (const [value, shown] of [
    [{ a: 1 }, /object/i],
    [[1], /array/i],
    [Symbol('odd'), /symbol/i],
    [() => 1, /function/i],
    [new Map(), /map|object/i],
    [Object.create(null), /object/i],
  ]) {
    for (const filler of [1, 'a', 1n, new Date(0), null]) {
      const column = Array(5000).fill(filler).with(4321, value);
      const objects = column.map((size) => ({ size }));
      const row = /\b4321\b/;
      await allRefused(TypeError, [
        [({ sort }) => sort(column), /keys/, row, shown],
        [({ topk }) => topk(column, 1, { rows: Uint32Array.of(7, 4321) }), row, shown],
        [({ argsortBy }) => argsortBy([new Int8Array(5000), column]), /columns\[1\]/, row, shown],
        [({ sortBy }) => sortBy(objects, 'size'), /size/, row, shown],
        [({ sortBy }) => sortBy(column, (item) => item), row, shown],
      ]);
    }
  }
});

test('what is not a column, a list of items or a key is a TypeError', () =>
  allRefused(TypeError, [
    [({ sort }) => sort('cab'), /keys/, /cab/],
    [({ sort }) => sort(new Set(keys)), /keys/],
    [({ sort }) => sort({ length: 1, 0: 1 }), /keys/],
    [({ argsortBy }) => argsortBy(keys), /columns\[0\]/, /3/],
    [({ groupBy }) => groupBy(items, 'size'), /columns\[0\]/, /columnOf/],
    [({ groupBy }) => groupBy(Int8Array.of(1)), /columns/, /\[column\]/],
    [({ argsortBy }) => argsortBy([{ key: keys }]), /columns has { key }, but takes { keys }/],
    [({ sortBy }) => sortBy(items, [{ keys: 'size' }]), /by has { keys }, but takes { key }/],
    [({ sortBy }) => sortBy(7, 'size'), /items/, /7/],
    [({ sortBy }) => sortBy(items), /by/, /undefined/],
    [({ sortBy }) => sortBy(items, ['size', null]), /by\[1\]/, /null/],
    [({ sortBy }) => sortBy(items, { descending: true }), /key/],
    [({ sortBy }) => sortBy(items, 'size', {}, 1), /extra argument/],
  ]));

test('text and mixed kinds have no quantiles', () =>
  allRefused(TypeError, [
    [({ quantiles }) => quantiles(['1', '2'], [0.5]), /keys/],
    [({ quantiles }) => quantiles([1, 2, 'n/a'], [0.5]), /keys/],
    [({ quantiles }) => quantiles([1, new Date(2)], [0.5]), /keys/],
    [({ quantiles }) => quantiles([1, true], [0.5]), /keys/],
  ]));

test('an option of the wrong kind, or in the wrong place, is a TypeError', () =>
  allRefused(TypeError, [
    [({ sort }) => sort(keys, { nulls: 'middle' }), /nulls/, /middle/, /first/],
    [({ sort }) => sort(keys, { collator: 'sv' }), /collator/, /sv/],
    [({ sort }) => sort(['a'], { collator: {} }), /collator/],
    [({ sort }) => sort(keys, { validity: [1, 1, 1, 1] }), /validity/, /Uint8Array/],
    [({ sort }) => sort(keys, { rows: [0] }), /rows/, /Uint32Array/],
    [({ sort }) => sort(keys, { rows, shape: [2] }), /rows/, /shape/],
    [({ sort }) => sort(keys, { out: Array(4) }), /out/],
    [({ sort }) => sort(keys, { out: new Float64Array(4) }), /out/],
    [({ sort }) => sort(keys, { limit: 1 }), /limit/],
    [({ argsort }) => argsort(keys, { skip: 1 }), /skip/],
    [({ topk }) => topk(keys, 1, { nulls: 'first' }), /nulls/],
    [({ quantiles }) => quantiles(keys, [0.5], { nulls: 'first' }), /nulls/],
    [({ quantiles }) => quantiles(keys, [0.5], { collator }), /collator/],
    [({ argsortBy }) => argsortBy([keys], { collator }), /collator/],
    [({ argsortBy }) => argsortBy([keys], { nulls: 'first' }), /nulls/],
    [({ argsortBy }) => argsortBy([keys], { limit: '1' }), /limit/],
    [({ sortBy }) => sortBy(items, 'size', { descending: true }), /descending/],
    [({ sortBy }) => sortBy(items, 'size', { validity: new Uint8Array(4) }), /validity/],
    [({ sortBy }) => sortBy(items, { key: 'size', reverse: true }), /reverse/],
    [({ sortBy }) => sortBy(items, { key: 'size', nulls: 'middle' }), /nulls/, /middle/],
    [({ sortBy }) => sortBy([], { key: 'size', descending: 'yes' }), /descending/, /yes/],
  ]));

test('a number that does not fit is a RangeError', () =>
  allRefused(RangeError, [
    [({ sort }) => sort(keys, { validity: new Uint8Array(2), rows }), /validity/, /2/, /4/],
    [({ sort }) => sort(keys, { rows: Uint32Array.of(0, 4) }), /rows\[1\]/, /4/],
    [({ sort }) => sort(new Int8Array(4), { rows: Uint32Array.of(0, 9) }), /rows\[1\]/, /9/],
    [({ sort }) => sort(keys, { rows, offsets: [0, 4] }), /offsets/, /4/],
    [({ sort }) => sort(keys, { shape: [3] }), /shape/, /3/],
    [({ sort }) => sort(Array(2 ** 27 + 1)), /keys/, /134217729/],
    [({ argsort }) => argsort(keys, { rows, out: new Uint32Array(4) }), /out/, /4/, /2/],
    [({ topk }) => topk(keys, 3, { shape: [2, 2] }), /k/, /3/],
    [({ partition }) => partition(keys, 2, { rows }), /kth/, /2/],
    [({ sortByKey }) => sortByKey(keys, ['a', 'b'], { rows }), /values/, /2/, /4/],
    [({ argsortBy }) => argsortBy([keys, ['a']]), /columns\[1\]/, /1/, /4/],
    [({ argsortBy }) => argsortBy([keys], { skip: -1 }), /skip/, /-1/],
    [({ argsortBy }) => argsortBy([keys], { skip: Infinity }), /skip/, /Infinity/],
    [({ argsortBy }) => argsortBy([keys], { limit: 1.5 }), /limit/, /1\.5/],
    [({ argsortBy }) => argsortBy([keys], { limit: 2, out: new Uint32Array(4) }), /out/],
    [({ sortBy }) => sortBy(items, 'size', { limit: NaN }), /limit/, /NaN/],
    [({ sortBy }) => sortBy(items, 'size', { rows: Uint32Array.of(4) }), /rows\[0\]/, /4/],
    [({ sortBy }) => sortBy(items, []), /by/],
  ]));

test('skip and limit may be far past the end', async () => {
  await check({ op: 'argsortBy', keys: [keys], options: { skip: 2 ** 32 + 1 } });
  await check({ op: 'argsortBy', keys: [keys], options: { skip: 1, limit: 2 ** 32 } });
  await check({ op: 'sortBy', keys: items, by: 'size', options: { limit: 2 ** 53 - 1 } });
});

test('a column may have at most 2,000,000,000 bytes of text', () => {
  const long = 'x'.repeat(3e7);
  const text = Array.from({ length: 70 }, (_, at) => long.slice(at));
  return allRefused(RangeError, [[({ unique }) => unique(text), /keys/, /2,?000,?000,?000/]]);
});

test('a call that fails on its last row leaves out alone', async () => {
  const [column, out] = [[...Array(70_000).keys(), {}], new Uint32Array(70_001).fill(7)];
  await assertRefused(({ argsort }) => argsort(column, { out }), TypeError, /70000/);
  assert.ok(out.every((value) => value === 7));
});

test("an exception of the caller's own code comes back as it is", async () => {
  const thrown = new SyntaxError('from the caller');
  const fail = () => {
    throw thrown;
  };
  const withGetter = [{ size: 1 }, Object.defineProperty({}, 'size', { get: fail })];
  for (const entry of Object.values(ENTRIES)) {
    for (const start of [
      () => entry.sortBy(items, (item) => (item === items[3] ? fail() : item.size)),
      () => entry.sortBy(withGetter, 'size'),
      () => entry.sort(['b', 'a'], { collator: { compare: fail } }),
    ]) {
      await assert.rejects(
        async () => start(),
        (error) => error === thrown,
      );
    }
    assert.deepEqual(await entry.sort(['b', 'a']), ['a', 'b']);
  }
});

test('an entry of plain offsets that is no number is named', async () => {
  const withHole = Object.assign(new Array(3), { 0: 0, 2: 2 });
  for (const offsets of [[0, '1', 2], [0, null, 2], [0, 1n, 2], withHole])
    await assertRefused(
      ({ sort }) => sort(new Int8Array(2), { offsets }),
      TypeError,
      /offsets\[1\]/,
    );
});
