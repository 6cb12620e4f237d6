// Work that comes in many small parts still gives the page its turns. The clock is a fake.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as arrow from 'apache-arrow';
import { keep, sort, sortBy } from 'wgsort';
import { countTurns } from '../browser/page/turns.js';
import { listOf } from '../support/columns.js';

await sort([2, 1]);

/** Lets promises run, but not the event loop. */
async function endOfTask() {
  for (let step = 0; step < 10_000; step++) await null;
}

test('twenty long calls hold the thread little longer than one', async ({ mock }) => {
  let read = 0;
  mock.method(performance, 'now', () => read / 10_000);
  const items = listOf(100_000, (row) => row);
  const calls = listOf(20, () => sortBy(items, () => read++));
  await endOfTask();
  const milliseconds = performance.now();
  await Promise.all(calls);
  assert.ok(milliseconds >= 6 && milliseconds < 16, `${milliseconds} ms`);
});

test('once their time is spent, a longer call yields and a short one does not', async ({
  mock,
}) => {
  let time = 0;
  mock.method(performance, 'now', () => time);
  const inputs = { plain: [2, 1], typed: Int8Array.of(2, 1), longer: new Float32Array(100_000) };
  inputs.longer.set(listOf(100_000, Math.sin));
  const ended = [];
  const calls = Object.entries(inputs).map(([name, keys]) =>
    sort(keys, { backend: 'cpu' }).then(() => ended.push(name)),
  );
  time = 100;
  await endOfTask();
  assert.deepEqual(ended.toSorted(), ['plain', 'typed']);
  await Promise.all(calls);
});

test('a vector of many small chunks can pause at each', async () => {
  const chunks = listOf(200, (at) => arrow.makeVector(new Float64Array(10).fill(at)).data[0]);
  const turns = await countTurns(() => keep(new arrow.Vector(chunks)));
  assert.ok(turns >= chunks.length, `${turns} turns`);
});
