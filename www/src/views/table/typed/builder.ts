import { UnreadableFile } from '../data/choices.ts';
import {
  type Column,
  exactNumbers,
  MOST_CATEGORIES,
  makesCategory,
  packTexts,
} from '../data/table.ts';

/** What a file's schema says of a column. */
export interface Field {
  name: string;
  kind: Column['kind'];
  /** For times of day: how many of the file's units make a millisecond. */
  perMs?: number;
  /** For decimals: the digits after the point. */
  scale?: number;
  isFloat32?: boolean;
  hasZone?: boolean;
}

/** A compressed file can unpack to far more than a tab has room for. */
const MOST_CELLS = 60_000_000;
const MOST_PADDED_DECIMALS = 6;

export function checkSize(rowCount: number, columnCount: number): void {
  if (rowCount * columnCount === 0) throw new UnreadableFile('It has no rows.');
  if (rowCount * columnCount <= MOST_CELLS) return;
  const [cells, most] = [rowCount * columnCount, MOST_CELLS].map((n) => Math.ceil(n / 1e6));
  throw new UnreadableFile(
    `It has ${cells} million cells, and this page reads up to ${most} million.`,
  );
}

const hex = (bytes: Uint8Array) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

/** Bytes, lists and records are ordered by their spelling. */
function spell(cell: unknown): string {
  if (typeof cell !== 'object') return `${cell}`;
  if (cell instanceof Uint8Array) return hex(cell);
  return JSON.stringify(cell, (_, part) => {
    if (typeof part === 'bigint')
      return Number.isSafeInteger(Number(part)) ? Number(part) : `${part}`;
    return ArrayBuffer.isView(part) ? [...(part as Float64Array)] : part;
  });
}

/** 0.1 and not 0.10000000149, so that the filter finds what the grid shows. */
function shortest(float32: number): number {
  const spelled = (digits: number) => Number(float32.toPrecision(digits));
  return spelled([6, 7, 8].find((digits) => Math.fround(spelled(digits)) === float32) ?? 9);
}

/** How many characters show every moment in full, down to milliseconds. */
function widthOfMoments(kind: Column['kind'], keys: Float64Array): number {
  const steps = [86_400_000, 60_000, 1000];
  const step = steps.findIndex((ms) => keys.every((key) => key % ms === 0));
  return (kind === 'date' ? [10, 16, 19, 23] : [5, 5, 8, 12]).at(step) ?? 0;
}

export interface Builder {
  /** Chunks may come in any order. */
  add(rowStart: number, cells: ArrayLike<unknown>): void;
  finish(): Column;
}

function textBuilder({ name }: Field, rowCount: number): Builder {
  const seen = new Map([['', 0]]);
  const codes = new Uint32Array(rowCount);
  return {
    add(rowStart, cells) {
      for (let i = 0; i < cells.length; i++) {
        const text = spell(cells[i] ?? '');
        codes[rowStart + i] = seen.get(text) ?? seen.set(text, seen.size).size - 1;
      }
    },
    finish() {
      const entries = [...seen.keys()];
      const texts = packTexts(entries, entries.length <= 256 ? new Uint8Array(codes) : codes);
      const validity = codes.includes(0) ? new Uint8Array(codes.map(Math.sign)) : undefined;
      const width = entries.reduce((most, entry) => Math.max(most, entry.length), 0);
      const isCategory = makesCategory(entries.length - Number(!validity), rowCount);
      return { name, kind: 'text', words: { texts, validity }, width, isCategory };
    },
  };
}

function numberBuilder(
  { name, kind, perMs = 1, scale = 0, isFloat32 }: Field,
  rowCount: number,
): Builder {
  const [keys, validity] = [new Float64Array(rowCount), new Uint8Array(rowCount)];
  const distinct = new Set<number | bigint>();
  let exact: (number | bigint)[] | undefined;
  return {
    add(rowStart, cells) {
      for (let i = 0; i < cells.length; i++) {
        const cell = cells[i];
        const key = Number(cell ?? Number.NaN) / perMs;
        // As in a CSV file, NaN counts as a missing value.
        if (Number.isNaN(key)) continue;
        keys[rowStart + i] = isFloat32 ? shortest(key) : key;
        validity[rowStart + i] = 1;
        const isLong = typeof cell === 'bigint' && kind === 'number' && !Number.isSafeInteger(key);
        if (isLong) {
          exact ??= new Array(rowCount);
          exact[rowStart + i] = cell;
        }
        if (distinct.size <= MOST_CATEGORIES) distinct.add(isLong ? cell : key);
      }
    },
    finish() {
      const decimals = scale <= MOST_PADDED_DECIMALS ? Math.max(scale, 0) : 0;
      const isShort = keys.every((key) => key === (key << 16) >> 16);
      const narrow = isShort ? new Int16Array(keys) : keys;
      const numbers = {
        keys: exact ? exactNumbers(Array.from(exact, (long, row) => long ?? keys[row])) : narrow,
        validity: validity.includes(0) ? validity : undefined,
        decimals,
      };
      // The first values stand for the rest, with a character to spare. A row can be read whole.
      const lengths = [...distinct].map(
        (key) => (decimals ? Number(key).toFixed(decimals) : `${key}`).length,
      );
      const width = kind === 'number' ? Math.max(0, ...lengths) + 1 : widthOfMoments(kind, keys);
      return { name, kind, numbers, width, isCategory: makesCategory(distinct.size, rowCount) };
    },
  };
}

/** Where a column does not show just what the file holds. */
export function notesOn({ name, scale, hasZone }: Field, { numbers }: Column): string[] {
  if (hasZone) return [`“${name}” has a time zone, and is shown and filtered in UTC.`];
  const most = Number.MAX_SAFE_INTEGER / 10 ** (numbers?.decimals ?? 0);
  const isRounded =
    scale !== undefined && numbers?.keys.some((key) => Math.abs(Number(key)) > most);
  return isRounded ? [`“${name}” has decimals of more than 15 digits, which are rounded.`] : [];
}

export const builderOf = (field: Field, rowCount: number) =>
  (field.kind === 'text' ? textBuilder : numberBuilder)(field, rowCount);
