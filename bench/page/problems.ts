// Inputs for calls on typed arrays, each with the ways to do without a library and an exact check.

import type { Indexed, Pairs } from 'wgsort';
import { type Keys, raggedOffsets, randomKeys, randomTable } from '../inputs.js';
import { type Baseline, describe, lengthOf, type Work } from '../measure.js';
import { areEqual, areGathered, type Compare, orderCheck } from './checks.js';
import { countingArgsort } from './counting.js';
import { heapTopk } from './heap.js';
import { type Calls, lazy } from './library.js';
import { radixArgsort, radixSort, type Words } from './radix.js';

const QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95];

export interface Problem<Output = unknown> {
  ours(calls: Calls): unknown;
  baselines?: { [Name in Baseline]?: () => Output };
  isRight(output: Output): boolean;
}

const isWords = (keys: Keys): keys is Words => keys.BYTES_PER_ELEMENT === 4;

export function positions(length: number): Uint32Array {
  const order = new Uint32Array(length);
  for (let at = 0; at < length; at++) order[at] = at;
  return order;
}

function ascendingCheck(keys: Keys) {
  return orderCheck(keys.length, keys.length, (a, b) => (keys[a] as number) - (keys[b] as number));
}

function sortProblem(keys: Words): Problem<Words> {
  // The built-in sort is checked against this too, so the two vouch for each other.
  const expected = lazy(() => radixSort(keys));
  return {
    ours: (calls) => calls.sort(keys),
    baselines: { 'built-in': () => keys.toSorted(), 'JS radix': () => radixSort(keys) },
    isRight: (sorted) => areEqual(sorted, expected()),
  };
}

function outProblem(keys: Words): Problem<Words> {
  const { isRight } = sortProblem(keys);
  const out = keys.slice();
  return {
    ours: (calls) => calls.sort(keys, { out }),
    isRight() {
      const wasRight = isRight(out);
      // Or the next call would pass without writing.
      out.fill(0);
      return wasRight;
    },
  };
}

function rowsProblem(keys: Words, work: Work): Problem<Words> {
  const [rows, columns = 0] = work.shape;
  const offsets = work.ragged ? raggedOffsets(work) : positions(rows + 1).map((r) => r * columns);
  const expected = lazy(() => {
    const sorted = keys.slice();
    for (let row = 1; row < offsets.length; row++) {
      sorted.subarray(offsets[row - 1], offsets[row]).sort();
    }
    return sorted;
  });
  return {
    ours: (calls) => calls.sort(keys, work.ragged ? { offsets } : { shape: work.shape }),
    isRight: (sorted) => areEqual(sorted, expected()),
  };
}

function argsortBaselines(keys: Keys): Problem<Uint32Array>['baselines'] {
  if (keys instanceof Uint16Array) return { 'JS counting': () => countingArgsort(keys) };
  if (!isWords(keys)) return {};
  // Not the check's comparator, which is slower for having seen every type of key.
  const compare: Compare = (a, b) => (keys[a] as number) - (keys[b] as number);
  return {
    'built-in': () => positions(keys.length).sort(compare),
    'JS radix': () => radixArgsort(keys),
  };
}

function argsortProblem(keys: Keys): Problem<Uint32Array> {
  return {
    ours: (calls) => calls.argsort(keys),
    baselines: argsortBaselines(keys),
    isRight: ascendingCheck(keys),
  };
}

function pairsProblem(keys: Words): Problem<Pairs<Words, Uint32Array>> {
  const values = positions(keys.length);
  const [isOrder, { isRight: isSorted }] = [ascendingCheck(keys), sortProblem(keys)];
  return {
    ours: (calls) => calls.sortByKey(keys, values),
    isRight: (pairs) => isOrder(pairs.values) && isSorted(pairs.keys),
  };
}

function topkProblem(keys: Words, k: number): Problem<Indexed<Words>> {
  const wins = orderCheck(k, keys.length, (a, b) => (keys[b] as number) - (keys[a] as number));
  return {
    ours: (calls) => calls.topk(keys, k),
    baselines: keys instanceof Float32Array ? { 'JS heap': () => heapTopk(keys, k) } : {},
    isRight: ({ values, indices }) => wins(indices) && areGathered(values, keys, indices),
  };
}

function partitionProblem(keys: Words, kth: number): Problem<Words> {
  const expected = lazy(() => {
    const split = radixSort(keys);
    const pivot = split[kth] as number;
    let [below, above] = [0, split.lastIndexOf(pivot) + 1];
    // The keys that equal the pivot are in their place already.
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] as number;
      if (key !== pivot) split[key < pivot ? below++ : above++] = key;
    }
    return split;
  });
  return {
    ours: (calls) => calls.partition(keys, kth),
    isRight: (split) => areEqual(split, expected()),
  };
}

function quantilesProblem(keys: Words): Problem<Float64Array> {
  const expected = lazy(() => {
    const sorted = radixSort(keys);
    return QUANTILES.map((q) => {
      const rank = (keys.length - 1) * q;
      const [a, b] = [sorted[Math.floor(rank)] as number, sorted[Math.ceil(rank)] as number];
      return a + (b - a) * (rank % 1);
    });
  });
  return {
    ours: (calls) => calls.quantiles(keys, QUANTILES),
    isRight: (found) => areEqual(found, expected()),
  };
}

function tableProblem(length: number): Problem<Uint32Array> {
  const [category, delay, time] = randomTable(length);
  const compare: Compare = (a, b) =>
    (category[a] as number) - (category[b] as number) ||
    (delay[b] as number) - (delay[a] as number) ||
    (time[a] as number) - (time[b] as number);
  return {
    ours: (calls) => calls.argsortBy([category, { keys: delay, descending: true }, time]),
    baselines: { 'built-in': () => positions(length).sort(compare) },
    isRight: orderCheck(length, length, compare),
  };
}

function twoColumnProblem(length: number): Problem<Uint32Array> {
  const [, delay, time] = randomTable(length);
  const compare: Compare = (a, b) =>
    (delay[b] as number) - (delay[a] as number) || (time[a] as number) - (time[b] as number);
  return {
    ours: (calls) => calls.argsortBy([{ keys: delay, descending: true }, time]),
    isRight: orderCheck(length, length, compare),
  };
}

export function problemOf(work: Work, seed = 1): Problem {
  const { op, shape, k = 0 } = work;
  if (op === 'argsortBy') return (work.columns ? twoColumnProblem : tableProblem)(shape[0]);
  const keys = randomKeys(work, seed);
  if (op === 'argsort') return argsortProblem(keys);
  if (isWords(keys)) {
    if (op === 'sortByKey') return pairsProblem(keys);
    if (op === 'topk') return topkProblem(keys, k);
    if (op === 'partition') return partitionProblem(keys, k);
    if (op === 'quantiles') return quantilesProblem(keys);
    if (op === 'sort' && (work.ragged || shape.length > 1)) return rowsProblem(keys, work);
    if (op === 'sort') return work.out ? outProblem(keys) : sortProblem(keys);
  }
  throw new Error(`there is no check for a call of ${describe(work)}`);
}

let latest = { name: '', problems: [] as Problem[] };

/** Short inputs come in turns, or the processor would learn their branches by heart. */
export function problemsOf(work: Work): Problem[] {
  if (latest.name !== describe(work)) {
    const length = Math.ceil(2 ** 18 / lengthOf(work));
    const problems = Array.from({ length }, (_, seed) => problemOf(work, seed + 1));
    latest = { name: describe(work), problems };
  }
  return latest.problems;
}
