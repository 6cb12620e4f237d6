import Papa from 'papaparse';
import { parseDate } from './dates.ts';
import { isNumeral } from './numbers.ts';
import { refuseOtherFormats } from './other-formats.ts';

export interface Row {
  /** Counted from 1, empty rows included, as a spreadsheet shows it. */
  number: number;
  cells: string[];
  /** Whether a space follows every separator, as in a sentence. */
  isSpaced: boolean;
}

/** A tie goes to the earlier one, which is less likely to be part of a cell. */
const SEPARATORS = ['\t', ';', '|', ','];
const PREVIEW_ROWS = 60;

const filled = ({ cells }: Row) => cells.filter(Boolean);
const extent = ({ cells }: Row) => cells.findLastIndex(Boolean) + 1;
const isDate = (cell: string) => (parseDate(cell, true) ?? parseDate(cell, false)) !== undefined;
const isValue = (cell: string) => isNumeral(cell) || isDate(cell);

function commonest(numbers: number[]): number {
  const counts = numbers.map((number) => numbers.filter((other) => other === number).length);
  return numbers[counts.indexOf(Math.max(...counts))];
}

/** The parser sees a quote only at a cell's very start, so spaces before it are moved inside. */
function quoteSpaces(text: string, delimiter: string): string {
  if (!text.includes(`${delimiter} `)) return text;
  const cell = `(?<=^|[${delimiter}])( *)"([^"]*(?:""[^"]*)*")(?= *(?:[${delimiter}]|$))`;
  return text.replace(new RegExp(cell, 'gm'), '"$1$2');
}

function parse(text: string, delimiter: string, preview = 0) {
  const { data, errors } = Papa.parse<string[]>(quoteSpaces(text, delimiter), {
    delimiter,
    preview,
  });
  const rows = data.map((cells, i) => ({
    number: i + 1,
    cells: cells.map((cell) => cell.trim()),
    isSpaced: cells.length > 1 && cells.slice(1).every((cell) => !cell || cell[0] === ' '),
  }));
  return { rows: rows.filter(extent), errors };
}

/**
 * The separator that splits the most rows alike. The parser's own guess is misled by a title above
 * the header, and by decimal commas.
 */
function chooseSeparator(text: string): string {
  const scores = SEPARATORS.map((separator) => {
    const { rows } = parse(text, separator, PREVIEW_ROWS);
    const firstSplit = rows.findIndex(({ cells }) => cells.length > 1);
    const split = rows.filter(({ cells }) => cells.length > 1);
    const cutsNumbers =
      firstSplit > 0 && split.every(({ cells }) => isNumeral(cells.join(separator)));
    if (cutsNumbers || split.length < rows.length / 2) return 0;
    const widths = split.map(({ cells }) => cells.length);
    const width = commonest(widths);
    const unsplit = rows.length - firstSplit - split.length;
    return split.length + widths.filter((other) => other === width).length - unsplit;
  });
  return SEPARATORS[scores.indexOf(Math.max(...scores))];
}

/** How many rows of titles and remarks stand above the table. */
function countTitles(rows: Row[]): number {
  const width = commonest(rows.map(extent).reverse());
  const spaced = rows.filter((row) => row.isSpaced).length > rows.length / 2;
  const firstFull = rows.findIndex((row) => extent(row) >= width && (spaced || !row.isSpaced));
  const followsGap = (i: number) => rows[i]?.number > rows[i - 1]?.number + 1;
  // Names can be years or months, and then an empty row above them marks the header.
  const isSetOff = followsGap(firstFull) && !followsGap(firstFull + 1);
  const hasHeader = isSetOff || (firstFull >= 0 && !rows[firstFull].cells.some(isValue));
  const isTitle = (row: Row, i: number) =>
    (extent(row) === 1 && width > 1) ||
    (row.isSpaced && !spaced && !rows[i + 1]?.cells.some(isValue)) ||
    (i < firstFull && (hasHeader || (row.isSpaced && !spaced)));
  return Math.max(
    rows.findIndex((row, i) => !isTitle(row, i)),
    0,
  );
}

function decode(bytes: ArrayBuffer): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text.replace(/\r\n?/g, '\n');
  } catch {
    // The same advice mends both.
  }
  const cause = 'It is not UTF-8 text: it holds NUL bytes or another encoding’s letters.';
  throw new Error(`${cause} In a spreadsheet, save it as “CSV UTF-8”.`);
}

/** Splits a CSV file into column names and rows. `notes` says what was assumed on the way. */
export function readRecords(bytes: ArrayBuffer) {
  const text = decode(bytes);
  refuseOtherFormats(text);
  const separator = chooseSeparator(text);
  const { rows: all, errors } = parse(text, separator);
  if (errors.length > 0) {
    throw new Error(`Row ${(errors[0].row ?? 0) + 1} has a quote that is not closed properly.`);
  }
  if (all.length === 0) throw new Error('It is empty.');

  const titles = countTitles(all.slice(0, PREVIEW_ROWS));
  const header = all[titles];
  // A pivot table has an empty corner, and often years for names.
  const headless = header.cells[0] !== '' && filled(header).every(isValue);
  const body = all.slice(headless ? titles : titles + 1);
  const repeatsHeader = ({ cells }: Row) => header.cells.every((name, i) => name === cells[i]);
  const rows = headless || extent(header) === 1 ? body : body.filter((row) => !repeatsHeader(row));
  if (rows.length === 0) throw new Error('It has a header but no rows.');

  const width = header.cells.length;
  const overfull = rows.find((row) => extent(row) > width);
  if (overfull) {
    throw new Error(
      `Row ${overfull.number} has ${overfull.cells.length} cells, but row ${header.number} has ${width}. Put quotes around cells that hold the separator.`,
    );
  }

  const notes: string[] = [];
  if (titles > 0)
    notes.push(`The table starts in row ${header.number}; the text above is left out.`);
  if (headless) notes.push('The first row holds only numbers or dates, so it is read as data.');
  if (rows.length < body.length) notes.push('Rows that repeat the header are left out.');
  const last = rows[rows.length - 1];
  if (/^(grand )?totals?:?$/i.test(last.cells[0])) {
    notes.push(`Row ${last.number} looks like a total, and counts as a row like any other.`);
  }
  return { names: header.cells.map((name) => (headless ? '' : name)), rows, separator, notes };
}
