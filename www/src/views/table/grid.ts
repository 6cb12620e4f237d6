import { element, find } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';
import type { SortKey } from './data/builtin-sort.ts';
import { type Column, cellText, type Table } from './data/table.ts';
import { LongScroll } from './long-scroll.ts';
import { countRows, pageOf, type Query } from './query.ts';

/** Several screens of rows, so that most steps of a wheel need no call. */
export const PAGE_ROWS = 200;
const VISIBLE_ROWS = 13;
const ROW_HEIGHT = 34;
const LONGEST_CELL = 32;

const alignment = ({ kind }: Column) => (kind === 'number' ? 'number' : '');

/** In characters, and fixed for the table, so that columns keep still while rows scroll by. */
const widthOf = ({ name, width }: Column) =>
  Math.min(Math.max(width, name.length + 3), LONGEST_CELL) + 3;

interface Handlers {
  sort(column: number, add: boolean): void;
  read(table: Table, row: number): void;
  fail(error: unknown): void;
}

/** A table that holds only the rows in sight. They stay put, and scrolling changes their text. */
export class Grid {
  private readonly scroller: HTMLElement;
  private readonly handlers: Handlers;
  private readonly scroll: LongScroll;
  private headers: HTMLElement[] = [];
  private shown:
    | { query: Query; skip: number; rows: Uint32Array; isFetching?: boolean }
    | undefined;

  constructor(scroller: HTMLElement, handlers: Handlers) {
    this.scroller = scroller;
    this.handlers = handlers;
    this.scroll = new LongScroll(scroller, () => void this.draw());
    scroller.style.setProperty('--row-height', `${ROW_HEIGHT}px`);
  }

  setTable({ columns, rowCount }: Table): void {
    this.shown = undefined;
    this.scroller.style.setProperty('--visible-rows', `${Math.min(rowCount, VISIBLE_ROWS)}`);
    this.headers = columns.map((column, position) => {
      const name = element('span', {}, [column.name]);
      const button = element('button', { type: 'button', title: column.name }, [name]);
      button.addEventListener('click', ({ shiftKey }) => this.handlers.sort(position, shiftKey));
      const header = element('th', { scope: 'col', className: alignment(column) }, [button]);
      header.style.width = `${widthOf(column)}ch`;
      return header;
    });
    const corner = element('th', { scope: 'col', className: 'number place' }, ['#']);
    corner.style.width = `${formatNumber(rowCount).length + 3}ch`;
    find(this.scroller, 'thead').replaceChildren(element('tr', {}, [corner, ...this.headers]));
    find(this.scroller, 'tbody').replaceChildren();
  }

  /** Marks the headers at once, and greys the rows until `show` brings the new ones. */
  expect(by: SortKey[]): void {
    this.scroller.classList.add('outdated');
    for (const [position, header] of this.headers.entries()) {
      const place = by.findIndex(({ column }) => column === position);
      const direction = by[place]?.descending ? 'descending' : 'ascending';
      header.ariaSort = place < 0 ? null : direction;
      find(header, 'button').dataset.place = place >= 0 && by.length > 1 ? `${place + 1}` : '';
    }
  }

  show(query: Query, firstPage: Uint32Array): void {
    this.shown = { query, skip: 0, rows: firstPage };
    this.scroller.classList.remove('outdated');
    find(this.scroller, 'table').ariaRowCount = `${countRows(query) + 1}`;
    this.scroll.reset(Math.max(countRows(query) - VISIBLE_ROWS, 0) * ROW_HEIGHT);
    void this.draw();
  }

  /** One call at a time, and none is cancelled, so that rows keep coming while the thumb is dragged. */
  private async draw(): Promise<void> {
    const { shown } = this;
    if (!shown || shown.isFetching) return;
    const { query } = shown;
    const first = Math.round(this.scroll.offset / ROW_HEIGHT);
    const end = Math.min(first + VISIBLE_ROWS, countRows(query));
    const isAtHand = first >= shown.skip && end <= shown.skip + shown.rows.length;
    if (!isAtHand) {
      shown.isFetching = true;
      this.scroller.classList.add('outdated');
      try {
        const skip = Math.max(first - PAGE_ROWS / 2, 0);
        Object.assign(shown, { skip, rows: await pageOf(query, skip, PAGE_ROWS) });
      } catch (error) {
        if (!query.options.signal.aborted) this.handlers.fail(error);
        return;
      } finally {
        shown.isFetching = false;
      }
      if (query.options.signal.aborted) return;
      this.scroller.classList.remove('outdated');
    }
    this.writeRows(query.table, first, shown.rows.subarray(first - shown.skip, end - shown.skip));
    if (!isAtHand) await this.draw();
  }

  private writeRows(table: Table, first: number, rows: Uint32Array): void {
    const lines = Array.from(rows, (row, i) => {
      const cells = table.columns.map((column) =>
        element('td', { className: alignment(column) }, [cellText(column, row)]),
      );
      const button = element('button', { type: 'button', title: 'Read the whole row' }, [
        formatNumber(first + i + 1),
      ]);
      const place = element('th', { scope: 'row', className: 'number place' }, [button]);
      // A drag that selects text ends in a click too.
      const onclick = ({ target }: Event) => {
        if (target === button || !getSelection()?.toString()) this.handlers.read(table, row);
      };
      return element('tr', { ariaRowIndex: `${first + i + 2}`, onclick }, [place, ...cells]);
    });
    const body = find(this.scroller, 'tbody');
    // Or the keys that scroll would stop working once the focused row is gone.
    if (body.contains(document.activeElement)) this.scroller.focus({ preventScroll: true });
    body.replaceChildren(...lines);
  }
}
