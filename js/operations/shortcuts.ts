// Orders that cost less to find by comparing rows than by reading them into the engine.

import { positions, type RowNumbers } from '../columns/arrays.js';
import { type Compare, mergeSort } from '../columns/merge.js';
import { type Reader, rowComparer } from '../columns/reader.js';
import type { Exact } from '../columns/value.js';
import type { Task } from '../task.js';
import type { Call } from './call.js';

/** Up to this many rows, the engine's fixed cost is most of a call. */
const MOST_COMPARED = 40;
const SAMPLED_PAIRS = 32;

function keysOf(reader: Reader): Exact[] {
  const keys = [];
  for (let row = 0; row < reader.length; row++) keys.push(reader.at(row));
  return keys;
}

/** Whether a chain of rows, near and far by turns, nearly only rises or nearly only falls. */
function looksOrdered(length: number, compare: Compare): boolean {
  let [rises, falls, last] = [0, 0, 0];
  for (let step = 1; step < 2 * SAMPLED_PAIRS && Math.min(rises, falls) < 5; step++) {
    const row = step % 2 ? last + 1 : Math.floor(((length - 2) * step) / (2 * SAMPLED_PAIRS - 2));
    const side = row > last ? compare(last, row) : 0;
    [rises, falls, last] = [rises + +(side < 0), falls + +(side > 0), row];
  }
  return 12 * Math.min(rises, falls) <= Math.max(rises, falls);
}

/** The order of a call that sorts all its rows as one, if they are few or seem to be in order already. */
export function* orderByComparing({
  readers,
  options,
  mayShortcut,
}: Call): Task<RowNumbers | undefined> {
  const { length } = readers[0] as Reader;
  const { rows, groups, shape, offsets, keyBits, skip, limit } = options;
  if (!mayShortcut || (rows ?? groups ?? shape ?? offsets ?? keyBits) !== undefined)
    return undefined;
  if (readers.some(({ kept }) => kept)) return undefined;
  const isPage = (skip ?? limit) !== undefined;
  if (length <= MOST_COMPARED) {
    const order = [];
    for (let row = 0; row < length; row++) order.push(row);
    order.sort(rowComparer(readers, keysOf));
    return isPage ? order.slice(skip as number).slice(0, limit as number) : order;
  }
  // The engine has its own look at the order, which comes too late only for strings that must be encoded.
  const isText = () => typeof readers[0]?.at(length >> 1) === 'string';
  if (isPage || !readers.every((reader) => reader.sieve) || !isText()) return undefined;
  const compare = rowComparer(readers);
  return looksOrdered(length, compare)
    ? yield* mergeSort(yield* positions(length), compare)
    : undefined;
}
