import type * as Bound from '../pkg/wgsort.js';
import { copyFields, disposable } from './arguments.js';
import type { Calls } from './calls.js';
import type { ColumnOf } from './column-types.js';
import { columnOf as columnOfAny } from './columns/open.js';
import { trimInstances } from './instances.js';
import type { Stage } from './jobs.js';
import { CALL_NAMES, callOf } from './operations/index.js';
import { runInTurns } from './operations/turns.js';
import type { Abortable } from './options.js';
import type { Sorter, SorterOptions } from './sorter.js';
import { bindings, whenLoaded, whileSound } from './wasm.js';

export { type Indexed, NO_INDEX, type Pairs } from './calls.js';
export type {
  Column,
  Distinct,
  Groups,
  ItemColumn,
  KeptColumn,
  OrderedColumn,
  SortKey,
} from './column-types.js';
export { SortError, type SortErrorCode } from './errors.js';
export type {
  BufferRange,
  Explanation,
  Job,
  JobBuffers,
  Spec,
  Stage,
  TraceSpec,
} from './jobs.js';
export type {
  Algorithm,
  ArgsortByOptions,
  Backend,
  DType,
  GroupByOptions,
  KeepOptions,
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
export type { Sorter, SorterInfo, SorterOptions, SorterStats } from './sorter.js';

let sharedSorter: Bound.Sorter | undefined;

function shared(): Bound.Sorter {
  sharedSorter ??= bindings.Sorter.shared();
  return sharedSorter;
}

const check = (name: string, args: unknown[]) => bindings.check(name, args);

function forward<Name extends keyof Calls>(name: Name, sorter = shared): Calls[Name] {
  return (async (...args: unknown[]) => {
    const call = callOf(name, args, check);
    if (call) return runInTurns(call, sorter);
    return whenLoaded(args, ([first, second, third]) => sorter().call(name, first, second, third));
  }) as Calls[Name];
}

/** Sorts the keys into a new array of the same type. */
export const sort: Calls['sort'] = forward('sort');
/** The positions that sort the keys. */
export const argsort: Calls['argsort'] = forward('argsort');
/** The sorted keys and the position that each came from. */
export const sortWithIndices: Calls['sortWithIndices'] = forward('sortWithIndices');
/** Sorts the keys and moves a value with each. */
export const sortByKey: Calls['sortByKey'] = forward('sortByKey');
/** Splits the keys around the one that sorts to position `kth`. */
export const partition: Calls['partition'] = forward('partition');
/** The positions of the split that `partition` makes. */
export const argpartition: Calls['argpartition'] = forward('argpartition');
/** The `k` largest or smallest keys and their positions. */
export const topk: Calls['topk'] = forward('topk');
/** The quantiles of the keys, NaNs skipped. */
export const quantiles: Calls['quantiles'] = forward('quantiles');
/** Orders the rows of a table by several columns. */
export const argsortBy: Calls['argsortBy'] = forward('argsortBy');
/** Brings an order up to date after some rows have changed. */
export const updateOrder: Calls['updateOrder'] = forward('updateOrder');
/** Orders an array of objects by their properties. */
export const sortBy: Calls['sortBy'] = forward('sortBy');
/** Reads and ranks a column once, for any number of calls. */
export const keep: Calls['keep'] = forward('keep');
/** The runs of a table's rows that tie in every column. */
export const groupBy: Calls['groupBy'] = forward('groupBy');
/** The distinct keys and their counts. */
export const unique: Calls['unique'] = forward('unique');
/** Each key's place in its sorted row. */
export const rank: Calls['rank'] = forward('rank');
/** How many of the sorted keys go before each needle. */
export const searchsorted: Calls['searchsorted'] = forward('searchsorted');
/** A column over objects, for any call. It reads nothing: each call sees the items as they are then. */
export const columnOf = columnOfAny as ColumnOf;

/** Starts at the first `next()`, so that a trace that nobody reads holds no GPU memory. */
async function* stages(sorter: Bound.Sorter, keys: unknown, spec: unknown): AsyncGenerator<Stage> {
  const trace: Bound.Trace = await whileSound(() => sorter.trace(keys, spec));
  try {
    const next = () => whileSound(() => trace.nextStage());
    for (let stage = await next(); stage; stage = await next()) yield stage;
  } finally {
    trace.free();
  }
}

/**
 * Makes a sorter of your own, for example on the app's device.
 *
 * @example
 * const sorter = await createSorter({ device });
 */
export async function createSorter(options?: SorterOptions): Promise<Sorter> {
  const sorter = await whenLoaded([options], ([given]) => bindings.Sorter.create(given));
  const calls = CALL_NAMES.map((name) => [name, forward(name, () => sorter)]);
  return disposable({
    ...(Object.fromEntries(calls) as Calls),
    get device() {
      return sorter.device();
    },
    get info() {
      return sorter.info();
    },
    stats: () => sorter.stats(),
    explain: (spec: unknown) => sorter.explain(spec),
    async prepare(spec: unknown, options?: Abortable) {
      const job: Bound.Job = await whileSound(() => sorter.prepare(spec, options));
      return {
        encode: (encoder: unknown, buffers: unknown) => job.encode(encoder, buffers),
        destroy: () => job.destroy(),
      };
    },
    trace: (keys: unknown, spec: unknown) => stages(sorter, keys, copyFields(spec)),
    trim() {
      sorter.trim();
      trimInstances();
    },
    destroy() {
      sorter.destroy();
      trimInstances();
    },
  });
}
