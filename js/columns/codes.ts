// Turns a column's values into one typed array, in which the engine's order puts the nulls right.

import { classOf } from '../arguments.js';
import type { TypedArray } from '../options.js';
import { helper, inStints, type Task } from '../task.js';
import { allocate, convert, copy, NONE, type Rows, unsigned, viewAs } from './arrays.js';
import type { Reading, Source, Values } from './source.js';

/** Keys for the engine, with the options that it must be given for them. */
export interface Codes extends Record<string, unknown> {
  keys: TypedArray;
}

const isFloat = (keys: TypedArray): boolean => classOf(keys).startsWith('Float');

export function* fillAt(keys: TypedArray, positions: Uint32Array, value: number | bigint): Task {
  if (typeof value === 'bigint') {
    const [low, high] = viewAs(Int32Array, BigInt64Array.of(value)) as unknown as [number, number];
    const halves = viewAs(Int32Array, keys);
    return yield* inStints(positions.length, (from, to) => {
      for (let at = from; at < to; at++) {
        halves[2 * (positions[at] as number)] = low;
        halves[2 * (positions[at] as number) + 1] = high;
      }
    });
  }
  yield* inStints(positions.length, (from, to) => {
    for (let at = from; at < to; at++) keys[positions[at] as number] = value;
  });
}

export function* asFloats(keys: TypedArray): Task<Float64Array> {
  if (!classOf(keys).startsWith('Big')) return yield* convert(keys, Float64Array);
  const [floats, halves] = [allocate(Float64Array, keys.length), viewAs(Int32Array, keys)];
  const isSigned = classOf(keys) === 'BigInt64Array';
  yield* inStints(keys.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const high = halves[2 * at + 1] as number;
      floats[at] = (isSigned ? high : high >>> 0) * 2 ** 32 + ((halves[2 * at] as number) >>> 0);
    }
  });
  return floats;
}

/** An integer a little past all `keys` on one side, if their type has one. */
function* beyond(keys: TypedArray, sign: number): Task<number | bigint | undefined> {
  const halves = viewAs(Int32Array, keys);
  // Signed, and reversed to find the least. Of 64-bit keys the high half is enough.
  const flip = (classOf(keys).includes('Uint') ? 1 << 31 : 0) ^ (sign >> 1);
  const stride = keys.BYTES_PER_ELEMENT / 4;
  let [furthest, most] = [0, -(2 ** 31)];
  yield* inStints(keys.length, (from, to) => {
    // Known to be integers, these stay in registers.
    const [width, mask] = [stride | 0, flip | 0];
    let top = most | 0;
    for (let at = width * from + width - 1; at < width * to; at += width) {
      const high = (halves[at] as number) ^ mask;
      if (high > top) [top, furthest] = [high, at >> (width - 1)];
    }
    most = top;
  });
  const key = keys[furthest] as number | bigint;
  const value = typeof key === 'bigint' ? key + (BigInt(sign) << 32n) : key + sign;
  const trial = keys.slice(0, 1);
  trial[0] = value;
  return trial[0] === value ? value : undefined;
}

function* hasNaN({ keys, hasNoNaN }: Values): Task<boolean> {
  let found = false;
  yield* inStints(hasNoNaN || !isFloat(keys) ? 0 : keys.length, (from, to) => {
    found ||= (keys as Float64Array).subarray(from, to).includes(Number.NaN);
  });
  return found;
}

/** Ranks any numbers. NaN goes where `reading` wants it once its direction is applied. */
export function* rankNumbers({ keys, nulls, told }: Values, reading: Reading): Task<Values> {
  const { descending, nan = 'largest', zeros } = reading;
  const options = { ties: 'dense', zeros, dtype: told?.dtype };
  const dense = yield* helper<Float64Array>('rank', keys, options);
  let [most, hasNoNaN] = [0, true];
  yield* inStints(dense.length, (from, to) => {
    for (let at = from; at < to; at++) {
      if ((dense[at] as number) > most) most = (dense[at] as number) | 0;
      if (Number.isNaN(dense[at])) hasNoNaN = false;
    }
  });
  const ranks = most + 3;
  const nanRank = nan === 'largest' || (nan === 'last') !== !!descending ? ranks : 1;
  const ranked = unsigned(dense.length, ranks + 1);
  yield* inStints(dense.length, (from, to) => {
    for (let at = from; at < to; at++) ranked[at] = (dense[at] as number) + 2 || nanRank;
  });
  return { keys: ranked, nulls, ranks, hasNoNaN };
}

export function* fold(values: Values, reading: Reading): Task<Codes> {
  const { nulls, ranks } = values;
  const { descending, nan, nulls: side = 'last', skipsNaN } = reading;
  // An operation that skips NaN has no option to place it.
  const asNaN = skipsNaN ? undefined : side;
  if (nulls.length === 0) {
    return { keys: values.keys, nan: values.nullsAreNaN ? asNaN : nan, ...values.told };
  }
  const areHigh = (side === 'last') !== !!descending;
  let { keys } = values;
  if (ranks === undefined && keys.BYTES_PER_ELEMENT < 4) keys = yield* convert(keys, Int32Array);
  else if (values.isBorrowed) keys = yield* copy(keys);

  let code: number | bigint | undefined = areHigh ? (ranks as number) + 1 : 0;
  if (ranks === undefined) {
    // What lies under a null must not count, so it becomes a key that is there anyway.
    let valid = 0;
    while (nulls[valid] === valid) valid++;
    if (!values.hasNoNaN) yield* fillAt(keys, nulls, (keys[valid] ?? keys[0]) as number);
    if (!isFloat(keys)) code = yield* beyond(keys, areHigh ? 1 : -1);
    else code = !skipsNaN && (yield* hasNaN({ ...values, keys })) ? undefined : Number.NaN;
  }
  if (code === undefined) return yield* fold(yield* rankNumbers({ keys, nulls }, reading), reading);
  yield* fillAt(keys, nulls, code);
  return { keys, nan: Number.isNaN(code) ? asNaN : undefined };
}

export function* codesOf(source: Source, rows: Rows, reading: Reading): Task<Codes> {
  return yield* fold(yield* source.read(rows), reading);
}

/** The numbers that a column stands for, with NaN for a null. */
export function* numbersOf(source: Source, rows: Rows): Task<Values> {
  const values = yield* source.numbers(rows);
  const { keys, nulls } = values;
  if (nulls.length === 0) return values;
  const floats = isFloat(keys) && !values.isBorrowed ? keys : yield* asFloats(keys);
  yield* fillAt(floats, nulls, Number.NaN);
  return { keys: floats, nulls: NONE };
}
