// Passes over the rows of a plain array that clearly sort after a bound, for much less than comparing each.
// Each kind has a loop of its own, so that an engine can compare without a look at the types.

import type { PlainReader } from './plain.js';
import { type Exact, timeOf } from './value.js';

/** Returns the first of `from..to` that may not sort after the bound, or `to`. */
export type Passer = (from: number, to: number, tiesAreAfter: boolean) => number;

export function passerOf(
  keys: PlainReader,
  bound: Exact,
  rows: Uint32Array | undefined,
): Passer | undefined {
  const { descending, nulls, zeros, collator, validity } = keys.options;
  const [sign, nullsAreAfter] = [descending ? -1 : 1, nulls !== 'first'];
  if (validity || zeros === 'signed') return undefined;

  if (typeof bound === 'number') {
    return (at, to, tiesAreAfter) => {
      for (; at < to; at++) {
        const key = keys.raw(rows ? (rows[at] as number) : at);
        if (typeof key === 'number' && sign * key > sign * bound) continue;
        if (!(key === bound ? tiesAreAfter : key === null && nullsAreAfter)) break;
      }
      return at;
    };
  }

  // `<` is right about text if the bound has no surrogate, and nothing that sorts among them.
  if (typeof bound === 'string' && !collator && !/[\ud800-\uffff]/.test(bound)) {
    return (at, to, tiesAreAfter) => {
      for (; at < to; at++) {
        const key = keys.raw(rows ? (rows[at] as number) : at);
        if (typeof key === 'string' && (descending ? key < bound : key > bound)) continue;
        if (!(key === bound ? tiesAreAfter : key === null && nullsAreAfter)) break;
      }
      return at;
    };
  }

  if (typeof bound === 'bigint' || typeof bound === 'boolean') {
    return (at, to, tiesAreAfter) => {
      for (; at < to; at++) {
        const key = keys.raw(rows ? (rows[at] as number) : at) as typeof bound;
        if (key === bound ? tiesAreAfter : key === null && nullsAreAfter) continue;
        if (typeof key !== typeof bound || !(descending ? key < bound : key > bound)) break;
      }
      return at;
    };
  }

  if (typeof bound === 'string') return undefined;
  const time = bound instanceof Date ? sign * (timeOf(bound) as number) : Number.NaN;
  return (at, to, tiesAreAfter) => {
    for (; at < to; at++) {
      const key = keys.raw(rows ? (rows[at] as number) : at);
      if (key instanceof Date && sign * (timeOf(key) as number) > time) continue;
      if (key !== bound || !tiesAreAfter) break;
    }
    return at;
  };
}
