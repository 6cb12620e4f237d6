import { formatCount } from '../../../shared/format.ts';
import type { ColumnGuess, Guesses } from '../data/choices.ts';

export const SEPARATORS = [
  ['Comma', ','],
  ['Semicolon', ';'],
  ['Tab', '\t'],
  ['Bar', '|'],
  ['None: one column', ''],
] as const;

export const KINDS = [
  ['Numbers', 'number'],
  ['Dates', 'date'],
  ['Times of day', 'time'],
  ['Text', 'text'],
] as const;

export const CENTURIES = [1961, 1931, 1900, 2000].map(
  (year) => [`${year} to ${year + 99}`, year] as const,
);

const LONGEST_QUOTE = 40;

export const shorten = (text: string) =>
  text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE - 1)}…` : text;

const quote = (text: string) => `“${shorten(text)}”`;

function spell({ kind, style }: ColumnGuess, value: number | bigint): string {
  if (kind === 'number') return `${value}`;
  const date = new Date(Number(value));
  const day = date.toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: 'UTC' });
  const clock = date.toISOString().slice(-13, -5).replace(/:00$/, '');
  if (kind === 'time') return clock;
  if (style === 'month and year') return day.replace('1 ', '');
  const year = style === 'month and day' ? ', since it names no year' : '';
  return `${day}${clock === '00:00' ? '' : `, ${clock}`}${year}`;
}

/** What the reading makes of one cell, unless that goes without saying. */
export function exampleOf(column: ColumnGuess): string {
  if (!column.example) return '';
  const meaning = spell(column, column.example.value);
  const isPlain = meaning === column.example.text && !column.isDoubtful;
  return isPlain ? '' : `${quote(column.example.text)} is read as ${meaning}.`;
}

/** What the visitor should look at before trusting a column's order. */
export function warningsOf({ kind, isDoubtful, misfits, units, hasZones }: ColumnGuess): string[] {
  const warnings = isDoubtful ? ['The cells could be read another way.'] : [];
  if (misfits.count > 0) {
    const named = misfits.first.map(({ text, row }) => `${quote(text)} in row ${row}`).join(', ');
    const verbs = misfits.count === 1 ? 'does not fit, and comes' : 'do not fit, and come';
    const more = misfits.count > misfits.first.length ? ', and more' : '';
    warnings.push(
      `${formatCount(misfits.count, 'cell')} ${verbs} after the ${kind}s: ${named}${more}.`,
    );
  }
  if (units.length > 1)
    warnings.push(`It mixes ${units.join(' and ')}, and is ordered by the bare amounts.`);
  // The filter would otherwise seem to lose the rows near midnight.
  if (hasZones) warnings.push('It names time zones, and is ordered and filtered in UTC.');
  return warnings;
}

/** The guesses about rows in one line, and the columns that have a warning. */
export function summaryOf({ headerRow, lastRow, head, tail, columns }: Guesses) {
  const above = head.filter(({ number }) => number < headerRow).length;
  const below = tail.filter(({ number }) => number > lastRow).length;
  const rows = [
    headerRow === 0 ? 'No header.' : `Row ${headerRow} is the header.`,
    above > 0 ? `Left out above it: ${formatCount(above, 'row')}.` : '',
    below > 0 ? `Left out at the end: ${formatCount(below, 'row')}.` : '',
  ];
  const [first, ...others] = columns.filter((column) => warningsOf(column).length > 0);
  const check =
    others.length > 0 ? formatCount(others.length + 1, 'column') : first && quote(first.name);
  return { rows: rows.filter(Boolean).join(' '), check: check ? `Check ${check}` : '' };
}
