import type { Sorter } from 'wgsort';
import type { Backend } from '../../shared/controls.ts';
import type { SortKey } from './data/builtin-sort.ts';
import { type KeptTable, sortColumns } from './kept-table.ts';

/** What the visitor is looking at. */
export interface Query {
  sorter: Sorter;
  table: KeptTable;
  by: SortKey[];
  /** What is given to every call. `rows` are those that pass the filter, in file order. */
  options: { rows: Uint32Array | undefined; backend: Backend; signal: AbortSignal };
}

export const countRows = ({ table, options }: Query) => options.rows?.length ?? table.rowCount;

/** The row numbers at some places of the order, found without sorting the rest. */
export async function pageOf(query: Query, skip: number, limit: number): Promise<Uint32Array> {
  const { sorter, table, by, options } = query;
  if (by.length > 0) return sorter.argsortBy(sortColumns(table, by), { ...options, skip, limit });
  const length = Math.min(limit, countRows(query) - skip);
  return Uint32Array.from({ length }, (_, i) => options.rows?.[skip + i] ?? skip + i);
}

/** A click on a column that already sorts turns it around. Numbers start with the largest. */
export function afterClick(table: KeptTable, by: SortKey[], column: number, add: boolean) {
  const present = by.find((key) => key.column === column);
  const descending = present ? !present.descending : table.columns[column].kind === 'number';
  const key = { column, descending };
  if (!add) return [key];
  return present ? by.map((other) => (other === present ? key : other)) : [...by, key];
}

/** An order for a table that needs one: by its first column of numbers, if it has any. */
export function firstOrder(table: KeptTable): SortKey[] {
  const column = table.columns.findIndex(({ kind }) => kind === 'number');
  return afterClick(table, [], Math.max(column, 0), false);
}

export function describeOrder({ columns }: KeptTable, by: SortKey[]): string {
  const parts = by.map((key) => `${columns[key.column].name} ${key.descending ? '↓' : '↑'}`);
  return by.length === 0 ? 'In file order' : `By ${parts.join(', then ')}`;
}
