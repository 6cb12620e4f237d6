// Compiled as CommonJS too, so it has no top-level await.

import * as wgsort from 'wgsort';
import * as slim from 'wgsort/slim';
import * as sync from 'wgsort/sync';

declare const manifest: typeof import('wgsort/package.json');
export const hasVersion: { version: string } | { default: { version: string } } = manifest;

const keys = new Float32Array(4);
const { signal } = new AbortController();

type Indexed = { values: Float32Array; indices: Uint32Array };
type Pairs = { keys: Float32Array; values: BigInt64Array };

export const sorted: Float32Array = sync.sort(keys, { descending: true, out: keys });
export const order: Uint32Array = sync.argsort(keys, { shape: [2, 2] });
export const both: Indexed = sync.sortWithIndices(keys);
export const pairs: Pairs = sync.sortByKey(keys, new BigInt64Array(4));
export const split: Float32Array = sync.partition(keys, 1);
export const splitOrder: Uint32Array = sync.argpartition(keys, 1);
export const best: Indexed = sync.topk(keys, 2, { largest: false });
export const median: Float64Array = sync.quantiles(keys, [0.5]);
export const rows: Uint32Array = sync.argsortBy([keys, { keys, nulls: 'first' }]);
export const padding: number = sync.NO_INDEX;
export const isFull = (error: unknown) =>
  error instanceof sync.SortError && error.code === 'out-of-memory';

// @ts-expect-error: the result is no promise
sync.sort(keys).then;
// @ts-expect-error: the result has the type of the keys
export const wrongType: Int32Array = sync.sort(keys);
// @ts-expect-error: there are no sorters
sync.createSorter;
// @ts-expect-error: there is one backend
sync.sort(keys, { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.partition(keys, 1, { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.topk(keys, 1, { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.quantiles(keys, [0.5], { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.argsortBy([keys], { backend: 'cpu' });
// @ts-expect-error: algorithms are the GPU's
sync.sort(keys, { algorithm: 'radix' });
// @ts-expect-error: nothing can abort a call that does not yield
sync.sort(keys, { signal });
// @ts-expect-error: nothing can abort a call that does not yield
sync.partition(keys, 1, { signal });
// @ts-expect-error: nothing can abort a call that does not yield
sync.topk(keys, 1, { signal });
// @ts-expect-error: nothing can abort a call that does not yield
sync.quantiles(keys, [0.5], { signal });
// @ts-expect-error: nothing can abort a call that does not yield
sync.argsortBy([keys], { signal });

export const aborting: [
  Promise<Float32Array>,
  Promise<Uint32Array>,
  Promise<Indexed>,
  Promise<Pairs>,
  Promise<Float32Array>,
  Promise<Uint32Array>,
  Promise<Indexed>,
  Promise<Float64Array>,
  Promise<Uint32Array>,
] = [
  wgsort.sort(keys, { signal, backend: 'gpu', algorithm: 'radix' }),
  wgsort.argsort(keys, { signal }),
  wgsort.sortWithIndices(keys, { signal }),
  wgsort.sortByKey(keys, new BigInt64Array(4), { signal }),
  wgsort.partition(keys, 1, { signal }),
  wgsort.argpartition(keys, 1, { signal }),
  wgsort.topk(keys, 2, { signal }),
  wgsort.quantiles(keys, [0.5], { signal }),
  wgsort.argsortBy([keys], { signal }),
];

export async function withSorter(): Promise<Float32Array> {
  await slim.init(new Uint8Array(0));
  const sorter = await slim.createSorter();
  await sorter.prepare({ op: 'sort', dtype: 'f32', shape: [4] }, { signal });
  // @ts-expect-error: a signal is no part of a spec
  await sorter.prepare({ op: 'sort', dtype: 'f32', shape: [4], signal });
  // @ts-expect-error: a controller is no signal
  await sorter.sort(keys, { signal: new AbortController() });
  return sorter.sort(keys, { signal });
}
