// The calls on the CPU, returned at once.

import bind from '../pkg/sync/bind.js';
import type { Calls, In } from './calls.js';
import { inflate, text } from './codecs.js';
import { gzipped, roomForWasm } from './embedded.js';
import { noWasm } from './errors.js';
import { Instances } from './instances.js';
import { workOf } from './operations/index.js';
import type * as Options from './options.js';
import type { Task } from './task.js';

export { type Indexed, NO_INDEX, type Pairs } from './calls.js';
export type {
  AnyColumn,
  Distinct,
  Groups,
  KeptColumn,
  OrderedColumn,
  SortKey,
} from './column-types.js';
export { SortError, type SortErrorCode } from './errors.js';
export type { Column, DType, TypedArray } from './options.js';

export type SortOptions = In<'sync', Options.SortOptions>;
export type PartitionOptions = In<'sync', Options.PartitionOptions>;
export type TopkOptions = In<'sync', Options.TopkOptions>;
export type QuantilesOptions = In<'sync', Options.QuantilesOptions>;
export type ArgsortByOptions = In<'sync', Options.ArgsortByOptions>;
export type SortByOptions = In<'sync', Options.SortByOptions>;
export type KeepOptions = In<'sync', Options.KeepOptions>;
export type GroupByOptions = In<'sync', Options.GroupByOptions>;
export type UniqueOptions = In<'sync', Options.UniqueOptions>;
export type RankOptions = In<'sync', Options.RankOptions>;
export type SearchOptions = In<'sync', Options.SearchOptions>;

type SyncCalls = Calls<'sync'>;

let instances: Instances | undefined;

function load(): Instances {
  try {
    return new Instances(new WebAssembly.Module(inflate(gzipped(), roomForWasm())), () =>
      bind(text),
    );
  } catch (cause) {
    throw noWasm(cause);
  }
}

function callEngine(name: string, args: unknown[]): unknown {
  instances ??= load();
  const work = instances.begin(name, args);
  if (!work) throw noWasm(instances.failure);
  try {
    for (;;) {
      const result = work.stint();
      if (result) return result;
    }
  } finally {
    work.end();
  }
}

function run(task: Task<unknown>): unknown {
  let next = task.next();
  while (!next.done) next = task.next(next.value && callEngine(next.value.name, next.value.args));
  return next.value;
}

function forward<Name extends keyof SyncCalls>(name: Name): SyncCalls[Name] {
  return ((...args: unknown[]) => {
    const work = workOf(name, args);
    if (!work) return callEngine(name, args);
    const odd = ['backend', 'algorithm', 'signal'].find((option) => option in work.options);
    if (odd) {
      throw new TypeError(
        `the option ${odd} does not apply to wgsort/sync: leave it out, or import from wgsort`,
      );
    }
    const result = run(work.task);
    return work.deliver ? run(work.deliver(result)) : result;
  }) as SyncCalls[Name];
}

/** Sorts the keys into a new array of the same type. */
export const sort: SyncCalls['sort'] = forward('sort');
/** The positions that sort the keys. */
export const argsort: SyncCalls['argsort'] = forward('argsort');
/** The sorted keys and the position that each came from. */
export const sortWithIndices: SyncCalls['sortWithIndices'] = forward('sortWithIndices');
/** Sorts the keys and moves a value with each. */
export const sortByKey: SyncCalls['sortByKey'] = forward('sortByKey');
/** Splits the keys around the one that sorts to position `kth`. */
export const partition: SyncCalls['partition'] = forward('partition');
/** The positions of the split that `partition` makes. */
export const argpartition: SyncCalls['argpartition'] = forward('argpartition');
/** The `k` largest or smallest keys and their positions. */
export const topk: SyncCalls['topk'] = forward('topk');
/** The quantiles of the keys, NaNs skipped. */
export const quantiles: SyncCalls['quantiles'] = forward('quantiles');
/** Orders the rows of a table by several columns. */
export const argsortBy: SyncCalls['argsortBy'] = forward('argsortBy');
/** Orders an array of objects by their properties. */
export const sortBy: SyncCalls['sortBy'] = forward('sortBy');
/** Reads and ranks a column once, for any number of calls. */
export const keep: SyncCalls['keep'] = forward('keep');
/** The runs of a table's rows that tie in every column. */
export const groupBy: SyncCalls['groupBy'] = forward('groupBy');
/** The distinct keys and their counts. */
export const unique: SyncCalls['unique'] = forward('unique');
/** Each key's place in its sorted row. */
export const rank: SyncCalls['rank'] = forward('rank');
/** How many of the sorted keys go before each needle. */
export const searchsorted: SyncCalls['searchsorted'] = forward('searchsorted');
