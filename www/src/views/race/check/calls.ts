import { columnOf, type KeptColumn, type Sorter } from 'wgsort';
import { cullOnCpu, cullOnGpu } from './culling.ts';
import type { Sample } from './sample.ts';

type Options = { backend: 'gpu' | 'cpu' };
type Call = (sorter: Sorter, sample: Sample, options: Options) => Promise<unknown>;

/** Top-k has other kernels for a row of this length. */
const LONG_ROW = 20_011;

async function withKept(
  sorter: Sorter,
  keys: Float32Array,
  use: (kept: KeptColumn) => Promise<unknown>,
): Promise<unknown> {
  const kept = await sorter.keep(keys);
  return use(kept).finally(() => kept.destroy());
}

const EVERY_CALL: Record<string, Call> = {
  sort: (sorter, { floats }, on) => sorter.sort(floats, on),
  argsort: (sorter, { floats }, on) => sorter.argsort(floats, { descending: true, ...on }),
  sortWithIndices: (sorter, { floats }, on) => sorter.sortWithIndices(floats, on),
  sortByKey: (sorter, { floats, ids }, on) => sorter.sortByKey(floats, ids, on),
  partition: (sorter, { floats, size }, on) => sorter.partition(floats, size >> 1, on),
  argpartition: (sorter, { floats, size }, on) => sorter.argpartition(floats, size >> 2, on),
  topk: (sorter, { floats }, on) => sorter.topk(floats, 50, { nan: 'last', ...on }),
  quantiles: (sorter, { floats }, on) => sorter.quantiles(floats, [0.05, 0.5, 0.95], on),
  argsortBy: (sorter, { teams, floats }, on) =>
    sorter.argsortBy([teams, { keys: floats, descending: true }], on),
  sortBy: (sorter, { towns, floats }, on) =>
    sorter.sortBy([...towns.keys()], [(row) => towns[row], (row) => floats[row]], on),
  columnOf: (sorter, { towns, floats }, on) => {
    const items = towns.map((town, row) => ({ town, sale: { price: floats[row] } }));
    return sorter.argsortBy([columnOf(items, 'town'), columnOf(items, 'sale.price')], on);
  },
  updateOrder: async (sorter, { teams, floats, ids, size }, on) => {
    const keys = floats.slice();
    const order = await sorter.argsortBy([teams, keys], { backend: 'cpu' });
    // With many more, the call would sort afresh.
    const changed = ids.slice(0, size >> 7).map((id) => id % size);
    for (const row of changed) keys[row] = floats[size - 1 - row];
    return sorter.updateOrder(order, [teams, keys], changed, on);
  },
  keep: (sorter, { floats }, on) =>
    withKept(sorter, floats, (kept) => sorter.argsortBy([{ keys: kept, descending: true }], on)),
  groupBy: (sorter, { towns, teams }, on) => sorter.groupBy([towns, teams], on),
  unique: (sorter, { floats }, on) => sorter.unique(floats, on),
  rank: (sorter, { floats }, on) => sorter.rank(floats, { ties: 'average', ...on }),
  searchsorted: (sorter, { floats }, on) => sorter.searchsorted(floats.toSorted(), floats, on),
  // Only radix sort has a ranking, and small inputs would not get it by themselves.
  'argsort, radix': (sorter, { floats }, on) =>
    sorter.argsort(floats, { algorithm: 'radix', ...on }),
  // Rows of millions of keys get another sort.
  'argsort, sample if it fits': (sorter, { floats }, on) =>
    sorter.argsort(floats, { algorithm: 'sample', ...on }),
  'topk, repeated to a long row': (sorter, { floats, size }, on) => {
    const row = new Float32Array(Math.max(size, LONG_ROW)).map((_, at) => floats[at % size]);
    return sorter.topk(row, 20, { nan: 'last', ...on });
  },
};

const CULLS = { gpu: cullOnGpu, cpu: cullOnCpu };

/** A job has no CPU path, and a sorter does not count it as a call. */
export const JOBS: Record<string, Call> = {
  'a job that culls': (sorter, { floats }, { backend }) =>
    CULLS[backend](sorter, floats, floats.length),
  'a job that culls, 16-bit, counted': (sorter, { slices, size }, { backend }) =>
    CULLS[backend](sorter, slices, size - (size >> 3)),
};

/** These reach kernels that the calls above do not. */
const VARIANTS: Record<string, Call> = {
  'argsort, bitonic': (sorter, { floats }, on) =>
    sorter.argsort(floats, { algorithm: 'bitonic', ...on }),
  'argsort, ragged rows': (sorter, { floats, offsets }, on) =>
    sorter.argsort(floats, { offsets, ...on }),
  'argsortBy, one page': (sorter, { floats, size }, on) =>
    withKept(sorter, floats, (kept) =>
      sorter.argsortBy([kept], { skip: size >> 1, limit: 100, ...on }),
    ),
  'quantiles, by group': async (sorter, { floats, teams }, on) => {
    const groups = await sorter.groupBy([teams], { backend: 'cpu' });
    return sorter.quantiles(floats, [0.25, 0.5, 0.75], { groups, ...on });
  },
  'argsort, 64-bit': (sorter, { doubles }, on) => sorter.argsort(doubles, on),
  'sort, 16-bit': (sorter, { shorts }, on) => sorter.sort(shorts, on),
};

export const CALLS = { ...EVERY_CALL, ...JOBS, ...VARIANTS };

/** A software adapter takes seconds to compile each kernel, so it gets less to do. */
export function planFor(software: boolean) {
  return software
    ? { sizes: [257, 601, 1009], calls: Object.keys({ ...EVERY_CALL, ...JOBS }) }
    : { sizes: [257, 5003, 100_003, 2_100_001], calls: Object.keys(CALLS) };
}
