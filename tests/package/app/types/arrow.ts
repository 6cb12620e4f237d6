// Arrow's own types, which the package knows only by their shape.

import type { Column } from '@uwdata/flechette';
import type * as arrow from 'apache-arrow';
import {
  argsortBy,
  groupBy,
  keep,
  quantiles,
  searchsorted,
  sort,
  sortByKey,
  topk,
  unique,
} from 'wgsort';
import * as sync from 'wgsort/sync';
import { typeOf } from './columns.js';

declare const vector: <T extends arrow.DataType>() => arrow.Vector<T>;
declare const column: <T>() => Column<T>;

typeOf(await sort(vector<arrow.Utf8>())).is<(string | null)[]>();
typeOf(await sort(vector<arrow.Int32>())).is<(number | null)[]>();
typeOf(await sort(vector<arrow.Int64>())).is<(bigint | null)[]>();
typeOf(await sort(vector<arrow.Bool>())).is<(boolean | null)[]>();
typeOf(await sort(vector<arrow.Dictionary<arrow.Utf8>>())).is<(string | null)[]>();
typeOf(await sort(vector<arrow.TimestampNanosecond>())).is<(number | null)[]>();
typeOf(await sort(vector<arrow.DurationSecond>())).is<(bigint | null)[]>();
typeOf((await topk(vector<arrow.Float64>(), 1)).values).is<(number | null)[]>();
typeOf((await sortByKey(vector<arrow.Utf8>(), [true])).keys).is<(string | null)[]>();
typeOf(sync.sort(column<string>())).is<(string | null)[]>();
typeOf(await sort(await keep(vector<arrow.Int64>()))).is<(bigint | null)[]>();
typeOf((await unique(vector<arrow.Utf8>())).values).is<(string | null)[]>();
typeOf((await groupBy([vector<arrow.Bool>()])).keys[0]).is<(boolean | null)[]>();
typeOf(await searchsorted(vector<arrow.DateDay>(), new Date())).is<number>();
typeOf(await searchsorted(column<string>(), vector<arrow.Utf8>())).is<Uint32Array<ArrayBuffer>>();
export const bytes: (Uint8Array | null)[] = await sort(vector<arrow.Binary>());

// Here a result differs from what the library's own `get` returns.
typeOf(await sort(vector<arrow.Decimal>())).is<(number | null)[]>();
typeOf(await sort(vector<arrow.TimeSecond>())).is<(number | null)[]>();
typeOf(await sort(column<Date>())).is<(number | null)[]>();

declare const table: arrow.Table;
const [origin, delay] = [table.getChild('origin'), table.getChild('delay')];
if (origin && delay) {
  await argsortBy([origin, { keys: delay, descending: true }, column<number>()], { limit: 100 });
  await quantiles(await keep(delay), [0.5], { groups: await groupBy([origin]) });
}

// @ts-expect-error: a table is no column
await sort(table);
