import {
  CellStyleModule,
  colorSchemeDark,
  createGrid,
  type IGetRowsParams,
  InfiniteRowModelModule,
  ModuleRegistry,
  NumberFilterModule,
  RowSelectionModule,
  ScrollApiModule,
  TextFilterModule,
  themeQuartz,
} from 'ag-grid-community';
import { createFeed, type Quote } from './feed.ts';
import { LiveOrder, type View } from './live-order.ts';

ModuleRegistry.registerModules([
  CellStyleModule,
  InfiniteRowModelModule,
  NumberFilterModule,
  RowSelectionModule,
  ScrollApiModule,
  TextFilterModule,
]);

const TICK_MS = 100;
const status = document.querySelector('#status') as HTMLElement;
const feedSwitch = document.querySelector('#feed') as HTMLInputElement;

function viewOf({ sortModel, filterModel }: Pick<IGetRowsParams, 'sortModel' | 'filterModel'>) {
  const sorts = sortModel.length > 0 ? sortModel : [{ colId: 'id', sort: 'asc' }];
  const view: View<Quote> = {
    keys: sorts.map(({ colId, sort }) => ({
      key: (quote) => quote[colId as keyof Quote],
      descending: sort === 'desc',
    })),
  };
  if (filterModel.symbol || filterModel.price) {
    const start = filterModel.symbol?.filter.toUpperCase() ?? '';
    const limit = filterModel.price?.filter ?? Infinity;
    view.passes = ({ symbol, price }) => price < limit && symbol.startsWith(start);
  }
  return view;
}

const { quotes, nextTick } = createFeed();
let ticks = 0;
let shownModels = '';
let ready = Promise.resolve();
let selected: number | undefined;
let hasMoved = false;

const live = new LiveOrder(quotes, viewOf({ sortModel: [], filterModel: {} }), (changes, ms) => {
  const [rows, changed] = [live.order.length, changes].map((count) => count.toLocaleString('en'));
  status.textContent = `${rows} rows. Tick ${ticks}: ${changed} changed, in order in ${ms.toFixed(1)} ms`;
  grid.setRowCount(live.order.length, true);
  hasMoved = true;
  grid.refreshInfiniteCache();
});

function followSelected(): void {
  const place = selected === undefined ? -1 : live.order.indexOf(selected);
  if (place >= 0) grid.ensureIndexVisible(place, 'middle');
}

function fail(error: Error): void {
  feedSwitch.checked = false;
  status.textContent = `The rows could not be ordered: ${error.message}`;
}

/** The grid asks only for the rows near those in sight, and so holds none of the others. */
async function getRows(request: IGetRowsParams): Promise<void> {
  const models = JSON.stringify([request.sortModel, request.filterModel]);
  if (models !== shownModels) ready = live.show(viewOf(request));
  shownModels = models;
  try {
    await ready;
  } catch (error) {
    shownModels = '';
    request.failCallback();
    return fail(error as Error);
  }
  request.successCallback(live.slice(request.startRow, request.endRow), live.order.length);
  // A new row count moves the grid's scrollbar, whose event would undo any scroll before the next frame.
  if (hasMoved) requestAnimationFrame(followSelected);
  hasMoved = false;
}

const only = (option: string) => ({ filterOptions: [option], maxNumConditions: 1 });

const grid = createGrid<Quote>(document.querySelector('#grid') as HTMLElement, {
  theme: themeQuartz.withPart(colorSchemeDark),
  rowHeight: 30,
  defaultColDef: { flex: 1, minWidth: 120, floatingFilter: true },
  columnDefs: [
    { field: 'symbol', filter: 'agTextColumnFilter', filterParams: only('startsWith') },
    { field: 'venue', sort: 'asc', sortIndex: 0 },
    {
      field: 'price',
      type: 'numericColumn',
      sort: 'desc',
      sortIndex: 1,
      valueFormatter: ({ value }) => value?.toFixed(2),
      filter: 'agNumberColumnFilter',
      filterParams: { ...only('lessThan'), filterPlaceholder: 'Below' },
    },
    { field: 'volume', type: 'numericColumn' },
  ],
  rowModelType: 'infinite',
  datasource: { getRows },
  maxBlocksInCache: 3,
  maxConcurrentDatasourceRequests: 3,
  getRowId: ({ data }) => `${data.id}`,
  rowSelection: {
    mode: 'singleRow',
    checkboxes: false,
    enableClickSelection: true,
    enableSelectionWithoutKeys: true,
  },
  onSelectionChanged({ api }) {
    selected = api.getSelectedRows()[0]?.id;
  },
});

setInterval(() => {
  if (!feedSwitch.checked) return;
  ticks++;
  live.put(nextTick().map((quote) => [quote.id, quote])).catch(fail);
}, TICK_MS);
