// A panic in the module reaches the caller as a `SortError`, and spoils no later call.

import assert from 'node:assert/strict';
import { listOf } from '../support/columns.js';
import { assertList, testEntries } from './entries.js';

const { fill } = Uint8Array.prototype;

/** A column's nulls are marked in a filled array. Given one that is too short, Rust reads past its end. */
async function withShortMarks(action) {
  Uint8Array.prototype.fill = function (...args) {
    return fill.apply(this, args).subarray(1);
  };
  try {
    return await action();
  } finally {
    delete Uint8Array.prototype.fill;
  }
}

testEntries("a panic has the code 'internal' and its message", async (entry) => {
  for (const length of [300, 3000, 50_000]) {
    const keys = listOf(length, (row) => (row === 1 ? null : Math.sin(row)));
    const kept = await entry.keep(keys);
    const expected = await entry.argsort(keys);
    await assert.rejects(
      withShortMarks(() => entry.argsort(keys)),
      (error) => {
        assert.ok(error instanceof entry.SortError, error.stack);
        assert.equal(error.code, 'internal');
        assert.match(error.message, /panicked at .*src\/.*out of range/s);
        return true;
      },
    );
    assert.deepEqual(await entry.argsort(keys), expected);
    assert.deepEqual(await entry.argsort(kept), expected);
    assertList(await entry.sort(Int8Array.of(2, 1)), [1, 2]);
  }
});
