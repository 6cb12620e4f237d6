// What every kind of column provides, to the engine and to the work that reads few of its rows.

import { runOnColumns } from '../instances.js';
import type { DType, NullOrder, Order, TextOrder, TypedArray } from '../options.js';
import type { Task } from '../task.js';
import type { RowNumbers } from './arrays.js';
import type { Compare } from './merge.js';
import { comparer, type Exact } from './value.js';

/** A column as Arrow shapes it, which is how `core/src/columns` takes it. A list is joined end to end. */
export interface Buffers {
  /** Numbers, or with `offsets` the bytes of text or binary values. */
  values: TypedArray | TypedArray[];
  dtype?: DType | undefined;
  /** For decimals of more than 64 bits: how many of `values` each takes. */
  decimalWords?: number | undefined;
  offsets?: Uint32Array;
  /** Which of the values each row has, in 32 bits. */
  indices?: TypedArray | TypedArray[] | undefined;
  /** A byte for each row, 0 for a null. */
  validity?: Uint8Array | undefined;
}

/** The options that say how a column is read and ordered. The engine checks them before any is used. */
export interface ColumnOptions extends Order, NullOrder, TextOrder {
  validity?: Uint8Array | undefined;
  dtype?: DType | undefined;
}

/** What `keep` has made of a column. Its ranks stay on the GPU under `id`, and its numbers under the next. */
export interface Kept {
  id: number;
  ranks: TypedArray | undefined;
  bits: number;
  hasNaN: number;
  validity: TypedArray | undefined;
  numbers?: TypedArray | undefined;
  /** The sorters that may hold it on their GPUs. */
  sorters: Set<{ forget(id: number): void }>;
}

/** A needle, and how to read the keys that it is compared with. */
export type Probe = [needle: Exact, at: (row: number) => Exact];

export type Snapshot = (name: string, options: ColumnOptions) => Reader;

/** A column, with the options of one call. */
export interface Reader {
  readonly name: string;
  readonly length: number;
  readonly options: ColumnOptions;
  /** The array, if it is a typed one. */
  readonly typed?: TypedArray;
  /** The kind of all its keys, if its type tells. */
  readonly kind?: number | undefined;
  /** Whether making keys of it is far more work than a copy. */
  readonly isCostly: boolean;
  /** Set if its keys are not its values: it stores them in other units, or declares their order. */
  readonly scale?: unknown;
  isOrdered?: boolean;
  kept?: Kept;
  /** What must be checked or read before anything else is asked, given the call's `rows`. */
  prepare?(rows: Uint32Array | undefined): Task;
  /** A key that compares rightly with the column's others. */
  at(row: number): Exact;
  /** The same as a value in its own right, where those differ: a decimal with its scale. */
  valueAt?(row: number): Exact;
  /** Where a needle of the column's kind cannot simply be compared with `at`. */
  probe?(name: () => string, needle: NonNullable<Exact>): Probe;
  /** Whether it had rather read so many rows by themselves than have the engine choose them from all. */
  choosesRows(count: number): boolean;
  /** Those rows, or else all. Unless it `needsValues`, anything will do that sorts as they do. */
  read(rows: Uint32Array | undefined, needsValues: boolean): Task<Buffers>;
  /** What a result holds for these rows. */
  elements(rows: RowNumbers): Task<TypedArray | unknown[]>;
  /** A copy that later changes to the column do not reach. */
  snapshot(): Task<Snapshot>;
}

/** Compares two rows of a table. `read` has the keys of any columns that have been read. */
export function rowComparer(readers: Reader[], read: Exact[][] = []): Compare {
  const compares = readers.map((reader, column): Compare => {
    const [compare, keys] = [comparer(reader.options), read[column]];
    if (keys) return (a, b) => compare(keys[a] as Exact, keys[b] as Exact);
    return (a, b) => compare(reader.at(a), reader.at(b));
  });
  if (compares.length === 1) return compares[0] as Compare;
  return (a, b) => {
    for (const compare of compares) {
      const side = compare(a, b);
      if (side !== 0) return side;
    }
    return 0;
  };
}

/** The engine's order of some columns that have been read, as a step on the way to another call. */
export function* orderOf(length: number, ...columns: Buffers[]): Task<Uint32Array> {
  const records = columns.map((buffers) => {
    function* read() {
      yield;
      return buffers;
    }
    return { keys: { length, choosesRows: () => false, read } };
  });
  return (yield* runOnColumns('argsortBy', [records], length))[0] as Uint32Array;
}
