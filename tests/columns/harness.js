// WGSORT_SEED=n replays a run.

import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { test } from 'node:test';
import * as wgsort from 'wgsort';
import * as sync from 'wgsort/sync';
import {
  assertColumnResult,
  brief,
  columnReference,
  invokeWith,
} from '../support/column-reference.js';
import { keptCall } from '../support/columns.js';
import { seeded } from '../support/patterns.js';

const SEED = Number(process.env.WGSORT_SEED ?? randomInt(2 ** 31));
console.log(`WGSORT_SEED=${SEED}`);

export const ENTRIES = { wgsort, 'wgsort/sync': sync };

/** Each test has a stream of its own, so that it replays alone. */
export function randomTest(name, body) {
  const seed = [...name].reduce(
    (hash, letter) => Math.imul(hash, 31) + letter.codePointAt(0),
    SEED,
  );
  test(name, () => body(seeded(seed)));
}

/** Checks the call in both entries. */
export async function check(call, expected = columnReference(call)) {
  for (const [name, entry] of Object.entries(ENTRIES)) {
    let result;
    try {
      result = invokeWith(entry, call);
      if (entry !== sync) result = await result;
    } catch (cause) {
      throw new Error(`${name} refused ${brief(call)}`, { cause });
    }
    assertColumnResult(call, result, expected);
  }
}

/** The same with its columns kept. Of several, `isKept` may leave some as they are. */
export async function checkKept(call, isKept, expected = columnReference(call)) {
  for (const [name, entry] of Object.entries(ENTRIES)) {
    let result;
    try {
      result = await invokeWith(entry, await keptCall(entry, call, isKept));
    } catch (cause) {
      throw new Error(`${name} refused, when kept, ${brief(call)}`, { cause });
    }
    assertColumnResult(call, result, expected);
  }
}

/** `start` takes an entry. Its error must be of that class, and match each pattern. */
export async function assertRefused(start, kind, ...patterns) {
  const isRight = (error) => {
    assert.ok(error instanceof kind, `${start} gave ${error.stack}`);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  };
  assert.throws(() => start(sync), isRight, `${start}`);
  await assert.rejects(start(wgsort), isRight, `${start}`);
}

/** A long array that holds nothing, and records which of its rows are read. */
export function watched(valueAt, read) {
  const isRow = (name) => typeof name === 'string' && /^\d+$/.test(name);
  return new Proxy(Array(2_000_000), {
    has: (array, name) => isRow(name) || name in array,
    get(array, name) {
      if (!isRow(name)) return array[name];
      read.add(Number(name));
      return valueAt(Number(name));
    },
  });
}
