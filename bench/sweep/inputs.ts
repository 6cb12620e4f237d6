// The sweep's inputs. A new one needs only a line here, and meets every call that fits it.

import type { Traits } from './case.js';
import { type Form, inArrow, inFlechette, kept, typed, withDeltas } from './forms.js';
import * as v from './values.js';

export interface Recipe {
  values: v.Values;
  /** A plain array when absent, whose values also serve as the keys of objects. */
  form?: Form;
  collator?: Intl.Collator;
  descending?: true;
}

export interface Input extends Traits {
  columns: Recipe[];
  /** How many fields its objects have besides their keys. */
  otherFields?: number;
  /** For an input that is about one size and one call. */
  just?: { call: string; rows: number[] };
}

const one = (values: v.Values, form?: Form): Input => ({ columns: [{ values, form }] });
const by = (collator: Intl.Collator, values: v.Values, form?: Form): Input => ({
  columns: [{ values, form, collator }],
});
const table = (...columns: (v.Values | Recipe)[]): Input => ({
  columns: columns.map((values) => (typeof values === 'function' ? { values } : values)),
});
const ordered = (input: Input): Input => ({ ...input, ordered: true });

const ENGLISH = new Intl.Collator('en');
const f64 = typed(Float64Array);
const cities = v.repeats(300, v.words);
const statuses = v.repeats(5, v.words);
const customers = v.repeats(20_000, v.names);
const dates = (times: v.Values<number>) => v.mapped(times, (time) => new Date(time));
const delays = v.under(1500);
const longDelays = v.mapped(delays, BigInt);
const amounts = v.each((draw) => draw(1e7) / 16);

export const INPUTS: Record<string, Input> = {
  numbers: one(v.floats),
  prices: one(v.prices),
  ratings: one(v.under(5)),
  booleans: one(v.each((draw) => draw(2) === 1)),
  Dates: one(dates(v.times)),
  'sparse numbers': one(v.withNulls(95, v.floats)),
  'close bigints past 2^53': one(v.snowflakes),
  'rising numbers past 2^25 rows': {
    ...one(v.each((_, row) => row)),
    just: { call: 'sort', rows: [33e6, 34e6] },
  },

  Float64Array: one(v.floats, f64),
  'Float32Array of prices': one(v.prices, typed(Float32Array)),
  'Int32Array of ids': one(v.under(2 ** 31), typed(Int32Array)),
  Uint8Array: one(v.under(256), typed(Uint8Array)),
  'BigInt64Array of ids': one(v.snowflakes, typed(BigInt64Array)),

  UUIDs: one(v.uuids),
  'order ids': one(v.orderIds),
  emails: one(v.emails),
  URLs: one(v.urls),
  'log lines': one(v.logLines),
  'text enum': one(statuses),
  'two words': one(v.repeats(2, v.words)),
  'sparse text': one(v.withNulls(90, v.names)),
  'repeated 1.1 KB text': one(v.repeats(200, v.stackTraces)),
  'collated names': by(ENGLISH, v.names),
  'collated cities': by(ENGLISH, cities),
  'collated Chinese names': by(new Intl.Collator('zh'), v.chineseNames),
  'collated file numbers': by(new Intl.Collator('en', { numeric: true }), v.files),

  'sorted numbers': ordered(one(v.risingTimes)),
  'sorted Dates': ordered(one(dates(v.risingTimes))),
  'sorted Float64Array': ordered(one(v.risingTimes, f64)),
  'sorted ISO times': ordered(one(v.isoTimes)),
  'sorted collated names': ordered(by(ENGLISH, v.collated(ENGLISH, v.names))),
  'sorted equal text': ordered(one(v.repeats(1, v.urls))),
  'sorted Arrow timestamps': ordered(one(v.risingTimes, inArrow('time'))),
  'sorted table': ordered(
    table(
      v.each((_, row) => row >> 4),
      v.isoTimes,
    ),
  ),
  'reversed numbers': ordered(one(v.reversed(v.risingTimes))),
  'reversed Float64Array': ordered(one(v.reversed(v.risingTimes), f64)),
  'reversed ISO times': ordered(one(v.reversed(v.isoTimes))),
  'nearly sorted numbers': one(v.nearly(v.risingTimes)),
  'nearly sorted ISO times': one(v.nearly(v.isoTimes)),
  'ISO times with a few appended': one(v.appended(v.isoTimes)),

  'Arrow f64 with nulls': one(v.withNulls(5, v.floats), inArrow('f64')),
  'Arrow text': one(v.names, inArrow('text')),
  'Arrow dictionary': one(cities, inArrow('dictionary')),
  'Arrow timestamps': one(v.times, inArrow('time')),
  'Arrow decimal(38, 18)': one(amounts, inArrow('decimal')),
  'Arrow Int16': one(delays, inArrow('i16')),
  'Arrow Int64': { ...one(longDelays, inArrow('i64')), asInt16: 'Arrow Int16' },
  'Arrow f64 in 500 chunks': one(v.floats, inArrow('f64', 500)),
  'Arrow f64 in 5,000 chunks': {
    ...one(v.floats, inArrow('f64', 5000)),
    fewerChunks: 'Arrow f64 in 500 chunks',
  },
  'Arrow deltas in 500 chunks': one(customers, withDeltas(500)),
  'Arrow deltas in 5,000 chunks': {
    ...one(customers, withDeltas(5000)),
    fewerChunks: 'Arrow deltas in 500 chunks',
  },
  'flechette f64': one(v.floats, inFlechette('f64')),
  'flechette URLs': one(v.urls, inFlechette('text')),
  'flechette dictionary with nulls': one(v.withNulls(5, customers), inFlechette('dictionary')),

  'kept Float64Array': one(v.floats, kept(f64)),
  'kept collated names': by(ENGLISH, customers, kept()),
  'kept Int16': one(delays, kept(inArrow('i16'))),
  'kept Int64': { ...one(longDelays, kept(inArrow('i64'))), asInt16: 'kept Int16' },

  'wide objects': { ...one(v.prices), otherFields: 30 },
  'table of city and price': table(cities, { values: v.prices, descending: true }),
  'table of enum, flag and Date': table(statuses, v.under(2), v.withNulls(5, dates(v.times))),
  'table of id and collated name': table(v.under(2 ** 30), { values: v.names, collator: ENGLISH }),
  'table of 20 texts': table(v.names, ...Array.from({ length: 19 }, () => customers)),
  'table of typed arrays': table(
    { values: v.under(50), form: typed(Uint8Array) },
    { values: v.floats, form: f64, descending: true },
  ),
  'table in Arrow': table(
    { values: cities, form: inArrow('dictionary') },
    { values: v.times, form: inArrow('time') },
  ),
};
