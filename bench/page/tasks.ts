// How long an async call keeps the page's thread at a stretch.

import { longestTask, type Measure, type Result } from '../measure.js';
import { withoutHeater } from './heater.js';
import { type Calls, importWgsort, SORTERS, sleep } from './library.js';
import { type Problem, problemOf, problemsOf } from './problems.js';

const SAMPLES = { least: 3, most: 7 };
/** No more than the least are taken after this long. */
const BUDGET_MS = 1000;
/** Lets the browser clear up after the benchmark's own inputs and checks. */
const REST_MS = 30;

/** The longest gap between the ticks of a message loop that runs beside the call. */
async function longestGap({ ours, isRight }: Problem, calls: Calls): Promise<number> {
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
    output = await ours(calls);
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
    return { value: await longestGap(problemOf(measure), await importWgsort()) };
  }
  const sorter = await SORTERS[measure.by === 'tasks on gpu' ? 'gpu' : 'cpu']();
  const problem = problemsOf(measure)[0] as Problem;
  // Whatever ran before, the first sample then has to allocate, as a visitor's call would.
  sorter.trim();
  return withoutHeater(async () => {
    const samples = [await longestGap(problem, sorter)];
    const until = performance.now() + BUDGET_MS;
    const wanted = () => (performance.now() < until ? SAMPLES.most : SAMPLES.least);
    while (!smoke && samples.length < wanted()) samples.push(await longestGap(problem, sorter));
    return longestTask(samples);
  });
}
