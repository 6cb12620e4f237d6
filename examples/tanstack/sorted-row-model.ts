import {
  type Row,
  type RowModel,
  skipFirstRun,
  type Table,
  type TableFeatures,
  tableMemo,
} from '@tanstack/table-core';
import { table_autoResetPageIndex } from '@tanstack/table-core/static-functions';
import { sortBy } from 'wgsort/sync';

// biome-ignore lint/suspicious/noExplicitAny: TanStack types the factories of row models so.
type AnyData = any;

/**
 * Takes the place of TanStack's `createSortedRowModel()`, for flat rows. They are ordered by their
 * columns' values, with missing ones last, so a column's `sortFn` and `sortUndefined` go unused.
 */
export function createWgsortRowModel(collator?: Intl.Collator) {
  return (table: Table<TableFeatures, AnyData>): (() => RowModel<TableFeatures, AnyData>) =>
    tableMemo({
      table,
      feature: 'rowSortingFeature',
      fnName: 'table.getSortedRowModel',
      memoDeps: () => [table.atoms.sorting.get(), table.getPreSortedRowModel()],
      fn() {
        const unsorted = table.getPreSortedRowModel();
        const keys = table.atoms.sorting
          .get()
          .filter(({ id }) => table.getColumn(id)?.getCanSort())
          .map(({ id, desc }) => ({
            key: (row: Row<TableFeatures, AnyData>) => row.getValue<string | number | Date>(id),
            descending: desc,
            collator,
          }));
        if (keys.length === 0) return unsorted;
        const rows = sortBy(unsorted.rows, keys);
        return { rows, flatRows: rows, rowsById: unsorted.rowsById };
      },
      onAfterUpdate: skipFirstRun(() => table_autoResetPageIndex(table)),
    });
}
