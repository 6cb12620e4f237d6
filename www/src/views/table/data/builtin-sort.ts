import { type Column, collator, entriesOf, type Table } from './table.ts';

export interface SortKey {
  /** Its position in the table. */
  column: number;
  descending: boolean;
}

export interface BuiltinResult {
  ms: number;
  isSameOrder: boolean;
}

type Comparator = (a: number, b: number) => number;

function withNullsLast(compare: Comparator, validity: Uint8Array | undefined): Comparator {
  if (!validity) return compare;
  return (a, b) => (validity[a] && validity[b] ? compare(a, b) : validity[b] - validity[a]);
}

function comparatorsOf({ numbers, words }: Column, sign: number): Comparator[] {
  const comparators: Comparator[] = [];
  if (numbers) {
    const { keys, validity } = numbers;
    const compare: Comparator = (a, b) =>
      keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0;
    comparators.push(withNullsLast(compare, validity));
  }
  if (words) {
    const [{ codes }, entries] = [words.texts, entriesOf(words.texts)];
    const compare: Comparator = (a, b) =>
      codes[a] === codes[b] ? 0 : sign * collator.compare(entries[codes[a]], entries[codes[b]]);
    comparators.push(withNullsLast(compare, words.validity));
  }
  return comparators;
}

/** Sorts the rows of `order` afresh, as a page would without wgsort, and times only that sort. */
export function timeBuiltinSort(table: Table, by: SortKey[], order: Uint32Array): BuiltinResult {
  const compare = by
    .flatMap(({ column, descending }) => comparatorsOf(table.columns[column], descending ? -1 : 1))
    .reduce((first, next) => (a, b) => first(a, b) || next(a, b));
  const rows = Array.from(order.toSorted());
  const start = performance.now();
  rows.sort(compare);
  const ms = performance.now() - start;
  return { ms, isSameOrder: rows.every((row, place) => row === order[place]) };
}
