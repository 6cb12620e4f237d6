// Keys of objects, `columnOf` and `updateOrder`.

import type * as wgsort from 'wgsort';
import {
  columnOf,
  groupBy,
  keep,
  quantiles,
  searchsorted,
  sort,
  sortBy,
  topk,
  updateOrder,
} from 'wgsort';
import * as sync from 'wgsort/sync';
import { typeOf } from './columns.js';

type Indices = Uint32Array<ArrayBuffer>;

interface Quote {
  price: number;
  venue: { name: string; address?: { city: string } | null };
  at: { valueOf(): number; toISO(): string };
  tags: string[];
}

declare const quotes: Quote[];
declare const order: Indices;

typeOf(await sortBy(quotes, ['venue.name', { key: 'venue.address.city' }])).is<Quote[]>();
typeOf(await sortBy(quotes, ['at', 'tags.length', 'tags.0'])).is<Quote[]>();
typeOf(await sortBy(new Set(quotes), (quote) => quote.at)).is<Quote[]>();
typeOf(sync.sortBy(new Map<string, Quote>().values(), 'price')).is<Quote[]>();
typeOf(await sort([new Uint8Array(1)])).is<Uint8Array<ArrayBuffer>[]>();

// @ts-expect-error: a comparator is no key
await sortBy([1, 3, 2], (a: number, b: number) => a - b);
// @ts-expect-error: nor is a collator's
await sortBy(['b', 'a'], new Intl.Collator().compare);
// @ts-expect-error: a key function gets no index
sync.sortBy(quotes, [{ key: (_: Quote, index: number) => index }]);
// @ts-expect-error: a misspelt end of a path
await sortBy(quotes, 'venue.nmae');
// @ts-expect-error: a misspelt start of a path
await sortBy(quotes, { key: 'vneue.name' });
// @ts-expect-error: a number has no properties
await sortBy(quotes, 'price.cents');
// @ts-expect-error: a direction is no key
await sortBy(quotes, ['price', 'desc']);
// @ts-expect-error: several keys are a list of functions
await sortBy(quotes, (quote) => [quote.price, quote.at]);
// @ts-expect-error: a string is no list of items
await sortBy('cab', 'length');

const prices = columnOf(quotes, 'price');
typeOf(prices).is<wgsort.ItemColumn<number>>();
typeOf(await sort(prices)).is<number[]>();
typeOf(await sort(await keep(prices))).is<number[]>();
typeOf((await topk(prices, 1)).values).is<(number | null)[]>();
typeOf(await sort(columnOf(quotes, 'venue.address.city'))).is<(string | null | undefined)[]>();
typeOf(sync.sort(sync.columnOf(quotes, (quote) => quote.tags.join()))).is<string[]>();
typeOf(await searchsorted(prices, 1, { rows: order })).is<number>();
const groups = await groupBy([columnOf(quotes, 'venue.name')]);
typeOf(groups.keys[0]).is<string[]>();
typeOf(await quantiles(prices, [0.5], { groups })).is<Float64Array<ArrayBuffer>>();

// @ts-expect-error: a misspelt property
columnOf(quotes, 'prcie');
// @ts-expect-error: a misspelt path
columnOf(quotes, 'venue.address.town');
// @ts-expect-error: a comparator is no key
columnOf(quotes, (a: Quote, b: Quote) => a.price - b.price);
// @ts-expect-error: the items are a plain array
columnOf(new Set(quotes), 'price');

const by = [columnOf(quotes, 'venue.name'), { keys: prices, descending: true }];
typeOf(await updateOrder(order, by, [17], { rows: order, backend: 'cpu' })).is<Indices>();
typeOf(sync.updateOrder([], by, order)).is<Indices>();

// @ts-expect-error: the changed rows are required
await updateOrder(order, by);
// @ts-expect-error: the columns are a list
await updateOrder(order, prices, []);
// @ts-expect-error: an order is whole, and no page
await updateOrder(order, by, [], { limit: 100 });
// @ts-expect-error: there is one backend
sync.updateOrder(order, by, [], { backend: 'cpu' });
