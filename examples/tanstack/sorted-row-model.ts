import {
  createSortedRowModel,
  type Row,
  skipFirstRun,
  sortFn_alphanumeric,
  sortFn_alphanumericCaseSensitive,
  sortFn_basic,
  sortFn_datetime,
  sortFn_text,
  sortFn_textCaseSensitive,
  type Table,
  type TableFeatures,
  tableMemo,
} from '@tanstack/table-core';
import { argsortBy } from 'wgsort/sync';

// biome-ignore lint/suspicious/noExplicitAny: TanStack types the factories of row models so.
type AnyData = any;
type AnyTable = Table<TableFeatures, AnyData>;
type Rows = Row<TableFeatures, AnyData>[];

const BUILT_IN = [
  sortFn_alphanumeric,
  sortFn_alphanumericCaseSensitive,
  sortFn_basic,
  sortFn_datetime,
  sortFn_text,
  sortFn_textCaseSensitive,
];
const KINDS = ['number', 'bigint', 'boolean', 'string'];

/** The column for wgsort that orders `rows` just as TanStack would, if there is one. */
function columnFor(table: AnyTable, rows: Rows, id: string, desc: boolean) {
  const column = table.getColumn(id);
  const chosen = column?.getSortFn();
  const sortFn = BUILT_IN.find((builtIn) => builtIn === chosen);
  if (!column || !sortFn) return undefined;
  const { sortUndefined, invertSorting } = column.columnDef;

  const keys = new Array(rows.length);
  let kind: string | undefined;
  for (const [i, row] of rows.entries()) {
    const value = row.getValue(id);
    if (value === undefined && sortUndefined) continue;
    keys[i] = sortFn.resolveDataValue ? sortFn.resolveDataValue(value) : value;
    kind ??= typeof keys[i];
    // TanStack compares nulls, NaNs and mixed kinds with `>`, which gives no one order.
    if (typeof keys[i] !== kind || !KINDS.includes(kind) || Number.isNaN(keys[i])) return undefined;
  }

  const descending = Boolean(desc) !== Boolean(invertSorting);
  const isFirst = sortUndefined === 'first' || sortUndefined === (descending ? 1 : -1);
  const collator = { compare: sortFn.sort as (a: string, b: string) => number };
  return { keys, descending, collator, nulls: isFirst ? 'first' : 'last' } as const;
}

/** Undefined where there is nothing to sort, or where only TanStack's own model can do it. */
function sortedRows(table: AnyTable, rows: Rows): Rows | undefined {
  // TanStack breaks ties by `index`, and wgsort by position.
  const isPlain = rows.every(
    (row, i) => row.subRows.length === 0 && (i === 0 || rows[i - 1].index < row.index),
  );
  const sorting = table.atoms.sorting.get().filter(({ id }) => table.getColumn(id)?.getCanSort());
  if (!isPlain || rows.length === 0 || sorting.length === 0) return undefined;
  const columns = sorting.map(({ id, desc }) => columnFor(table, rows, id, desc));
  if (!columns.every((column) => column !== undefined)) return undefined;
  return Array.from(argsortBy(columns), (i) => rows[i]);
}

/**
 * Takes the place of TanStack's `createSortedRowModel()`, and gives the same rows. It hands that
 * model sub-rows, a `sortFn` of your own, and nulls or NaNs among numbers or dates. So for speed,
 * let a missing value be `undefined`.
 */
export function createWgsortRowModel() {
  return (table: AnyTable) => {
    const ownModel = createSortedRowModel<TableFeatures, AnyData>()(table);
    return tableMemo({
      table,
      feature: 'rowSortingFeature',
      fnName: 'table.getSortedRowModel',
      memoDeps: () => [table.atoms.sorting.get(), table.getPreSortedRowModel()],
      fn() {
        const unsorted = table.getPreSortedRowModel();
        const rows = sortedRows(table, unsorted.rows);
        return rows ? { rows, flatRows: rows, rowsById: unsorted.rowsById } : ownModel();
      },
      // Only a table with pages has this method.
      onAfterUpdate: skipFirstRun(() => table.autoResetPageIndex?.()),
    });
  };
}
