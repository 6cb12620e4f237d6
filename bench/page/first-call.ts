// The first call in a new page, on data that is already made. Only ours has to load its code.

import type { Sorter } from 'wgsort';
import { isBaseline, type Measure, type Result } from '../measure.js';
import { importWgsort } from './library.js';
import { problemOf } from './problems.js';
import { sampler } from './wall-time.js';

function onTypedArray(measure: Measure) {
  const { by } = measure;
  const { ours, baselines, isRight } = problemOf(measure);
  return { ours, rival: isBaseline(by) ? baselines?.[by] : undefined, isRight };
}

async function onTable(measure: Measure) {
  const [problem] = (await import('./tables/problems.js')).tableProblemsOf(measure);
  if (!problem) throw new Error('there is no input');
  return { ...problem, rival: problem.rivals?.[measure.by] };
}

/** Only means something as the first thing that a new page does. */
export async function measureFirstCall(measure: Measure): Promise<Result> {
  const { by, data } = measure;
  const { ours, rival, isRight } = data ? await onTable(measure) : onTypedArray(measure);
  // The entry's own functions are the calls of its default sorter.
  const run =
    by === 'first result' ? async () => ours((await importWgsort()) as unknown as Sorter) : rival;
  if (!run) throw new Error(`${by} cannot do this work`);
  return { value: await sampler([{ run, isRight }])(1) };
}
