// Kept columns, groups, ranks and searches.

import type * as wgsort from 'wgsort';
import {
  argsort,
  argsortBy,
  createSorter,
  groupBy,
  keep,
  quantiles,
  rank,
  searchsorted,
  sort,
  sortBy,
  sortByKey,
  topk,
  unique,
} from 'wgsort';
import * as sync from 'wgsort/sync';
import { typeOf } from './columns.js';

type Floats = Float32Array<ArrayBuffer>;
type Indices = Uint32Array<ArrayBuffer>;
type Numbers = Float64Array<ArrayBuffer>;

declare const names: string[];
declare const delays: (number | null)[];
declare const floats: Floats;
const [rows, validity, collator] = [new Uint32Array(1), new Uint8Array(1), new Intl.Collator()];
const sorter = await createSorter();

const keptNames = await keep(names, { collator, validity });
const keptFloats = await sorter.keep(floats);
typeOf(keptNames).is<wgsort.KeptColumn<string[]>>();
typeOf(keptFloats).is<wgsort.KeptColumn<Floats>>();
typeOf(keptNames.length).is<number>();
typeOf(await sort(keptNames)).is<string[]>();
typeOf(await sort(keptFloats, { descending: true, out: floats })).is<Floats>();
typeOf(await sort(await keep(keptFloats))).is<Floats>();
typeOf(sync.sort(sync.keep(delays))).is<(number | null)[]>();
typeOf((await topk(keptFloats, 1)).values).is<Floats>();
typeOf((await sortByKey(keptNames, floats)).keys).is<string[]>();
typeOf(await argsortBy([keptNames, { keys: keptFloats, descending: true }, delays])).is<Indices>();
keptNames.destroy();

// @ts-expect-error: direction belongs to each call
await keep(names, { descending: true });
// @ts-expect-error: so does the place of nulls
await keep(names, { nulls: 'first' });
// @ts-expect-error: a column is kept whole
await keep(names, { rows });
// @ts-expect-error: objects are for sortBy
await keep([{ size: 1 }]);
// @ts-expect-error: only keep makes a kept column
await sort({ length: 1, destroy() {} });
// @ts-expect-error: a kept column remembers its source's type
export const confused: wgsort.KeptColumn<Floats> = keptNames;

const groups = await groupBy([names, { keys: floats, descending: true }, keptNames], { rows });
typeOf(groups.rows).is<Indices>();
typeOf(groups.offsets).is<Indices>();
typeOf(groups.keys[0]).is<string[]>();
typeOf(groups.keys[1]).is<Floats>();
typeOf(groups.keys[2]).is<string[]>();
typeOf(sync.groupBy([delays]).keys[0]).is<(number | null)[]>();
typeOf(await quantiles(keptFloats, [0.5], { groups })).is<Numbers>();
typeOf(await sort(floats, { groups })).is<Floats>();
typeOf(await argsort(names, { groups: await sorter.groupBy([delays]) })).is<Indices>();
typeOf((await topk(floats, 10, { groups })).values).is<Floats>();

// @ts-expect-error: small groups are padded with null
export const padded: string[] = (await topk(names, 2, { groups })).values;
// @ts-expect-error: groups have no pages
await groupBy([names], { limit: 1 });
// @ts-expect-error: groups are a result of groupBy
await sort(floats, { groups: [0, 1] });

typeOf((await unique(names, { collator, descending: true, rows })).values).is<string[]>();
typeOf((await sorter.unique(floats)).values).is<Floats>();
typeOf((await unique(keptFloats)).counts).is<Indices>();
typeOf(sync.unique(delays, { nulls: 'first' }).indices).is<Indices>();

// @ts-expect-error: it works on one row
await unique(floats, { shape: [1] });
// @ts-expect-error: it works on one row
await unique(floats, { groups });

typeOf(await rank(names, { ties: 'dense', collator, groups })).is<Numbers>();
typeOf(
  await sorter.rank(floats, { shape: [1, 1], axis: 0, out: new Float64Array(1) }),
).is<Numbers>();
typeOf(sync.rank(delays, { descending: true, ties: 'average' })).is<Numbers>();

// @ts-expect-error: an unknown rule
await rank(names, { ties: 'first' });
// @ts-expect-error: nulls have no rank
await rank(delays, { nulls: 'first' });
// @ts-expect-error: ranks are 64-bit floats
await rank(floats, { out: floats });

typeOf(await searchsorted(floats, floats, { side: 'right', out: rows })).is<Indices>();
typeOf(await searchsorted(keptFloats, [1, 2n, null], { rows })).is<Indices>();
typeOf(await searchsorted(names, keptNames)).is<Indices>();
typeOf(await sorter.searchsorted(floats, 2.5, { descending: true })).is<number>();
typeOf(await searchsorted(names, 'fig', { collator })).is<number>();
typeOf(sync.searchsorted(delays, null, { nulls: 'first' })).is<number>();

// @ts-expect-error: an unknown side
await searchsorted(floats, 1, { side: 'middle' });
// @ts-expect-error: it searches one row
await searchsorted(floats, 1, { offsets: [0, 1] });
// @ts-expect-error: an object has no order
await searchsorted(names, { size: 1 });
// @ts-expect-error: there is one backend
sync.searchsorted(floats, 1, { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.rank(floats, { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.unique(floats, { backend: 'cpu' });
// @ts-expect-error: there is one backend
sync.groupBy([floats], { backend: 'cpu' });

/** A wrapper can name the type of each argument. */
export function passOn(
  column: wgsort.Column,
  anyGroups: wgsort.Groups,
  key: wgsort.SortKey<{ size: number }>,
  options: {
    keep: wgsort.KeepOptions;
    groupBy: wgsort.GroupByOptions;
    unique: wgsort.UniqueOptions;
    rank: wgsort.RankOptions;
    search: wgsort.SearchOptions;
    sortBy: wgsort.SortByOptions;
  },
) {
  return [
    keep(column, options.keep),
    groupBy([column], options.groupBy),
    unique(column, options.unique),
    rank(column, options.rank),
    rank(column, { groups: anyGroups }),
    searchsorted(column, column, options.search),
    sortBy([{ size: 1 }], [key], options.sortBy),
  ];
}
passOn(keptNames, groups, 'size', {
  keep: {},
  groupBy: {},
  unique: {},
  rank: {},
  search: {},
  sortBy: {},
});
