// Kept columns, at the pace of a visitor's clicks (Q).

import type { Work } from '../measure.js';
import { race, type Target, table } from './rows.js';

const kept = (op: Work['op'], rest?: Partial<Work>) => table(op, 'kept columns', 1e7, rest);

const WHOLE = kept('argsortBy');
const FIRST_PAGE = kept('argsortBy', { limit: 100 });
const ANY_PAGE = kept('argsortBy', { limit: 100, anySkip: true });

export const KEPT_TARGETS: Target[] = [
  {
    id: 'Q1',
    title: 'Any page of kept columns, on the GPU',
    rows: [race(ANY_PAGE, ['click on gpu'], 10)],
  },
  {
    id: 'Q2',
    title: 'Their whole order on the GPU, against a plain readback',
    rows: [race(WHOLE, ['click on gpu', 'readback'], 1.3)],
  },
  {
    id: 'Q3',
    title: 'Quantiles and top-k of a kept column, on the GPU',
    rows: [kept('quantiles'), kept('topk', { k: 100 })].map((work) =>
      race(work, ['click on gpu'], 5),
    ),
  },
  {
    id: 'Q4',
    title: 'Kept columns on the CPU, against a heap and our argsort',
    rows: [
      race(FIRST_PAGE, ['click on cpu', 'heap of rows'], 1),
      race(WHOLE, ['click on cpu', 'argsort of f64'], 1.5),
    ],
  },
  {
    id: 'Q5',
    title: "The first call under 'auto', five seconds after keep",
    rows: [race(ANY_PAGE, ['first click'], 20)],
  },
];
