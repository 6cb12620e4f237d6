// Makes, copies and gathers typed arrays, bit for bit.

import { classOf } from '../arguments.js';
import { SortError } from '../errors.js';
import type { TypedArray } from '../options.js';
import { FEW, inStints, MANY, type Task } from '../task.js';

export interface ArrayClass<T = TypedArray> {
  new (length: number): T;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

export type Unsigned = Uint8Array | Uint16Array | Uint32Array;

/** The positions to take, in order. Without any, all are taken. */
export type Rows = Uint32Array | undefined;

/** With more, a stint would take too few rows of each. */
const MOST_RUNS = 2048;

export const NONE = new Uint32Array(0);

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

/**
 * Held weakly, so that it is no idle memory. It is one object for all buffers, because whatever a
 * `WeakRef` is made for lives until the event loop's next turn.
 */
let lent: WeakRef<{ buffer?: ArrayBufferLike }> | undefined;
let isBack = false;

/**
 * An array that may hold anything. It has the last one's memory if that was given back, because
 * the first write to fresh memory costs several times as much as a copy.
 */
export function borrow<T extends TypedArray>(Class: ArrayClass<T>, length: number): T {
  const last = lent?.deref() ?? {};
  const spare = isBack && last.buffer;
  const fits = spare && spare.byteLength === length * Class.BYTES_PER_ELEMENT;
  const array = fits ? new Class(spare, 0, length) : allocate(Class, length);
  [lent, last.buffer, isBack] = [new WeakRef(last), array.buffer, false];
  return array;
}

/** Says that nothing will use an array again. Any but the last one borrowed is left alone. */
export function giveBack({ buffer }: TypedArray): void {
  isBack ||= lent?.deref()?.buffer === buffer;
}

/** Zeros of the narrowest type that holds `most`. */
export function unsigned(length: number, most = 2 ** 32): Unsigned {
  const Class = most < 256 ? Uint8Array : most < 65536 ? Uint16Array : Uint32Array;
  return allocate<Unsigned>(Class, length);
}

export const words = (length: number): Uint32Array => allocate(Uint32Array, length);

export function viewAs<T>(Class: ArrayClass<T>, array: ArrayBufferView): T {
  return new Class(array.buffer, array.byteOffset, array.byteLength / Class.BYTES_PER_ELEMENT);
}

/** Converts as `set` does. */
export function* copyInto(target: TypedArray, source: TypedArray, start = 0): Task {
  yield* inStints(source.length, (from, to) =>
    (target as Uint8Array).set(source.subarray(from, to) as Uint8Array, start + from),
  );
}

export function* convert<T extends TypedArray>(source: TypedArray, Class: ArrayClass<T>): Task<T> {
  const target = allocate(Class, source.length);
  yield* copyInto(target, source);
  return target;
}

export const copy = <T extends TypedArray>(source: T): Task<T> =>
  convert(source, classLike(source));

/** As integers, since moving a float may change the bits of a NaN. */
function bitsOf(array: TypedArray): Unsigned | Int32Array {
  const bytes = array.BYTES_PER_ELEMENT;
  return viewAs<Unsigned | Int32Array>(
    bytes > 2 ? Int32Array : bytes > 1 ? Uint16Array : Uint8Array,
    array,
  );
}

/**
 * Gives `work` all the places of `rows`. Groups have rising rows, so each would sweep the whole
 * column. A stint takes the same share of every rising run, and those shares lie close together.
 */
function* acrossRuns(rows: Uint32Array, work: (from: number, to: number) => void): Task {
  const { length } = rows;
  const bounds = [0];
  yield* inStints(length > MANY ? length - 1 : 0, (from, to) => {
    for (let at = from; at < to && bounds.length < MOST_RUNS; at++) {
      if ((rows[at] as number) > (rows[at + 1] as number)) bounds.push(at + 1);
    }
  });
  if (bounds.length === MOST_RUNS) bounds.length = 1;
  yield* inStints(length, (from, to) => {
    bounds.forEach((start, run) => {
      const size = (bounds[run + 1] ?? length) - start;
      work(start + Math.floor((from / length) * size), start + Math.floor((to / length) * size));
    });
  });
}

/** `source[row]` for each row, or `padding` for one past its end. With no rows, `source` itself. */
export function* gather<T extends TypedArray>(source: T, rows: Rows, padding = 0): Task<T> {
  if (!rows) return source;
  const target = allocate(classLike(source), rows.length);
  const [read, written, { length }] = [bitsOf(source), bitsOf(target), source];
  const gatherWide = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      if (row >= length) continue;
      written[2 * at] = read[2 * row] as number;
      written[2 * at + 1] = read[2 * row + 1] as number;
    }
  };
  const gatherNarrow = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      written[at] = row < length ? (read[row] as number) : padding;
    }
  };
  yield* acrossRuns(rows, source.BYTES_PER_ELEMENT === 8 ? gatherWide : gatherNarrow);
  return target;
}

/** The same for a plain array, with `null` past its end. */
export function* gatherItems<T>(items: readonly T[], rows: Rows): Task<(T | null)[]> {
  const { length } = items;
  const gathered = new Array<T | null>(rows?.length ?? length);
  const stint = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const row = rows ? (rows[at] as number) : at;
      gathered[at] = row < length ? (items[row] as T) : null;
    }
  };
  // Nulls sort last, and an engine that met the first one late would box all floats in one go.
  if (gathered.length > 0) stint(gathered.length - 1, gathered.length);
  yield* inStints(gathered.length, stint, 8 * FEW);
  return gathered;
}

/** The positions below `length` that pass a test. */
export function* positionsWhere(length: number, test: (at: number) => boolean): Task<Uint32Array> {
  const found = words(length);
  let count = 0;
  yield* inStints(length, (from, to) => {
    for (let at = from; at < to; at++) if (test(at)) found[count++] = at;
  });
  return found.subarray(0, count);
}

/** Up to `count` positions, spread over `length` with no period that a table's could match. */
export function sampleOf(length: number, count: number): Uint32Array {
  const stride = Math.max(1, length / count);
  return words(Math.min(length, count)).map(
    (_, at) => (at + ((at * at * 0.618034) % 1) * (1 - 1 / stride)) * stride,
  );
}
