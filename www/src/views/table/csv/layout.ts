import type { Choices, Row } from '../data/choices.ts';
import { commonest, extent, isValue, type Line, PREVIEW_ROWS, readRecords } from './records.ts';

const TOTAL = /^((grand )?totals?|totale|totaal|sum|summe|gesamt|合計|合计):?$/i;

/** The number of the row with the most names above the data, or 0 if the data starts at once. */
function guessHeader(rows: Line[], width: number): number {
  const allSpaced = rows.filter((row) => row.isSpaced).length > rows.length / 2;
  const names = ({ cells, isSpaced }: Line) => {
    const isLabel = cells[0].endsWith(':') && !cells[1]?.endsWith(':');
    // A pivot table has an empty corner.
    const count = Math.min(cells.filter((cell, i) => cell || i === 0).length, width);
    return isLabel ? 0 : count - Number(isSpaced && !allSpaced) / 2;
  };
  const isFull = (row: Line) => names(row) > width / 2;
  const isData = (row: Line) => isFull(row) && extent(row) >= width && row.cells.some(isValue);
  const data = rows.find((row) => isData(row) && (allSpaced || !row.isSpaced));
  if (!data) return (rows.find((row) => names(row) === width) ?? rows[0]).number;
  const above = rows.slice(0, rows.indexOf(data));
  const [best] = above.filter(isFull).toSorted((a, b) => names(b) - names(a));
  // Names can be years, and then an empty row sets them off from a shorter preamble.
  const has = (number: number) => rows.some((row) => row.number === number);
  const isSetOff = !has(data.number - 1) && has(data.number + 1);
  if (best && (extent(best) >= width || !isSetOff)) return best.number;
  const isHeadless = data.cells[0] && data.cells.filter(Boolean).every(isValue);
  return isHeadless && above.length === 0 ? 0 : data.number;
}

/** The number of the last row above any totals and footnotes. */
function guessLastRow(rows: Line[], width: number): number {
  const isFooter = (row: Line) => {
    const filled = row.cells.filter(Boolean);
    const isRemark = extent(row) > width || (extent(row) === 1 && width > 1);
    const isNote = row.isSpaced || /:|\s.+\s|^[-=`]{3}/.test(filled[0]) || extent(row) > width;
    return TOTAL.test(filled[0]) || (isRemark && isNote && (row.isSpaced || !filled.some(isValue)));
  };
  return (rows.findLast((row) => !isFooter(row)) ?? rows.at(-1))?.number ?? 0;
}

/** Finds a CSV file's column names and rows, where the visitor has not chosen them. */
export function readLayout(bytes: ArrayBuffer, chosen: Choices) {
  const { rows: all, separator } = readRecords(bytes, chosen.separator);
  const head = all.slice(0, PREVIEW_ROWS);
  const headerRow = chosen.headerRow ?? guessHeader(head, commonest(head.map(extent).reverse()));
  const header = all.find(({ number }) => number === headerRow);
  const names = header?.cells ?? [];
  const tail = all.slice(-PREVIEW_ROWS).filter(({ number }) => number > headerRow);
  const lastRow = chosen.lastRow ?? guessLastRow(tail, (header ?? all[0]).cells.length);

  const body = all.filter(({ number }) => number > headerRow && number <= lastRow);
  const repeatsHeader = ({ cells }: Row) => names.every((name, i) => name === cells[i]);
  const rows = names.length > 1 ? body.filter((row) => !repeatsHeader(row)) : body;
  if (rows.length === 0) throw new Error('It has a header but no rows.');
  const notes = rows.length < body.length ? ['Rows that repeat the header are left out.'] : [];
  const overfull = header && rows.find((row) => extent(row) > names.length);
  if (overfull) {
    notes.push(
      `Row ${overfull.number} has ${extent(overfull)} cells, but the header has ${names.length}, so some may be in the wrong column. Put quotes around cells that hold the separator.`,
    );
  }
  return { names, rows, notes, layout: { separator, headerRow, lastRow, head, tail } };
}
