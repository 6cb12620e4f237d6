import Papa from 'papaparse';
import { isNumeral } from './numbers.ts';

export interface Row {
  /** Counted from 1, empty rows included, as a spreadsheet shows it. */
  number: number;
  cells: string[];
}

const SEPARATORS = [',', ';', '\t', '|'];
const PREVIEW_ROWS = 60;

const filled = ({ cells }: Row) => cells.filter(Boolean).length;
const allNumerals = ({ cells }: Row) => cells.filter(Boolean).every(isNumeral);

function parse(text: string, delimiter: string, preview = 0) {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, preview });
  const rows = data.map((cells, i) => ({ number: i + 1, cells: cells.map((cell) => cell.trim()) }));
  return { rows: rows.filter(filled), errors };
}

/**
 * The separator that splits the most rows alike. The parser's own guess is misled by a title above
 * the header, and by decimal commas.
 */
function chooseSeparator(text: string): string {
  const scores = SEPARATORS.map((separator) => {
    const { rows } = parse(text, separator, PREVIEW_ROWS);
    const widths = rows.map(({ cells }) => cells.length).filter((width) => width > 1);
    const alike = widths.filter((width) => width === widths[0]).length;
    return widths.length > rows.length / 2 ? widths.length + alike + widths[0] / 1000 : 0;
  });
  return SEPARATORS[scores.indexOf(Math.max(...scores))];
}

function decode(bytes: ArrayBuffer): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0') || text.includes('\uFFFD')) {
    const cause = 'It is not UTF-8 text: it holds NUL bytes or another encoding’s letters.';
    throw new Error(`${cause} In a spreadsheet, save it as “CSV UTF-8”.`);
  }
  return text.replace(/\r\n?/g, '\n');
}

/** Splits a CSV file into column names and rows. `notes` says what was assumed on the way. */
export function readRecords(bytes: ArrayBuffer) {
  const text = decode(bytes);
  const { rows: all, errors } = parse(text, chooseSeparator(text));
  if (errors.length > 0) {
    throw new Error(`Row ${(errors[0].row ?? 0) + 1} has a quote that is not closed properly.`);
  }
  if (all.length === 0) throw new Error('It is empty.');

  // A title is a lone cell above a header that fills the table's width.
  const preview = all.slice(0, PREVIEW_ROWS);
  const firstWide = preview.findIndex((row) => filled(row) > 1);
  const unnamedIndex = all[0].cells.length === 2 && all[0].cells[0] === '';
  const titles = firstWide > 0 && !unnamedIndex && !allNumerals(all[firstWide]) ? firstWide : 0;
  const header = all[titles];
  const headless = allNumerals(header);
  const rows = all.slice(headless ? titles : titles + 1);
  if (rows.length === 0) throw new Error('It has a header but no rows.');

  const width = header.cells.length;
  const overfull = rows.find(({ cells }) => cells.slice(width).some(Boolean));
  if (overfull) {
    throw new Error(
      `Row ${overfull.number} has ${overfull.cells.length} cells, but row ${header.number} has ${width}. Put quotes around cells that hold the separator.`,
    );
  }

  const notes: string[] = [];
  if (titles > 0) notes.push(`The header is row ${header.number}; the text above it is left out.`);
  if (headless) notes.push('The first row holds only numbers, so it is read as data.');
  const last = rows[rows.length - 1];
  if (/^(grand )?totals?:?$/i.test(last.cells[0])) {
    notes.push(`Row ${last.number} looks like a total, and counts as a row like any other.`);
  }
  return { names: header.cells.map((name) => (headless ? '' : name)), rows, notes };
}
