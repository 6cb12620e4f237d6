// How long an async call keeps the page's thread at a stretch.

import { longestTask, type Measure, type Result } from '../measure.js';
import { longestGap } from './gaps.js';
import { withoutHeater } from './heater.js';
import { importWgsort, SORTERS } from './library.js';
import { problemOf, problemsOf } from './problems.js';

/** No more than the least are taken after `budgetMs`. */
const SAMPLES = {
  typed: { least: 3, most: 7, budgetMs: 1000 },
  table: { least: 2, most: 5, budgetMs: 300 },
};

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
