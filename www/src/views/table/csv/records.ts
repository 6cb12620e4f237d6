import Papa from 'papaparse';
import { type Row, UnreadableFile } from '../data/choices.ts';
import { fits } from './values.ts';

export interface Line extends Row {
  /** Whether a space follows every separator, as in a sentence. */
  isSpaced: boolean;
}

/** A tie goes to the earlier one, which is less likely to be part of a cell. */
const SEPARATORS = ['\t', ';', '|', ','];
export const PREVIEW_ROWS = 60;

export const extent = ({ cells }: Pick<Row, 'cells'>) => cells.findLastIndex(Boolean) + 1;
export const isValue = (cell: string) => fits('number', cell) || fits('date', cell);

export function commonest(numbers: number[]): number {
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
  const rows = data.map(
    (cells, i): Line => ({
      number: i + 1,
      cells: cells.map((cell) => cell.trim()),
      isSpaced: cells.slice(1).some(Boolean) && cells.slice(1).every((cell) => /^( |$)/.test(cell)),
    }),
  );
  return { rows: rows.filter(extent), errors };
}

/**
 * The separator that splits the most rows alike. The parser's own guess is misled by a title above
 * the header, and by decimal commas.
 */
function guessSeparator(text: string): string {
  const lines = parse(text, '\0', PREVIEW_ROWS).rows.map(({ cells }) => cells[0]);
  const scores = SEPARATORS.map((separator) => {
    const { rows } = parse(text, separator, PREVIEW_ROWS);
    const split = rows.filter(({ cells }) => cells.length > 1);
    const width = commonest(split.map(({ cells }) => cells.length));
    const alike = split.filter(({ cells }) => cells.length === width).length;
    const tight = split.filter((row) => extent(row) > 1 && !row.isSpaced).length;
    const isTable = tight >= Math.max(rows.length / 3, 2) || alike >= rows.length * 0.75;
    const cutsValues =
      split[0] !== rows[0] && split.every(({ cells }) => isValue(cells.join(separator)));
    const unsplit = rows.length - rows.indexOf(split[0]) - split.length;
    return isTable && !cutsValues ? split.length + alike - unsplit : 0;
  });
  if (Math.max(...scores) > 0) return SEPARATORS[scores.indexOf(Math.max(...scores))];
  if (lines.filter(isValue).length >= lines.length / 2) return '';
  throw new UnreadableFile('No comma, semicolon, tab or bar splits it into columns.', true);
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

/** Any text parses as CSV, so what is plainly something else is turned away first. */
function refuseOtherFormats(text: string): void {
  const end = text.slice(-100);
  const isTagged = /^<[?!a-z]/i.test(text) && /(<\/[\w:-]+|\/|--)>$/.test(end);
  // HTML may leave its last tags open.
  const isMarkup = isTagged || /^<(!doctype|html)\b/i.test(text);
  if (isMarkup || (/^(\{\s*["}]|\[\s*[-[\]{"\d])/.test(text) && /[\]}]$/.test(end))) {
    const format = isMarkup ? 'HTML, SVG or XML' : 'JSON';
    throw new Error(`It holds ${format}, not a table of separated values.`);
  }
}

/** Splits a CSV file into its rows that are not empty. */
export function readRecords(bytes: ArrayBuffer, chosenSeparator?: string) {
  const text = decode(bytes);
  refuseOtherFormats(text.trim());
  const separator = chosenSeparator ?? guessSeparator(text);
  // The text holds no NUL, so that splits nothing.
  const { rows, errors } = parse(text, separator || '\0');
  if (errors.length > 0) {
    throw new Error(`Row ${(errors[0].row ?? 0) + 1} has a quote that is not closed properly.`);
  }
  if (rows.length === 0) throw new Error('It is empty.');
  return { rows, separator };
}
