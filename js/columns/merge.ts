// Finishes an order that is nearly right, by a comparison that has the last word.

import type { Task } from '../task.js';
import { allocate, words } from './arrays.js';
import type { Sorted } from './bytes.js';

/** Of two positions. Whatever it answers, the work is bounded by n log n. */
export type Compare = (a: number, b: number) => number;

/** The comparisons between two pauses. */
const BATCH = 128;

/**
 * How many of `0..length` pass a test that only the first ones do. It costs the logarithm of that
 * count.
 */
function gallop(length: number, test: (at: number) => boolean): number {
  let [passed, failed] = [0, 1];
  while (failed <= length && test(failed - 1)) [passed, failed] = [failed, 2 * failed];
  for (failed = Math.min(failed - 1, length); passed < failed; ) {
    const middle = (passed + failed) >>> 1;
    if (test(middle)) passed = middle + 1;
    else failed = middle;
  }
  return passed;
}

/** Merges only the parts of two sorted runs that overlap. */
function* merge(
  order: Uint32Array,
  [start, middle, end]: [number, number, number],
  spare: Uint32Array,
  compare: Compare,
): Task {
  const [last, first] = [order[middle - 1] as number, order[middle] as number];
  const late = gallop(middle - start, (at) => compare(order[middle - 1 - at] as number, first) > 0);
  if (late === 0) return;
  const early =
    middle + gallop(end - middle, (at) => compare(last, order[middle + at] as number) > 0);
  spare.set(order.subarray(middle - late, middle));
  for (let [left, right, at] = [0, middle, middle - late]; left < late; at++) {
    const takesRight = right < early && compare(spare[left] as number, order[right] as number) > 0;
    order[at] = (takesRight ? order[right++] : spare[left++]) as number;
    if (at % BATCH === 0) yield;
  }
}

/** A merge sort of the runs that `order` has already. It leaves ties in any order. */
export function* refine(order: Uint32Array, compare: Compare): Task<Sorted> {
  const { length } = order;
  // What a position was last compared with saves doing it again, if they stay neighbours.
  const [before, ties] = [words(length), allocate(Uint8Array, length)];
  const follows = (at: number): number => {
    const [a, b] = [order[at - 1] as number, order[at] as number];
    const sign = compare(a, b);
    before[b] = a + 1;
    ties[b] = sign < 0 || sign > 0 ? 0 : 1;
    return sign;
  };

  const bounds = words(length + 1);
  let runs = 0;
  for (let at = 1; at <= length; at++) {
    if (at === length || follows(at) > 0) bounds[++runs] = at;
    if (at % BATCH === 0) yield;
  }
  const spare = words(runs > 1 ? length : 0);
  for (let width = 1; width < runs; width *= 2) {
    for (let run = 0; run + width < runs; run += 2 * width) {
      const edges = [run, run + width, Math.min(run + 2 * width, runs)].map((at) => bounds[at]);
      yield* merge(order, edges as [number, number, number], spare, compare);
      yield;
    }
  }

  const rises = allocate(Uint8Array, length).fill(1, 0, 1);
  for (let at = 1; at < length; at++) {
    const position = order[at] as number;
    if (before[position] !== (order[at - 1] as number) + 1) follows(at);
    rises[at] = 1 - (ties[position] as number);
    if (at % BATCH === 0) yield;
  }
  return { order, rises };
}
