import type { Note } from '../data/table.ts';
import { spellDay } from './dates.ts';
import { unitOf } from './numbers.ts';
import { type Readings, sampleOf, type Value } from './values.ts';

const OFFERS = {
  decimalComma: ['Read with a decimal comma', 'Read with a decimal point'],
  dayFirst: ['Read the day first', 'Read the month first'],
};

/** Says how a cell that could mean two things was read, and offers the other way. */
export function doubtNote(name: string, texts: string[], readings: Readings, follows: boolean) {
  const { kind, convention, proven, doubtful, following, breaking } = readings;
  if (!convention || proven !== undefined || doubtful < 0) return undefined;
  const value = (follows ? following : breaking)[doubtful];
  const meaning = kind === 'date' ? spellDay(Number(value)) : value;
  return {
    text: `“${texts[doubtful]}” in “${name}” is read as ${meaning}.`,
    offer: { label: OFFERS[convention][Number(follows)], conventions: { [convention]: !follows } },
  };
}

export function wordNote(name: string, word: string, row: number, { kind }: Readings): Note {
  return {
    text: `“${word}” in row ${row} of “${name}” is no ${kind}, so it comes after the ${kind}s.`,
  };
}

export function unitNote(name: string, texts: string[], values: Value[]): Note | undefined {
  const units = new Set(texts.filter((_, i) => values[i] !== undefined).map(unitOf));
  units.delete(undefined);
  if (units.size < 2) return undefined;
  const [first, second] = units;
  return { text: `“${name}” mixes ${first} and ${second}, and is ordered by the bare amounts.` };
}

const FAR_FUTURE = Date.UTC(2040, 0);

export function centuryNote(name: string, texts: string[], values: Value[]): Note | undefined {
  const i = texts.findIndex((text, i) => Number(values[i]) >= FAR_FUTURE && !/\d{4}/.test(text));
  if (i < 0) return undefined;
  const reading = `“${texts[i]}” in “${name}” is read as ${spellDay(Number(values[i]))}.`;
  return { text: `${reading} For another century, save the years with four digits.` };
}

/** The filter would otherwise seem to lose the rows near midnight. */
export function zoneNote(name: string, texts: string[]): Note | undefined {
  if (!texts.some((text) => /:\d\d[^-+]*[-+]0?[1-9]/.test(text))) return undefined;
  return { text: `“${name}” names time zones, and is ordered and filtered in UTC.` };
}

/** A leading digit, a year, an amount's cents, or a month and a day. */
const LOOKALIKE =
  /^\P{L}{0,2}\d|\s(19|20)\d\d\b|\d[.,]\d\d$|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\S* \d/iu;

/** For a column that a reader might take for numbers or dates. */
export function textNote(name: string, texts: string[]): Note | undefined {
  const sample = sampleOf(texts);
  const lookalikes = sample.filter((text) => LOOKALIKE.test(text));
  if (lookalikes.length <= sample.length / 2) return undefined;
  const why = `this page does not read “${lookalikes[0]}” as a number or a date`;
  return { text: `“${name}” is ordered as text: ${why}.` };
}
