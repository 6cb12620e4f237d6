import { find } from '../../shared/dom.ts';
import { formatCall, timeCall } from '../../shared/timing.ts';
import type { Page } from '../../shared/view.ts';
import { type Source, sortInWorker } from './data/jobs.ts';
import { sortColumns } from './kept-table.ts';
import { Lane } from './lane.ts';
import { countRows, type Query } from './query.ts';

/** The time of a header click and, on request, that of the whole order by wgsort and the built-in. */
export class Comparison {
  private readonly strip: HTMLElement;
  private readonly button: HTMLButtonElement;
  private readonly lane: Lane;

  constructor(page: Page) {
    this.strip = find(page.root, '.comparison');
    this.button = find(this.strip, '#compare');
    this.lane = new Lane(page, '#comparing');
    find(this.strip, '#comparing button').addEventListener('click', () => this.lane.stop());
  }

  private write(id: string, text: string): void {
    find(this.strip, `#${id}`).textContent = text;
  }

  clear(): void {
    this.lane.stop();
    this.button.disabled = true;
    for (const id of ['click-time', 'whole-time', 'builtin-time']) this.write(id, '–');
  }

  offer(query: Query, source: Source, clickTook: string): void {
    if (query.by.length === 0) return;
    this.write('click-time', clickTook);
    this.button.disabled = countRows(query) === 0;
    this.button.onclick = () => this.run(query, source);
  }

  private run({ sorter, table, by, options }: Query, source: Source): Promise<void> {
    return this.lane.start(async (signal, show) => {
      for (const id of ['whole-time', 'builtin-time']) this.write(id, '–');
      show('wgsort is sorting…');
      const { result: order, took } = await timeCall(sorter, () =>
        sorter.argsortBy(sortColumns(table, by), { ...options, signal }),
      );
      signal.throwIfAborted();
      this.write('whole-time', took);

      const report = (share: number) =>
        share < 1 ? show('A worker is reading the rows…', share) : show('The built-in is sorting…');
      report(0);
      const { ms, isSameOrder } = await sortInWorker(
        { source, sort: { by, order } },
        signal,
        report,
      );
      if (!isSameOrder) throw new Error('The built-in sort and wgsort gave different orders.');
      this.write('builtin-time', `${formatCall(ms)}, same order`);
    });
  }
}
