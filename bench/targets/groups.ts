// Groups, ranks and searches (G).

import { by, flat, race, row, type Target, table } from './rows.js';

const search = (length: number) =>
  by('table on cpu', table('searchsorted', '2 needles through rows', length));

export const GROUP_TARGETS: Target[] = [
  {
    id: 'G1',
    title: 'Quartiles and top 10 of each group, against d3.rollup',
    rows: [table('quantiles', '200 groups', 1e6), table('topk', '200 groups', 1e6, { k: 10 })].map(
      (work) => race(work, ['table on cpu', 'd3'], 0.25),
    ),
  },
  {
    id: 'G2',
    title: 'Ranks, against d3.rank',
    rows: [race(table('rank', 'numbers', 1e6), ['table on cpu', 'd3'], 0.1)],
  },
  {
    id: 'G3',
    title: 'Unique values, against counting in a Map',
    rows: [
      race(table('unique', '20 distinct', 1e6), ['table on cpu', 'Map and sort'], 1),
      race(table('unique', '500,000 distinct', 1e6), ['table on cpu', 'Map and sort'], 0.25),
    ],
  },
  {
    id: 'G4',
    title: 'A search in 10^7 keys, against 10^3',
    rows: [row(search(1e7), [search(1e3)], 3, { inTurns: true })],
  },
  {
    id: 'G5',
    title: 'A job of a million needles, against torch.searchsorted',
    rows: [race(flat('searchsorted', 'f32', 1e6), ['wgsort', 'torch'], 1)],
  },
];
