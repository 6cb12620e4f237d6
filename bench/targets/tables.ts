// Tables, from the data as held (T).

import type { Data, Work } from '../measure.js';
import { besides, type Row, race, type Target, table } from './rows.js';

const objects = (data: Data, collated?: true) => table('sortBy', data, 1e6, { collated });

const FIELDS = [objects('numbers'), objects('Dates'), objects('three fields')];
const FEW_TEXTS = [objects('10,000 texts'), objects('10,000 texts', true)];
const NAMES = [objects('names'), objects('names', true)];

function againstComparator(work: Work, limit?: number): Row {
  return race(work, ['table on cpu', 'comparator'], limit);
}

function withLibraries(work: Work, limit: number): Row {
  return besides(againstComparator(work, limit), 'Arquero', 'd3');
}

export const TABLE_TARGETS: Target[] = [
  {
    id: 'T1',
    title: 'Objects by numbers and dates, against a comparator',
    rows: FIELDS.map((work) => withLibraries(work, 0.1)),
  },
  {
    id: 'T2',
    title: 'Objects by text that repeats, against a comparator',
    rows: FEW_TEXTS.map((work) => withLibraries(work, work.collated ? 0.08 : 0.15)),
  },
  {
    id: 'T3',
    title: 'Objects by distinct names, against a comparator',
    rows: NAMES.map((work) => withLibraries(work, work.collated ? 0.3 : 0.25)),
  },
  {
    id: 'T4',
    title: 'Objects by harder text, against a comparator',
    meanLimit: 0.5,
    rows: [
      againstComparator(objects('URLs'), 1),
      againstComparator(objects('Cyrillic names'), 1),
      againstComparator(objects('Japanese names'), 1),
      againstComparator(objects('numbered files', true), 1),
      againstComparator(objects('sorted names')),
    ],
  },
  {
    id: 'T5',
    title: 'The first 100 objects, against a heap in plain JS',
    rows: [...FIELDS, ...FEW_TEXTS, ...NAMES].map((work) =>
      race({ ...work, limit: 100 }, ['table on cpu', 'heap of objects'], 2),
    ),
  },
  {
    id: 'T6',
    title: 'Arrow with nulls and chunks, against our time on a typed array',
    rows: (['Arrow JS', 'flechette'] as const).flatMap((arrow) =>
      (['numbers', 'timestamps', 'dictionary'] as const).map((data) =>
        race(table('argsort', data, 1e6, { arrow }), ['table on cpu', 'bare typed array'], 1.3),
      ),
    ),
  },
  {
    id: 'T7',
    title: "Arrow text, against DuckDB-Wasm's ORDER BY",
    rows: (['10,000 texts', 'names'] as const).map((data) =>
      race(
        table('argsort', data, 1e6, { arrow: 'Arrow JS' }),
        ['table on cpu', 'DuckDB-Wasm'],
        0.8,
      ),
    ),
  },
];
