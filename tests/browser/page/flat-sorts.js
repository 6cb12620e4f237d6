// Checks for rows that the reference would take too long to sort.

import { comparator, gather, invoke } from '../../support/reference.js';
import { assert, assertEqual, assertSame } from './assert.js';

/**
 * Checks that `indices` is the stable order, in linear time. Each neighbour is strictly after the
 * last by key and then by position, so none repeats, and only one such sequence exists.
 */
function assertStableOrder(keys, indices, options) {
  assertEqual(indices.length, keys.length, 'length');
  assert(
    indices.every((index) => index < keys.length),
    'an index is out of range',
  );
  const compare = comparator(gather(keys, indices), options);
  for (let at = 1; at < indices.length; at++) {
    if ((compare(at - 1, at) || indices[at - 1] - indices[at]) >= 0)
      throw new Error(`the order is wrong at ${at}`);
  }
}

export async function checkFlatSorts(sorter, { keys, options }) {
  const { gpuCalls } = sorter.stats();
  const { values, indices } = await invoke(sorter, { op: 'sortWithIndices', keys, options });
  assertStableOrder(keys, indices, options);
  assertSame(values, gather(keys, indices), 'sortWithIndices');
  assertSame(await sorter.sort(keys, options), values, 'sort');
  assertSame(await sorter.argsort(keys, options), indices, 'argsort');
  assertEqual(sorter.stats().gpuCalls, gpuCalls + 3, 'gpuCalls');
}
