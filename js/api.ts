import type * as Bound from '../pkg/wgsort.js';
import { copyFields, refuseExtraArguments } from './arguments.js';
import type { Calls } from './calls.js';
import type { Job, Spec, Stage } from './jobs.js';
import type { Abortable } from './options.js';
import type { Sorter, SorterOptions } from './sorter.js';
import { bindings, trimInstances, whenLoaded } from './wasm.js';

export { type Indexed, NO_INDEX, type Pairs } from './calls.js';
export { SortError, type SortErrorCode } from './errors.js';
export type { BufferRange, Explanation, Job, JobBuffers, Spec, Stage, TraceSpec } from './jobs.js';
export type {
  Algorithm,
  ArgsortByOptions,
  Backend,
  Column,
  DType,
  PartitionOptions,
  QuantilesOptions,
  SortOptions,
  TopkOptions,
  TypedArray,
} from './options.js';
export type { Sorter, SorterInfo, SorterOptions, SorterStats } from './sorter.js';

let sharedSorter: Bound.Sorter | undefined;

function shared(): Bound.Sorter {
  sharedSorter ??= bindings.Sorter.shared();
  return sharedSorter;
}

function forward<Name extends keyof Calls>(name: Name, sorter = shared): Calls[Name] {
  return (...args: unknown[]) =>
    whenLoaded(args, ([first, second, third]) => {
      refuseExtraArguments(name, args);
      return sorter().call(name, first, second, third);
    });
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

/** Lets `using` destroy an object. Where the symbol is missing, compilers use the registered one. */
function disposable<T extends { destroy(): void }>(object: T): T & Disposable {
  const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return Object.assign(object, { [dispose]: object.destroy } as Disposable);
}

/** Starts at the first `next()`, so that a trace that nobody reads holds no GPU memory. */
async function* stages(sorter: Bound.Sorter, keys: unknown, spec: unknown): AsyncGenerator<Stage> {
  const trace: Bound.Trace = await sorter.trace(keys, spec);
  try {
    for (let stage = await trace.nextStage(); stage; stage = await trace.nextStage()) yield stage;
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
  const own = () => sorter;
  return disposable({
    sort: forward('sort', own),
    argsort: forward('argsort', own),
    sortWithIndices: forward('sortWithIndices', own),
    sortByKey: forward('sortByKey', own),
    partition: forward('partition', own),
    argpartition: forward('argpartition', own),
    topk: forward('topk', own),
    quantiles: forward('quantiles', own),
    argsortBy: forward('argsortBy', own),
    get device() {
      return sorter.device();
    },
    get info() {
      return sorter.info();
    },
    stats: () => sorter.stats(),
    explain: (spec: Spec) => sorter.explain(spec),
    async prepare<Op extends Spec['op']>(
      spec: Spec & { op: Op },
      options?: Abortable,
    ): Promise<Job<Op>> {
      // `specs.map(sorter.prepare)` passes an index.
      const given = typeof options === 'number' ? undefined : options;
      const job: Bound.Job = await sorter.prepare(spec, given);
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
