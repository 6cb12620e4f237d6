// Finds the places of needles in a sorted column. Few read only the keys that they visit, where those lie.

import { classOf, type Fields, refuse } from '../arguments.js';
import { isTyped, words } from '../columns/arrays.js';
import { isColumn, open } from '../columns/open.js';
import { KEY_KINDS, PlainReader } from '../columns/plain.js';
import type { Probe, Reader } from '../columns/reader.js';
import {
  BOOLEAN,
  BYTES,
  comparer,
  DATE,
  type Exact,
  exactOf,
  kindOf,
  NUMBER,
  type Numeric,
  numericOf,
  TEXT,
} from '../columns/value.js';
import { inTimedBatches, type Task } from '../task.js';
import { type Call, checkUnlessSimple, find } from './call.js';
import type { Opened } from './open.js';

/** A search here costs about as much as copying this many keys. */
const KEYS_A_SEARCH = 256;
const FEWEST_PASSED = 32;

const WANTED: Record<number, string> = {
  [BOOLEAN]: 'a boolean',
  [NUMBER]: 'a number',
  [DATE]: 'a date or a number',
  [TEXT]: 'a string',
  [BYTES]: 'a Uint8Array',
};

const areMany = (keys: Reader, needles: Reader) =>
  needles.length >= Math.max(FEWEST_PASSED, keys.length / KEYS_A_SEARCH);

export function openSearch([sorted, given]: unknown[], options: Fields): Opened {
  const keys = open('sorted', sorted, options);
  // `dtype` tells how to read needles that are stored as the keys are. `nan` leaves a NaN as it is,
  // since the keys decide whether that is a null.
  const dtype =
    isTyped(given) && classOf(given) === classOf(keys.typed) ? keys.options.dtype : undefined;
  const needles: Reader = isColumn(given)
    ? open('needles', given, { dtype, nan: 'last' })
    : new PlainReader('needles', [given], {});
  // Needles are only values, whatever order their dictionary declares.
  if (needles.isOrdered) needles.isOrdered = false;
  const size = Math.max(needles.length, areMany(keys, needles) ? keys.length : 0);
  return { args: [keys, needles], readers: [keys, needles], sources: [], size };
}

/** Whether the engine compares these needles with these keys as a search here would. */
function* suitEngine(keys: Reader, needles: Reader): Task<boolean> {
  const { scale, isOrdered, options } = keys;
  const kind = scale ? NUMBER : keys.kind;
  const isKnown = kind === NUMBER || (kind === TEXT && !options.collator);
  if (!isKnown || isOrdered || needles.scale) return false;
  if (!scale && !(needles instanceof PlainReader)) return needles.kind === kind;
  // Only numbers are compared with keys as results show them, and among dates a NaN is a null.
  const suits = (needle: Exact) =>
    typeof needle === 'bigint'
      ? kind === NUMBER && !scale && Number.isSafeInteger(Number(needle))
      : typeof needle === (kind === TEXT ? 'string' : 'number') &&
        !(keys.kind === DATE && Number.isNaN(needle));
  let [doSuit, hasKey] = [true, false];
  yield* inTimedBatches(needles.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const needle = needles.at(at);
      doSuit &&= needle === null || suits(needle);
      hasKey ||= needle !== null;
    }
  });
  return doSuit && hasKey;
}

class Search {
  private readonly rows: Uint32Array | undefined;
  private readonly length: number;
  private readonly compare;
  /** That of all the keys, unless they are of several. */
  readonly kind: number | undefined;
  private readonly at: Probe[1];

  constructor(
    private readonly keys: Reader,
    options: Fields,
  ) {
    this.rows = options.rows as Uint32Array | undefined;
    this.length = (this.rows ?? keys).length;
    this.compare = comparer(keys.options);
    this.at = (row) => keys.at(row);
    this.kind = keys instanceof PlainReader ? this.kindAtTheEnds() : keys.kind;
    if (this.kind === DATE && !keys.probe) {
      this.at = (row) => {
        const key = keys.at(row);
        return key === null || typeof key !== 'object' ? key : numericOf(key as Date);
      };
    }
  }

  private rowAt(place: number): number {
    const [row, { length }] = [this.rows ? (this.rows[place] as number) : place, this.keys];
    if (row < length) return row;
    throw new RangeError(
      `rows[${place}] is ${row}, but must be below ${length}, the columns' length`,
    );
  }

  /** The kinds of a sorted plain array are in order too. */
  private kindAtTheEnds(): number | undefined {
    const keyAt = (place: number) => this.at(this.rowAt(place));
    let [low, high] = [0, this.length];
    for (const missing of [null, Number.NaN]) {
      const probe: Probe = [missing, this.at];
      if (low < high && Object.is(keyAt(low), missing)) low = this.placeOf(probe, true);
      if (low < high && Object.is(keyAt(high - 1), missing)) high = this.placeOf(probe, false);
    }
    const [first, last] = low < high ? [keyAt(low), keyAt(high - 1)] : [null, null];
    if (first === null || last === null || kindOf(first) !== kindOf(last)) return undefined;
    return kindOf(first);
  }

  probe(name: () => string, needle: Exact): Probe {
    const { keys, kind } = this;
    if (needle === null) return [null, this.at];
    if (Number.isNaN(needle)) {
      if (keys instanceof PlainReader) return [keys.options.nan ? needle : null, this.at];
      if (kind !== NUMBER) return [null, this.at];
    }
    const own = kindOf(needle);
    // Dates and numbers meet as milliseconds, unless the type of the keys says that they are no dates.
    const meets =
      (kind === DATE || (kind === NUMBER && keys instanceof PlainReader)) &&
      (own === DATE || own === NUMBER);
    if (kind !== undefined && own !== kind && !meets)
      refuse(name(), needle, `${WANTED[kind]}, as the keys are`);
    return (
      (keys as Reader).probe?.(name, needle) ?? [
        meets ? numericOf(needle as Numeric) : needle,
        this.at,
      ]
    );
  }

  placeOf([needle, at]: Probe, goesRight: boolean): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const side = this.compare(at(this.rowAt(middle)), needle);
      if (side < 0 || (goesRight && side === 0)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function* searchsorted(call: Call): Task<unknown[]> {
  const [{ options, operands }, [keys, needles]] = [call, call.readers as [Reader, Reader]];
  const given = operands[1];
  checkUnlessSimple(call);
  const [search, goesRight] = [new Search(keys, options), options.side === 'right'];
  const placeOf = (name: () => string, needle: Exact) =>
    search.placeOf(search.probe(name, needle), goesRight);
  if (!isColumn(given) || (search.kind === BYTES && classOf(given) === 'Uint8Array')) {
    const needle = exactOf(given);
    if (isTyped(given) && needle === undefined)
      throw new TypeError(
        "needles is one of Arrow's decimal elements, which lacks its scale: pass a number, or a slice of the vector",
      );
    if (needle === undefined) refuse('needles', given, `a column, or ${KEY_KINDS}`);
    return [placeOf(() => 'needles', needle)];
  }
  if ((areMany(keys, needles) || options.backend === 'gpu') && (yield* suitEngine(keys, needles)))
    return yield* find(call);
  const places = words(needles.length);
  yield* inTimedBatches(places.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const needle = needles.valueAt ? needles.valueAt(at) : needles.at(at);
      places[at] = placeOf(() => `needles[${at}]`, needle);
    }
  });
  return [places];
}
