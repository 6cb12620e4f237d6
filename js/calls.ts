import type {
  ArgsortByOptions,
  Column,
  Numbers,
  PartitionOptions,
  QuantilesOptions,
  SortOptions,
  TopkOptions,
  TypedArray,
} from './options.js';

/** The index that pads a `topk` row with fewer than `k` keys. */
export const NO_INDEX = 0xffffffff;

/** A new array with the element type of `T`, over a plain `ArrayBuffer` of its own. */
type Fresh<T extends TypedArray> = ReturnType<T['filter']>;

/** An array with the element type of `T`, over any memory. */
type Like<T extends TypedArray> = TypedArray & Pick<T, typeof Symbol.toStringTag>;

interface Into<Out> {
  /**
   * Where to write the result, which the call then resolves to. Each array must have the exact
   * type and length, and may be the input that it replaces. It is written only on success.
   */
  out?: Out | undefined;
}

/** Keys, each with its position in its input row. */
export interface Indexed<Values = TypedArray, Indices = Uint32Array> {
  values: Values;
  indices: Indices;
}

/** Keys, each with the value that came with it. */
export interface Pairs<Keys = TypedArray, Values = TypedArray> {
  keys: Keys;
  values: Values;
}

/** Whether a call returns a promise, or its result at once. */
type Entry = 'async' | 'sync';

type Result<E extends Entry, T> = E extends 'sync' ? T : Promise<T>;

/** `wgsort/sync` has nothing to choose or to stop. */
export type In<E extends Entry, Options> = E extends 'sync'
  ? Omit<Options, 'backend' | 'algorithm' | 'signal'>
  : Options;

/** The calls on typed arrays. Each is stable and keeps every bit. */
export interface Calls<E extends Entry = 'async'> {
  /**
   * Sorts the keys into a new array of the same type.
   *
   * @example
   * await sort(new Float32Array([3, 1, 2])); // [1, 2, 3]
   * await sort(keys, { out: keys }); // in place
   */
  sort<K extends TypedArray, Out extends Like<K> | Fresh<K> = Fresh<K>>(
    keys: K,
    options?: In<E, SortOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /**
   * The positions that sort the keys, counted within each row.
   *
   * @example
   * await argsort(new Float32Array([30, 10, 20])); // [1, 2, 0]
   */
  argsort<Out extends Uint32Array = Fresh<Uint32Array>>(
    keys: TypedArray,
    options?: In<E, SortOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /** The sorted keys as `values`, and the position that each came from as `indices`. */
  sortWithIndices<
    K extends TypedArray,
    Out extends Indexed<Like<K> | Fresh<K>> = Indexed<Fresh<K>, Fresh<Uint32Array>>,
  >(keys: K, options?: In<E, SortOptions> & Into<Out>): Result<E, NoInfer<Out>>;

  /** Sorts the keys, and moves each element of `values` with its key, bit for bit. */
  sortByKey<
    K extends TypedArray,
    V extends TypedArray,
    Out extends Pairs<Like<K> | Fresh<K>, Like<V> | Fresh<V>> = Pairs<Fresh<K>, Fresh<V>>,
  >(keys: K, values: V, options?: In<E, SortOptions> & Into<Out>): Result<E, NoInfer<Out>>;

  /**
   * Splits each row around the key that sorts to position `kth`: first the keys before it, then
   * those equal to it, then the rest, each group in input order. A negative `kth` counts from the
   * row's end.
   *
   * @example
   * await partition(new Int32Array([9, 2, 5, 1, 7]), 2); // [2, 1, 5, 9, 7]
   */
  partition<K extends TypedArray, Out extends Like<K> | Fresh<K> = Fresh<K>>(
    keys: K,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /** The positions of the split that `partition` makes. */
  argpartition<Out extends Uint32Array = Fresh<Uint32Array>>(
    keys: TypedArray,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /**
   * The `k` largest keys of each row and their positions. The lower position wins a tie. A ragged
   * row with fewer keys is padded with value 0 and index `NO_INDEX`.
   *
   * @example
   * const { values, indices } = await topk(logits, 40, { shape: [batch, vocabulary] });
   */
  topk<
    K extends TypedArray,
    Out extends Indexed<Like<K> | Fresh<K>> = Indexed<Fresh<K>, Fresh<Uint32Array>>,
  >(keys: K, k: number, options?: In<E, TopkOptions> & Into<Out>): Result<E, NoInfer<Out>>;

  /**
   * Each row's quantile for every `q` from 0 to 1, interpolated linearly. NaNs are skipped, and a
   * row with no number gives NaN.
   *
   * @example
   * const [low, median, high] = await quantiles(delays, [0.05, 0.5, 0.95]);
   */
  quantiles<Out extends Float64Array = Fresh<Float64Array>>(
    keys: TypedArray,
    qs: Numbers,
    options?: In<E, QuantilesOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /**
   * Orders the rows of a table by its columns. The first decides, and later ones break ties.
   *
   * @example
   * const order = await argsortBy([carrier, { keys: delay, descending: true }]);
   */
  argsortBy<Out extends Uint32Array = Fresh<Uint32Array>>(
    columns: readonly (TypedArray | Column)[],
    options?: In<E, ArgsortByOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;
}
