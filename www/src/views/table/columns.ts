import {
  type DecimalMark,
  isMissing,
  isNumeral,
  otherMark,
  parseNumber,
  readsAs,
} from './numbers.ts';
import { type Row, readRecords } from './records.ts';

export interface Column {
  name: string;
  /** Each distinct cell once, as the file has it; `codes` picks one for each row. */
  texts: string[];
  codes: Uint32Array;
  /** Numbers, NaN where there is none, or the ranks of texts. */
  keys: Float64Array | Uint32Array;
  validity: Uint8Array;
}

export interface Table {
  columns: Column[];
  rowCount: number;
  notes: string[];
  /** The mark taken for numbers such as 1,234, when the file leaves that open. */
  assumedMark: DecimalMark | undefined;
}

export type NumberColumn = Column & { keys: Float64Array };

export const holdsNumbers = (column: Column): column is NumberColumn =>
  column.keys instanceof Float64Array;

export const cellText = ({ texts, codes }: Column, row: number) => texts[codes[row]];

const MARKS: DecimalMark[] = ['.', ','];
const DATE_WITH_YEAR_LAST = /^(\d{1,2}[-/. ]\w{1,9}|\p{L}{3,9} \d{1,2})[-/., ]+\d{2,4}\b/u;
const collator = new Intl.Collator('en', { numeric: true });

function gather(rows: Row[], position: number) {
  const seen = new Map<string, number>();
  const codes = Uint32Array.from(rows, ({ cells }) => {
    const text = cells[position] ?? '';
    return seen.get(text) ?? seen.set(text, seen.size).size - 1;
  });
  const texts = [...seen.keys()];
  const present = texts.filter((text) => !isMissing(text));
  const marks = MARKS.filter(
    (mark) => present.length > 0 && present.every((text) => readsAs(text, mark)),
  );
  return { texts, codes, present, marks };
}

/** wgsort takes no strings, so the distinct texts are ranked once and the ranks are the keys. */
function rank(texts: string[]): number[] {
  const ranks = new Array<number>(texts.length);
  const order = [...texts.keys()].sort((a, b) => collator.compare(texts[a], texts[b]));
  for (const [place, code] of order.entries()) ranks[code] = place;
  return ranks;
}

/** Why a column that a reader might take for numbers or dates is ordered as text. */
function whyText({ present, texts, codes }: ReturnType<typeof gather>, rows: Row[]) {
  if (present.length === 0) return undefined;
  if (present.every((text) => DATE_WITH_YEAR_LAST.test(text))) {
    return `write dates such as “${present[0]}” with the year first, as 2024-01-31, to order them by time`;
  }
  const words = present.filter((text) => !isNumeral(text));
  if (words.length === 0) return 'it mixes decimal points and decimal commas';
  if (words.length > present.length / 2) return undefined;
  const { number } = rows[codes.indexOf(texts.indexOf(words[0]))];
  return `“${words[0]}” in row ${number} is not a number`;
}

/** Reads a CSV file into sortable columns, or throws an error that says what is wrong with it. */
export function readTable(bytes: ArrayBuffer, chosenMark?: DecimalMark): Table {
  const { names, rows, notes } = readRecords(bytes);
  const gathered = names
    .map((name, position) => ({ name, position, ...gather(rows, position) }))
    .filter(({ name, texts }) => name || texts.some(Boolean));
  // A column that reads only one way settles the mark for those that read both ways.
  const provenMark = gathered.find(({ marks }) => marks.length === 1)?.marks[0];
  const fileMark = provenMark ?? chosenMark ?? '.';
  let assumedMark: DecimalMark | undefined;

  const columns = gathered.map((column): Column => {
    const { texts, codes, present, marks } = column;
    const name = column.name || `Column ${column.position + 1}`;
    if (marks.length === 0) {
      const why = whyText(column, rows);
      if (why) notes.push(`“${name}” is ordered as text: ${why}.`);
      const ranks = rank(texts);
      const validity = Uint8Array.from(codes, (code) => (texts[code] === '' ? 0 : 1));
      return { name, texts, codes, keys: codes.map((code) => ranks[code]), validity };
    }

    const mark = marks.length === 1 ? marks[0] : fileMark;
    const doubtful =
      !provenMark &&
      present.find((text) => parseNumber(text, mark) !== parseNumber(text, otherMark(mark)));
    if (doubtful) {
      assumedMark = mark;
      notes.push(`“${doubtful}” in “${name}” is read as ${parseNumber(doubtful, mark)}.`);
    }
    const numbers = texts.map((text) => parseNumber(text, mark));
    const keys = Float64Array.from(codes, (code) => numbers[code]);
    const validity = Uint8Array.from(keys, (key) => (Number.isNaN(key) ? 0 : 1));
    return { name, texts, codes, keys, validity };
  });
  return { columns, rowCount: rows.length, notes, assumedMark };
}
