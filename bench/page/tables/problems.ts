// Finds the problems for a call on tables.

import { describe, type Work } from '../../measure.js';
import { arrowProblem, rowsProblem } from './columns.js';
import {
  groupProblem,
  quartilesProblem,
  rankProblem,
  searchProblems,
  topProblem,
  uniqueProblem,
} from './groups.js';
import { objectProblem } from './objects.js';
import type { TableProblem } from './problem.js';

function make(work: Work): TableProblem[] {
  const { op, data, arrow } = work;
  const [length] = work.shape;
  if (op === 'sortBy') return [objectProblem(work)];
  if (arrow) return [arrowProblem(work)];
  if (data === 'with validity and rows') return [rowsProblem(length)];
  if (op === 'groupBy') return [groupProblem(length)];
  if (op === 'rank') return [rankProblem(length)];
  if (op === 'quantiles') return [quartilesProblem(length)];
  if (op === 'topk') return [topProblem(length, work.k ?? 0)];
  if (op === 'unique') return [uniqueProblem(length, data === '20 distinct' ? 20 : 500_000)];
  if (op === 'searchsorted') return searchProblems(length);
  throw new Error(`there is no check for a call of ${describe(work)}`);
}

let latest = { name: '', problems: [] as TableProblem[] };

/** The inputs that `work` takes in turn. Contenders that follow each other share them. */
export function tableProblemsOf(work: Work): TableProblem[] {
  if (latest.name !== describe(work)) latest = { name: describe(work), problems: make(work) };
  return latest.problems;
}
