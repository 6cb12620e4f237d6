import type { Column } from '../data/table.ts';
import { DATE_STYLES, parseTime } from './dates.ts';
import { isMissing, parseNumber } from './numbers.ts';

export type Value = number | bigint | undefined;
type Kind = Column['kind'];

const STYLES: Record<Kind, Record<string, (cell: string) => Value>> = {
  number: {
    'decimal point': (cell) => parseNumber(cell, false),
    'decimal comma': (cell) => parseNumber(cell, true),
  },
  date: DATE_STYLES,
  time: { clock: parseTime },
  text: {},
};
const KINDS: Kind[] = ['number', 'date', 'time'];
const SAMPLED_ROWS = 500;

export const fits = (kind: Kind, cell: string) =>
  Object.values(STYLES[kind]).some((parse) => parse(cell) !== undefined);

/** Numbers, dates or times, if at least half of the filled rows hold one of those. */
export function guessKind(texts: string[], codes: Uint32Array): Kind {
  const missing = texts.map(isMissing);
  const filled = codes.filter((code) => !missing[code]);
  const step = Math.ceil(filled.length / SAMPLED_ROWS);
  const sample = filled.filter((_, i) => i % step === 0);
  const isMost = (kind: Kind) =>
    sample.filter((code) => fits(kind, texts[code])).length >= Math.max(sample.length / 2, 1);
  return KINDS.find(isMost) ?? 'text';
}

/** What each of a column's distinct cells means in each style, and how many rows have it. */
export interface Ballot {
  kind: Kind;
  counts: Uint32Array;
  values: Record<string, Value[]>;
}

export function ballotOf(kind: Kind, texts: string[], codes: Uint32Array): Ballot {
  const counts = new Uint32Array(texts.length);
  for (const code of codes) counts[code]++;
  const values = Object.entries(STYLES[kind]).map(([style, parse]) => [style, texts.map(parse)]);
  return { kind, counts, values: Object.fromEntries(values) };
}

/**
 * Whether the rows that need `rival` outnumber those that need `held`, and those that it would
 * change, so that an odd cell cannot change the rest. A third of all days read either way by
 * chance, so a changed date counts less.
 */
export function beats(ballots: Ballot[], rival: string, held: string): boolean {
  let [gained, lost, changed] = [0, 0, 0];
  for (const { kind, counts, values } of ballots) {
    for (const [i, count] of counts.entries()) {
      if (values[rival][i] === values[held][i]) continue;
      if (values[held][i] === undefined) gained += count;
      else if (values[rival][i] === undefined) lost += count;
      else changed += kind === 'date' ? count / 4 : count;
    }
  }
  return gained > Math.max(lost, changed);
}

/** The style that columns of one kind vote for, starting from `usual`. */
export const elect = (ballots: Ballot[], usual: string) =>
  Object.keys(ballots[0].values).reduce(
    (held, rival) => (beats(ballots, rival, held) ? rival : held),
    usual,
  );
