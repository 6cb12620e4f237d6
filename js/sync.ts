// The calls on the CPU, returned at once.

import bind from '../pkg/sync/bind.js';
import type { Calls, In } from './calls.js';
import { inflate, text } from './codecs.js';
import type { ColumnOf } from './column-types.js';
import { columnOf as columnOfAny } from './columns/open.js';
import { gzipped, roomForWasm } from './embedded.js';
import { noWasm } from './errors.js';
import { beginPlain, checkSync, setSource } from './instances.js';
import { callOf, operationOf, run } from './operations/index.js';
import { writerTo } from './operations/out.js';
import type * as Options from './options.js';
import { finish } from './task.js';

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
export type { DType, TypedArray } from './options.js';

export type SortOptions = In<'sync', Options.SortOptions>;
export type PartitionOptions = In<'sync', Options.PartitionOptions>;
export type TopkOptions = In<'sync', Options.TopkOptions>;
export type QuantilesOptions = In<'sync', Options.QuantilesOptions>;
export type ArgsortByOptions = In<'sync', Options.ArgsortByOptions>;
export type UpdateOrderOptions = In<'sync', Options.UpdateOrderOptions>;
export type SortByOptions = In<'sync', Options.SortByOptions>;
export type KeepOptions = In<'sync', Options.KeepOptions>;
export type GroupByOptions = In<'sync', Options.GroupByOptions>;
export type UniqueOptions = In<'sync', Options.UniqueOptions>;
export type RankOptions = In<'sync', Options.RankOptions>;
export type SearchOptions = In<'sync', Options.SearchOptions>;

type SyncCalls = Calls<'sync'>;

let compiled: WebAssembly.Module | undefined;

setSource({
  create() {
    compiled ??= new WebAssembly.Module(inflate(gzipped(), roomForWasm()));
    return [bind(text), compiled];
  },
  otherwise(cause) {
    throw noWasm(cause);
  },
});

function runPlain(name: string, args: unknown[]): unknown {
  const work = beginPlain(name, args);
  try {
    for (;;) {
      const result = work.resume();
      if (result) return result;
    }
  } finally {
    work.end();
  }
}

function forward<Name extends keyof SyncCalls>(name: Name): SyncCalls[Name] {
  return ((...args: unknown[]) => {
    const call = callOf(name, args, checkSync);
    if (!call) return runPlain(name, args);
    const { out } = call.options;
    if (out === undefined) return finish(run(call));
    call.check();
    return finish(writerTo(out, operationOf(name).fields)(finish(run(call))));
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
/** Brings an order up to date after some rows have changed. */
export const updateOrder: SyncCalls['updateOrder'] = forward('updateOrder');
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
/** A column over objects, for any call. It reads nothing: each call sees the items as they are then. */
export const columnOf = columnOfAny as ColumnOf;
