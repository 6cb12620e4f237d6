// Jobs on the GPU: flat sorts (S), depths (D), rows (R) and selection (K).

import type { Contender, Work } from '../measure.js';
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
  topk,
} from './rows.js';

const HUGE = 2 ** 26;
const WORDS = ['u32', 'i32', 'f32'] as const;

const ROW_SORTS = [
  matrix(100, 100),
  matrix(1024, 1024),
  matrix(1024, 1024, { axis: 0 }),
  matrix(8192, 128),
  matrix(128, 8192, { axis: 0 }),
  matrix(128, 8192),
  matrix(4096, 8192),
];

function wideKeys(dtype: Work['dtype'], pattern?: Work['pattern']): Work {
  return { ...flat('sort', dtype, LARGE), pattern };
}

const USUAL_WIDE_KEYS = [
  wideKeys('u64'),
  wideKeys('i64'),
  wideKeys('f64'),
  wideKeys('f64', 'normal'),
  wideKeys('f64', 'timestamps'),
  wideKeys('i64', 'timestamps'),
];

/** Made so that the top 32 bits that vary leave the order open. */
const HARD_WIDE_KEYS = [
  wideKeys('u64', 'two outliers'),
  wideKeys('u64', 'clusters of 40'),
  wideKeys('u64', 'clusters of 4000'),
];

function everyFlat(ops: readonly Work['op'][], lengths: number[]): Work[] {
  return ops.flatMap((op) => lengths.flatMap((n) => WORDS.map((dtype) => flat(op, dtype, n))));
}

const KEYS_AND_INDICES = ['sort', 'argsort'] as const;
const MIDDLE_SIZES = [16_384, 65_537, 262_144];
const WIDE_SIZES = [65_537, 262_144, MILLION];

function usualDoubles(ops: readonly Work['op'][], lengths: number[]): Work[] {
  const patterns = [undefined, 'normal', 'timestamps'] as const;
  return ops.flatMap((op) =>
    lengths.flatMap((n) => patterns.map((pattern) => ({ ...flat(op, 'f64', n), pattern }))),
  );
}

function depths(length: number): Work {
  return { ...flat('argsort', 'u32', length), pattern: '16 bits', keyBits: 16 };
}

/** What a sort by buckets finds hard, and a merge or radix sort does not. */
const HARD_PATTERNS = [
  'equal',
  '16 distinct',
  '1,000 distinct',
  'whole numbers',
  'far outliers',
  'sorted runs',
  'sorted',
  'half NaN',
] as const;

const HARD_KEYS = KEYS_AND_INDICES.flatMap((op) =>
  [
    ...[...MIDDLE_SIZES, MILLION].map((n) => flat(op, 'f32', n)),
    ...WIDE_SIZES.map((n) => flat(op, 'f64', n)),
  ].flatMap((work) => HARD_PATTERNS.map((pattern): Work => ({ ...work, pattern }))),
);

/** From 2^10 to 2^24 keys in steps of √2, each size beside the next four. */
function everySize(work: Work): Row[] {
  const sizes = Array.from({ length: 29 }, (_, step) => Math.round(2 ** (10 + step / 2)));
  const jobs = sizes.map((size) => by('wgsort', { ...work, shape: [size] }));
  return jobs.slice(0, -1).map((job, at) => row(job, jobs.slice(at + 1, at + 5), 1.15));
}

function againstCub(limit: number, ours: Contender = 'wgsort') {
  return (work: Work): Row => {
    // CUB has no argsort, so it sorts pairs.
    const theirs: Work = work.op === 'argsort' ? { ...work, op: 'sortByKey' } : work;
    const base = row(by(ours, work), [by('CUB', theirs)], limit);
    const lampshadeRuns =
      work === theirs && work.dtype === 'u32' && [MILLION, LARGE].includes(work.shape[0]);
    return lampshadeRuns ? besides(base, 'lampshade') : base;
  };
}

function playCanvas(work: Work): Row {
  const modes = ['PlayCanvas OneSweep', 'PlayCanvas portable'] as const;
  const against = modes.map((mode) => by(mode, { ...work, dtype: 'u32' }));
  return row(by('wgsort', work), against, 0.6);
}

export const GPU_TARGETS: Target[] = [
  {
    id: 'S1',
    title: 'A million keys or pairs, against CUB',
    rows: [
      ...everyFlat(['sort'], [MILLION]).map(againstCub(0.6)),
      ...everyFlat(['argsort'], [MILLION]).map(againstCub(0.7)),
      ...everyFlat(['sortByKey'], [MILLION]).map(againstCub(0.8)),
    ],
  },
  {
    id: 'S2',
    title: 'Many keys, against CUB',
    rows: everyFlat(['sort'], [LARGE, HUGE]).map(againstCub(1)),
  },
  {
    id: 'S3',
    title: 'Many pairs, against CUB',
    rows: everyFlat(['sortByKey'], [LARGE, HUGE]).map(againstCub(1.15)),
  },
  {
    id: 'S4',
    title: 'No subgroups and default limits, against CUB',
    rows: everyFlat(KEYS_AND_PAIRS, [LARGE]).map(againstCub(1.4, 'no subgroups')),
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
    rows: [...USUAL_WIDE_KEYS.map(againstCub(0.9)), ...HARD_WIDE_KEYS.map(againstCub(1.5))],
  },
  {
    id: 'S9',
    title: "Other vendors' subgroup kernels, against CUB",
    rows: everyFlat(KEYS_AND_PAIRS, [LARGE]).map((work) =>
      row(by('wgsort', { ...work, ranking: 'ballots' }), [by('CUB', work)], 1.3),
    ),
  },
  {
    id: 'S10',
    title: 'Up to a quarter of a million keys, against CUB',
    rows: everyFlat(KEYS_AND_INDICES, MIDDLE_SIZES).map(againstCub(0.5)),
  },
  {
    id: 'S11',
    title: 'Up to a million f64, against CUB',
    rows: usualDoubles(KEYS_AND_INDICES, WIDE_SIZES).map(againstCub(0.45)),
  },
  {
    id: 'S12',
    title: 'Argsort of many f64, against CUB',
    rows: usualDoubles(['argsort'], [2 ** 22, LARGE]).map(againstCub(0.6)),
  },
  {
    id: 'S13',
    title: 'Hard keys, against the faster of our merge and radix sorts',
    rows: HARD_KEYS.map((work) => race(work, ['wgsort', 'merge', 'radix'], 1.1)),
  },
  {
    id: 'S14',
    title: "No subgroups, 32 KB and another vendor's name, against CUB",
    rows: KEYS_AND_INDICES.flatMap((op) =>
      [...MIDDLE_SIZES, MILLION].map((n) => flat(op, 'f32', n)),
    ).map(againstCub(0.8, 'another vendor')),
  },
  {
    id: 'S15',
    title: 'Each size, against the fastest of the next larger ones',
    rows: [
      flat('sort', 'f32', 0),
      flat('argsort', 'f32', 0),
      flat('argsort', 'f64', 0),
      depths(0),
      { ...flat('topk', 'f32', 0), k: 100 },
    ].flatMap(everySize),
  },
  {
    id: 'D1',
    title: 'A culling argsort, against our argsort of all the depths',
    rows: [
      { visible: 0.25, limit: 0.5 },
      { visible: 1, limit: 1.1 },
    ].map(({ visible, limit }) =>
      againstOurs({ ...flat('argsort', 'f32', 2 ** 22), visible }, { visible: undefined }, limit),
    ),
  },
  {
    id: 'D2',
    title: "Argsort of 16-bit depths, against CUB's pairs on 16 bits",
    rows: [2 ** 22, LARGE].map(depths).map(againstCub(0.8)),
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
    rows: (['0..64', '0..4096', 'Zipf'] as const).map((ragged) =>
      race({ ...flat('sortByKey', 'f32', LARGE), ragged }, ['wgsort', 'CUB'], 1),
    ),
  },
  {
    id: 'K1',
    title: 'Top-k, against torch.topk',
    meanLimit: 0.35,
    // jax-js is left out, because its topK sorts the whole row.
    rows: SELECTIONS.map((work) => race(work, ['wgsort', 'torch'], 1)),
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
    id: 'K5',
    title: 'Unsorted top-k, against cub::DeviceTopK',
    rows: [
      { k: 100, limit: 0.55 },
      { k: 2048, limit: 0.8 },
    ].map(({ k, limit }) =>
      race({ ...flat('topk', 'f32', LARGE), k, sorted: false }, ['wgsort', 'CUB'], limit),
    ),
  },
];
