import {
  type Column,
  type Conventions,
  type Note,
  type Numbers,
  packTexts,
  type ReportProgress,
  type Table,
} from '../data/table.ts';
import { centuryNote, doubtNote, textNote, unitNote, wordNote, zoneNote } from './notes.ts';
import { isMissing } from './numbers.ts';
import { type Row, readRecords } from './records.ts';
import { readValues, type Value, valuesOf } from './values.ts';

const MOST_CATEGORIES = 1000;
/** The page lays out every column of the rows in sight, and more would stall it. */
const MOST_COLUMNS = 200;

/** A column as its distinct cells, and the one that each row has. */
function gather(rows: Row[], position: number) {
  const seen = new Map<string, number>();
  const codes = Uint32Array.from(rows, ({ cells }) => {
    const text = cells[position] ?? '';
    return seen.get(text) ?? seen.set(text, seen.size).size - 1;
  });
  return { texts: [...seen.keys()], codes };
}

const flagRows = (codes: Uint32Array, flags: boolean[]) =>
  new Uint8Array(codes.length).map((_, row) => Number(flags[codes[row]]));

/** The most compact array that rounds nothing. */
function numbersOf(codes: Uint32Array, values: Value[]): Numbers {
  const at = (_: unknown, row: number) => values[codes[row]] ?? 0;
  if (values.every((value) => typeof value !== 'bigint')) {
    return new Float64Array(codes.length).map((_, row) => Number(at(_, row)));
  }
  const fits = (value: Value = 0) =>
    typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
  const exact = Array.from(codes, at);
  return values.every(fits) ? BigInt64Array.from(exact, BigInt) : exact;
}

/** Reads a CSV file into sortable columns, or throws an error that says what is wrong with it. */
export function readCsv(
  bytes: ArrayBuffer,
  chosen: Partial<Conventions> = {},
  report?: ReportProgress,
): Table {
  const { names, rows, separator, notes: layoutNotes } = readRecords(bytes);
  if (names.slice(MOST_COLUMNS).some(Boolean) || rows[0].cells.slice(MOST_COLUMNS).some(Boolean)) {
    layoutNotes.push(`Only the first ${MOST_COLUMNS} of ${names.length} columns are read.`);
  }
  const gathered = names.slice(0, MOST_COLUMNS).flatMap((name, position, { length }) => {
    report?.((position + 1) / (length + 1));
    const { texts, codes } = gather(rows, position);
    if (!name && !texts.some(Boolean)) return [];
    return { name: name || `Column ${position + 1}`, texts, codes, readings: readValues(texts) };
  });
  // Other columns and the separator are only hints, so a column that rests on them gets a note.
  const assume = (convention: keyof Conventions, hint = false) =>
    chosen[convention] ??
    gathered.find(
      ({ readings }) => readings?.convention === convention && readings.proven !== undefined,
    )?.readings?.proven ??
    (hint || separator === ';');

  const notes: (Note | undefined)[] = layoutNotes.map((text) => ({ text }));
  const columns = gathered.map(({ name, texts, codes, readings }): Column => {
    const spellings = packTexts(texts, codes);
    const width = texts.reduce((most, text) => Math.max(most, text.length), 0);
    const isCategory = texts.length <= MOST_CATEGORIES && texts.length < rows.length;
    const common = { name, spellings, width, isCategory };
    if (!readings) {
      notes.push(textNote(name, texts));
      const validity = flagRows(codes, texts.map(Boolean));
      return { ...common, kind: 'text', words: { texts: spellings, validity } };
    }

    const { kind, convention, proven, doubtful } = readings;
    const isDottedDate = kind === 'date' && /^\d+\./.test(texts[doubtful] ?? '');
    const follows = proven ?? (convention !== undefined && assume(convention, isDottedDate));
    const values = valuesOf(readings, follows);
    notes.push(doubtNote(name, texts, readings, follows));
    if (kind === 'number') notes.push(unitNote(name, texts, values));
    else notes.push(centuryNote(name, texts, values), zoneNote(name, texts));
    const hasValue = values.map((value) => value !== undefined);
    const numbers = { keys: numbersOf(codes, values), validity: flagRows(codes, hasValue) };

    const words = texts.map((text, code) => (hasValue[code] || isMissing(text) ? '' : text));
    const firstWord = words.findIndex(Boolean);
    if (firstWord < 0) return { ...common, kind, numbers };
    notes.push(wordNote(name, words[firstWord], rows[codes.indexOf(firstWord)].number, readings));
    const validity = flagRows(codes, words.map(Boolean));
    return { ...common, kind, numbers, words: { texts: packTexts(words, codes), validity } };
  });
  return { columns, rowCount: rows.length, notes: notes.filter((note) => note !== undefined) };
}
