import type {
  AnyColumn,
  ArrowVector,
  Distinct,
  Elements,
  Fresh,
  Groups,
  KeptColumn,
  OrderedColumn,
  SortKey,
  SourceOf,
  Value,
} from './column-types.js';
import type {
  ArgsortByOptions,
  Column,
  GroupByOptions,
  KeepOptions,
  Numbers,
  PartitionOptions,
  QuantilesOptions,
  RankOptions,
  SearchOptions,
  SortByOptions,
  SortOptions,
  TopkOptions,
  TypedArray,
  UniqueOptions,
} from './options.js';

/** The index that pads a `topk` row with fewer than `k` keys. */
export const NO_INDEX = 0xffffffff;

/** An array with the element type of `T`, over any memory. */
type Like<T extends TypedArray> = TypedArray & Pick<T, typeof Symbol.toStringTag>;

/** Leaves typed arrays to the signature that comes after. */
type Untyped<C, All = C> = C & ([All] extends [TypedArray] ? never : unknown);

/** What `out` may be in the place of these elements. */
type Room<T> = T extends TypedArray ? Like<T> : never;

type Binary = ArrowVector<Uint8Array>;

type KeysOf<C> = Elements<
  C extends AnyColumn ? C : C extends OrderedColumn<infer Keys> ? Keys : never
>;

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

/** The calls. Each is stable and keeps every bit. A call's last signature is that for typed arrays. */
export interface Calls<E extends Entry = 'async'> {
  /** Sorts a column into a new array. */
  sort<C extends AnyColumn>(
    keys: Untyped<C>,
    options?: In<E, SortOptions> & Into<Room<Elements<C>>>,
  ): Result<E, Elements<C>>;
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

  /** The positions that sort a column. */
  argsort<Out extends Uint32Array = Fresh<Uint32Array>>(
    keys: AnyColumn,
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

  /** A column in order, and the position that each element came from. */
  sortWithIndices<C extends AnyColumn>(
    keys: Untyped<C>,
    options?: In<E, SortOptions> & Into<Indexed<Room<Elements<C>>>>,
  ): Result<E, Indexed<Elements<C>, Fresh<Uint32Array>>>;
  /** The sorted keys as `values`, and the position that each came from as `indices`. */
  sortWithIndices<
    K extends TypedArray,
    Out extends Indexed<Like<K> | Fresh<K>> = Indexed<Fresh<K>, Fresh<Uint32Array>>,
  >(keys: K, options?: In<E, SortOptions> & Into<Out>): Result<E, NoInfer<Out>>;

  /** Sorts a column, and moves each element of `values` with its key. */
  sortByKey<C extends AnyColumn, V extends TypedArray | readonly unknown[]>(
    keys: Untyped<C, C | V>,
    values: V,
    options?: In<E, SortOptions> & Into<Pairs<Room<Elements<C>>, Room<V>>>,
  ): Result<E, Pairs<Elements<C>, Elements<V>>>;
  /** Sorts the keys, and moves each element of `values` with its key, bit for bit. */
  sortByKey<
    K extends TypedArray,
    V extends TypedArray,
    Out extends Pairs<Like<K> | Fresh<K>, Like<V> | Fresh<V>> = Pairs<Fresh<K>, Fresh<V>>,
  >(keys: K, values: V, options?: In<E, SortOptions> & Into<Out>): Result<E, NoInfer<Out>>;

  /** Splits a column around the key that sorts to position `kth`. */
  partition<C extends AnyColumn>(
    keys: Untyped<C>,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Room<Elements<C>>>,
  ): Result<E, Elements<C>>;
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
    keys: AnyColumn,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;
  /** The positions of the split that `partition` makes. */
  argpartition<Out extends Uint32Array = Fresh<Uint32Array>>(
    keys: TypedArray,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /** The `k` largest of a column and their positions. Nulls come last, and `null` pads a plain array. */
  topk<C extends AnyColumn>(
    keys: Untyped<C>,
    k: number,
    options?: In<E, TopkOptions> & Into<Indexed<Room<Elements<C>>>>,
  ): Result<E, Indexed<Elements<C, null>, Fresh<Uint32Array>>>;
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

  /** The quantiles of a column's numbers, dates or booleans. Nulls and NaNs are skipped. */
  quantiles<Out extends Float64Array = Fresh<Float64Array>>(
    keys: AnyColumn,
    qs: Numbers,
    options?: In<E, QuantilesOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;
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

  /** Orders the rows of a table by columns of any kind. */
  argsortBy<Out extends Uint32Array = Fresh<Uint32Array>>(
    columns: readonly (AnyColumn | OrderedColumn)[],
    options?: In<E, ArgsortByOptions> & Into<Out>,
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

  /**
   * The items in a new array, ordered by their properties or by functions of them.
   *
   * @example
   * await sortBy(flights, ['origin', { key: 'delay', descending: true }], { limit: 100 });
   */
  sortBy<Item>(
    items: readonly Item[],
    by: SortKey<NoInfer<Item>> | readonly SortKey<NoInfer<Item>>[],
    options?: In<E, SortByOptions>,
  ): Result<E, Item[]>;

  /**
   * Reads and ranks a column once, for any number of calls.
   *
   * @example
   * const delay = await keep(table.getChild('delay'));
   * await argsortBy([delay], { skip: 5000, limit: 100 });
   */
  keep<C extends AnyColumn>(
    column: C,
    options?: In<E, KeepOptions>,
  ): Result<E, KeptColumn<SourceOf<C>>>;

  /**
   * Orders the rows of a table, and bounds each run of them that ties in every column.
   *
   * @example
   * const groups = await groupBy([origin]);
   * const medians = await quantiles(delay, [0.5], { groups });
   */
  groupBy<Columns extends readonly (AnyColumn | OrderedColumn)[]>(
    columns: readonly [...Columns],
    options?: In<E, GroupByOptions>,
  ): Result<E, Groups<{ -readonly [At in keyof Columns]: KeysOf<Columns[At]> }>>;

  /** The distinct keys in order, with how often each occurs and where first. */
  unique<C extends AnyColumn>(
    keys: C,
    options?: In<E, UniqueOptions>,
  ): Result<E, Distinct<Elements<C>>>;

  /**
   * Each key's place in its sorted row, from 0. A null or a NaN gets NaN.
   *
   * @example
   * await rank([50, 20, 50]); // [1, 0, 1]
   */
  rank<Out extends Float64Array = Fresh<Float64Array>>(
    keys: AnyColumn,
    options?: In<E, RankOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /** How many of the sorted keys go before one needle. */
  searchsorted(sorted: AnyColumn, needle: Value, options?: In<E, SearchOptions>): Result<E, number>;
  /** The same in Arrow's binary values, beside which a `Uint8Array` is one needle. */
  searchsorted(
    sorted: Binary | KeptColumn<Binary>,
    needle: Uint8Array,
    options?: In<E, SearchOptions>,
  ): Result<E, number>;
  /**
   * How many of the sorted keys go before each needle.
   *
   * @example
   * const [from, to] = await searchsorted(delay, [0, 30], { rows: order });
   */
  searchsorted<Out extends Uint32Array = Fresh<Uint32Array>>(
    sorted: AnyColumn,
    needles: AnyColumn | readonly (Uint8Array | null)[],
    options?: In<E, SearchOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;
}
