import { element, find } from './dom.ts';

/** Fills a `.figures` box from a header and rows, and hides it while there are no rows. */
export function showFigures(box: HTMLElement, rows: string[][]): void {
  const made = rows.map((cells, row) =>
    element(
      'tr',
      {},
      cells.map((text) => element(row === 0 ? 'th' : 'td', {}, [text])),
    ),
  );
  find(box, 'table').replaceChildren(...made);
  box.hidden = rows.length < 2;
}
