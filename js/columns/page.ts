// Finds the few rows among which a page of the order must lie, without reading the others into codes.
//
// A sorted sample gives two rows that almost surely bound the page, and one pass catches what lies
// between them. Where all that is caught ties, the next column takes over.

import { FEW, helper, inStints, type Task } from '../task.js';
import { gather, type Rows, sampleOf, words } from './arrays.js';
import { codesOf } from './codes.js';
import type { Catch, Reading, Source } from './source.js';

const SAMPLED = 1024;

export interface Page {
  rows: Rows;
  /** Counted within `rows`. */
  skip: number;
}

export interface Ordered {
  source: Source;
  reading: Reading;
}

function* catchAround({ source, reading }: Ordered, { rows, skip }: Page, limit: number) {
  const length = rows?.length ?? source.length;
  const picked = sampleOf(length, SAMPLED);
  const sample = rows ? yield* gather(rows, picked) : picked;
  const { keys, nan, dtype } = yield* codesOf(source, sample, reading);
  const order = yield* helper('argsort', keys, { nan, dtype, descending: reading.descending });
  /** The row that is four standard deviations to one side of a rank. */
  const bound = (rank: number, side: number) => {
    const expected = (rank / length) * SAMPLED;
    const at = expected + side * (4 + 4 * Math.sqrt(expected * (1 - rank / length)));
    return sample[order[Math.round(at)] as number];
  };
  const high = bound(skip + limit, 1);
  if (high === undefined || !source.sieve) return undefined;
  const low = bound(skip, -1);
  const sieve = source.sieve(low, high);
  // A comparison can take as long as its bound's text.
  const lengthAt = (row = high) => (source.exact(row) as string | null)?.length ?? 0;
  const stint = Math.ceil((4 * FEW) / (1 + ((lengthAt(low) + lengthAt(high)) >> 8)));
  const caught: Catch = { rows: words(length), count: 0, before: 0, differ: false };
  yield* inStints(length, (from, to) => sieve(rows, from, to, caught), stint);
  return caught;
}

export function* narrow(columns: Ordered[], page: Page, limit: number): Task<Page> {
  for (const column of columns) {
    for (let differ = true; differ; ) {
      const length = page.rows?.length ?? column.source.length;
      if (!column.source.sieve || length < 4 * Math.max(limit, SAMPLED)) return page;
      const caught = yield* catchAround(column, page, limit);
      const skip = page.skip - (caught?.before ?? 0);
      if (!caught || skip < 0 || skip + limit > caught.count) return page;
      page = { rows: caught.rows.subarray(0, caught.count), skip };
      differ = caught.differ;
      if (differ && caught.count > length / 2) return page;
    }
  }
  return { rows: page.rows?.subarray(page.skip, page.skip + limit), skip: 0 };
}
