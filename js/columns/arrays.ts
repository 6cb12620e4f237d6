// Makes, copies and gathers arrays. Typed ones keep every bit.

import { classOf } from '../arguments.js';
import { SortError } from '../errors.js';
import type { TypedArray } from '../options.js';
import { inBatches, type Task } from '../task.js';

export interface ArrayClass<T = TypedArray> {
  new (length: number): T;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** Row numbers. One past the column's end is padding. */
export type RowNumbers = ArrayLike<number>;

/** V8 makes a longer `new Array` a hash table. */
const LONGEST_FLAT = 2 ** 25;
const PART = 2 ** 17;
/** It cannot hold quite 2^27 elements in one. */
const LONGEST_PLAIN = 134_000_000;

export function isTyped(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && 'length' in value;
}

/** The built-in class of this realm. */
export function classLike<T extends TypedArray>(array: T): ArrayClass<T> {
  return (globalThis as unknown as Record<string, ArrayClass<T>>)[classOf(array)] as ArrayClass<T>;
}

export function allocate<T>(Class: ArrayClass<T>, length: number): T {
  try {
    return new Class(length);
  } catch (cause) {
    const bytes = length * Class.BYTES_PER_ELEMENT;
    throw new SortError('out-of-memory', `could not allocate ${bytes} bytes for this call`, {
      cause,
    });
  }
}

export const words = (length: number): Uint32Array => allocate(Uint32Array, length);

export function checkPlainLength(length: number): void {
  if (length <= LONGEST_PLAIN) return;
  throw new RangeError(
    `the result has ${length} elements, but the limit for a plain array is ${LONGEST_PLAIN}`,
  );
}

export function plainArray<T>(length: number): T[] {
  if (length <= LONGEST_FLAT) return new Array(length);
  checkPlainLength(length);
  // Joined arrays stay flat. With one short part for all, only the result takes fresh memory.
  const parts = new Array<T[]>(Math.floor(length / PART)).fill(new Array(PART));
  return new Array<T>(length % PART).concat(...parts);
}

/** An empty array may be one that has lost its memory. */
export function checkAttached(name: string, array: TypedArray): void {
  try {
    if (array.length === 0) array.keys();
  } catch {
    throw new TypeError(`${name} is detached or out of bounds, but must hold its memory`);
  }
}

export function viewAs<T>(Class: ArrayClass<T>, array: ArrayBufferView): T {
  return new Class(array.buffer, array.byteOffset, array.byteLength / Class.BYTES_PER_ELEMENT);
}

/** Converts as `set` does. */
export function copyInto(target: TypedArray, source: TypedArray, start = 0): Task {
  return inBatches(source.length, (from, to) =>
    (target as Uint8Array).set(source.subarray(from, to) as Uint8Array, start + from),
  );
}

export function* copy<T extends TypedArray>(source: T): Task<T> {
  const target = allocate(classLike(source), source.length);
  yield* copyInto(target, source);
  return target;
}

/** As integers, since moving a float may change the bits of a NaN. */
function bitsOf(array: TypedArray): Int32Array {
  const bytes = array.BYTES_PER_ELEMENT;
  return viewAs<TypedArray>(
    bytes > 2 ? Int32Array : bytes > 1 ? Uint16Array : Uint8Array,
    array,
  ) as Int32Array;
}

/** Writes `source[row]` for each of some rows, and nothing for padding. */
export function gatherInto(
  source: TypedArray,
  rows: RowNumbers,
  target: TypedArray,
  from = 0,
  to = rows.length,
) {
  const [read, written, { length }] = [bitsOf(source), bitsOf(target), source];
  const isWide = source.BYTES_PER_ELEMENT === 8;
  for (let at = from; at < to; at++) {
    const row = rows[at] as number;
    if (row >= length) continue;
    if (isWide) {
      written[2 * at] = read[2 * row] as number;
      written[2 * at + 1] = read[2 * row + 1] as number;
    } else {
      written[at] = read[row] as number;
    }
  }
}

export function* gather<T extends TypedArray>(source: T, rows: RowNumbers): Task<T> {
  const target = allocate(classLike(source), rows.length);
  yield* inBatches(rows.length, (from, to) => gatherInto(source, rows, target, from, to));
  return target;
}

/** The same for a plain array, with `null` as padding. Without rows, it is a copy. */
export function* gatherItems<T>(items: readonly T[], rows?: RowNumbers): Task<(T | null)[]> {
  const { length } = items;
  const gathered = plainArray<T | null>(rows?.length ?? length);
  const batch = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const row = rows ? (rows[at] as number) : at;
      gathered[at] = row < length ? (items[row] as T) : null;
    }
  };
  // Nulls sort last, and an engine that met the first one late would box all floats in one go.
  if (gathered.length > 0) batch(gathered.length - 1, gathered.length);
  yield* inBatches(gathered.length, batch, 4096);
  return gathered;
}

/** The same for rows that are all numbers. V8 boxes each float in code that has met anything else. */
export function* gatherNumbers(numbers: Float64Array, rows: RowNumbers): Task<number[]> {
  const { length } = rows;
  const gathered: number[] = length <= LONGEST_FLAT ? new Array(length) : plainArray(length);
  yield* inBatches(length, (from, to) => {
    for (let at = from; at < to; at++) gathered[at] = numbers[rows[at] as number] as number;
  });
  return gathered;
}

export function* areBelow(numbers: RowNumbers, bound: number): Task<boolean> {
  let most = -1;
  yield* inBatches(numbers.length, (from, to) => {
    for (let at = from; at < to; at++) most = Math.max(most, numbers[at] as number);
  });
  return most < bound;
}

/** The numbers from 0 up to `length`. */
export function* positions(length: number): Task<Uint32Array> {
  const all = words(length);
  yield* inBatches(length, (from, to) => {
    for (let at = from; at < to; at++) all[at] = at;
  });
  return all;
}
