// How long an async call keeps the page's thread at a stretch.

import { longestTask, type Measure, type Result } from '../measure.js';
import { withoutHeater } from './heater.js';
import { importWgsort, SORTERS, sleep } from './library.js';
import { problemOf, problemsOf } from './problems.js';
import type { Attempt } from './wall-time.js';

/** No more than the least are taken after `budgetMs`. */
const SAMPLES = {
  typed: { least: 3, most: 7, budgetMs: 1000 },
  table: { least: 2, most: 5, budgetMs: 300 },
};
/** Lets the browser clear up after the benchmark's own inputs and checks. */
const REST_MS = 30;

/** The longest gap between the ticks of a message loop that runs beside the call. */
async function longestGap({ run, isRight }: Attempt): Promise<number> {
  await sleep(REST_MS);
  const { port1, port2 } = new MessageChannel();
  let longest = 0;
  let last = performance.now();
  let onTick = () => {};
  port1.onmessage = () => {
    const now = performance.now();
    longest = Math.max(longest, now - last);
    last = now;
    port2.postMessage(null);
    onTick();
  };
  port2.postMessage(null);
  let output: unknown;
  try {
    output = await run();
    // The task in which the call settles ends only at the next tick.
    await new Promise<void>((resolve) => {
      onTick = resolve;
    });
  } finally {
    port1.close();
  }
  if (!isRight(output)) throw new Error('wrong output');
  return longest;
}

export async function measureTasks(measure: Measure<'task'>, smoke: boolean): Promise<Result> {
  if (measure.by === 'tasks of a first call') {
    const [{ ours, isRight }, calls] = [problemOf(measure), await importWgsort()];
    return { value: await longestGap({ run: () => ours(calls), isRight }) };
  }
  const sorter = await SORTERS[measure.by === 'tasks on gpu' ? 'gpu' : 'cpu']();
  const [problem] = measure.data
    ? (await import('./tables/problems.js')).tableProblemsOf(measure)
    : problemsOf(measure);
  if (!problem) throw new Error('there is no input');
  const attempt = { run: () => problem.ours(sorter), isRight: problem.isRight };
  const { least, most, budgetMs } = SAMPLES[measure.data ? 'table' : 'typed'];
  // Whatever ran before, the first sample then has to allocate, as a visitor's call would.
  sorter.trim();
  return withoutHeater(async () => {
    const samples = [await longestGap(attempt)];
    const until = performance.now() + budgetMs;
    const wanted = () => (performance.now() < until ? most : least);
    while (!smoke && samples.length < wanted()) samples.push(await longestGap(attempt));
    return longestTask(samples);
  });
}
