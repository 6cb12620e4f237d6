// Builds each call's result from what was found. That is row numbers, and the columns give what is at them.

import type { RowNumbers } from '../columns/arrays.js';
import type { Reader } from '../columns/reader.js';
import type { Task } from '../task.js';
import type { Call, Found } from './call.js';

const asWords = (rows?: RowNumbers) => (Array.isArray(rows) ? new Uint32Array(rows) : rows);

/** Indices within rows come with the places in the whole column that they stand for. */
export function elements(
  { sources }: Call,
  [indices, rows = indices]: Found,
  source = 0,
): Task<unknown> {
  return (sources[source] as Reader).elements(rows as RowNumbers);
}

export function* indexed(call: Call, found: Found): Task<unknown> {
  return { values: yield* elements(call, found), indices: asWords(found[0]) };
}

export function* pairs(call: Call, found: Found): Task<unknown> {
  return { keys: yield* elements(call, found), values: yield* elements(call, found, 1) };
}

export function* distinct(call: Call, [counts, ...firsts]: Found): Task<unknown> {
  const values = yield* elements(call, firsts);
  return { values, counts: asWords(counts), indices: asWords(firsts[0]) };
}

export function* groups(call: Call, [rows, offsets, ...firsts]: Found): Task<unknown> {
  const keys = [];
  for (const source of call.sources.keys()) keys.push(yield* elements(call, firsts, source));
  return { rows: asWords(rows), offsets: asWords(offsets), keys };
}

/** For a call whose result is the first thing found. */
export const first = ([found]: Found): unknown => asWords(found);
