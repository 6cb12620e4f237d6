// Jobs on the GPU: flat sorts (S), rows (R) and selection (K).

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

function againstCub(limit: number, ours: Contender = 'wgsort') {
  return (work: Work): Row => {
    const base = race(work, [ours, 'CUB'], limit);
    const lampshadeRuns = work.dtype === 'u32' && [MILLION, LARGE].includes(work.shape[0]);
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
    rows: everyFlat(KEYS_AND_PAIRS, [MILLION]).map(againstCub(0.9)),
  },
  {
    id: 'S2',
    title: 'Many keys, against CUB',
    rows: everyFlat(['sort'], [LARGE, HUGE]).map(againstCub(1.1)),
  },
  {
    id: 'S3',
    title: 'Many pairs, against CUB',
    rows: everyFlat(['sortByKey'], [LARGE, HUGE]).map(againstCub(1.2)),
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
    rows: [100, 2048].map((k) =>
      race({ ...flat('topk', 'f32', LARGE), k, sorted: false }, ['wgsort', 'CUB'], 1),
    ),
  },
];
