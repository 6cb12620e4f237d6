import { Dictionary, makeData, makeVector, Uint8, Uint32, Utf8 } from 'apache-arrow';
import type { KeptColumn, Sorter } from 'wgsort';
import type { SortKey } from './data/builtin-sort.ts';
import { type Column, collator, type Table, type Texts } from './data/table.ts';

export interface ColumnWithKeys extends Column {
  /** Its numbers and then its words, as far as it has them. A later one breaks ties. */
  kept: KeptColumn[];
}

export interface KeptTable extends Table {
  columns: ColumnWithKeys[];
}

const LONGEST_TURN_MS = 30;

export function toArrow({ bytes, offsets, codes }: Texts) {
  const entries = makeData({ type: new Utf8(), data: bytes, valueOffsets: offsets });
  const type = new Dictionary(new Utf8(), codes instanceof Uint8Array ? new Uint8() : new Uint32());
  return makeVector(makeData({ type, data: codes, dictionary: makeVector(entries) }));
}

export function release({ columns }: KeptTable): void {
  for (const kept of columns.flatMap((column) => column.kept)) kept.destroy();
}

/** Has wgsort read and rank every column once, so that no click has to. */
export async function keepTable(
  sorter: Sorter,
  table: Table,
  signal: AbortSignal,
  report: (share: number, column: string) => void,
): Promise<KeptTable> {
  const columns = table.columns.map((column): ColumnWithKeys => ({ ...column, kept: [] }));
  let lastTurn = performance.now();
  try {
    for (const [i, { name, numbers, words, kept }] of columns.entries()) {
      report(i / columns.length, name);
      // A short call does not yield, and a wide table makes hundreds of them.
      if (performance.now() - lastTurn > LONGEST_TURN_MS) {
        await new Promise((resolve) => setTimeout(resolve));
        lastTurn = performance.now();
      }
      if (numbers)
        kept.push(await sorter.keep(numbers.keys, { validity: numbers.validity, signal }));
      if (words) {
        const { texts, validity } = words;
        kept.push(await sorter.keep(toArrow(texts), { validity, collator, signal }));
      }
    }
    signal.throwIfAborted();
    return { ...table, columns };
  } catch (error) {
    release({ ...table, columns });
    throw error;
  }
}

/** Rows with a word have a null among the numbers, so they follow those in either direction. */
export const sortColumns = ({ columns }: KeptTable, by: SortKey[]) =>
  by.flatMap(({ column, descending }) =>
    columns[column].kept.map((keys) => ({ keys, descending })),
  );
