// What a host or a caller may do around a call: fake its timers, lack a class, share a signal, or
// reuse the input.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { promisify } from 'node:util';
import * as arrow from 'apache-arrow';
import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';
import { listOf } from '../support/columns.js';
import { assertList, rowsTo } from './entries.js';

await wgsort.sort([2, 1]);

/** Runs a module in a process of its own, and gives all that it prints. */
async function printedBy(code) {
  const options = { cwd: new URL('.', import.meta.url), timeout: 120_000 };
  const args = ['--input-type=module', '--eval', code];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, options);
  return `${stdout}${stderr}`.trim();
}

test('calls settle while every timer and queue is held back', async () => {
  const printed = await printedBy(`
    import { writeSync } from 'node:fs';
    import { sort, sortBy } from 'wgsort';
    await sort([2, 1]);
    for (const name of ['queueMicrotask', 'setTimeout', 'setInterval', 'setImmediate'])
      globalThis[name] = () => 0;
    process.nextTick = () => {};
    let time = 0;
    performance.now = () => (time += 10);
    const keys = new Float32Array(300_000).map((_, row) => 5 - (row % 7));
    const results = [sort(Int8Array.of(2, 1)), sort(['b', 'a']), sort(keys), sortBy([...keys], Number)];
    writeSync(1, (await Promise.all(results)).map(([first]) => first).join());`);
  assert.equal(printed, '1,a,-1,-1');
});

test('where bytes may not be compiled, the error points to wgsort/slim, which loads', async () => {
  const printed = await printedBy(`
    import { readFileSync } from 'node:fs';
    const module = new WebAssembly.Module(readFileSync('../../dist/wgsort.wasm'));
    function refuse() {
      throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
    }
    WebAssembly.compile = async () => refuse();
    WebAssembly.Module = Object.assign(refuse, { prototype: WebAssembly.Module.prototype });
    delete globalThis.FinalizationRegistry;
    for (const entry of ['wgsort', 'wgsort/sync']) {
      try {
        await (await import(entry)).sort(Int8Array.of(2, 1));
      } catch ({ code, message }) {
        console.log(code, message.includes('wgsort/slim'));
      }
    }
    const slim = await import('wgsort/slim');
    await slim.init(module);
    console.log(String(await slim.sort(await slim.keep(['b', 'a']))));`);
  assert.deepEqual(printed.split('\n'), ['no-wasm true', 'no-wasm true', 'a,b']);
});

test('many calls share one listener on a signal, and leave none', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const [plain, typed] = [Array, Float32Array].map((Keys) => Keys.from(listOf(40_000, Math.sin)));
  let [most, add] = [0, signal.addEventListener];
  signal.addEventListener = (...args) => {
    add.apply(signal, args);
    most = Math.max(most, getEventListeners(signal, 'abort').length);
  };
  const start = () => listOf(30, (at) => wgsort.argsort(at % 2 ? plain : typed, { signal }));
  await Promise.all(start());
  assert.equal(most, 1);
  assertList(getEventListeners(signal, 'abort'), []);

  const outcomes = Promise.allSettled(start());
  controller.abort('stop');
  assertList(new Set((await outcomes).map(({ reason }) => reason)), ['stop']);
});

test('a column that one entry kept names both when given to the other', async () => {
  const error = { name: 'TypeError', message: /wgsort and wgsort\/sync/ };
  const [ofAsync, ofSync] = [await wgsort.keep([2, 1]), sync.keep([2, 1])];
  assert.throws(() => sync.sort(ofAsync), error);
  assert.throws(() => sync.argsortBy([ofAsync]), error);
  await assert.rejects(wgsort.sort(ofSync), error);
  await assert.rejects(wgsort.groupBy([{ keys: ofSync }]), error);
});

const READ_AT_ONCE = {
  sort: (entry, keys) => entry.sort(keys),
  topk: (entry, keys) => entry.topk(keys, 2),
  quantiles: (entry, keys) => entry.quantiles(keys, [0.5]),
  rank: (entry, keys) => entry.rank(keys),
  unique: (entry, keys) => entry.unique(keys),
  groupBy: (entry, keys) => entry.groupBy([keys]),
  argsortBy: (entry, keys) => entry.argsortBy([keys], { limit: 2 }),
  updateOrder: (entry, keys) => entry.updateOrder([], [keys], []),
  searchsorted: (entry, keys) => entry.searchsorted(Float64Array.of(1, 50, 500), keys),
};

for (const [name, call] of Object.entries(READ_AT_ONCE)) {
  test(`${name} reads up to 1,000 rows when it is made`, async () => {
    for (const length of [3, 1000]) {
      const values = listOf(length, (row) => (7919 * (row + 1)) % 1009);
      const [plain, typed, stored] = [Array, Float64Array, Int32Array].map((it) => it.from(values));
      const items = values.map((n) => ({ n }));
      const columns = [plain, typed, arrow.makeVector(stored), wgsort.columnOf(items, 'n')];
      const expected = columns.map((keys) => call(sync, keys));
      const pending = columns.map((keys) => call(wgsort, keys));
      for (const list of [plain, items]) list.length = 0;
      for (const list of [typed, stored]) list.fill(0);
      assert.deepEqual(await Promise.all(pending), expected);
    }
  });
}

test('a buffer may be refilled between short calls, also while long ones wait', async () => {
  const long = listOf(4, () => wgsort.argsort(listOf(50_000, Math.sin)));
  const buffer = new Float32Array(1000);
  const pending = rowsTo(20).map((at) => wgsort.sort(buffer.fill(at)));
  assertList(
    (await Promise.all(pending)).map(([first]) => first),
    rowsTo(20),
  );
  await Promise.all(long);
});
