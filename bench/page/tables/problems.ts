// Inputs for calls on tables, each with the other ways to do the work and an exact check.

import type { Sorter } from 'wgsort';
import { type Contender, describe, type Work } from '../../measure.js';
import type { Attempt } from '../wall-time.js';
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

export interface TableProblem<Output = unknown> {
  ours(sorter: Sorter): Promise<unknown>;
  rivals?: { [Name in Contender]?: () => Output };
  /** Contenders that need setting up, or a check of their own. */
  prepared?: { [Name in Contender]?: (sorter: Sorter) => Promise<Attempt> };
  isRight(output: Output): boolean;
}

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
