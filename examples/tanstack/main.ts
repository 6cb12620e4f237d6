import {
  constructTable,
  createPaginatedRowModel,
  rowPaginationFeature,
  rowSortingFeature,
  sortFn_alphanumeric,
  sortFn_text,
  tableFeatures,
} from '@tanstack/table-core';
import { storeReactivityBindings } from '@tanstack/table-core/store-reactivity-bindings';
import flightsUrl from '../../node_modules/vega-datasets/data/flights-20k.json?url';
import { createWgsortRowModel } from './sorted-row-model.ts';

const FIELDS = ['date', 'origin', 'destination', 'delay', 'distance'] as const;
type Flight = Record<(typeof FIELDS)[number], string | number>;

const find = (selector: string) => document.querySelector(selector) as HTMLElement;

async function start(): Promise<void> {
  const flights: Flight[] = await (await fetch(flightsUrl)).json();
  const table = constructTable({
    features: tableFeatures({
      coreReactivityFeature: storeReactivityBindings(),
      rowSortingFeature,
      rowPaginationFeature,
      sortedRowModel: createWgsortRowModel(),
      sortFns: { alphanumeric: sortFn_alphanumeric, text: sortFn_text },
      paginatedRowModel: createPaginatedRowModel(),
    }),
    columns: FIELDS.map((accessorKey) => ({ accessorKey })),
    data: flights,
  });

  const headers = table.getAllColumns().map((column) => {
    const header = find('thead tr').appendChild(document.createElement('th'));
    const button = header.appendChild(document.createElement('button'));
    button.textContent = column.id;
    button.onclick = column.getToggleSortingHandler() ?? null;
    return { column, header, button };
  });
  find('#previous').onclick = () => table.previousPage();
  find('#next').onclick = () => table.nextPage();

  function render(): void {
    for (const { column, header, button } of headers) {
      const direction = column.getIsSorted();
      header.ariaSort = direction ? `${direction}ending` : null;
      const isOneOfSeveral = direction && table.atoms.sorting.get().length > 1;
      button.dataset.place = isOneOfSeveral ? `${column.getSortIndex() + 1}` : '';
    }
    const lines = table.getRowModel().rows.map((row) => {
      const line = document.createElement('tr');
      for (const cell of row.getAllCells()) line.insertCell().textContent = `${cell.getValue()}`;
      return line;
    });
    find('tbody').replaceChildren(...lines);
    find('#previous').toggleAttribute('disabled', !table.getCanPreviousPage());
    find('#next').toggleAttribute('disabled', !table.getCanNextPage());
    const { pageIndex } = table.atoms.pagination.get();
    find('[role=status]').textContent = `Page ${pageIndex + 1} of ${table.getPageCount()}`;
  }
  table.store.subscribe(render);
  render();
}

start().catch((error) => {
  find('[role=status]').textContent = `The table did not load: ${error.message}`;
});
