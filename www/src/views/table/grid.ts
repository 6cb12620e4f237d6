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

/** Leaves equal text alone, and so any selection in it. */
function write(cell: Element, text: string): void {
  if (cell.textContent !== text) cell.textContent = text;
}

interface Handlers {
  sort(column: number, add: boolean): void;
  read(table: Table, row: number): void;
  fail(error: unknown): void;
}

interface Shown {
  query: Query;
  /** Where the cells come from. */
  table: Table;
  /** The part of the order that is at hand starts here. */
  skip: number;
  rows: Uint32Array;
  isFetching?: boolean;
  isMarked?(row: number): boolean;
}

/** A table that holds only the rows in sight. They stay put, and scrolling changes their text. */
export class Grid {
  private readonly scroller: HTMLElement;
  private readonly handlers: Handlers;
  private readonly scroll: LongScroll;
  private headers: HTMLElement[] = [];
  private shown: Shown | undefined;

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
    this.shown = { query, table: query.table, skip: 0, rows: firstPage };
    this.scroller.classList.remove('outdated');
    find(this.scroller, 'table').ariaRowCount = `${countRows(query) + 1}`;
    this.scroll.reset(Math.max(countRows(query) - VISIBLE_ROWS, 0) * ROW_HEIGHT);
    void this.draw();
  }

  /** Shows the whole `order` of a changed copy of the query's table, and stays where it is scrolled. */
  showChanged(query: Query, table: Table, order: Uint32Array, isMarked: Shown['isMarked']): void {
    this.shown = { query, table, skip: 0, rows: order, isMarked };
    void this.draw();
  }

  placesInSight(query: Query): [first: number, end: number] {
    const first = Math.round(this.scroll.offset / ROW_HEIGHT);
    return [first, Math.min(first + VISIBLE_ROWS, countRows(query))];
  }

  /** One call at a time, and none is cancelled, so that rows keep coming while the thumb is dragged. */
  private async draw(): Promise<void> {
    const { shown } = this;
    if (!shown || shown.isFetching) return;
    const { query } = shown;
    const [first, end] = this.placesInSight(query);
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
    this.writeRows(shown, first, shown.rows.subarray(first - shown.skip, end - shown.skip));
    if (!isAtHand) await this.draw();
  }

  private addLine(body: HTMLTableSectionElement, { columns }: Table): HTMLTableRowElement {
    const button = element('button', { type: 'button', title: 'Read the whole row' });
    const place = element('th', { scope: 'row', className: 'number place' }, [button]);
    const cells = columns.map((column) => element('td', { className: alignment(column) }));
    return body.appendChild(element('tr', {}, [place, ...cells]));
  }

  /** Lines are reused, or a tick would take the focus, and swallow a click that had begun. */
  private writeRows({ table, isMarked }: Shown, first: number, rows: Uint32Array): void {
    const body = find<HTMLTableSectionElement>(this.scroller, 'tbody');
    while (body.rows.length > rows.length) body.deleteRow(-1);
    for (const [i, row] of rows.entries()) {
      const line = body.rows[i] ?? this.addLine(body, table);
      const [button, ...cells] = line.querySelectorAll('button, td');
      write(button, formatNumber(first + i + 1));
      for (const [at, cell] of cells.entries()) write(cell, cellText(table.columns[at], row));
      line.ariaRowIndex = `${first + i + 2}`;
      line.classList.toggle('changed', isMarked?.(row) ?? false);
      // A drag that selects text ends in a click too.
      line.onclick = ({ target }) => {
        if (target === button || !getSelection()?.toString()) this.handlers.read(table, row);
      };
    }
  }
}
