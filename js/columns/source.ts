// What every kind of column provides. None of them knows an operation.

import type { Collator, DType, NullOrder, Order, TypedArray } from '../options.js';
import type { Task } from '../task.js';
import type { Rows } from './arrays.js';

/** Some rows of a column, as numbers that sort as they do. */
export interface Values {
  /** They may be anything at a null. */
  keys: TypedArray;
  /** The positions of the nulls, rising. */
  nulls: Uint32Array;
  /** The keys are not ours to write to. */
  isBorrowed?: boolean;
  /** The keys run from 1 to this, and their type holds one more. */
  ranks?: number;
  hasNoNaN?: boolean;
  /** Floats in which NaN stands for null, and which list no nulls. */
  nullsAreNaN?: boolean;
  /** What the engine must be told of keys that list no nulls. */
  told?: Record<string, unknown>;
}

/** The options that say how a column is read and ordered. */
export interface Reading extends Order, NullOrder {
  validity?: Uint8Array | undefined;
  collator?: Collator | undefined;
  dtype?: DType | undefined;
  keyBits?: number | undefined;
  /** NaN is to count as a null. */
  skipsNaN?: boolean;
  /** An ordered dictionary is to give its values, not their places. */
  ignoresDeclaredOrder?: boolean;
}

/** The rows between two bounds, and how many sort before them. */
export interface Catch {
  rows: Uint32Array;
  count: number;
  before: number;
  /** Whether any of them sorts before the upper bound. */
  differ: boolean;
}

export type Sieve = (rows: Rows, from: number, to: number, caught: Catch) => void;

/** A column, with the options of one call. */
export interface Source {
  readonly length: number;
  /** For a typed array, kept or not: its class. */
  readonly typedClass?: string | undefined;
  readonly holdsBytes?: boolean | undefined;
  read(rows: Rows): Task<Values>;
  /** The same with the keys as the numbers that they stand for. Text is refused. */
  numbers(rows: Rows): Task<Values>;
  /** What a result holds for these rows. A row past the end is padding. */
  elements(rows: Uint32Array): Task<TypedArray | unknown[]>;
  /** What must be read before `exact` or `needle` is called. */
  prepare?(): Task;
  /** One row's value with no rounding, for a search. It is `null` for a null. */
  exact(row: number): unknown;
  /** What to search this column for. It throws if the column cannot hold such a value. */
  needle(name: string, value: unknown): unknown;
  /** A copy that later changes to the column do not reach. */
  snapshot(): Task<Snapshot>;
  /** Catches the rows from `low` to `high` in order, where that costs less than reading all. */
  sieve?: ((low: number | undefined, high: number) => Sieve) | undefined;
}

export type Snapshot = (name: string, reading: Reading) => Source;

export const MOST_ROWS = 2 ** 27;

export function checkRowCount(name: string, length: number): void {
  if (length > MOST_ROWS) {
    throw new RangeError(`${name} has ${length} elements, but the limit is ${MOST_ROWS} (2^27)`);
  }
}

export function checkLength(name: string, length: number, other: string, wanted: number): void {
  if (length !== wanted) {
    throw new RangeError(`${name} has length ${length}, but must have ${wanted} to match ${other}`);
  }
}
