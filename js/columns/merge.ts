// A stable merge sort that can pause, and that costs little where the order is nearly right already.

import { inTimedBatches, type Task } from '../task.js';
import { allocate, words } from './arrays.js';

/** Of two positions. Whatever it answers, the work is bounded by n log n. */
export type Compare = (a: number, b: number) => number;

/** For a few positions, where this is quicker than the built-in sort. */
export function insertionSort(
  order: Uint32Array | number[],
  from: number,
  to: number,
  compare: Compare,
) {
  for (let next = from + 1; next < to; next++) {
    const inserted = order[next] as number;
    // A first look at its neighbour makes ordered input cheap.
    if (compare(order[next - 1] as number, inserted) <= 0) continue;
    let low = from;
    for (let high = next - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if (compare(order[middle] as number, inserted) > 0) high = middle;
      else low = middle + 1;
    }
    for (let at = next; at > low; at--) order[at] = order[at - 1] as number;
    order[low] = inserted;
  }
}

/** Reverses each run that only falls, and returns the bounds of all the runs. */
function* findRuns(order: Uint32Array, compare: Compare): Task<number[]> {
  const [bounds, { length }] = [[0], order];
  let [start, falls] = [0, false];
  yield* inTimedBatches(length, (from, to) => {
    for (let at = from + 1; at <= to; at++) {
      const isFall = at < length && compare(order[at - 1] as number, order[at] as number) > 0;
      if (at === start + 1) falls = isFall;
      if (isFall === falls && at < length) continue;
      for (let [low, high] = [start, at - 1]; falls && low < high; low++, high--) {
        const lower = order[low] as number;
        order[low] = order[high] as number;
        order[high] = lower;
      }
      start = at;
      bounds.push(at);
    }
  });
  return bounds;
}

/** The first of `start..end` that fails a test which only the first ones pass. A near one costs least. */
function gallop(start: number, end: number, test: (at: number) => boolean): number {
  let [passed, failed] = [start, start];
  while (failed < end && test(failed)) [passed, failed] = [failed + 1, 2 * failed - start + 1];
  for (failed = Math.min(failed, end); passed < failed; ) {
    const middle = (passed + failed) >>> 1;
    if (test(middle)) passed = middle + 1;
    else failed = middle;
  }
  return passed;
}

/** Merges each pair of neighbouring runs, a stretch of one run at a time. */
function mergePairs(
  source: Uint32Array,
  target: Uint32Array,
  bounds: number[],
  compare: Compare,
): Task {
  let [run, at, left, middle, right, end] = [0, 0, 0, 0, 0, 0];
  const leftWins = (place: number) =>
    compare(source[place] as number, source[right] as number) <= 0;
  const rightWins = (place: number) => compare(source[left] as number, source[place] as number) > 0;
  const move = (from: number, to: number) => {
    if (to - from > 64) target.set(source.subarray(from, to), at);
    else
      for (let place = from; place < to; place++)
        target[at + place - from] = source[place] as number;
    at += to - from;
    return to;
  };
  return inTimedBatches(source.length, (_, to) => {
    while (at < to) {
      // Each stretch ends at a position that beats the other run's next, so that one needs no test.
      const isNew = at === end;
      if (isNew) {
        [left, middle] = [at, bounds[run + 1] as number];
        [right, end, run] = [middle, bounds[run + 2] ?? middle, run + 2];
      }
      left = move(left, right === end ? middle : gallop(isNew ? left : left + 1, middle, leftWins));
      right = move(right, left === middle ? end : gallop(right + 1, end, rightWins));
    }
  });
}

/** The result may be `order` itself, which is overwritten in any case. */
export function* mergeSort(order: Uint32Array, compare: Compare): Task<Uint32Array> {
  let bounds = yield* findRuns(order, compare);
  let [sorted, spare] = [order, words(bounds.length > 2 ? order.length : 0)];
  while (bounds.length > 2) {
    yield* mergePairs(sorted, spare, bounds, compare);
    [sorted, spare] = [spare, sorted];
    bounds = bounds.filter((_, run, all) => run % 2 === 0 || run === all.length - 1);
  }
  return sorted;
}

/** The same, by the built-in sort where that is soon done. */
export function* sortPositions(order: Uint32Array, compare: Compare): Task<Uint32Array> {
  return order.length <= 64 ? order.sort(compare) : yield* mergeSort(order, compare);
}

/** Each position's rank, given an order that is a guess. The comparison has the last word. */
export function* ranksFrom(guess: Uint32Array, compare: Compare): Task<Uint32Array> {
  // What a position was last compared with saves doing it again, if they end as neighbours.
  const [before, ties] = [words(guess.length), allocate(Uint8Array, guess.length)];
  const remembered: Compare = (a, b) => {
    const side = compare(a, b);
    before[b] = a + 1;
    ties[b] = +(side === 0);
    return side;
  };
  const [order, ranks] = [yield* mergeSort(guess, remembered), words(guess.length)];
  let rank = 0;
  yield* inTimedBatches(order.length, (from, to) => {
    for (let at = Math.max(from, 1); at < to; at++) {
      const [a, b] = [order[at - 1] as number, order[at] as number];
      if (before[b] !== a + 1) remembered(a, b);
      rank += 1 - (ties[b] as number);
      ranks[b] = rank;
    }
  });
  return ranks;
}
