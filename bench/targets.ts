// Every target, as one table. A run measures whatever the chosen rows name, once each.

import { type Contender, describe, type Measure, type Work } from './measure.js';

export interface Row {
  label: string;
  ours: Measure;
  /** Reads this entry of the result's `also`, instead of its value. */
  figure?: string;
  /** The ratio is to the fastest of these. With none, `limit` bounds our own figure. */
  against: Measure[];
  /** Shown, but not judged. */
  beside?: Measure[];
  limit?: number;
  unit?: string;
  /** The two calls take turns, although their work differs. */
  inTurns?: true;
}

export interface Target {
  id: string;
  title: string;
  rows: Row[];
  /** Bounds the geometric mean of the rows' ratios. */
  meanLimit?: number;
}

const MILLION = 1_000_003;
const LARGE = 2 ** 24;
const HUGE = 2 ** 26;
const WORDS = ['u32', 'i32', 'f32'] as const;
const KEYS_AND_PAIRS = ['sort', 'sortByKey'] as const;
const SMALL_SIZES = [513, 4097, 65_537];
const CALL_SIZES = [1000, 10_000, 100_000, 300_000, MILLION, LARGE];

const by = (contender: Contender, work: Work): Measure => ({ ...work, by: contender });

function flat(op: Work['op'], dtype: Work['dtype'], length: number): Work {
  return { op, dtype, shape: [length] };
}

function everyFlat(ops: readonly Work['op'][], lengths: number[]): Work[] {
  return ops.flatMap((op) => lengths.flatMap((n) => WORDS.map((dtype) => flat(op, dtype, n))));
}

function matrix(rows: number, columns: number, rest?: Partial<Work>): Work {
  const shape: Work['shape'] = [rows, columns];
  return { op: 'sortWithIndices', dtype: 'f32', shape, pattern: 'normal', ...rest };
}

const topk = (rows: number, columns: number, k: number) => matrix(rows, columns, { op: 'topk', k });

const ROW_SORTS = [
  matrix(100, 100),
  matrix(1024, 1024),
  matrix(1024, 1024, { axis: 0 }),
  matrix(8192, 128),
  matrix(128, 8192, { axis: 0 }),
  matrix(128, 8192),
  matrix(4096, 8192),
];

const SELECTIONS = [
  topk(4096, 8192, 2048),
  topk(2048, 32_768, 2048),
  topk(2048, 8192, 32),
  topk(64, 128_000, 40),
  topk(8, 131_072, 2048),
  topk(2048, 1024, 32),
  topk(4096, 256, 8),
  topk(32, 4096, 32),
  topk(1, 128_000, 40),
  topk(1, LARGE, 100),
];

function row(ours: Measure, against: Measure[], limit?: number, rest?: Partial<Row>): Row {
  return { label: describe(ours), ours, against, limit, ...rest };
}

/** Several contenders on the same work: the first is ours. */
function race(work: Work, [ours, ...others]: [Contender, ...Contender[]], limit?: number): Row {
  const against = others.map((other) => by(other, work));
  return row(by(ours, work), against, limit);
}

function besides(base: Row, ...contenders: Contender[]): Row {
  return { ...base, beside: contenders.map((contender) => by(contender, base.ours)) };
}

function againstCub(limit: number, ours: Contender = 'wgsort') {
  return (work: Work): Row => {
    const base = race(work, [ours, 'CUB'], limit);
    const lampshadeRuns = work.dtype === 'u32' && [MILLION, LARGE].includes(work.shape[0]);
    return lampshadeRuns ? besides(base, 'lampshade') : base;
  };
}

/** Our job on `work`, against our job on that work with `change` made. */
function againstOurs(work: Work, change: Partial<Work>, limit?: number): Row {
  return row(by('wgsort', work), [by('wgsort', { ...work, ...change })], limit);
}

function playCanvas(work: Work): Row {
  const modes = ['PlayCanvas OneSweep', 'PlayCanvas portable'] as const;
  const against = modes.map((mode) => by(mode, { ...work, dtype: 'u32' }));
  return row(by('wgsort', work), against, 0.6);
}

function autoRows(work: Work): Row[] {
  const builtIn = by('built-in', flat('sort', 'f32', work.shape[0]));
  return [race(work, ['auto', 'cpu', 'gpu'], 1.2), row(by('auto', work), [builtIn], 1)];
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

const eitherSpread = (work: Work): Work[] => [work, { ...work, logNormal: true }];

function cpuWorks(op: Work['op'], length: number): Work[] {
  return (['f32', 'u32'] as const).flatMap((dtype) => eitherSpread(flat(op, dtype, length)));
}

function againstRadix(op: Work['op'], limits: { small: number; large: number }): Row[] {
  return [1e4, 1e5, 1e6, 1e7, LARGE].flatMap((n) =>
    cpuWorks(op, n).map((work) =>
      race(work, ['sync', 'JS radix'], n < 1e6 ? limits.small : limits.large),
    ),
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
];

const FRAMES = by('frames', flat('sortByKey', 'f32', MILLION));
const REPEATED = by('repeated calls', flat('sort', 'f32', LARGE));
const FIRST_RESULT = flat('sort', 'f32', 100_000);

export const TARGETS: Target[] = [
  {
    id: 'S1',
    title: 'A million keys or pairs, against CUB',
    rows: everyFlat(KEYS_AND_PAIRS, [MILLION]).map(againstCub(1)),
  },
  {
    id: 'S2',
    title: 'Many keys, against CUB',
    rows: everyFlat(['sort'], [LARGE, HUGE]).map(againstCub(1.2)),
  },
  {
    id: 'S3',
    title: 'Many pairs, against CUB',
    rows: everyFlat(['sortByKey'], [LARGE, HUGE]).map(againstCub(1.35)),
  },
  {
    id: 'S4',
    title: 'No subgroups and default limits, against CUB',
    rows: everyFlat(KEYS_AND_PAIRS, [LARGE]).map(againstCub(1.8, 'no subgroups')),
  },
  {
    id: 'S5',
    title: "Argsort, against PlayCanvas's faster mode on u32",
    rows: everyFlat(['argsort'], [MILLION, LARGE]).map(playCanvas),
  },
  {
    id: 'S6',
    title: 'Few keys, against CUB',
    rows: everyFlat(['sort'], SMALL_SIZES).map(againstCub(1.25)),
  },
  {
    id: 'S7',
    title: 'Patterned keys, against our time on random ones',
    rows: (['sorted', 'reversed', 'equal', '16 distinct'] as const).flatMap((pattern) =>
      everyFlat(['sort'], [LARGE]).map((work) =>
        againstOurs({ ...work, pattern }, { pattern: undefined }, 1.1),
      ),
    ),
  },
  {
    id: 'S8',
    title: '64-bit keys, against CUB',
    rows: (['u64', 'i64', 'f64'] as const).map((type) =>
      againstCub(1.5)(flat('sort', type, LARGE)),
    ),
  },
  {
    id: 'R1',
    title: 'Rows, against torch.sort',
    meanLimit: 0.5,
    rows: ROW_SORTS.map((work) => besides(race(work, ['wgsort', 'torch'], 0.8), 'jax-js')),
  },
  {
    id: 'R2',
    title: 'Axis 0, against our time on the last axis',
    rows: [1024, 4096].map((n) => againstOurs(matrix(n, n, { axis: 0 }), { axis: undefined }, 1.5)),
  },
  {
    id: 'R3',
    title: "Ragged rows, against CUB's segmented sort",
    meanLimit: 1,
    rows: (['0..64', '0..4096', 'Zipf'] as const).map((ragged) =>
      race({ ...flat('sortByKey', 'f32', LARGE), ragged }, ['wgsort', 'CUB'], 1.5),
    ),
  },
  {
    id: 'K1',
    title: 'Top-k, against torch.topk',
    meanLimit: 0.5,
    rows: SELECTIONS.map((work) => besides(race(work, ['wgsort', 'torch'], 1), 'jax-js')),
  },
  {
    id: 'K2',
    title: 'Partitions, against a plain copy',
    rows: SELECTIONS.slice(0, 3).flatMap((work) => {
      const copied: Work = { ...work, op: 'sort', k: undefined };
      const copies = [by('copy command', copied), by('copy kernel', copied)];
      const ops = ['partition', 'argpartition'] as const;
      return ops.map((op) => row(by('wgsort', { ...work, op }), copies, 4));
    }),
  },
  {
    id: 'K3',
    title: 'Selection, against our row sort with the same outputs',
    rows: [...SELECTIONS, topk(8192, 128, 8), topk(8192, 129, 8), topk(511, 512, 32)].flatMap(
      (work) => [
        againstOurs(work, { op: 'sortWithIndices', k: undefined }, 1.05),
        againstOurs({ ...work, op: 'partition' }, { op: 'sort', k: undefined }, 1.05),
      ],
    ),
  },
  {
    id: 'K4',
    title: 'Top-k of bf16, against our time on f32',
    rows: SELECTIONS.slice(0, 4).map((work) =>
      againstOurs({ ...work, dtype: 'bf16' }, { dtype: 'f32' }, 0.8),
    ),
  },
  {
    id: 'C1',
    title: 'Sort on the CPU, against a radix sort in plain JS',
    rows: againstRadix('sort', { small: 0.9, large: 0.75 }),
  },
  {
    id: 'C2',
    title: 'Argsort on the CPU, against a radix sort in plain JS',
    rows: againstRadix('argsort', { small: 0.85, large: 0.6 }),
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
      ...LONG_CALLS.flatMap((work) => longestTaskRows(by('tasks on cpu', work), 'on the CPU')),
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
    title: "'auto', against the better backend and the built-in sort",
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
    rows: [row(by('gzipped', FIRST_RESULT), [], 200, { label: 'gzipped', unit: 'KB' })],
  },
  {
    id: 'E7',
    title: 'Size of wgsort/sync, WASM included',
    rows: [row(by('gzipped sync', FIRST_RESULT), [], 90, { label: 'gzipped', unit: 'KB' })],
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
    title: "algorithm: 'auto', against the best of the three",
    rows: [...SMALL_SIZES, MILLION].map((n) =>
      race(flat('sortWithIndices', 'f32', n), ['wgsort', 'bitonic', 'merge', 'radix']),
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
      againstOurs({ ...flat('sortByKey', 'f32', n), share: 0.01 }, { share: undefined }),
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
];

export function measuresOf({ ours, against, beside = [] }: Row): Measure[] {
  return [ours, ...against, ...beside];
}
