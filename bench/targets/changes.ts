// Tables whose rows change (L).

import type { Data, Work } from '../measure.js';
import { race, type Target, table } from './rows.js';

const [OBJECTS, TYPED] = ['quotes as objects', 'quotes as typed columns'] as const;

const tick = (data: Data, rest?: Partial<Work>, length = 1e6) =>
  table('updateOrder', data, length, { changed: 1000, ...rest });

const againstSort = (work: Work, limit: number) =>
  race(work, ['table on cpu', 'whole sort'], limit);

export const CHANGE_TARGETS: Target[] = [
  {
    id: 'L1',
    title: 'A tick of 1,000 changes, against our whole sort',
    rows: [againstSort(tick(OBJECTS), 0.12), againstSort(tick(TYPED), 0.2)],
  },
  {
    id: 'L2',
    title: "The same, against AG Grid's transaction with deltaSort",
    rows: [1e5, 1e6].map((length) =>
      race(tick(OBJECTS, {}, length), ['table on cpu', 'AG Grid'], 0.05),
    ),
  },
  {
    id: 'L3',
    title: 'More changes, and a filter that narrows, against our whole sort',
    rows: [OBJECTS, TYPED].flatMap((data) => [
      ...[1e4, 3e4, 1e5, 3e5, 1e6].map((changed) => againstSort(tick(data, { changed }), 1.15)),
      againstSort(tick(data, { changed: 0, narrowed: true }), 0.2),
    ]),
  },
];
