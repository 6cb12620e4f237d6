import { showCode } from '../../shared/code.ts';
import { backendControl, showControls, toggle } from '../../shared/controls.ts';
import { find } from '../../shared/dom.ts';
import { formatCount, formatNumber } from '../../shared/format.ts';
import { timeCall } from '../../shared/timing.ts';
import { type Page, tryAgain } from '../../shared/view.ts';
import { Comparison } from './comparison.ts';
import type { SortKey } from './data/builtin-sort.ts';
import { Feed } from './feed.ts';
import { Filter } from './filter.ts';
import { Grid, PAGE_ROWS } from './grid.ts';
import { Insights } from './insights.ts';
import { release } from './kept-table.ts';
import { Lane } from './lane.ts';
import { type Loaded, Loader } from './loader.ts';
import { SAMPLES } from './origins.ts';
import { afterClick, describeOrder, firstOrder, pageOf } from './query.ts';
import { RowCard } from './row-card.ts';

export { default as markup } from './view.html?raw';

const CODE = [
  'const [origin, delay] = [await keep(origins, { collator }), await keep(delays)];',
  'const visible = await argsortBy([origin, { keys: delay, descending: true }], { rows, skip, limit, signal });',
  'const boxes = await quantiles(delay, [0.25, 0.5, 0.75], { groups: await groupBy([origin], { rows }) });',
  'order = await updateOrder(order, [{ keys: delays, descending: true }], changed, { rows });',
];

function describeMatches(rows: Uint32Array | undefined, rowCount: number): string {
  if (!rows) return '';
  if (rows.length === 0) return 'No row passes the filter';
  return `${formatNumber(rows.length)} of ${formatCount(rowCount, 'row')}`;
}

export function mount(page: Page): void {
  const { root, sorter, adapter } = page;
  showCode(root, CODE);
  let shown: Loaded | undefined;
  let by: SortKey[] = [];

  const adding = toggle('Clicks add a column', false);
  const changing = toggle('Rows change live', false);
  const backendChoice = backendControl(adapter);
  showControls(page, [adding, changing, backendChoice], () => {});
  for (const control of [changing, backendChoice])
    control.element.addEventListener('input', update);
  const lane = new Lane(page, '#querying');
  const filter = new Filter(find(root, '.filter'), update);
  const insights = new Insights(page);
  const comparison = new Comparison(page);
  const rowCard = new RowCard(find(root, '#row'));
  const grid = new Grid(find(root, '.grid'), {
    read: (table, row) => rowCard.show(table, row),
    sort(column, isShifted) {
      if (shown) by = afterClick(shown.table, by, column, isShifted || adding.value());
      update();
    },
    fail: (error) => page.report(error, tryAgain(update)),
  });
  const feed = new Feed(page, grid);

  function update(): void {
    if (!shown) return;
    const { table, source } = shown;
    if (changing.value() && by.length === 0) by = firstOrder(table);
    void lane.start(async (signal, showProgress) => {
      comparison.clear();
      insights.pause();
      feed.stop(changing.value());
      grid.expect(by);
      find(root, '#order').textContent = describeOrder(table, by);
      showProgress('Filtering…');
      const backend = backendChoice.value();
      const rows = await filter.rows(sorter, { backend, signal });

      showProgress('Sorting…');
      const query = { sorter, table, by, options: { rows, backend, signal } };
      const { result, took } = await timeCall(sorter, () => pageOf(query, 0, PAGE_ROWS));
      signal.throwIfAborted();
      grid.show(query, result);
      find(root, '#matches').textContent = describeMatches(rows, table.rowCount);
      comparison.offer(query, source, took);
      // The ticks come after the cards, or each would add to the other's times.
      void insights.show(query).then(() => {
        if (changing.value() && !signal.aborted) void feed.start(query);
      });
    });
  }

  const loader = new Loader(page, (loaded, isRereading) => {
    // Another header or separator gives other columns, to which the order and filter do not apply.
    const namesOf = ({ table }: Loaded) => JSON.stringify(table.columns.map(({ name }) => name));
    const hasSameColumns = isRereading && shown && namesOf(shown) === namesOf(loaded);
    if (shown) release(shown.table);
    shown = loaded;
    if (!hasSameColumns) {
      by = [];
      filter.clear();
    }
    rowCard.close();
    for (const part of [grid, filter, insights]) part.setTable(loaded.table);
    update();
  });
  page.signal.addEventListener('abort', () => shown && release(shown.table));
  page.onVisit((visit) => visit.addEventListener('abort', () => rowCard.close()));
  void loader.open(SAMPLES[0][1]);
}
