import type { Sorter } from 'wgsort';
import { formatTime } from './format.ts';

/** Browsers round their clocks, so a short call can read as 0. */
export const formatCall = (ms: number) => (ms < 0.1 ? 'under 0.1 ms' : formatTime(ms));

/** Runs one call, and says how long it took and where it ran. Calls must not overlap. */
export async function timeCall<T>(sorter: Sorter, call: () => Promise<T>) {
  const before = sorter.stats().gpuCalls;
  const start = performance.now();
  const result = await call();
  const ms = performance.now() - start;
  const side = sorter.stats().gpuCalls > before ? 'GPU' : 'CPU';
  return { result, took: `${formatCall(ms)} on the ${side}` };
}

/** Long enough that a clock which ticks once a millisecond is off by a tenth at most. */
const SAMPLE_MS = 10;
const SAMPLES = 3;
/** Lets the browser optimize the code first, or the smallest size would read as the slowest. */
const WARM_UP_MS = 50;

export const median = (samples: number[]) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

export function expectSame(who: string, actual: ArrayLike<number>, expected: ArrayLike<number>) {
  for (let i = 0; i < Math.max(actual.length, expected.length); i++) {
    if (actual[i] !== expected[i]) {
      throw new Error(`${who} gave ${actual[i]} at position ${i}, where ${expected[i]} is right.`);
    }
  }
}

type Result = ArrayLike<number>;

/** The median time of `run`, in ms. Every result goes to `check`, off the clock. */
export async function timeWarm(
  run: () => Promise<Result> | Result,
  check: (result: Result) => void,
): Promise<number> {
  const warmUntil = performance.now() + WARM_UP_MS;
  do check(await run());
  while (performance.now() < warmUntil);
  const samples: number[] = [];
  while (samples.length < SAMPLES) {
    const results: Result[] = [];
    const start = performance.now();
    do results.push(await run());
    while (performance.now() - start < SAMPLE_MS);
    samples.push((performance.now() - start) / results.length);
    results.forEach(check);
  }
  return median(samples);
}
