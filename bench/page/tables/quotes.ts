// Quotes, ordered by venue and then by falling price, and ticks that change their prices.

import { randomCodes, shuffled, uniform } from '../../inputs.js';
import type { Compare } from '../checks.js';
import { words } from './text.js';

export interface Quote {
  id: number;
  venue: string;
  price: number;
}

const VENUES = 200;

/** In whole cents, so that some tie. Each `seed` gives a row another. */
export const priceOf = (row: number, seed: number) => Math.floor(1e5 * uniform(seed, row)) / 100;

/** `codes` order the venues as their text does. */
export function makeQuotes(length: number) {
  const venues: string[] = JSON.parse(JSON.stringify(words(VENUES).sort()));
  const codes = Uint8Array.from(randomCodes(length, VENUES));
  const quotes = Array.from(
    codes,
    (code, id): Quote => ({ id, venue: venues[code] as string, price: priceOf(id, 0) }),
  );
  return { quotes, codes };
}

export function compareQuotes(quotes: Quote[]): Compare {
  return (a, b) => {
    const [first, second] = [quotes[a] as Quote, quotes[b] as Quote];
    if (first.venue !== second.venue) return first.venue < second.venue ? -1 : 1;
    return second.price - first.price;
  };
}

/** Gives the rows that each tick changes, in no order. Other ticks have other rows, while they last. */
export function tickRows(length: number, count: number): (tick: number) => Uint32Array {
  const rows = shuffled(length);
  return (tick) => {
    const start = count && count * (tick % Math.floor(length / count));
    return rows.slice(start, start + count);
  };
}
