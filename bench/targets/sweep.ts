// The wide sweep (W). Its rows are the cases that a run drew, worst first.

import { type JudgedRow, type JudgedTarget, judgeRows, verdictOn } from '../host/verdicts.js';
import {
  type Case,
  ENTRIES,
  type Entry,
  familyOf,
  LONG,
  labelOf,
  type Outcome,
  type Sweep,
} from '../sweep/case.js';

/** The outcome of the same case, but for `change`. */
type Find = (change: Partial<Case>) => Outcome | undefined;

export interface SweepTarget {
  id: string;
  title: string;
  needs(one: Case): boolean;
  rowsOf(outcome: Outcome, find: Find): JudgedRow[];
  meanLimit?: number;
}

type By = JudgedRow['ours']['by'];

/** No row if a figure is missing, as when a sample lacks one case of a pair. */
function ratio(
  label: string,
  limit: number,
  ...[[by, value], [rival, theirs]]: Figures
): JudgedRow[] {
  if (value === undefined || theirs === undefined) return [];
  const score = value / theirs;
  const [ours, against] = [{ by, value }, [{ by: rival, value: theirs }]];
  return [
    {
      label,
      unit: 'ms',
      ours,
      against,
      beside: [],
      score,
      limit,
      verdict: verdictOn(score, limit),
    },
  ];
}
type Figures = [ours: [By, number | undefined], theirs: [By, number | undefined]];

const labelIn = (entry: Entry, one: Case) =>
  `${labelOf(one)}, ${entry === 'sync' ? 'sync' : 'async'}`;

/** A call may take `slackMs` more than plain JavaScript, where that is beyond `limit`. */
function againstPlain(limit: number, slackMs = 0, entries: readonly Entry[] = ENTRIES) {
  return (one: Outcome) => {
    const plain = one.times?.['plain JS'];
    const allowed = Math.max(limit, 1 + slackMs / (plain ?? 1));
    return entries.flatMap((entry) =>
      ratio(labelIn(entry, one), allowed, [entry, one.times?.[entry]], ['plain JS', plain]),
    );
  };
}

/** Its figures are factors of growth, and not times. */
function growth(one: Outcome, smaller: Outcome | undefined, what: string): JudgedRow[] {
  const factor = (by: Entry | 'plain JS') => {
    const [large, small] = [one.times?.[by], smaller?.times?.[by]];
    return large && small && large / small;
  };
  const rows = ENTRIES.flatMap((entry) => {
    const label = `${labelIn(entry, one)}, growth with ${what}`;
    return ratio(label, 1.5, [entry, factor(entry)], ['plain JS', factor('plain JS')]);
  });
  const megabytes = (of?: Outcome) => of?.wasmBytes && of.wasmBytes / 1e6;
  const label = `${labelOf(one)}, WASM memory`;
  const memory = ratio(label, 12, ['sync', megabytes(one)], ['sync', megabytes(smaller)]);
  return [
    ...rows.map((row) => ({ ...row, unit: 'times' })),
    ...memory.map((row) => ({ ...row, unit: 'MB' })),
  ];
}

export const SWEEP_TARGETS: SweepTarget[] = [
  {
    id: 'W1',
    title: 'From 100,000 rows, against plain JS',
    needs: ({ rows, only }) => rows >= LONG && !only,
    rowsOf: againstPlain(1.5, 0.01),
    meanLimit: 0.3,
  },
  {
    id: 'W2',
    title: '1,000 rows, against plain JS',
    needs: ({ rows }) => rows === 1000,
    rowsOf: againstPlain(2),
    meanLimit: 0.8,
  },
  {
    id: 'W3',
    title: '20 rows through wgsort/sync, against plain JS and lodash',
    needs: ({ rows }) => rows === 20,
    rowsOf: (one) => [
      ...againstPlain(4, 0.002, ['sync'])(one),
      ...ratio(
        `${labelOf(one)}, lodash`,
        1,
        ['sync', one.times?.sync],
        ['lodash', one.times?.lodash],
      ),
    ],
  },
  {
    id: 'W4',
    title: 'Input in order or in reverse, against plain JS',
    needs: ({ rows, ordered, only }) => rows >= 1000 && ordered === true && !only,
    rowsOf: againstPlain(1.5),
  },
  {
    id: 'W5',
    title: 'Growth with ten times the rows or the chunks, against that of plain JS',
    needs: ({ rows, only }) => rows >= LONG && only !== 'tasks',
    rowsOf: (one, find) => [
      ...growth(one, find({ rows: one.rows / 10 }), 'rows'),
      ...(one.fewerChunks ? growth(one, find({ input: one.fewerChunks }), 'chunks') : []),
    ],
  },
  {
    id: 'W6',
    title: 'Int64 of a small range, against our time on Int16',
    needs: (one) => one.rows >= LONG && !one.only && familyOf(one).endsWith('Int16'),
    rowsOf(one, find) {
      const narrow = one.asInt16 ? find({ input: one.asInt16 })?.times : undefined;
      return ENTRIES.flatMap((entry) =>
        ratio(labelIn(entry, one), 1.3, [entry, one.times?.[entry]], [entry, narrow?.[entry]]),
      );
    },
  },
  {
    id: 'W7',
    title: 'The longest task, with 1, 10 and 50 calls in flight',
    needs: ({ rows, only }) => rows >= LONG && only !== 'memory',
    rowsOf: (one) =>
      ratio(labelOf(one), 50, ['cpu', one.longestTask], ['cpu', 1]).map((row) => ({
        ...row,
        against: [],
      })),
  },
];

function failedRow(one: Outcome): JudgedRow {
  const ours = { by: 'cpu', state: 'failed' } as const;
  return { label: labelOf(one), unit: 'ms', ours, against: [], beside: [], verdict: 'failed' };
}

/** Each target is judged on all of its rows, and keeps the `top` that are furthest past a limit. */
export function judgeSweep(targets: SweepTarget[], sweep: Sweep, top = 20): JudgedTarget[] {
  const keyOf = (one: Case) => `${labelOf(one)} ${one.only}`;
  const outcomes = new Map(sweep.outcomes.map((one) => [keyOf(one), one]));
  const excess = ({ score = Number.MAX_VALUE, limit = 1 }: JudgedRow) => score / limit;
  return targets.flatMap(({ id, title, needs, rowsOf, meanLimit }) => {
    const rows = sweep.outcomes
      .filter(needs)
      .flatMap((one) =>
        one.error
          ? failedRow(one)
          : rowsOf(one, (change) => outcomes.get(keyOf({ ...one, ...change }))),
      )
      .sort((a, b) => excess(b) - excess(a));
    if (rows.length === 0) return [];
    const misses = rows.filter(({ verdict }) => verdict !== 'met').length;
    const counted = `${title} (${misses} of ${rows.length} rows miss)`;
    return { ...judgeRows({ id, title: counted, meanLimit }, rows), rows: rows.slice(0, top) };
  });
}
