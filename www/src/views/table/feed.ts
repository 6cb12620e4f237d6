import { find } from '../../shared/dom.ts';
import { formatCount, formatNumber } from '../../shared/format.ts';
import { formatCall } from '../../shared/timing.ts';
import { type Page, tryAgain } from '../../shared/view.ts';
import { changingCopy } from './changing-table.ts';
import type { Grid } from './grid.ts';
import { sortColumns } from './kept-table.ts';
import { Lane } from './lane.ts';
import { countRows, type Query } from './query.ts';

const TICK_MS = 100;
const MOST_CHANGES = 1000;
const MOST_CHANGED_SHARE = 0.01;
/** How many ticks a changed row stays marked. */
const MARKED_TICKS = 4;

const pick = (rows: Uint32Array) => rows[Math.floor(Math.random() * rows.length)];

/** Changes some of the sorted rows on every tick, and keeps them in order with `updateOrder`. */
export class Feed {
  private readonly page: Page;
  private readonly grid: Grid;
  private readonly lane: Lane;
  private readonly strip: HTMLElement;

  constructor(page: Page, grid: Grid) {
    this.page = page;
    this.grid = grid;
    this.lane = new Lane(page, '#feeding');
    this.strip = find(page.root, '.feed');
  }

  /** Ends the ticks. If more are to come, the strip keeps its room. */
  stop(isWanted: boolean): void {
    this.lane.stop();
    this.strip.hidden = !isWanted;
    find(this.strip, '#tick').textContent = 'Waiting for rows to change';
    find(this.strip, '.took').textContent = '';
  }

  start(query: Query): Promise<void> {
    const { sorter, table, by, options } = query;
    return this.lane.start(async (signal, show) => {
      if (countRows(query) === 0) return;
      show('Sorting all rows…');
      const order = await sorter.argsortBy(sortColumns(table, by), { ...options, signal });
      // The ticks never end, so they do not count as work that the view is busy with.
      this.run(query, order, signal).catch((error) => {
        const retry = tryAgain(() => signal.aborted || this.start(query));
        if (!signal.aborted) this.page.report(error, retry);
      });
    });
  }

  private async run(query: Query, first: Uint32Array, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { table, columns, change } = changingCopy(query.table, query.by);
    const count = Math.min(Math.ceil(first.length * MOST_CHANGED_SHARE), MOST_CHANGES);
    let order = first;
    let recent: Set<number>[] = [];
    for (let tick = 1; ; ) {
      await new Promise((resolve) => setTimeout(resolve, TICK_MS));
      signal.throwIfAborted();
      if (!this.page.root.isConnected || document.hidden) continue;

      // Donors pass the filter, so the rows that take their cells still do.
      const changed = new Set<number>();
      const give = (row: number, donor: number) => {
        change(row, donor);
        changed.add(row);
      };
      // Chance alone would seldom touch the rows in sight, so they take turns to leave and come.
      const inSight = (rows: Uint32Array) => pick(rows.subarray(...this.grid.placesInSight(query)));
      if (tick % 2 === 0) give(inSight(order), pick(first));
      else give(pick(first), inSight(first));
      while (changed.size < count) give(pick(first), pick(first));

      const start = performance.now();
      order = await query.sorter.updateOrder(order, columns, [...changed], {
        ...query.options,
        signal,
      });
      const ms = performance.now() - start;
      signal.throwIfAborted();

      recent = [changed, ...recent].slice(0, MARKED_TICKS);
      this.grid.showChanged(query, table, order, (row) => recent.some((rows) => rows.has(row)));
      find(this.strip, '#tick').textContent =
        `Tick ${formatNumber(tick++)}: ${formatCount(count, 'row')} changed`;
      find(this.strip, '.took').textContent = `back in order in ${formatCall(ms)}`;
    }
  }
}
