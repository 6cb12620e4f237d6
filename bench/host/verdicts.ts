// Turns results into each target's ratios and verdict.

import { isRival, keyOf, type Measure, type Result } from '../measure.js';
import type { Sweep } from '../sweep/case.js';
import type { Row, Target } from '../targets/rows.js';

/** `open`: a peer gave no figure. `shown`: there is no limit to meet. From worst to best. */
const VERDICTS = ['failed', 'missed', 'open', 'met', 'shown'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Figure {
  by: Measure['by'] | 'plain JS' | 'lodash';
  value?: number;
  launched?: number;
  isRival?: boolean;
  /** Stands in for a value that there is not. */
  state?: 'failed' | 'absent';
}

export interface JudgedRow {
  label: string;
  unit: string;
  ours: Figure;
  against: Figure[];
  beside: Figure[];
  /** To the fastest of `against`; with none of those, our own figure. */
  score?: number;
  limit?: number;
  verdict: Verdict;
}

export interface JudgedTarget {
  id: string;
  title: string;
  rows: JudgedRow[];
  mean?: { score?: number; limit: number; verdict: Verdict };
  verdict: Verdict;
}

export interface Report {
  date: string;
  command: string;
  smoke: boolean;
  browser: string;
  adapter: { name: string; vendor: string; software: boolean };
  card?: { name: string; driver: string; maxMHz: number };
  processor: string;
  /** Each stage's duration. */
  seconds: Record<string, number>;
  results: Record<string, Result>;
  targets: JudgedTarget[];
  sweep?: Sweep;
}

export function verdictOn(score?: number, limit?: number): Verdict {
  if (score === undefined) return 'open';
  if (limit === undefined) return 'shown';
  return score <= limit ? 'met' : 'missed';
}

function judgeRow(row: Row, results: Report['results']): JudgedRow {
  const figureOf = (measure: Measure): Figure => {
    const { value, also, launched, error } = results[keyOf(measure)] ?? {};
    const figure = row.figure ? also?.[row.figure] : value;
    if (figure !== undefined)
      return { by: measure.by, value: figure, launched, isRival: isRival(measure) };
    return { by: measure.by, state: error ? 'failed' : 'absent' };
  };
  const { label, limit, unit = 'ms' } = row;
  const ours = figureOf(row.ours);
  const against = row.against.map(figureOf);
  const values = against.flatMap(({ value }) => value ?? []);
  let score = against.length === 0 ? ours.value : undefined;
  if (ours.value !== undefined && values.length > 0) score = ours.value / Math.min(...values);
  const verdict = ours.state === 'failed' ? 'failed' : verdictOn(score, limit);
  const beside = (row.beside ?? []).map(figureOf);
  return { label, unit, ours, against, beside, score, limit, verdict };
}

export function judge(target: Target, results: Report['results']): JudgedTarget {
  const rows = target.rows.map((row) => judgeRow(row, results));
  return judgeRows(target, rows);
}

export function judgeRows(target: Omit<Target, 'rows'>, rows: JudgedRow[]): JudgedTarget {
  const { id, title, meanLimit } = target;
  const logs = rows.flatMap(({ score }) => (score === undefined ? [] : Math.log(score)));
  const score =
    logs.length === rows.length
      ? Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length)
      : undefined;
  const mean =
    meanLimit === undefined
      ? undefined
      : { score, limit: meanLimit, verdict: verdictOn(score, meanLimit) };
  const given = [...rows, mean].map((judged) => judged?.verdict);
  const verdict = VERDICTS.find((candidate) => given.includes(candidate)) ?? 'open';
  return { id, title, rows, mean, verdict };
}
