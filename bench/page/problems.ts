// Inputs for calls on typed arrays, each with the built-in way to sort it and an exact check.

import type { Sorter } from 'wgsort';
import { randomFloats, randomTable } from '../inputs.js';
import type { Work } from '../measure.js';
import { lazy } from './library.js';
import { radixArgsort, radixSort } from './radix.js';

export interface Problem<Output = unknown> {
  ours(sorter: Pick<Sorter, 'sort' | 'argsort' | 'topk' | 'argsortBy'>): Promise<Output>;
  builtIn?(): Output;
  radix?(): Output;
  isRight(output: Output): boolean;
}

type Compare = (a: number, b: number) => number;

export function areEqual(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at === a.length && at === b.length;
}

/** Whether `order` is exactly the first `k` positions of the stable sort of `length` keys. */
function startsStableSort(order: Uint32Array, k: number, length: number, compare: Compare) {
  const precedes = (a: number, b: number) => (compare(a, b) || a - b) < 0;
  const last = order[k - 1] ?? length;
  let ahead = 0;
  for (let at = 0; at < length; at++) if (precedes(at, last)) ahead++;
  const rises = order.every(
    (index, place) => index < length && (place === 0 || precedes(order[place - 1] ?? index, index)),
  );
  return order.length === k && rises && ahead === k - 1;
}

/** Checks one order in full. There is only one right order, so the rest just have to equal it. */
function orderCheck(k: number, length: number, compare: Compare) {
  let known: Uint32Array | undefined;
  return (order: Uint32Array) => {
    if (!known && startsStableSort(order, k, length, compare)) known = order.slice();
    return known !== undefined && areEqual(order, known);
  };
}

function ordering(length: number, compare: Compare) {
  return {
    builtIn() {
      const order = new Uint32Array(length);
      for (let at = 0; at < length; at++) order[at] = at;
      return order.sort(compare);
    },
    isRight: orderCheck(length, length, compare),
  };
}

function sortProblem(keys: Float32Array): Problem<Float32Array> {
  // The built-in sort is checked against this too, so the two vouch for each other.
  const expected = lazy(() => radixSort(keys));
  return {
    ours: (sorter) => sorter.sort(keys),
    builtIn: () => keys.toSorted(),
    radix: () => radixSort(keys),
    isRight: (sorted) => areEqual(sorted, expected()),
  };
}

function argsortProblem(keys: Float32Array): Problem<Uint32Array> {
  return {
    ...ordering(keys.length, (a, b) => (keys[a] as number) - (keys[b] as number)),
    ours: (sorter) => sorter.argsort(keys),
    radix: () => radixArgsort(keys),
  };
}

function topkProblem(
  keys: Float32Array,
  k: number,
): Problem<{ values: Float32Array; indices: Uint32Array }> {
  const wins = orderCheck(k, keys.length, (a, b) => (keys[b] as number) - (keys[a] as number));
  return {
    ours: (sorter) => sorter.topk(keys, k),
    isRight: ({ values, indices }) =>
      wins(indices) && indices.every((index, place) => values[place] === keys[index]),
  };
}

function tableProblem(length: number): Problem<Uint32Array> {
  const [category, delay, time] = randomTable(length);
  const compare: Compare = (a, b) =>
    (category[a] as number) - (category[b] as number) ||
    (delay[b] as number) - (delay[a] as number) ||
    (time[a] as number) - (time[b] as number);
  return {
    ...ordering(length, compare),
    ours: (sorter) => sorter.argsortBy([category, { keys: delay, descending: true }, time]),
  };
}

export function problemOf({ op, shape: [length], k = 0 }: Work, seed = 1): Problem {
  if (op === 'argsortBy') return tableProblem(length);
  const keys = randomFloats(length, seed);
  if (op === 'topk') return topkProblem(keys, k);
  return op === 'argsort' ? argsortProblem(keys) : sortProblem(keys);
}
