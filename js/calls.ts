import type {
  ArrowVector,
  Column,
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
  UpdateOrderOptions,
} from './options.js';

/** The index that pads a `topk` row with fewer than `k` keys. */
export const NO_INDEX = 0xffffffff;

/** An array with the element type of `T`, over any memory. */
type Like<T extends TypedArray> = TypedArray & Pick<T, typeof Symbol.toStringTag>;

/** What `out` may be in the place of these elements. */
type Room<T> = T extends TypedArray ? Like<T> | T : never;

/** What a call gives: its `out`, or else new arrays. */
type Or<Out, New> = [Out] extends [never] ? New : Out;

type Binary = ArrowVector<Uint8Array> | readonly (Uint8Array | null | undefined)[];

type KeysOf<C> = Elements<
  C extends Column ? C : C extends OrderedColumn<infer Keys> ? Keys : never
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

/** The calls. Each is stable and keeps every bit. */
export interface Calls<E extends Entry = 'async'> {
  /**
   * Sorts a column into a new array. A typed array gives one of its own type.
   *
   * @example
   * await sort(new Float32Array([3, 1, 2])); // [1, 2, 3]
   * await sort(keys, { out: keys }); // in place
   */
  sort<C extends Column, Out extends Room<Elements<C>> = never>(
    keys: C,
    options?: In<E, SortOptions> & Into<Out>,
  ): Result<E, Or<NoInfer<Out>, Elements<C>>>;

  /**
   * The positions that sort the keys, counted within each row.
   *
   * @example
   * await argsort([30, 10, 20]); // [1, 2, 0]
   */
  argsort<Out extends Uint32Array = Fresh<Uint32Array>>(
    keys: Column,
    options?: In<E, SortOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /** The sorted keys as `values`, and the position that each came from as `indices`. */
  sortWithIndices<C extends Column, Out extends Indexed<Room<Elements<C>>> = never>(
    keys: C,
    options?: In<E, SortOptions> & Into<Out>,
  ): Result<E, Or<NoInfer<Out>, Indexed<Elements<C>, Fresh<Uint32Array>>>>;

  /** Sorts the keys, and moves each element of `values` with its key, bit for bit. */
  sortByKey<
    C extends Column,
    V extends TypedArray | readonly unknown[],
    Out extends Pairs<Room<Elements<C>>, Room<Elements<V>>> = never,
  >(
    keys: C,
    values: V,
    options?: In<E, SortOptions> & Into<Out>,
  ): Result<E, Or<NoInfer<Out>, Pairs<Elements<C>, Elements<V>>>>;

  /**
   * Splits each row around the key that sorts to position `kth`: first the keys before it, then
   * those equal to it, then the rest, each group in input order. A negative `kth` counts from the
   * row's end.
   *
   * @example
   * await partition([9, 2, 5, 1, 7], 2); // [2, 1, 5, 9, 7]
   */
  partition<C extends Column, Out extends Room<Elements<C>> = never>(
    keys: C,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Out>,
  ): Result<E, Or<NoInfer<Out>, Elements<C>>>;

  /** The positions of the split that `partition` makes. */
  argpartition<Out extends Uint32Array = Fresh<Uint32Array>>(
    keys: Column,
    kth: number,
    options?: In<E, PartitionOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /**
   * The `k` largest keys of each row and their positions. The lower position wins a tie, and NaN and
   * nulls come last. A ragged row with fewer keys is padded with index `NO_INDEX`, and 0 or `null`.
   *
   * @example
   * const { values, indices } = await topk(logits, 40, { shape: [batch, vocabulary] });
   */
  topk<C extends Column, Out extends Indexed<Room<Elements<C>>> = never>(
    keys: C,
    k: number,
    options?: In<E, TopkOptions> & Into<Out>,
  ): Result<E, Or<NoInfer<Out>, Indexed<Elements<C, null>, Fresh<Uint32Array>>>>;

  /**
   * Each row's quantile for every `q` from 0 to 1, interpolated linearly. Nulls and NaNs are skipped,
   * and a row with no number gives NaN.
   *
   * @example
   * const [low, median, high] = await quantiles(delays, [0.05, 0.5, 0.95]);
   */
  quantiles<Out extends Float64Array = Fresh<Float64Array>>(
    keys: Column,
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
    columns: readonly (Column | OrderedColumn)[],
    options?: In<E, ArgsortByOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /**
   * What `argsortBy` would give now, from an earlier and whole result of it and the rows whose keys
   * have changed since. Rows past the table's earlier end, or that a filter lets in or out, need not
   * be listed.
   *
   * @example
   * quotes[17].price = 99.5;
   * order = await updateOrder(order, [columnOf(quotes, 'price')], [17]);
   */
  updateOrder(
    order: Uint32Array | readonly number[],
    columns: readonly (Column | OrderedColumn)[],
    changed: Uint32Array | readonly number[] | ReadonlySet<number>,
    options?: In<E, UpdateOrderOptions>,
  ): Result<E, Fresh<Uint32Array>>;

  /**
   * The items in a new array, ordered by their properties or by functions of them.
   *
   * @example
   * await sortBy(flights, ['origin', { key: 'delay', descending: true }], { limit: 100 });
   */
  sortBy<Item>(
    items: Iterable<Item> & object,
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
  keep<C extends Column>(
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
  groupBy<Columns extends readonly (Column | OrderedColumn)[]>(
    columns: readonly [...Columns],
    options?: In<E, GroupByOptions>,
  ): Result<E, Groups<{ -readonly [At in keyof Columns]: KeysOf<Columns[At]> }>>;

  /** The distinct keys in order, with how often each occurs and where first. */
  unique<C extends Column>(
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
    keys: Column,
    options?: In<E, RankOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;

  /** How many of the sorted keys go before one needle. */
  searchsorted(
    sorted: Column,
    needle: Exclude<Value, Uint8Array>,
    options?: In<E, SearchOptions>,
  ): Result<E, number>;
  /** The same in binary values, beside which a `Uint8Array` is one needle. */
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
    sorted: Column,
    needles: Column,
    options?: In<E, SearchOptions> & Into<Out>,
  ): Result<E, NoInfer<Out>>;
}
