// Times calls by the wall clock. A machine's pace drifts, so contenders take turns, sample by sample.

import { METHOD, median, type Result } from '../measure.js';
import { withHotCard, withoutHeater } from './heater.js';
import { sleep } from './library.js';

/** Quick calls are timed in batches about this long, as the clock is coarse. */
const SAMPLE_MS = 2;
/** Untimed calls first, for the JIT. */
const JIT_MS = 60;
/** The card is heated again after this long. */
const COOLING_MS = 300;

interface Pace {
  /** A contender stops early after this long, given `minSamples`. */
  budgetMs: number;
  minSamples: number;
  /** A call slower than this is timed once. */
  slowMs: number;
  /** Keeps the heater from competing for the processor. */
  alone<T>(time: () => Promise<T>): Promise<T>;
}

export const PACES = {
  gpu: { budgetMs: 2000, minSamples: 5, slowMs: 2000, alone: withHotCard },
  // These have many long cases. A first call also allocates its scratch, so it never counts.
  cpu: { budgetMs: 600, minSamples: 3, slowMs: Infinity, alone: withoutHeater },
  // Many of these take seconds.
  table: { budgetMs: 200, minSamples: 3, slowMs: 500, alone: withoutHeater },
} satisfies Record<string, Pace>;

export interface Attempt {
  run(): unknown;
  isRight(output: unknown): boolean;
  /** Frees what would otherwise outlive the timing. */
  release?(): void;
}

/** Times `attempts` in turn, and checks each output once the clock has stopped. */
export function sampler(attempts: Attempt[]) {
  let turn = 0;
  return async (calls: number) => {
    const batch = Array.from(
      { length: calls },
      () => attempts[turn++ % attempts.length] as Attempt,
    );
    const outputs: unknown[] = [];
    const start = performance.now();
    for (const { run } of batch) {
      const output = run();
      outputs.push(output instanceof Promise ? await output : output);
    }
    const ms = (performance.now() - start) / calls;
    if (!batch.every(({ isRight }, at) => isRight(outputs[at]))) throw new Error('wrong output');
    return ms;
  };
}

/** Warms the calls up. `takeTurn` then adds a sample to `times`, until there are enough. */
async function contestant(attempts: Attempt[], pace: Pace, smoke: boolean) {
  const sample = sampler(attempts);
  let ms = await sample(1);
  const isTimedOnce = smoke || ms > pace.slowMs;
  const times = isTimedOnce ? [ms] : [];
  const batch = () => Math.ceil(SAMPLE_MS / Math.max(ms, 0.005));
  const until = performance.now() + (isTimedOnce ? 0 : JIT_MS);
  while (ms < JIT_MS && performance.now() < until) {
    ms = await sample(batch());
    await sleep(0);
  }
  const calls = batch();
  const wanted = Math.min(METHOD.samples, Math.max(pace.minSamples, pace.budgetMs / ms));
  return {
    times,
    isDone: () => isTimedOnce || times.length >= wanted,
    async takeTurn() {
      // Whoever ran before has left the caches cold, or the processor asleep.
      if (ms < JIT_MS) await sample(calls);
      times.push(await sample(calls));
    },
  };
}

/** The median time of each contender. */
export async function timeInTurns(
  contenders: Attempt[][],
  pace: Pace,
  smoke: boolean,
): Promise<Result[]> {
  const all: Awaited<ReturnType<typeof contestant>>[] = [];
  for (const attempts of contenders) {
    all.push(await pace.alone(() => contestant(attempts, pace, smoke)));
  }
  const waiting = () => all.filter(({ isDone }) => !isDone());
  while (waiting().length > 0) {
    await pace.alone(async () => {
      const until = performance.now() + COOLING_MS;
      while (waiting().length > 0 && performance.now() < until) {
        for (const { takeTurn } of waiting()) await takeTurn();
      }
    });
  }
  // The card's clock is looked up by this time, and means nothing for the CPU alone.
  const timedAt = pace === PACES.gpu ? Date.now() : undefined;
  return all.map(({ times }) => ({ value: median(times), timedAt }));
}
