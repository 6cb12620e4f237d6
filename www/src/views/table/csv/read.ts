import type { Choices, ColumnGuess, Row } from '../data/choices.ts';
import {
  type Column,
  exactNumbers,
  MOST_COLUMNS,
  makesCategory,
  noteOnWidth,
  packTexts,
  type ReportProgress,
  type Table,
  type Texts,
} from '../data/table.ts';
import { setFirstYear, USUAL_DATES } from './dates.ts';
import { readLayout } from './layout.ts';
import { isMissing, unitOf } from './numbers.ts';
import { extent } from './records.ts';
import { type Ballot, ballotOf, beats, elect, guessKind, type Value } from './values.ts';

const NAMED_MISFITS = 5;

/** A column as its distinct cells, the one that each row has, and what they could mean. */
function gather(rows: Row[], position: number, name: string, choices: Choices) {
  const seen = new Map<string, number>();
  const codes = Uint32Array.from(rows, ({ cells }) => {
    const text = cells[position] ?? '';
    return seen.get(text) ?? seen.set(text, seen.size).size - 1;
  });
  const texts = [...seen.keys()];
  const { kind, style, firstYear = 1961 } = choices.readings?.[position] ?? {};
  setFirstYear(firstYear);
  const ballot = ballotOf(kind ?? guessKind(texts, codes), texts, codes);
  return { ...ballot, position, name, texts, codes, firstYear, chosenStyle: style };
}

type Gathered = ReturnType<typeof gather>;

function columnOf(gathered: Gathered, values: Value[], words: string[]): Column {
  const { name, kind, texts, codes } = gathered;
  const spellings = packTexts(texts, codes);
  const width = texts.reduce((most, text) => Math.max(most, text.length), 0);
  const isCategory = makesCategory(texts.length, codes.length);
  const common = { name, kind, spellings, width, isCategory };
  const flag = (flags: boolean[]) => new Uint8Array(codes.length).map((_, i) => +flags[codes[i]]);
  const wordsOf = (all: string[], texts: Texts) => ({ texts, validity: flag(all.map(Boolean)) });
  if (kind === 'text') return { ...common, words: wordsOf(texts, spellings) };
  const keys = values.some((value) => typeof value === 'bigint')
    ? exactNumbers(Array.from(codes, (code) => values[code] ?? 0))
    : new Float64Array(codes.length).map((_, row) => Number(values[codes[row]] ?? 0));
  const numbers = { keys, validity: flag(values.map((value) => value !== undefined)) };
  if (!words.some(Boolean)) return { ...common, numbers };
  return { ...common, numbers, words: wordsOf(words, packTexts(words, codes)) };
}

/** The style to read a column in, and the others that would read it differently. */
function stylesOf({ values }: Ballot, wanted: string) {
  const all = Object.keys(values);
  const firstLike = (style: string) =>
    all.find((other) => values[other].every((value, i) => value === values[style][i]));
  const style = firstLike(wanted);
  const readsAny = (other: string) => values[other].some((value) => value !== undefined);
  const isOwn = (other: string) => readsAny(other) && firstLike(other) === other;
  return { style, styles: all.filter((other) => other === style || isOwn(other)) };
}

/** Reads a column one way, and says how. */
function settle(gathered: Gathered, usual: string, rows: Row[]): [Column, ColumnGuess] {
  const { position, name, kind, texts, codes, counts, chosenStyle } = gathered;
  const { style, styles } = stylesOf(gathered, chosenStyle ?? elect([gathered], usual));
  const values = style ? gathered.values[style] : [];
  const words = texts.map((text, i) =>
    style && values[i] === undefined && !isMissing(text) ? text : '',
  );
  const misfits = [...words.keys()].filter((i) => words[i]);
  const read = [...values.keys()].filter((i) => values[i] !== undefined);
  const hasYears = kind === 'date' && style !== 'month and day';
  const shortYear = read.find((i) => hasYears && !/\d{4}/.test(texts[i].replace(/\d:.*/, '')));
  const twoWays = read.find((i) =>
    styles.some((other) => (gathered.values[other][i] ?? values[i]) !== values[i]),
  );
  const shown = twoWays ?? shortYear ?? read.find((i) => texts[i].includes('%')) ?? read.at(0);
  const units = new Set(kind === 'number' ? read.flatMap((i) => unitOf(texts[i]) ?? []) : []);
  const isBeaten = (other: string) => other === style || beats([gathered], style ?? '', other);
  const cellOf = (i: number) => ({ text: texts[i], row: rows[codes.indexOf(i)].number });
  const guess = {
    ...{ position, name, kind, style, styles },
    firstYear: shortYear === undefined ? undefined : gathered.firstYear,
    isDoubtful: !chosenStyle && !styles.every(isBeaten),
    example: shown === undefined ? undefined : { text: texts[shown], value: values[shown] ?? 0 },
    misfits: {
      count: misfits.reduce((sum, i) => sum + counts[i], 0),
      first: misfits.slice(0, NAMED_MISFITS).map(cellOf),
    },
    units: [...units].slice(0, 2),
    hasZones: read.some((i) => /:\d\d[^-+]*[-+]0?[1-9]/.test(texts[i])),
  };
  return [columnOf(gathered, values, words), guess];
}

/** Reads a CSV file into sortable columns, or throws an error that says what is wrong with it. */
export function readCsv(bytes: ArrayBuffer, choices: Choices = {}, report?: ReportProgress): Table {
  const { names, rows, notes, layout } = readLayout(bytes, choices);
  const width = rows.reduce((most, row) => Math.max(most, extent(row)), extent({ cells: names }));
  const gathered = Array.from({ length: Math.min(width, MOST_COLUMNS) }, (_, position) => {
    report?.((position + 1) / (Math.min(width, MOST_COLUMNS) + 1));
    return gather(rows, position, names[position] || `Column ${position + 1}`, choices);
  }).filter(({ position, texts }) => names[position] || texts.some(Boolean));

  // A column whose own cells cannot tell goes with the others of its kind, or with the separator.
  const usual = { number: 'decimal point', date: USUAL_DATES, time: 'clock', text: '' };
  if (layout.separator === ';') [usual.number, usual.date] = ['decimal comma', 'day first'];
  for (const kind of ['number', 'date'] as const) {
    const ballots = gathered.filter((column) => column.kind === kind);
    if (ballots.length > 0) usual[kind] = elect(ballots, usual[kind]);
  }
  const settled = gathered.map((column) => settle(column, usual[column.kind], rows));
  return {
    columns: settled.map(([column]) => column),
    rowCount: rows.length,
    notes: [...notes, ...noteOnWidth(width)],
    guesses: { ...layout, columns: settled.map(([, guess]) => guess) },
  };
}
