// Inputs on either side of each shortcut that reading a column takes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as arrow from 'apache-arrow';
import * as wgsort from 'wgsort';
import { byCodePoint, columnReference } from '../support/column-reference.js';
import { listOf } from '../support/columns.js';
import { check, randomTest } from './harness.js';

const checkOrder = (keys) => check({ op: 'argsort', keys });
const numbered = (length) => listOf(length, (row) => `${row}`.padStart(6, '0'));

randomTest('letters in and around the alphabet that comes first', async (random) => {
  const edges = [0, 0x7f, 0x80, 0xcf, 0xd0, 0x3ff, 0x400, 0x44f, 0x450, 0x780, 0x7cf, 0x7d0, 0x7ff];
  const letter = () => String.fromCodePoint(random.pick([...edges, 0x800, 0xd800, 0x10000]));
  const word = () => listOf(random.below(9), letter).join('');
  for (const first of ['é', 'я', '\u07ff']) {
    await checkOrder([first, ...listOf(3000, (row) => word() + row)]);
    await checkOrder([first, ...listOf(3000, word)]);
  }
});

test('text that stops being ASCII late, also without a TextEncoder', async (t) => {
  const ascii = numbered(30_000).reverse();
  for (const odd of ['é', '\ud800', '\u{10000}']) {
    await checkOrder([...ascii, `0150${odd}`, '0150\ufffd', `0150${odd}!`, ...ascii.slice(0, 9)]);
  }
  const { TextEncoder } = globalThis;
  t.after(() => Object.assign(globalThis, { TextEncoder }));
  for (const lacking of [undefined, class {}]) {
    globalThis.TextEncoder = lacking;
    await checkOrder(ascii);
  }
});

randomTest('a table of numbers that is sorted already, nearly, or not at all', async (random) => {
  for (const moved of [0, 10, 5000]) {
    const items = listOf(5000, (row) => ({ row, price: -(row >> 2), time: random.below(3) }));
    items.sort((a, b) => b.price - a.price || a.time - b.time);
    for (let count = 0; count < moved; count++) random.pick(items).price = -random.below(1250);
    const expected = items.toSorted((a, b) => b.price - a.price || a.time - b.time);
    let reads = 0;
    for (const item of items) {
      const { price } = item;
      Object.defineProperty(item, 'price', { get: () => ++reads && price });
    }
    const sorted = await wgsort.sortBy(items, [{ key: 'price', descending: true }, 'time']);
    // Comparing reads a row for each of its neighbours, and the engine reads it once.
    assert.equal(reads > 1.5 * items.length, moved < 5000, `${reads} reads`);
    assert.deepEqual(sorted, expected);
  }
});

test('text that is sorted already, or but for one row', async () => {
  const sorted = numbered(5000);
  const tied = sorted.with(0, '').with(1, '').with(2952, sorted[2951]);
  for (const keys of [sorted, tied, sorted.with(0, null)]) {
    await checkOrder(keys);
    await check({ op: 'argsort', keys, options: { descending: true } });
  }
  for (const row of [0, 1, 903, 904, 2951, 2952, 4999]) {
    for (const odd of ['!', '~']) await checkOrder(sorted.with(row, odd));
  }
});

test('text that is sorted by UTF-16 units is not taken for sorted', async () => {
  for (const pair of [
    ['\u{10000}', '\ue000'],
    ['\u{10000}', '\ud801'],
  ]) {
    assert.ok(pair[0] < pair[1] && byCodePoint(...pair) > 0);
    await checkOrder(pair);
    await checkOrder([...pair.map((text) => `!${text}`), ...numbered(2047)]);
  }
});

randomTest('more property names than have a site of their own', async (random) => {
  const names = listOf(12, (at) => `field${at}`);
  const item = () => Object.fromEntries(names.map((name) => [name, random.below(50)]));
  const keys = [null, ...listOf(100, item), undefined];
  for (const by of names) await check({ op: 'sortBy', keys, by });
});

test("a date's own getTime is not asked", async () => {
  const lying = Object.assign(new Date(5), { getTime: () => -5 });
  await check({ op: 'argsort', keys: [lying, new Date(0)] }, Uint32Array.of(1, 0));
});

randomTest('calls of one size, in turn and at once, keep their keys apart', async (random) => {
  const calls = listOf(12, (at) => {
    const values = listOf(70_000, () => (random.below(9) ? random.word() / 7 : null));
    const keys = at % 2 ? values : arrow.vectorFromArray(values, new arrow.Float64());
    return { keys, expected: columnReference({ op: 'argsort', keys: values }) };
  });
  const inTurn = async (first) => {
    for (const { keys, expected } of calls.slice(first, first + 4)) {
      assert.deepEqual(await wgsort.argsort(keys), expected);
      assert.deepEqual(await wgsort.argsortBy([keys]), expected);
    }
  };
  await inTurn(0);
  await Promise.all([0, 4, 8].map(inTurn));
});

randomTest('rows in rising runs of any number and length', async (random) => {
  const length = 70_001;
  const wide = Float64Array.from({ length }, (_, row) => row);
  for (const runs of [1, 2, 200, 2046, 2047, 2048, 2049]) {
    // Each run starts at row 0, and the first is far longer than the others.
    const lists = listOf(runs, () => [0]);
    for (let row = 1; row < length; row++) {
      lists[row <= runs ? row - 1 : random.below(2) * random.below(runs)].push(row);
    }
    const rows = Uint32Array.from(lists.flat());
    for (const keys of [wide, Int32Array.from(wide)]) {
      await check({ op: 'argsort', keys, options: { rows } }, rows.toSorted());
    }
  }
});

test("Arrow's text that rises or falls, or does but for one row", async () => {
  const rising = numbered(300).flatMap((text, row) => (row % 7 ? [text] : [text, text]));
  for (const texts of [rising, rising.toReversed()]) {
    for (const row of [undefined, 0, 170, texts.length - 1]) {
      const keys = row === undefined ? texts : texts.with(row, '000100');
      const vector = arrow.vectorFromArray(keys, new arrow.Utf8());
      for (const op of ['argsort', 'rank'])
        await check({ op, keys: vector }, columnReference({ op, keys }));
    }
  }
});

randomTest('top-k of rows whose last keys are the best, tie or are NaN', async (random) => {
  for (const [Type, length] of [
    [Float32Array, 8191],
    [Float64Array, 8192],
    [Int16Array, 9000],
    [Float32Array, 140_000],
  ]) {
    for (const k of [1, 2, 512, 513]) {
      const last = random.pick([length, length, Number.NaN, Infinity, -0]);
      const from = length - random.pick([0, 1, k, 2 * k]);
      const keys = Type.from({ length }, (_, row) => (row < from ? row - (row % 3) : last));
      const options = { largest: random.below(4) > 0, nan: random.pick([undefined, 'largest']) };
      await check({ op: 'topk', keys, k, options });
    }
  }
});

randomTest('long rows that rise or fall, or do but for one pair', async (random) => {
  for (const length of [8191, 8192, 66_000]) {
    for (const place of [undefined, 1, 255, 256, 65_536, length - 1]) {
      const [Type, sign] = [random.pick([Float32Array, Float64Array]), random.pick([1, -1])];
      const keys = Type.from({ length }, (_, row) => sign * row);
      if (place < length) keys[place] = keys[place - 1] - sign * random.below(2);
      const values = random.pick([Uint8Array, Float64Array]).from(keys, (_, row) => row);
      const options = { descending: random.below(2) === 1 };
      await check({ op: 'sortWithIndices', keys, options });
      await check({ op: 'sortByKey', keys, values, options });
    }
  }
});
