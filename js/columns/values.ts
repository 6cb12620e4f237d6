// Reads a column one value at a time, into buffers. Plain arrays need that, and so do a few rows of Arrow.

import { show } from '../arguments.js';
import { inBatches, inTimedBatches, type Task } from '../task.js';
import { allocate, plainArray } from './arrays.js';
import { collate } from './collation.js';
import { ranksFrom } from './merge.js';
import { type Buffers, orderOf, type Reader } from './reader.js';
import { encode, joinBytes, StringList } from './strings.js';
import {
  BOOLEAN,
  BYTES,
  comparer,
  DATE,
  type Exact,
  kindOf,
  NUMBER,
  type Numeric,
  nearest,
  numericOf,
  TEXT,
  timeOf,
} from './value.js';

type Source = Pick<Reader, 'name' | 'length' | 'options' | 'at'>;

/** The two steps of a source's `at`. Taken apart, the first is inlined, and the second seldom needed. */
interface Steps {
  raw(row: number): unknown;
  /** The same for a batch of scattered rows. */
  raws(rows: Uint32Array): unknown[];
  keyOf(raw: unknown, row: number): Exact;
}

/** What one reading of some rows has found. */
class Survey {
  kinds = 0;
  /** Whether each number is its key exactly. */
  isExact = true;
  /** Each number, until one is no integer of 32 bits. For a string, its place in the list. */
  readonly integers: Int32Array;
  floats: Float64Array | undefined = undefined;
  validity: Uint8Array | undefined = undefined;
  readonly list: StringList;

  constructor(readonly length: number) {
    this.integers = allocate(Int32Array, length);
    this.list = new StringList(length);
  }

  add(
    source: Source,
    steps: Steps | undefined,
    rows: Uint32Array | undefined,
    from: number,
    to: number,
  ): void {
    const { integers, list } = this;
    let { kinds, floats } = this;
    const raws = rows && steps?.raws(rows.subarray(from, to));
    for (let at = from; at < to; at++) {
      const row = rows ? (rows[at] as number) : at;
      let key = (raws ? raws[at - from] : steps ? steps.raw(row) : source.at(row)) as Exact;
      let number = Number.NaN;
      if (typeof key === 'number') {
        number = key;
        if (!Number.isNaN(number)) kinds |= NUMBER;
      } else if (typeof key === 'boolean') {
        number = +key;
        kinds |= BOOLEAN;
      } else if (key instanceof Date) {
        number = timeOf(key) as number;
        if (!Number.isNaN(number)) kinds |= DATE;
      }
      if (Number.isNaN(number)) {
        if (steps && typeof key !== 'string') key = steps.keyOf(key, row);
        if (typeof key === 'string') {
          kinds |= TEXT;
          integers[at] = list.add(key);
          continue;
        }
        if (key === null) {
          this.validity ??= allocate(Uint8Array, this.length).fill(1);
          this.validity[at] = 0;
          continue;
        }
        kinds |= kindOf(key);
        number = this.numberOf(key);
      }
      // An integer, and not -0. This is quicker than `Object.is`.
      if (floats === undefined && (number | 0) === number && (number !== 0 || 1 / number > 0)) {
        integers[at] = number;
      } else {
        floats ??= this.widen(at);
        floats[at] = number;
      }
    }
    this.kinds = kinds;
  }

  private numberOf(key: Exclude<Exact, string | null>): number {
    const numeric = ArrayBuffer.isView(key) ? 0 : numericOf(key);
    if (typeof numeric === 'number') return numeric;
    const number = nearest(numeric);
    this.isExact &&= typeof numeric === 'bigint' && Number.isSafeInteger(number);
    return number;
  }

  private widen(count: number): Float64Array {
    this.floats = allocate(Float64Array, this.length);
    this.floats.set(this.integers.subarray(0, count));
    return this.floats;
  }
}

/** Ranks keys of several kinds, or numbers that no typed array holds. */
function* rankAny({ name, options }: Source, keys: Exact[]): Task<Buffers> {
  const { length } = keys;
  const [kinds, rounded] = [allocate(Uint8Array, length), allocate(Float64Array, length)];
  // Large bigints tend to lie close together, where their distances tell them apart.
  let base: bigint | undefined;
  yield* inTimedBatches(length, (from, to) => {
    for (let at = from; at < to; at++) {
      const key = keys[at] as Exact;
      kinds[at] = key === null ? 0 : kindOf(key);
      if (key === null || (kinds[at] as number) >= TEXT) continue;
      if (kinds[at] === NUMBER) base ??= typeof key === 'bigint' ? key : 0n;
      rounded[at] = nearest(
        typeof key === 'bigint' ? key - (base as bigint) : numericOf(key as Numeric),
      );
    }
  });
  const at = (row: number) => (kinds[row] === TEXT ? (keys[row] as string) : null);
  const text = kinds.includes(TEXT) ? [yield* readValues({ name, length, options, at })] : [];
  const guess = yield* orderOf(length, { values: kinds }, { values: rounded }, ...text);

  const compare = comparer({ collator: options.collator, zeros: options.zeros, nulls: 'first' });
  const ranks = yield* ranksFrom(guess, (a, b) => compare(keys[a] as Exact, keys[b] as Exact));
  yield* inBatches(length, (from, to) => {
    for (let at = from; at < to; at++)
      rounded[at] = Number.isNaN(keys[at]) ? Number.NaN : (ranks[at] as number);
  });
  return { values: rounded };
}

/** As `Reader.read`. Values that no typed array holds are rounded. */
export function* readValues(
  source: Source,
  rows?: Uint32Array,
  needsValues?: boolean,
  steps?: Steps,
): Task<Buffers> {
  const { name, options } = source;
  const survey = new Survey(rows?.length ?? source.length);
  yield* inTimedBatches(survey.length, (from, to) => survey.add(source, steps, rows, from, to));
  const { length, kinds, isExact, integers, floats, validity, list } = survey;
  const keyAt = (at: number) => source.at(rows ? (rows[at] as number) : at);

  if (kinds === TEXT) {
    const entries = yield* options.collator ? collate(list, options.collator) : encode(name, list);
    return { ...entries, indices: list.strings.length < length ? integers : undefined, validity };
  }
  if (kinds === BYTES)
    return { ...(yield* joinBytes(name, length, keyAt as () => Uint8Array)), validity };
  const isMixed = (kinds & (kinds - 1)) !== 0;
  if (!isMixed && (isExact || needsValues)) return { values: floats ?? integers, validity };

  const keys = plainArray<Exact>(length);
  let first: Exact = null;
  yield* inTimedBatches(length, (from, to) => {
    for (let at = from; at < to; at++) {
      const key = keyAt(at);
      [keys[at], first] = [key, first ?? key];
      if (!needsValues || key === null || kindOf(key) === kindOf(first as typeof key)) continue;
      throw new TypeError(
        `${name}[${rows?.[at] ?? at}] is ${show(key)} after ${show(first)}, but quantiles need only ` +
          'numbers, only dates or only booleans',
      );
    }
  });
  return { ...(yield* rankAny(source, keys)), validity };
}
