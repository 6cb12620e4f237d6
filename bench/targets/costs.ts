// What an app pays: whole calls (E), compiling (P), memory (M) and further comparisons (X).

import { type Contender, type Measure, RANKINGS, type Work } from '../measure.js';
import {
  againstOurs,
  besides,
  by,
  flat,
  KEYS_AND_PAIRS,
  LARGE,
  MILLION,
  matrix,
  type Row,
  race,
  row,
  SELECTIONS,
  SMALL_SIZES,
  type Target,
  table,
} from './rows.js';

const CALL_SIZES = [1000, 10_000, 100_000, 300_000, MILLION, LARGE];

/** Few, because each costs a browser for each ranking. */
const PREPARED_SIZES = [1000, 10_000, 100_000, MILLION, LARGE];

function autoRows(work: Work): Row[] {
  // Any selection beats a full sort, so that would show nothing.
  const plain = work.op === 'topk' ? 'JS heap' : 'built-in';
  return [race(work, ['auto', 'cpu', 'gpu'], 1.2), race(work, ['auto', plain], 1)];
}

function growth(contender: Contender, label: string, rest?: Partial<Row>): Row {
  const at = (length: number) => by(contender, flat('sort', 'f32', length));
  return row(at(10_000_000), [at(1_000_000)], 10, { label, ...rest });
}

function scratch(work: Work, limit: number): Row {
  return row(by('scratch', work), [], limit, { unit: 'x' });
}

/** A figure of `ours` that must be zero. */
function none(ours: Measure, figure: string, unit: string): Row {
  return row(ours, [], 0, { label: figure, figure, unit });
}

const FRAMES = by('frames', flat('sortByKey', 'f32', MILLION));
const REPEATED = by('repeated calls', flat('sort', 'f32', LARGE));
const FIRST_RESULT = flat('sort', 'f32', 100_000);
const ARROW_COLUMN = table('argsort', 'numbers', 1e6, { arrow: 'Arrow JS' });

function firstCall(work: Work, ...rivals: Contender[]): Row {
  return race({ ...work, first: true }, ['first result', ...rivals]);
}

export const COST_TARGETS: Target[] = [
  {
    id: 'E1',
    title: 'A call on the GPU, against a plain upload and readback',
    rows: [MILLION, LARGE].map((n) => race(flat('sort', 'f32', n), ['gpu', 'round trip'], 1)),
  },
  {
    id: 'E2',
    title: 'A call, against the built-in sort (by comparator for argsort)',
    rows: [
      race(flat('sort', 'f32', MILLION), ['auto', 'built-in'], 1 / 20),
      race(flat('argsort', 'f32', MILLION), ['auto', 'built-in'], 1 / 60),
    ],
  },
  {
    id: 'E3',
    title: "'auto', against the better backend, and the built-in sort or a heap",
    rows: [
      ...CALL_SIZES.map((n) => flat('sort', 'f32', n)),
      ...[1000, 100_000, MILLION, LARGE].map((n) => ({ ...flat('topk', 'f32', n), k: 100 })),
    ].flatMap(autoRows),
  },
  {
    id: 'E4',
    title: 'From import to the first result, in a new page',
    rows: [race(FIRST_RESULT, ['first result'], 50)],
  },
  { id: 'E5', title: 'CPU time of job.encode', rows: [row(FRAMES, [], 0.1)] },
  {
    id: 'E6',
    title: 'Size of the default entry, WASM included',
    rows: [row(by('gzipped', FIRST_RESULT), [], 345, { label: 'gzipped', unit: 'KB' })],
  },
  {
    id: 'E7',
    title: 'Size of wgsort/sync, WASM included',
    rows: [row(by('gzipped sync', FIRST_RESULT), [], 190, { label: 'gzipped', unit: 'KB' })],
  },
  {
    id: 'P1',
    title: 'The first prepare, in a new browser with no shader cache',
    rows: RANKINGS.flatMap((ranking) =>
      PREPARED_SIZES.map((n) =>
        race({ ...flat('sort', 'f32', n), ranking }, ['first prepare'], 400),
      ),
    ),
  },
  {
    id: 'M1',
    title: "A job's scratch memory, as a multiple of its input",
    rows: [
      ...[2 ** 20, LARGE].flatMap((n) => [
        ...KEYS_AND_PAIRS.flatMap((op) => [flat(op, 'f32', n), flat(op, 'f64', n)]).map((work) =>
          scratch(work, 1.1),
        ),
        scratch(flat('argsort', 'f32', n), 3.1),
      ]),
      ...SELECTIONS.slice(0, 3).flatMap((work) => [
        scratch({ ...work, sorted: false }, 0.1),
        scratch({ ...work, op: 'partition' }, 0.1),
        scratch({ ...work, op: 'argpartition' }, 0.1),
      ]),
    ],
  },
  {
    id: 'M2',
    title: 'Calls on the GPU with 2^24 keys',
    rows: [
      none(REPEATED, 'GPU buffers made by repeats', 'buffers'),
      none(REPEATED, 'WASM growth over a small call', 'bytes'),
    ],
  },
  {
    id: 'M3',
    title: '1,000 frames of a job',
    rows: [
      none(FRAMES, 'GPU buffers made', 'buffers'),
      none(FRAMES, 'GPU memory growth', 'bytes'),
      none(FRAMES, 'WASM memory growth', 'bytes'),
    ],
  },
  {
    id: 'X1',
    title: 'Three columns, against a comparator sort, transfers included',
    rows: [
      besides(race(flat('argsortBy', 'f64', 1e6), ['auto', 'built-in'], 1 / 30), 'gpu', 'cpu'),
    ],
  },
  {
    id: 'X3',
    title: '10^7 keys, against 10^6',
    rows: [
      growth('wgsort', 'time of a job'),
      growth('gpu', 'time of a call on the GPU'),
      growth('scratch', 'scratch memory', { figure: 'megabytes', unit: 'MB' }),
    ],
  },
  {
    id: 'X4',
    title: "algorithm: 'auto', against the best of the four",
    rows: [...SMALL_SIZES, MILLION].map((n) =>
      race(flat('sortWithIndices', 'f32', n), ['wgsort', 'bitonic', 'merge', 'radix', 'sample']),
    ),
  },
  {
    id: 'X5',
    title: 'Rows, against the usual workarounds',
    rows: [race(matrix(8192, 128, { op: 'argsort' }), ['wgsort', 'row by row', 'tagged keys'])],
  },
  {
    id: 'X6',
    title: 'A count on the GPU, against the whole capacity',
    rows: [MILLION, LARGE].map((n) =>
      againstOurs(
        { ...flat('sortByKey', 'f32', n), share: 0.01 },
        { share: undefined },
        n === MILLION ? 0.35 : undefined,
      ),
    ),
  },
  {
    id: 'X7',
    title: 'Columns whose passes can be skipped, against random keys',
    rows: [
      { ...flat('sort', 'i64', LARGE), pattern: 'timestamps' as const },
      { ...flat('sort', 'f64', LARGE), pattern: 'whole numbers' as const },
      { ...flat('sort', 'u32', LARGE), pattern: 'whole numbers' as const },
    ].map((work) => againstOurs(work, { pattern: undefined })),
  },
  {
    id: 'X8',
    title: "A first call in a new page, import included, against the rivals' first calls",
    rows: [
      firstCall(table('sortBy', 'numbers', 1e6), 'comparator', 'Arquero', 'd3'),
      firstCall(table('sortBy', '10,000 texts', 1e6, { collated: true }), 'comparator', 'Arquero'),
      firstCall(ARROW_COLUMN, 'comparator'),
      firstCall({ ...ARROW_COLUMN, op: 'keep', limit: 100 }, 'heap of rows'),
      firstCall(flat('sort', 'f32', 1e6), 'JS radix', 'built-in'),
    ],
  },
  {
    id: 'X9',
    title: 'Warm calls, against rivals that no other target has',
    rows: [
      race(ARROW_COLUMN, ['table on cpu', 'comparator']),
      race(flat('sort', 'f32', MILLION), ['auto', 'JS radix']),
    ],
  },
];
