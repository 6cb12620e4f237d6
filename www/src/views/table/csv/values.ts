import type { Column, Conventions } from '../data/table.ts';
import { parseDate, parseTime } from './dates.ts';
import { isMissing, parseNumber } from './numbers.ts';

export type Value = number | bigint | undefined;

interface Reader {
  kind: Column['kind'];
  parse(cell: string, follows: boolean): Value;
  /** What `parse` is told to follow or not. */
  convention?: keyof Conventions;
}

/** What a column's distinct cells mean with its convention, and without. */
export interface Readings extends Reader {
  following: Value[];
  breaking: Value[];
  /** Set when some cells read one way only, and none the other way only. */
  proven: boolean | undefined;
  /** The first cell that means two things, or -1. */
  doubtful: number;
}

const READERS: Reader[] = [
  { kind: 'number', parse: parseNumber, convention: 'decimalComma' },
  { kind: 'date', parse: parseDate, convention: 'dayFirst' },
  { kind: 'time', parse: parseTime },
];
const SAMPLED_CELLS = 500;

/** Cells from all over a column, without those that stand for no value. */
export function sampleOf(texts: string[]): string[] {
  const step = Math.ceil(texts.length / SAMPLED_CELLS);
  return texts.filter((text, i) => i % step === 0 && !isMissing(text));
}

/** Reads the cells as numbers, dates or times, if at least half of them are one of those. */
export function readValues(texts: string[]): Readings | undefined {
  const sample = sampleOf(texts);
  const reader = READERS.find(({ parse }) => {
    const read = sample.filter((text) => (parse(text, true) ?? parse(text, false)) !== undefined);
    return read.length > 0 && read.length >= sample.length / 2;
  });
  if (!reader) return undefined;

  const [following, breaking] = [true, false].map((follows) =>
    texts.map((text) => reader.parse(text, follows)),
  );
  const hasOwnCells = (values: Value[], others: Value[]) =>
    values.some((value, i) => value !== undefined && others[i] === undefined);
  const [mustFollow, mustBreak] = [
    hasOwnCells(following, breaking),
    hasOwnCells(breaking, following),
  ];
  const doubtful = following.findIndex(
    (value, i) => value !== undefined && breaking[i] !== undefined && value !== breaking[i],
  );
  const proven = mustFollow === mustBreak ? undefined : mustFollow;
  return { ...reader, following, breaking, proven, doubtful };
}

/** A cell that cannot be read the chosen way is read the other. */
export const valuesOf = ({ following, breaking }: Readings, follows: boolean) =>
  following.map((value, i) => (follows ? (value ?? breaking[i]) : (breaking[i] ?? value)));
