// AG Grid's own way to keep changing rows in order: a transaction, with `deltaSort`.

import {
  ClientSideRowModelApiModule,
  ClientSideRowModelModule,
  createGrid,
} from 'ag-grid-community';
import { orderCheck } from '../checks.js';
import type { Attempt } from '../wall-time.js';
import { compareQuotes, makeQuotes, priceOf, type Quote, tickRows } from './quotes.js';

/** Untimed, since a slow call is timed only once, and a grid's first transaction costs more. */
const WARM_TICKS = 2;

export async function transactions(length: number, count: number): Promise<Attempt> {
  const { quotes } = makeQuotes(length);
  const rowsOf = tickRows(length, count);
  // Room for a few rows, so that drawing costs next to nothing.
  const box = document.body.appendChild(document.createElement('div'));
  box.style.height = '150px';
  const grid = createGrid<Quote>(
    box,
    {
      columnDefs: [
        { field: 'venue', sort: 'asc', sortIndex: 0 },
        { field: 'price', sort: 'desc', sortIndex: 1 },
      ],
      defaultColDef: { cellDataType: false },
      rowData: quotes,
      getRowId: ({ data }) => `${data.id}`,
      deltaSort: true,
      animateRows: false,
      suppressChangeDetection: true,
    },
    { modules: [ClientSideRowModelModule, ClientSideRowModelApiModule] },
  );
  await new Promise((resolve) => grid.setGridOption('onFirstDataRendered', resolve));

  let ticks = 0;
  function run(): void {
    const update = Array.from(rowsOf(ticks++), (row) => quotes[row] as Quote);
    for (const quote of update) quote.price = priceOf(quote.id, ticks);
    grid.applyTransaction({ update });
  }
  while (ticks < WARM_TICKS) run();
  return {
    run,
    isRight() {
      const order: number[] = [];
      grid.forEachNodeAfterFilterAndSort(({ data }) => order.push(data?.id ?? length));
      return orderCheck(length, length, compareQuotes(quotes))(Uint32Array.from(order));
    },
    release() {
      grid.destroy();
      box.remove();
    },
  };
}
