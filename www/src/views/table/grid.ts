import { element, find } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';
import { type Column, cellText, holdsNumbers, type Table } from './columns.ts';

export interface SortKey {
  column: Column;
  descending: boolean;
}

/** Browsers cap an element's height, so a longer table scrolls more than a row for a row. */
const TALLEST_TRACK = 8_000_000;
const ROW_HEIGHT = 34;
const LONGEST_CELL = 32;

const alignment = (column: Column) => (holdsNumbers(column) ? 'number' : '');

/** In characters, and fixed for the table, so that columns keep still while rows scroll by. */
function widthOf({ name, texts }: Column): number {
  const longest = texts.reduce((most, text) => Math.max(most, text.length), name.length + 3);
  return Math.min(longest, LONGEST_CELL) + 3;
}

/** A table that holds only the rows in sight. They stay put, and scrolling changes their text. */
export class Grid {
  private readonly scroller: HTMLElement;
  private readonly onSort: (column: Column, add: boolean) => void;
  private columns: Column[] = [];
  private headers: HTMLElement[] = [];
  private order: Uint32Array = new Uint32Array();

  constructor(scroller: HTMLElement, onSort: (column: Column, add: boolean) => void) {
    this.scroller = scroller;
    this.onSort = onSort;
    scroller.style.setProperty('--row-height', `${ROW_HEIGHT}px`);
    scroller.addEventListener('scroll', () => this.drawRows());
  }

  setTable({ columns, rowCount }: Table): void {
    this.columns = columns;
    this.order = new Uint32Array();
    this.headers = columns.map((column) => {
      const button = element('button', { type: 'button', title: column.name }, [column.name]);
      button.addEventListener('click', ({ shiftKey }) => this.onSort(column, shiftKey));
      const header = element('th', { scope: 'col', className: alignment(column) }, [button]);
      header.style.width = `${widthOf(column)}ch`;
      return header;
    });
    const corner = element('th', { scope: 'col', className: 'number place' }, ['#']);
    find(this.scroller, 'thead').replaceChildren(element('tr', {}, [corner, ...this.headers]));
    find(this.scroller, 'table').ariaRowCount = `${rowCount + 1}`;
    const height = Math.min((rowCount + 1) * ROW_HEIGHT, TALLEST_TRACK);
    find(this.scroller, '.grid-track').style.height = `${height}px`;
  }

  setOrder(order: Uint32Array, keys: SortKey[]): void {
    this.order = order;
    for (const [i, header] of this.headers.entries()) {
      const place = keys.findIndex(({ column }) => column === this.columns[i]);
      const direction = keys[place]?.descending ? 'descending' : 'ascending';
      header.ariaSort = place < 0 ? null : direction;
      find(header, 'button').dataset.place = place >= 0 && keys.length > 1 ? `${place + 1}` : '';
    }
    this.scroller.scrollTop = 0;
    this.drawRows();
  }

  drawRows(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    const fitting = Math.max(Math.floor(clientHeight / ROW_HEIGHT) - 1, 1);
    const scrolled = Math.min(Math.max(scrollTop / Math.max(scrollHeight - clientHeight, 1), 0), 1);
    const first = Math.round(scrolled * Math.max(this.order.length - fitting, 0));
    const rows = Array.from(this.order.subarray(first, first + fitting), (row, i) => {
      const cells = this.columns.map((column) => {
        const text = cellText(column, row);
        const title = text.length > LONGEST_CELL ? text : '';
        return element('td', { className: alignment(column), title }, [text]);
      });
      const place = element('th', { scope: 'row', className: 'number place' }, [
        formatNumber(first + i + 1),
      ]);
      return element('tr', { ariaRowIndex: `${first + i + 2}` }, [place, ...cells]);
    });
    find(this.scroller, 'tbody').replaceChildren(...rows);
  }
}
