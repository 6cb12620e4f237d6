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

/** What a file can leave open: is 1.234 about one, and is 01/02 in February? */
export interface Conventions {
  decimalComma: boolean;
  dayFirst: boolean;
}

export interface Note {
  text: string;
  /** The other way to read the file. */
  offer?: { label: string; conventions: Partial<Conventions> };
}

export interface Table {
  columns: Column[];
  rowCount: number;
  notes: Note[];
}

export type ReportProgress = (share: number) => void;

/** Ignores case, and puts “item 9” before “item 10”. */
export const collator = new Intl.Collator('en', { numeric: true, sensitivity: 'accent' });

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

const formatDate = (ms: number) => new Date(ms).toISOString().slice(0, 16).replace('T', ' ');

export function cellText({ kind, numbers, words, spellings }: Column, row: number): string {
  const texts = spellings ?? words?.texts;
  if (texts) return entryOf(texts, texts.codes[row]);
  if (!numbers || numbers.validity?.[row] === 0) return '';
  const value = Number(numbers.keys[row]);
  return kind === 'date' ? formatDate(value) : value.toFixed(numbers.decimals);
}
