// Finds what the engine would by comparing rows, where that costs less than reading them into it: for few
// rows, a page, or text and tables that are in order already. Each function falls back on the engine.

import { INHERITS } from '../arguments.js';
import { allocate, areBelow, positions, type RowNumbers, words } from '../columns/arrays.js';
import { type Compare, insertionSort, mergeSort, sortPositions } from '../columns/merge.js';
import { narrowPage } from '../columns/page.js';
import { PlainReader } from '../columns/plain.js';
import { type Reader, rowComparer } from '../columns/reader.js';
import { inTimedBatches, type Task } from '../task.js';
import { type Call, checkUnlessSimple, type Found, find } from './call.js';

/** Up to this many rows, the engine's fixed cost is most of a call. */
const MOST_COMPARED = 64;
/** This many numbers are sooner read than sampled, and this many texts sooner compared than read. */
const SOME = 2048;
const SAMPLED_PAIRS = 32;

type Sorted = [order: RowNumbers, compare: Compare];

/** Only the engine knows which inherited fields are options. A kept column has no more need of its collator. */
function mayCompare({ mayShortcut, readers, options }: Call): boolean {
  const suits = ({ kept, options }: Reader) =>
    !(INHERITS in Object(options) || (kept && options.collator));
  return mayShortcut && !(INHERITS in Object(options)) && readers.every(suits);
}

/** Whether it also sorts whole keys as one row. */
function isFlat(call: Call): boolean {
  const { groups, shape, offsets, keyBits } = call.options;
  return (groups ?? shape ?? offsets ?? keyBits) === undefined && mayCompare(call);
}

const isPlain = (reader: Reader) => reader instanceof PlainReader && !(reader as Reader).kept;

/** Text and bigints take longer to read into the engine than a few comparisons do. */
function areSlowToRead({ readers, options, size }: Call): boolean {
  const row = (options.rows as Uint32Array | undefined)?.[size >> 1] ?? size >> 1;
  const isSlow = (reader: Reader) => /string|bigint/.test(typeof reader.at(row));
  return size > 0 && readers.every(isPlain) && readers.slice(0, 2).some(isSlow);
}

/** Whether a chain of rows, near and far by turns, nearly only rises or nearly only falls. */
function looksOrdered(length: number, compare: Compare): boolean {
  let [rises, falls, last] = [0, 0, 0];
  for (let step = 1; step < 2 * SAMPLED_PAIRS && Math.min(rises, falls) < 5; step++) {
    const row = step % 2 ? last + 1 : Math.floor(((length - 2) * step) / (2 * SAMPLED_PAIRS - 2));
    const side = row > last ? compare(last, row) : 0;
    [rises, falls, last] = [rises + +(side < 0), falls + +(side > 0), row];
  }
  return 12 * Math.min(rises, falls) <= Math.max(rises, falls);
}

/** The order of all the rows, if they are few. */
function sortFew(call: Call): Sorted | undefined {
  const first = call.readers[0] as Reader;
  if (first.length > MOST_COMPARED || !isFlat(call) || call.options.rows !== undefined) return;
  checkUnlessSimple(call);
  const order: number[] = [];
  for (let row = 0; row < first.length; row++) order.push(row);
  // Later columns are seldom needed.
  const read = call.readers.slice(0, 3).map((reader) => order.map((row) => reader.at(row)));
  const compare = rowComparer(call.readers, read);
  insertionSort(order, 0, order.length, compare);
  return [order, compare];
}

/** The same if they seem to be in order already. */
function* sortOrdered(call: Call): Task<Sorted | undefined> {
  const { readers, options } = call;
  if (!isFlat(call) || options.rows !== undefined || !readers.every(isPlain)) return;
  checkUnlessSimple(call);
  const [{ length }, compare] = [readers[0] as Reader, rowComparer(readers)];
  // A later key is compared only for ties, while the engine may read all of it.
  if ((readers.length === 1 && !areSlowToRead(call)) || !looksOrdered(length, compare)) return;
  return [yield* mergeSort(yield* positions(length), compare), compare];
}

/** The order of each ragged row, if they are short. */
function* sortShortRows(call: Call): Task<Found | undefined> {
  const { readers, options } = call;
  const [{ length }, { offsets }] = [readers[0] as Reader, options as { offsets: RowNumbers }];
  call.check();
  if (options.rows || 12 * offsets.length < length || !areSlowToRead(call)) return;
  const [compare, order, indices] = [rowComparer(readers), yield* positions(length), words(length)];
  // The engine says what is wrong with any others.
  let areShort = offsets[0] === 0 && offsets[offsets.length - 1] === length;
  yield* inTimedBatches(offsets.length - 1, (from, to) => {
    for (let row = from; row < to && areShort; row++) {
      const [start, end] = [offsets[row] as number, offsets[row + 1] as number];
      areShort = start <= end && end <= Math.min(length, start + MOST_COMPARED);
      if (areShort) insertionSort(order, start, end, compare);
      for (let at = start; areShort && at < end; at++) indices[at] = (order[at] as number) - start;
    }
  });
  return areShort ? [indices, order] : undefined;
}

/** The rows at some places of the order. */
function* findPage(call: Call, start: number, end: number): Task<Found> {
  const [{ readers, options }, first] = [call, call.readers[0] as Reader];
  const few = options.sorted !== false && sortFew(call);
  if (few) return [(few[0] as number[]).slice(start, end)];
  const isCompared = isPlain(first) || (first.isCostly && first.options.collator);
  if (!isFlat(call) || !isCompared) return yield* find(call);
  checkUnlessSimple(call);
  const given = options.rows as Uint32Array | undefined;
  // The engine says what is wrong with any others.
  if (given && !(yield* areBelow(given, first.length))) return yield* find(call);

  const { length } = given ?? first;
  const wanted = { rows: given, start: Math.min(start, length), end: Math.min(end, length) };
  const areSlow = !isPlain(first) || areSlowToRead(call);
  const { rows, ...places } = yield* narrowPage(readers, wanted, areSlow ? MOST_COMPARED : SOME);
  if (!rows || rows === given) return yield* find(call);
  if (rows.length <= (areSlow ? SOME : MOST_COMPARED) && options.sorted !== false)
    return [(yield* sortPositions(rows, rowComparer(readers))).slice(places.start, places.end)];
  const among = { ...options, rows, skip: start > 0 ? places.start : undefined };
  return yield* find({ ...call, args: [...call.args.slice(0, -1), among], size: rows.length });
}

export function* ordered(call: Call): Task<Found> {
  if (!mayCompare(call)) return yield* find(call);
  const { skip, limit, offsets } = call.options as Record<string, number | undefined>;
  if ((skip ?? limit) !== undefined) {
    checkUnlessSimple(call);
    return yield* findPage(call, skip ?? 0, (skip ?? 0) + (limit ?? Infinity));
  }
  if (offsets) return (yield* sortShortRows(call)) ?? (yield* find(call));
  const sorted = sortFew(call) ?? (yield* sortOrdered(call));
  return sorted ? [sorted[0]] : yield* find(call);
}

export const best = (call: Call): Task<Found> => findPage(call, 0, call.operands[1] as number);

export function* partitioned(call: Call): Task<Found> {
  const sorted = sortFew(call);
  if (!sorted?.[0].length) return yield* find(call);
  const [order, compare] = sorted as [number[], Compare];
  const pivot = order.at(call.operands[1] as number) as number;
  const sides: number[][] = [[], [], []];
  for (let row = 0; row < order.length; row++) sides[1 + Math.sign(compare(row, pivot))]?.push(row);
  return [([] as number[]).concat(...sides)];
}

/** The order, the bounds of its runs of ties, and each run's first row. */
function* findRuns([order, compare]: Sorted): Task<[RowNumbers, number[], number[]]> {
  const [offsets, firsts] = [[], []] as [number[], number[]];
  yield* inTimedBatches(order.length, (from, to) => {
    for (let at = from; at < to; at++) {
      if (at > 0 && compare(order[at - 1] as number, order[at] as number) === 0) continue;
      offsets.push(at);
      firsts.push(order[at] as number);
    }
  });
  offsets.push(order.length);
  return [order, offsets, firsts];
}

export function* grouped(call: Call): Task<Found> {
  const sorted = sortFew(call);
  return sorted ? yield* findRuns(sorted) : yield* find(call);
}

export function* counted(call: Call): Task<Found> {
  const sorted = sortFew(call);
  if (!sorted) return yield* find(call);
  const [, offsets, firsts] = yield* findRuns(sorted);
  return [firsts.map((_, run) => (offsets[run + 1] as number) - (offsets[run] as number)), firsts];
}

export function* ranked(call: Call): Task<Found> {
  const sorted = call.options.ties === undefined && sortFew(call);
  if (!sorted) return yield* find(call);
  const [[order, compare], keys] = [sorted, call.readers[0] as Reader];
  const ranks = allocate(Float64Array, order.length);
  for (let [at, first] = [0, 0]; at < order.length; at++) {
    const [row, key] = [order[at] as number, keys.at(order[at] as number)];
    if (at > 0 && compare(order[at - 1] as number, row) !== 0) first = at;
    ranks[row] = key === null || Number.isNaN(key) ? Number.NaN : first;
  }
  return [ranks];
}
