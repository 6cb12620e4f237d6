import { argsortBy, createSorter, quantiles, SortError, sort, sortByKey, topk } from 'wgsort';
import { init } from 'wgsort/slim';
import { sort as sortSync } from 'wgsort/sync';

const keys = new Float32Array(4);

export const sorted: Float32Array = await sort(keys, { descending: true, out: keys });
export const atOnce: Float32Array = sortSync(keys);
export const best: { values: Float32Array; indices: Uint32Array } = await topk(keys, 2);
export const moved: BigInt64Array = (await sortByKey(keys, new BigInt64Array(4))).values;
export const median: Float64Array = await quantiles(keys, [0.5]);
export const order: Uint32Array = await argsortBy([keys, { keys, nulls: 'first' }]);
export const gpuCalls: number = (await createSorter({ backend: 'cpu' })).stats().gpuCalls;
export const isLost = (error: unknown) =>
  error instanceof SortError && error.code === 'device-lost';
export const isBug = (error: SortError) => error.code === 'internal';
await init(new Uint8Array(0));

// @ts-expect-error: the result has the type of the keys
export const wrongType: Int32Array = await sort(keys);
// @ts-expect-error: keys are a column
await sort(new Set([3, 1, 2]));
// @ts-expect-error: out has the type of the keys
await sort(keys, { out: new Uint32Array(4) });
// @ts-expect-error: topk takes largest
await topk(keys, 2, { descending: true });
