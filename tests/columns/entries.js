// Tests that read as a user's code would, and run once in each entry.

import assert from 'node:assert/strict';
import { listOf } from '../support/columns.js';
import { ENTRIES, randomTest } from './harness.js';

/** Few rows are compared in JavaScript, more go to the engine, and still more by way of a sorter. */
export const LENGTHS = [12, 300, 3000];

/** `body` takes the entry and a seeded stream, and awaits every result. */
export function testEntries(name, body) {
  for (const [title, entry] of Object.entries(ENTRIES))
    randomTest(`${name}, in ${title}`, (random) => body(entry, random));
}

/** Compares any list with a plain one, by `Object.is` for primitives. */
export const assertList = (actual, expected, message) =>
  assert.deepEqual(Array.from(actual), Array.from(expected), message);

export const rowsTo = (length) => listOf(length, (row) => row);

/** `rising` holds distinct keys in order. Draws columns of them, and checks both directions. */
export async function assertRises(entry, random, rising, orderOf) {
  orderOf ??= (keys, descending) => entry.argsort(keys, { descending });
  for (const length of LENGTHS) {
    const places = listOf(length, () => random.below(rising.length));
    const keys = places.map((place) => rising[place]);
    for (const sign of [1, -1]) {
      const expected = rowsTo(length).sort((a, b) => sign * (places[a] - places[b]));
      assertList(await orderOf(keys, sign < 0), expected);
    }
  }
}
