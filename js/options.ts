import type { Float16, Signal } from './platform.js';

/** Any typed array. Each can hold keys or values. */
export type TypedArray =
  | Float32Array
  | Int32Array
  | Uint32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array
  | Float16
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

/** A list of numbers: a plain array or a typed one. */
export type Numbers = readonly number[] | TypedArray;

/** The name of an element type. `'bf16'` is the high half of an `f32`. */
export type DType =
  'f32' | 'i32' | 'u32' | 'f64' | 'i64' | 'u64' | 'f16' | 'bf16' | 'i16' | 'u16' | 'i8' | 'u8';

/** Where a call runs. `'auto'` takes the faster side, and `'gpu'` never falls back. */
export type Backend = 'auto' | 'gpu' | 'cpu';

/** The method of a GPU sort. It changes the time, never the result. */
export type Algorithm = 'auto' | 'bitonic' | 'merge' | 'radix' | 'sample';

export interface FloatOrder {
  /**
   * Where NaNs go, whatever the direction. By default they go to the same end as the nulls, and in a
   * plain array they are nulls. `'largest'` ranks them above `Infinity`. Integer keys ignore it.
   */
  nan?: 'largest' | 'first' | 'last' | undefined;
  /** `'signed'` puts -0 below +0. With `'equal'`, the default, they tie. Integer keys ignore it. */
  zeros?: 'equal' | 'signed' | undefined;
}

export interface NullOrder {
  /** Where nulls go, whatever the direction. Default `'last'`. */
  nulls?: 'first' | 'last' | undefined;
}

/** An `Intl.Collator`, or any object that compares as one does. */
export interface Collator {
  compare(a: string, b: string): number;
}

export interface TextOrder {
  /** Orders text in place of its code points. Columns without text ignore it. */
  collator?: Collator | undefined;
}

export interface Order extends FloatOrder {
  /** Largest first. Equal keys still keep their input order. Default `false`. */
  descending?: boolean | undefined;
}

export interface SortOrder extends Order {
  /** Orders unsigned keys by their low `keyBits` bits alone, in fewer passes. Default: all. */
  keyBits?: number | undefined;
  /** The method on the GPU. Default `'auto'`. */
  algorithm?: Algorithm | undefined;
}

export interface TopkOrder extends FloatOrder {
  /** `false` takes the smallest keys. Default `true`. */
  largest?: boolean | undefined;
  /** `false` lists the winners in input order. Default `true`. */
  sorted?: boolean | undefined;
}

/** How an array divides into rows, each of which is worked on by itself. */
export interface Layout extends Typing {
  /** Row-major dimensions. Default `[keys.length]`. */
  shape?: Numbers | undefined;
  /** The axis to work along. A negative one counts from the end. Default `-1`. */
  axis?: number | undefined;
  /**
   * Ragged rows, in place of `shape` and `axis`: row `r` runs from `offsets[r]` up to
   * `offsets[r + 1]`. It starts at 0, never falls, and ends at `keys.length`.
   */
  offsets?: Numbers | undefined;
}

export interface Typing {
  /** `'f16'` or `'bf16'` reads a `Uint16Array` as the bits of those floats. */
  dtype?: DType | undefined;
}

export interface Nullable {
  /** One byte a row, 0 where the row is null. Nulls tie with each other. */
  validity?: Uint8Array | undefined;
}

export interface SomeRows {
  /** The row numbers to work on, in place of all rows. Ties keep the order given here. */
  rows?: Uint32Array | undefined;
}

/** Which keys of a column take part, and in which rows. */
export interface Selection extends Layout, Nullable, SomeRows {
  /** A result of `groupBy`, in place of `rows` and `offsets`. */
  groups?: { rows: Uint32Array; offsets: Numbers } | undefined;
}

export interface Abortable {
  /** Stops the call, which then rejects with the signal's reason and leaves `out` untouched. */
  signal?: Signal | undefined;
}

export interface Placement extends Abortable {
  /** Where this call runs. Default: the sorter's setting. */
  backend?: Backend | undefined;
}

/** The options of `sort`, `argsort`, `sortWithIndices` and `sortByKey`. */
export interface SortOptions extends Selection, SortOrder, NullOrder, TextOrder, Placement {}

/** The options of `partition` and `argpartition`. */
export interface PartitionOptions extends Selection, Order, NullOrder, TextOrder, Placement {}

/** The options of `topk`. */
export interface TopkOptions extends Selection, TopkOrder, TextOrder, Placement {}

/** The options of `quantiles`. */
export interface QuantilesOptions extends Selection, Placement {}

/** The options of `rank`. */
export interface RankOptions extends Selection, Omit<Order, 'nan'>, TextOrder, Placement {
  /** The rank of keys that tie. Default `'min'`. */
  ties?: 'min' | 'max' | 'average' | 'dense' | 'ordinal' | undefined;
}

/** The options of `unique`. */
export interface UniqueOptions
  extends Typing,
    Nullable,
    SomeRows,
    Order,
    NullOrder,
    TextOrder,
    Placement {}

export interface Sided {
  /** `'right'` also counts the keys that tie with a needle. Default `'left'`. */
  side?: 'left' | 'right' | undefined;
}

/** The options of `searchsorted`. They describe the order that the keys have. */
export interface SearchOptions extends UniqueOptions, Sided {}

/** The options of `keep`. */
export interface KeepOptions extends Typing, Nullable, TextOrder, Abortable {}

/** The options of `groupBy`. */
export interface GroupByOptions extends SomeRows, Placement {}

/** The options of `argsortBy`. */
export interface ArgsortByOptions extends GroupByOptions {
  /** How many rows of the order to leave out at its start. Default 0. */
  skip?: number | undefined;
  /** The most rows to give. Default `Infinity`. */
  limit?: number | undefined;
}

/** The options of `updateOrder`. Its `rows` must rise. */
export interface UpdateOrderOptions extends GroupByOptions {}

/** The options of `sortBy`. */
export interface SortByOptions extends ArgsortByOptions {}
