import type { Guesses } from './choices.ts';

/** A text for each row, laid out as an Arrow dictionary, so that a worker can hand it over whole. */
export interface Texts {
  bytes: Uint8Array;
  offsets: Int32Array;
  codes: Uint8Array | Uint32Array;
}

export type Numbers = Int16Array | Float64Array | BigInt64Array | (number | bigint)[];

/** A row has a number, or a word, or neither. `validity` is 0 in the rows that lack that part. */
export interface Column {
  name: string;
  /** Dates are milliseconds since 1970, and times of day since midnight. */
  kind: 'number' | 'date' | 'time' | 'text';
  numbers?: { keys: Numbers; validity?: Uint8Array; decimals?: number };
  words?: { texts: Texts; validity?: Uint8Array };
  /** The cells as a file has them. */
  spellings?: Texts;
  /** Whether it has few enough values to group by. */
  isCategory: boolean;
  /** The length of its longest cell. */
  width: number;
}

export interface Table {
  columns: Column[];
  rowCount: number;
  notes: string[];
  /** Only a CSV file leaves any to make. */
  guesses?: Guesses;
}

export type ReportProgress = (share: number) => void;

/** The page lays out every column of the rows in sight, and more would stall it. */
export const MOST_COLUMNS = 200;

export const noteOnWidth = (count: number) =>
  count > MOST_COLUMNS ? [`Only the first ${MOST_COLUMNS} of ${count} columns are read.`] : [];

export const MOST_CATEGORIES = 1000;

export const makesCategory = (valueCount: number, rowCount: number) =>
  valueCount <= MOST_CATEGORIES && valueCount < rowCount;

const [byValue, byDigits] = [true, false].map(
  (numeric) => new Intl.Collator('en', { numeric, sensitivity: 'accent' }),
);

/** Ignores case, and puts “item 9” before “item 10”. “A01” and “A1” are still two values. */
export const collator = {
  compare: (a: string, b: string) => byValue.compare(a, b) || byDigits.compare(a, b),
};

/** Whole numbers that a float would round, in the most compact array that holds them all. */
export function exactNumbers(values: (number | bigint)[]): Numbers {
  const fits = (value: number | bigint) =>
    typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
  return values.every(fits) ? BigInt64Array.from(values, BigInt) : values;
}

export function packTexts(entries: string[], codes: Texts['codes']): Texts {
  const encoder = new TextEncoder();
  // A UTF-16 unit takes at most three bytes.
  const room = new Uint8Array(3 * entries.reduce((sum, entry) => sum + entry.length, 0));
  const offsets = new Int32Array(entries.length + 1);
  for (const [i, entry] of entries.entries()) {
    offsets[i + 1] = offsets[i] + encoder.encodeInto(entry, room.subarray(offsets[i])).written;
  }
  return { bytes: room.slice(0, offsets[entries.length]), offsets, codes };
}

const decoder = new TextDecoder();

export const entryOf = ({ bytes, offsets }: Texts, code: number) =>
  decoder.decode(bytes.subarray(offsets[code], offsets[code + 1]));

export const entriesOf = (texts: Texts) =>
  Array.from({ length: texts.offsets.length - 1 }, (_, code) => entryOf(texts, code));

/** Spells a date or a time of day in UTC. `width` decides whether minutes and seconds show. */
function formatMoment(ms: number, { kind, width }: Column): string {
  const iso = new Date(Math.floor(ms)).toJSON()?.replace('T', ' ');
  // Some databases mark an open end with a date beyond any calendar.
  if (!iso) return ms > 0 ? 'infinity' : '-infinity';
  const start = kind === 'time' ? iso.indexOf(' ') + 1 : 0;
  return iso.slice(start, start + width);
}

export function cellText(column: Column, row: number): string {
  const { kind, numbers, words, spellings } = column;
  const texts = spellings ?? words?.texts;
  if (texts) return entryOf(texts, texts.codes[row]);
  if (!numbers || numbers.validity?.[row] === 0) return '';
  const value = numbers.keys[row];
  if (kind !== 'number') return formatMoment(Number(value), column);
  return numbers.decimals ? Number(value).toFixed(numbers.decimals) : `${value}`;
}
