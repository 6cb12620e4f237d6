// Finds the few rows among which a page of an order must lie, for columns that cost more to read than to
// compare. `src/ops/page.rs` does that for the others.

import { inTimedBatches, type Task } from '../task.js';
import { words } from './arrays.js';
import { type Compare, sortPositions } from './merge.js';
import { passerOf } from './passer.js';
import { PlainReader } from './plain.js';
import { type Reader, rowComparer } from './reader.js';
import { comparer } from './value.js';

/** Some rows in their first order, or else all, and the places among their new order that are wanted. */
export interface Page {
  rows: Uint32Array | undefined;
  start: number;
  end: number;
}

const MOST_SAMPLED = 1024;
/** Its multiples have no period that a table's could match. */
const GOLDEN_RATIO = 1.618033988749895;

/** Two positions that almost surely bound the page, from a sorted sample. */
function* boundsOf({ start, end }: Page, length: number, compare: Compare) {
  const count = Math.min(MOST_SAMPLED, Math.ceil(Math.sqrt(length / 2 + 4 * start)));
  const drawn = words(count).map((_, at) => ((at + ((at * GOLDEN_RATIO) % 1)) * length) / count);
  const sample = yield* sortPositions(drawn, compare);
  const bound = (place: number, side: number) => {
    const expected = (place / length) * count;
    return sample[Math.floor(expected + side * (2 + 3 * Math.sqrt(expected)))];
  };
  return [bound(start, -1), bound(end, 1)];
}

/** The same page among fewer rows, unless the bounds were unlucky or there are none. */
function* catchPage(readers: Reader[], page: Page): Task<Page | undefined> {
  const [first, { rows }, byRow] = [readers[0] as Reader, page, rowComparer(readers)];
  const [{ length }, rowAt] = [rows ?? first, (at: number) => (rows ? (rows[at] as number) : at)];
  // Ties go by position, so a bound can fall among them.
  const compare: Compare = (a, b) => byRow(rowAt(a), rowAt(b)) || a - b;
  const [low, high] = yield* boundsOf(page, length, compare);
  if (high === undefined) return undefined;
  const [bound, byKey] = [first.at(rowAt(high)), comparer(first.options)];
  const pass = first instanceof PlainReader && passerOf(first, bound, rows);
  const caught = words(length);
  let [count, before] = [0, 0];
  yield* inTimedBatches(length, (from, to) => {
    for (let at = from; at < to; at++) {
      if (pass) at = pass(at, to, readers.length === 1 && at > high);
      if (at === to || (byKey(first.at(rowAt(at)), bound) || compare(at, high)) > 0) continue;
      if (low !== undefined && compare(at, low) < 0) before++;
      else caught[count++] = rowAt(at);
    }
  });
  const [start, end] = [page.start - before, page.end - before];
  return start >= 0 && end <= count ? { rows: caught.subarray(0, count), start, end } : undefined;
}

/** Goes on for as long as that gains much, but not below `fewest` rows. */
export function* narrowPage(readers: Reader[], page: Page, fewest: number): Task<Page> {
  const { length } = page.rows ?? (readers[0] as Reader);
  const caught = length > fewest + 3 * (page.end - page.start) && (yield* catchPage(readers, page));
  if (!caught) return page;
  return (caught.rows as Uint32Array).length < 0.75 * length
    ? yield* narrowPage(readers, caught, fewest)
    : caught;
}
