// What a target is, and the ways to write its rows.

import { type Contender, type Data, describe, type Measure, type Work } from '../measure.js';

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

export const MILLION = 1_000_003;
export const LARGE = 2 ** 24;
export const KEYS_AND_PAIRS = ['sort', 'sortByKey'] as const;
export const SMALL_SIZES = [513, 4097, 65_537];

export const by = (contender: Contender, work: Work): Measure => ({ ...work, by: contender });

export function flat(op: Work['op'], dtype: Work['dtype'], length: number): Work {
  return { op, dtype, shape: [length] };
}

export function table(op: Work['op'], data: Data, length: number, rest?: Partial<Work>): Work {
  return { ...flat(op, 'f64', length), data, ...rest };
}

export function matrix(rows: number, columns: number, rest?: Partial<Work>): Work {
  const shape: Work['shape'] = [rows, columns];
  return { op: 'sortWithIndices', dtype: 'f32', shape, pattern: 'normal', ...rest };
}

export const topk = (rows: number, columns: number, k: number) =>
  matrix(rows, columns, { op: 'topk', k });

export const SELECTIONS = [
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

export function row(ours: Measure, against: Measure[], limit?: number, rest?: Partial<Row>): Row {
  return { label: describe(ours), ours, against, limit, ...rest };
}

/** Several contenders on the same work: the first is ours. */
export function race(
  work: Work,
  [ours, ...others]: [Contender, ...Contender[]],
  limit?: number,
): Row {
  const against = others.map((other) => by(other, work));
  return row(by(ours, work), against, limit);
}

export function besides(base: Row, ...contenders: Contender[]): Row {
  return { ...base, beside: contenders.map((contender) => by(contender, base.ours)) };
}

/** Our job on `work`, against our job on that work with `change` made. */
export function againstOurs(work: Work, change: Partial<Work>, limit?: number): Row {
  return row(by('wgsort', work), [by('wgsort', { ...work, ...change })], limit);
}

export function measuresOf({ ours, against, beside = [] }: Row): Measure[] {
  return [ours, ...against, ...beside];
}
