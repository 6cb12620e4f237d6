// The CPU path (C).

import { describe, type Measure, type Work } from '../measure.js';
import { by, flat, LARGE, type Row, race, row, type Target, table } from './rows.js';

const eitherSpread = (work: Work): Work[] => [work, { ...work, logNormal: true }];

function cpuWorks(op: Work['op'], length: number): Work[] {
  return (['f32', 'u32'] as const).flatMap((dtype) => eitherSpread(flat(op, dtype, length)));
}

function againstRadix(op: Work['op']): Row[] {
  return [1e4, 1e5, 1e6, 1e7, LARGE].flatMap((n) =>
    cpuWorks(op, n).map((work) => race(work, ['sync', 'JS radix'], n < 1e6 ? 1 : 0.85)),
  );
}

/** Our sync call on `work`, against the same on that work with `change` made. */
function againstSync(work: Work, change: Partial<Work>, limit: number): Row {
  return row(by('sync', work), [by('sync', { ...work, ...change })], limit, { inTurns: true });
}

function longestTaskRows(ours: Measure, where: string): Row[] {
  const label = `${describe(ours)}, ${where}`;
  return [
    row(ours, [], 50, { label }),
    row(ours, [], 16, { label: `${label}, without GC`, figure: 'without GC' }),
  ];
}

const LONG_SORT = flat('sort', 'f32', 1e7);
const LONG_CALLS: Work[] = [
  LONG_SORT,
  flat('argsort', 'f64', 1e7),
  flat('sortByKey', 'f32', 1e7),
  { ...flat('topk', 'f32', 1e7), k: 100 },
  { ...flat('partition', 'f32', 1e7), k: 5e6 },
  flat('quantiles', 'f32', 1e7),
  { ...flat('argsortBy', 'f64', 1e7), columns: 2 },
  { ...LONG_SORT, out: true },
  { ...LONG_SORT, shape: [625_000, 16] },
  { ...LONG_SORT, ragged: 'Zipf' },
  table('sortBy', 'three fields', 1e6),
  table('argsort', 'timestamps', 1e7, { arrow: 'Arrow JS' }),
  table('argsort', 'with validity and rows', 1e7),
  table('keep', 'dictionary', 1e7, { arrow: 'Arrow JS' }),
  table('rank', 'numbers', 1e7),
];
const LONG_CPU_CALLS: Work[] = [
  ...LONG_CALLS,
  table('sortBy', 'names', 1e6),
  table('sortBy', 'names', 1e6, { collated: true }),
  table('groupBy', '200 groups', 1e7),
];

export const CPU_TARGETS: Target[] = [
  {
    id: 'C1',
    title: 'Sort on the CPU, against a radix sort in plain JS',
    rows: againstRadix('sort'),
  },
  {
    id: 'C2',
    title: 'Argsort on the CPU, against a radix sort in plain JS',
    rows: againstRadix('argsort'),
  },
  {
    id: 'C3',
    title: 'Argsort of u16 against a counting sort, and of f64 against f32',
    rows: [
      ...eitherSpread(flat('argsort', 'u16', 1e6)).map((work) =>
        race(work, ['sync', 'JS counting'], 1),
      ),
      ...eitherSpread(flat('argsort', 'f64', 1e6)).map((work) =>
        againstSync(work, { dtype: 'f32' }, 1.5),
      ),
    ],
  },
  {
    id: 'C4',
    title: 'Top-k on the CPU, against a heap in plain JS',
    rows: [
      { ...flat('topk', 'f32', 152_000), k: 40 },
      { ...flat('topk', 'f32', 1e6), k: 100 },
    ]
      .flatMap(eitherSpread)
      .map((work) => race(work, ['sync', 'JS heap'], 0.3)),
  },
  {
    id: 'C5',
    title: 'Few keys on the CPU, against the built-in sort and the JS radix',
    rows: [
      ...cpuWorks('sort', 100).map((work) => race(work, ['sync', 'built-in'], 2)),
      ...cpuWorks('sort', 1000).map((work) => race(work, ['sync', 'JS radix'], 1)),
    ],
  },
  {
    id: 'C6',
    title: '10^7 keys on the CPU, against 10^6',
    rows: cpuWorks('sort', 1e7).map((work) => againstSync(work, { shape: [1e6] }, 12)),
  },
  {
    id: 'C7',
    title: 'The longest task during an async call',
    rows: [
      ...LONG_CPU_CALLS.flatMap((work) => longestTaskRows(by('tasks on cpu', work), 'on the CPU')),
      ...LONG_CALLS.flatMap((work) => longestTaskRows(by('tasks on gpu', work), 'on the GPU')),
      ...longestTaskRows(by('tasks of a first call', LONG_SORT), 'first in a page'),
    ],
  },
  {
    id: 'C8',
    title: 'An async call on the CPU, against the sync call',
    rows: (['sort', 'argsort'] as const).flatMap((op) =>
      [1e5, 1e6, 1e7].map((n) => race(flat(op, 'f32', n), ['cpu', 'sync'], 1.1)),
    ),
  },
];
