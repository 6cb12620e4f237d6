// The few rows of a run that the README and docs/performance.md show, in plain words.

import { digits, table } from './format.js';

/** @import { Figure, Report } from './host/verdicts.js' */

/** @typedef {`${string}: ${string}`} Place A target's id and the label of one of its rows. */
/** @typedef {[job: string, ours: Place, theirs?: Place]} Case */

/** @type {[job: string, first: Place, warm: Place][]} */
const FIRST_AND_WARM = [
  [
    'Objects by a number',
    'X8: sortBy numbers, 1,000,000 first call',
    'T1: sortBy numbers, 1,000,000',
  ],
  [
    'Objects by 10,000 distinct texts, with a collator',
    'X8: sortBy 10,000 texts, 1,000,000 collated first call',
    'T2: sortBy 10,000 texts, 1,000,000 collated',
  ],
  [
    'The order of an Arrow column of numbers and nulls',
    'X8: argsort Arrow JS numbers, 1,000,000 first call',
    'X9: argsort Arrow JS numbers, 1,000,000',
  ],
  ['A `Float32Array`', 'X8: sort f32 1,000,000 first call', 'X9: sort f32 1,000,003'],
];

/** @type {Case} */
const KEPT_PAGE = [
  'Any 100 of 10 million kept rows, on the GPU (the heap finds only the first 100)',
  'Q1: argsortBy kept columns, 10,000,000 limit 100 any skip',
  'Q4: argsortBy kept columns, 10,000,000 limit 100',
];
/** @type {Case} */
const GPU_SORT = ['Sort a million f32 in a GPU buffer', 'S1: sort f32 1,000,003'];
/** @type {Case} */
const GPU_ARGSORT = ['The order of 262,144 f32 in a GPU buffer', 'S10: argsort f32 262,144'];
/** @type {Case} */
const GPU_DOUBLES = ['Sort a million f64 in a GPU buffer', 'S11: sort f64 1,000,003'];
/** @type {Case} */
const GPU_TOPK = ['Top 32 of 2,048 rows of 8,192, in a GPU buffer', 'K1: topk f32 2048x8192 k=32'];

/** @satisfies {Record<string, Case[]>} */
export const CASES = {
  brief: [KEPT_PAGE, GPU_ARGSORT, GPU_SORT, GPU_DOUBLES, GPU_TOPK],
  warm: [
    ['Objects by three fields, with nulls', 'T1: sortBy three fields, 1,000,000'],
    ['Objects by distinct names', 'T3: sortBy names, 1,000,000'],
    ['The same, with a collator', 'T3: sortBy names, 1,000,000 collated'],
    ['Objects by distinct URLs', 'T4: sortBy URLs, 1,000,000'],
    ['Arrow text, 10,000 distinct', 'T7: argsort Arrow JS 10,000 texts, 1,000,000'],
    ['Arrow text, all distinct', 'T7: argsort Arrow JS names, 1,000,000'],
    ['Quartiles of each of 200 groups', 'G1: quantiles 200 groups, 1,000,000'],
    ['`sort` of f32, without a GPU', 'C1: sort f32 1,000,000'],
    ['`argsort` of f32, without a GPU', 'C2: argsort f32 1,000,000'],
    KEPT_PAGE,
  ],
  resident: [
    GPU_ARGSORT,
    GPU_SORT,
    GPU_DOUBLES,
    ['`argsort` of 2^24 u32', 'S5: argsort u32 2^24'],
    ['Sort 1,024 rows of 1,024, with indices', 'R1: sortWithIndices f32 1024x1024'],
    GPU_TOPK,
    ['The top 100 of 2^24, in no order', 'K5: topk f32 2^24 k=100 unsorted'],
  ],
  hard: [
    ['A million objects, already sorted by name', 'T4: sortBy sorted names, 1,000,000'],
    ['The first 100 of a million objects, by date', 'T5: sortBy Dates, 1,000,000 limit 100'],
    [
      '`keep` a million numbers for just one page, in a first call',
      'X8: keep Arrow JS numbers, 1,000,000 limit 100 first call',
    ],
    ['A hundred u32', 'C5: sort u32 100'],
    ['`argsort` of a million skewed u16', 'C3: argsort u16 1,000,000 log-normal'],
    ['2^24 pairs in GPU buffers', 'S3: sortByKey f32 2^24'],
    ['2^24 u64 with two far outliers, in a GPU buffer', 'S8: sort u64 2^24 two outliers'],
    ['The top 2,048 of 2^24, in no order, in a GPU buffer', 'K5: topk f32 2^24 k=2048 unsorted'],
  ],
};

/** @type {{ [By in Figure['by']]?: string }} */
const NAMES = { 'heap of objects': 'JS heap', 'heap of rows': 'JS heap' };

/** Makes tables from a run, and notes what it lacks. */
export class Headlines {
  /** @type {Set<string>} */
  missing = new Set();

  /** @param {Report} run */
  constructor({ targets }) {
    const entries = targets.flatMap(({ id, rows }) =>
      rows.map((row) => ({ place: `${id}: ${row.label}`, row })),
    );
    this.rows = new Map(entries.map(({ place, row }) => [place, row]));
  }

  /**
   * Our time, and that of the fastest rival.
   * @param {Place} place
   * @param {Place} rivalPlace
   */
  #race(place, rivalPlace = place) {
    const ours = this.rows.get(place)?.ours.value;
    const { against = [], beside = [] } = this.rows.get(rivalPlace) ?? {};
    const [best] = [...against, ...beside]
      .flatMap(({ by, value, isRival }) => (isRival && value !== undefined ? { by, value } : []))
      .sort((a, b) => a.value - b.value);
    if (ours === undefined) this.missing.add(`${place} (our time)`);
    if (!best) this.missing.add(`${rivalPlace} (a rival's time)`);
    if (ours === undefined || !best) return { ours: '', theirs: '', outcome: '' };
    const factor = Math.max(ours / best.value, best.value / ours).toFixed(1);
    const side = ours < best.value ? 'faster' : 'slower';
    return {
      ours: `${digits(ours)} ms`,
      theirs: `${digits(best.value)} ms, ${NAMES[best.by] ?? best.by}`,
      outcome: factor === '1.0' ? 'level' : `${factor}x ${side}`,
    };
  }

  firstAndWarm() {
    const body = FIRST_AND_WARM.map(([job, ...places]) => [
      job,
      ...places.map((place) => this.#race(place)).flatMap(({ ours, theirs }) => [ours, theirs]),
    ]);
    const theirs = 'Best alternative';
    return table(['A million rows', 'First call', theirs, 'Warm call', theirs], body);
  }

  /** @param {Case[]} cases */
  table(cases) {
    const body = cases.map(([job, place, rivalPlace]) => {
      const { ours, theirs, outcome } = this.#race(place, rivalPlace);
      return [job, ours, theirs, outcome];
    });
    return table(['Job', 'wgsort', 'Best alternative', 'wgsort is'], body);
  }
}
