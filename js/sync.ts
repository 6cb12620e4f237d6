// The calls on the CPU, returned at once.

import bind from '../pkg/sync/bind.js';
import { refuseExtraArguments } from './arguments.js';
import type { Calls, In } from './calls.js';
import { inflate, text } from './codecs.js';
import { noWasm } from './errors.js';
import { Instances } from './instances.js';
import type * as Options from './options.js';

export { type Indexed, NO_INDEX, type Pairs } from './calls.js';
export { SortError, type SortErrorCode } from './errors.js';
export type { Column, DType, TypedArray } from './options.js';

export type SortOptions = In<'sync', Options.SortOptions>;
export type PartitionOptions = In<'sync', Options.PartitionOptions>;
export type TopkOptions = In<'sync', Options.TopkOptions>;
export type QuantilesOptions = In<'sync', Options.QuantilesOptions>;
export type ArgsortByOptions = In<'sync', Options.ArgsortByOptions>;

type SyncCalls = Calls<'sync'>;

let instances: Instances | undefined;

function load(): Instances {
  try {
    return new Instances(new WebAssembly.Module(inflate()), () => bind(text));
  } catch (cause) {
    throw noWasm(cause);
  }
}

function run(name: string, args: unknown[]): unknown {
  refuseExtraArguments(name, args);
  instances ??= load();
  const work = instances.begin(name, args);
  if (!work) throw noWasm(instances.failure);
  try {
    for (;;) {
      const result = work.step();
      if (result) return result;
    }
  } finally {
    work.end();
  }
}

function forward<Name extends keyof SyncCalls>(name: Name): SyncCalls[Name] {
  return ((...args: unknown[]) => run(name, args)) as SyncCalls[Name];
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
