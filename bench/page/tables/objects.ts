// Arrays of objects, for `sortBy`. Each comparator is written out, so that it sees one kind of field.

import { collate, desc, table } from 'arquero';
import { sort } from 'd3-array';
import type { Sorter } from 'wgsort';
import {
  randomCodes,
  randomDoubles,
  randomTable,
  randomTimes,
  randomValidity,
} from '../../inputs.js';
import type { Text, Work } from '../../measure.js';
import { orderCheck } from '../checks.js';
import { heapFor } from './first.js';
import type { TableProblem } from './problem.js';
import { isText, randomText, words } from './text.js';

interface Case<Item> {
  items: Item[];
  ours(sorter: Sorter, options: { limit?: number }): Promise<Item[]>;
  compare(a: Item, b: Item): number;
  /** Where one plain key gives the order. */
  key?(item: Item): unknown;
  /** A table of just the keys, ordered. */
  arquero(): { indices(): Uint32Array };
}

const latest = { name: '', items: new Map<number, unknown>() };

/** Rows on the same objects share them. Others go, or they would slow every collection. */
function shared<Item>(name: string, length: number, make: () => Item[]): Item[] {
  if (latest.name !== name) latest.items.clear();
  latest.name = name;
  if (!latest.items.has(length)) latest.items.set(length, make());
  return latest.items.get(length) as Item[];
}

const byPrice = (a: { price: number }, b: { price: number }) =>
  a.price < b.price ? -1 : a.price > b.price ? 1 : 0;

function numberCase(length: number): Case<{ id: number; price: number }> {
  const items = shared('numbers', length, () =>
    Array.from(randomDoubles(length), (price, id) => ({ id, price })),
  );
  return {
    items,
    ours: (sorter, options) => sorter.sortBy(items, 'price', options),
    compare: byPrice,
    key: (item) => item.price,
    arquero: () => table({ price: items.map((item) => item.price) }).orderby('price'),
  };
}

/** `<` on the dates themselves is several times slower. */
function byDate(a: { date: Date }, b: { date: Date }): number {
  const first = a.date.getTime();
  const second = b.date.getTime();
  return first < second ? -1 : first > second ? 1 : 0;
}

function dateCase(length: number): Case<{ id: number; date: Date }> {
  const items = shared('Dates', length, () =>
    Array.from(randomTimes(length), (time, id) => ({ id, date: new Date(time) })),
  );
  return {
    items,
    ours: (sorter, options) => sorter.sortBy(items, 'date', options),
    compare: byDate,
    key: (item) => item.date.getTime(),
    arquero: () => table({ time: items.map((item) => item.date.getTime()) }).orderby('time'),
  };
}

interface Flight {
  id: number;
  origin: string | null;
  delay: number | null;
  time: number;
}

function byFlight(a: Flight, b: Flight): number {
  if (a.origin !== b.origin) {
    return a.origin === null ? 1 : b.origin === null || a.origin < b.origin ? -1 : 1;
  }
  if (a.delay !== b.delay) return a.delay === null ? 1 : b.delay === null ? -1 : b.delay - a.delay;
  return a.time < b.time ? -1 : a.time > b.time ? 1 : 0;
}

function flights(length: number): Flight[] {
  const [, delays, times] = randomTable(length);
  const airports: string[] = JSON.parse(JSON.stringify(words(200)));
  const [hasOrigin, hasDelay] = [randomValidity(length), randomValidity(length, 6)];
  return Array.from(randomCodes(length, airports.length), (airport, id) => ({
    id,
    origin: hasOrigin[id] ? (airports[airport] as string) : null,
    delay: hasDelay[id] ? (delays[id] as number) : null,
    time: times[id] as number,
  }));
}

function flightCase(length: number): Case<Flight> {
  const items = shared('three fields', length, () => flights(length));
  return {
    items,
    ours: (sorter, options) =>
      sorter.sortBy(items, ['origin', { key: 'delay', descending: true }, 'time'], options),
    compare: byFlight,
    arquero: () =>
      table({
        // Arquero takes a null as the least value.
        origin: items.map((item) => item.origin ?? 'ÿ'),
        delay: items.map((item) => item.delay),
        time: items.map((item) => item.time),
      }).orderby('origin', desc('delay'), 'time'),
  };
}

interface Named {
  id: number;
  text: string;
}

const ENGLISH = new Intl.Collator('en');
const NUMERIC = new Intl.Collator('en', { numeric: true });
const [inEnglish, inNumeric] = [ENGLISH.compare, NUMERIC.compare];
const byText = (a: Named, b: Named) => (a.text < b.text ? -1 : a.text === b.text ? 0 : 1);
const byEnglish = (a: Named, b: Named) => inEnglish(a.text, b.text);
const byNumeric = (a: Named, b: Named) => inNumeric(a.text, b.text);

function textCase(data: Text, length: number, collated = false): Case<Named> {
  const items = shared(data, length, () =>
    randomText(data, length).map((text, id) => ({ id, text })),
  );
  const texts = () => table({ text: items.map((item) => item.text) });
  if (!collated) {
    return {
      items,
      ours: (sorter, options) => sorter.sortBy(items, 'text', options),
      compare: byText,
      key: (item) => item.text,
      arquero: () => texts().orderby('text'),
    };
  }
  const [collator, compare] =
    data === 'numbered files' ? [NUMERIC, byNumeric] : [ENGLISH, byEnglish];
  return {
    items,
    ours: (sorter, options) => sorter.sortBy(items, { key: 'text', collator }, options),
    compare,
    arquero: () => texts().orderby(collate('text', collator.compare)),
  };
}

function problemOf<Item extends { id: number }>(
  { items, ours, compare, key, arquero }: Case<Item>,
  { limit }: Work,
): TableProblem<Item[]> {
  const { length } = items;
  const k = limit ?? length;
  const itemAt = (row: number) => items[row] as Item;
  const isOrder = orderCheck(k, length, (a, b) => compare(itemAt(a), itemAt(b)));
  const heap = heapFor(compare);
  function gather(rows: ArrayLike<number>): Item[] {
    const sorted = new Array<Item>(rows.length);
    for (let at = 0; at < rows.length; at++) sorted[at] = itemAt(rows[at] as number);
    return sorted;
  }
  return {
    ours: (sorter) => ours(sorter, limit ? { limit } : {}),
    rivals: {
      comparator: () => items.toSorted(compare),
      'heap of objects': () => gather(heap(length, k, itemAt, compare)),
      Arquero: () => gather(arquero().indices()),
      d3: () => (key ? sort(items, key) : sort(items, compare)),
    },
    isRight(sorted) {
      const order = new Uint32Array(sorted.length);
      for (let at = 0; at < order.length; at++) {
        const item = sorted[at] as Item;
        order[at] = item === items[item.id] ? item.id : length;
      }
      return isOrder(order);
    },
  };
}

export function objectProblem(work: Work): TableProblem {
  const { data, collated } = work;
  const [length] = work.shape;
  if (isText(data)) return problemOf(textCase(data, length, collated), work);
  if (data === 'numbers') return problemOf(numberCase(length), work);
  if (data === 'Dates') return problemOf(dateCase(length), work);
  return problemOf(flightCase(length), work);
}
