import * as wgsort from 'wgsort';
import { argsort, argsortBy, partition, quantiles, sort, sortBy, sortByKey, topk } from 'wgsort';
import * as sync from 'wgsort/sync';

/** `typeOf(value).is<T>()` compiles only for that very type, so not for `any` or a wider one. */
export declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...mismatch: Same<Actual, Expected> extends true ? [] : [never]): void;
};
type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

interface Flight {
  origin: string;
  delay: number | null;
  date?: Date;
}

declare const flights: readonly Flight[];
declare const names: readonly string[];
declare const delays: (number | null)[];
declare const floats: Float32Array<ArrayBuffer>;
const [rows, validity, collator] = [new Uint32Array(1), new Uint8Array(1), new Intl.Collator()];

typeOf(await sortBy(flights, 'origin')).is<Flight[]>();
typeOf(sync.sortBy(flights, ['origin', 'date'], { rows, skip: 1, limit: 2 })).is<Flight[]>();
typeOf(await (await wgsort.createSorter()).sortBy(flights, 'delay')).is<Flight[]>();
typeOf(await sortBy([...flights, null], 'origin')).is<(Flight | null)[]>();
await sortBy(flights, [
  { key: 'origin', collator },
  { key: (flight) => flight.delay, descending: true, nulls: 'first' },
  (flight) => flight.origin.length,
]);

// @ts-expect-error: a misspelt property
await sortBy(flights, 'orign');
// @ts-expect-error: a misspelt property in a list
await sortBy(flights, ['origin', 'dealy']);
// @ts-expect-error: a misspelt property with options
await sortBy(flights, [{ key: 'dealy', descending: true }]);
// @ts-expect-error: a misspelt property in a function
await sortBy(flights, (flight) => flight.dealy);
// @ts-expect-error: a misspelt property
sync.sortBy(flights, 'orign');
// @ts-expect-error: an object has no order
await sortBy(flights, (flight) => flight);
// @ts-expect-error: direction belongs to a key
await sortBy(flights, 'origin', { descending: true });
// @ts-expect-error: there is one backend
sync.sortBy(flights, 'origin', { backend: 'cpu' });

typeOf(await sort(names, { collator, rows })).is<string[]>();
typeOf(await sort(delays, { nulls: 'first' })).is<(number | null)[]>();
typeOf(sync.sort([new Date(), 1n])).is<(bigint | Date)[]>();
typeOf(await partition(names, 1)).is<string[]>();
typeOf((await wgsort.sortWithIndices(names)).values).is<string[]>();
typeOf((await topk(delays, 1)).values).is<(number | null)[]>();
typeOf((await sortByKey(names, flights)).keys).is<string[]>();
typeOf((await sortByKey(names, flights)).values).is<Flight[]>();
typeOf((await sortByKey(floats, flights)).keys).is<Float32Array<ArrayBuffer>>();
typeOf((await sortByKey(names, floats)).values).is<Float32Array<ArrayBuffer>>();
typeOf(await sort(floats, { validity, nulls: 'first', rows })).is<Float32Array<ArrayBuffer>>();
typeOf(await argsort(names, { out: rows })).is<Uint32Array<ArrayBuffer>>();
typeOf(await quantiles(delays, [0.5], { rows })).is<Float64Array<ArrayBuffer>>();
typeOf(await argsortBy([floats, delays, { keys: names, collator }], { skip: 1, limit: 2 })).is<
  Uint32Array<ArrayBuffer>
>();

// @ts-expect-error: ragged rows are padded with null
export const padded: string[] = (await topk(names, 2, { offsets: [0, 1] })).values;
// @ts-expect-error: objects are for sortBy
await sort(flights);
// @ts-expect-error: out takes typed arrays only
await sort(names, { out: [''] });
// @ts-expect-error: topk takes nulls last
await topk(delays, 1, { nulls: 'first' });
// @ts-expect-error: pages are for argsortBy and sortBy
await argsort(names, { limit: 1 });

// A call has one signature, so inference sees that it takes any column.
declare const firstArgument: <F extends (...args: never[]) => unknown>(f: F) => Parameters<F>[0];
typeOf(firstArgument(sort)).is<wgsort.Column>();
typeOf(firstArgument(argsort)).is<wgsort.Column>();
typeOf(firstArgument(wgsort.sortWithIndices)).is<wgsort.Column>();
typeOf(firstArgument(sortByKey)).is<wgsort.Column>();
typeOf(firstArgument(partition)).is<wgsort.Column>();
typeOf(firstArgument(wgsort.argpartition)).is<wgsort.Column>();
typeOf(firstArgument(topk)).is<wgsort.Column>();
typeOf(firstArgument(sync.quantiles)).is<wgsort.Column>();
typeOf(firstArgument(argsortBy)).is<readonly (wgsort.Column | wgsort.OrderedColumn)[]>();
export const columns: wgsort.Column[] = [floats, delays, await wgsort.keep(names)];
typeOf(await sort(floats)).is<Float32Array<ArrayBuffer>>();
// @ts-expect-error: a plain array is no TypedArray
export const notTyped: wgsort.TypedArray = delays;
