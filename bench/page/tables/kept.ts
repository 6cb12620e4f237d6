// A table of three columns, and the calls that a visitor's clicks make once it is kept.

import type { Sorter } from 'wgsort';
import { randomValidity } from '../../inputs.js';
import type { Work } from '../../measure.js';
import { areGathered, areQuantiles, type Compare, orderCheck, withNullsLast } from '../checks.js';
import type { Attempt } from '../wall-time.js';
import { heapFor } from './first.js';
import { VECTORS } from './vectors.js';

/** Where each order's page starts, as a share of the table. */
const SKIPS = [0.73, 0.5, 0.001, 0.97, 0.02];
const QUANTILES = { quartiles: [0.25, 0.5, 0.75], tails: [0.01, 0.99] };

export type Click = Attempt & { name: string };
export type Table = ReturnType<typeof makeTable>;
type Columns = Record<'number' | 'text' | 'time', Awaited<ReturnType<Sorter['keep']>>>;

export function makeTable(length: number) {
  const validity = randomValidity(length);
  const number = VECTORS.numbers(length);
  const text = VECTORS.dictionary(length);
  const time = VECTORS.timestamps(length, validity);
  const [numbers, texts, times] = [number.keys, text.keys, time.keys];

  const byNumber: Compare = (a, b) => (numbers[a] as number) - (numbers[b] as number);
  const byText: Compare = (a, b) => (texts[a] as number) - (texts[b] as number);
  const byTime = withNullsLast(times, validity);
  const byLatest: Compare = (a, b) =>
    validity[a] && validity[b]
      ? (times[b] as number) - (times[a] as number)
      : (validity[b] as number) - (validity[a] as number);

  const orders = [
    { name: 'number', compare: byNumber, columns: (kept: Columns) => [kept.number] },
    {
      name: 'text, number down',
      compare: (a: number, b: number) => byText(a, b) || byNumber(b, a),
      columns: (kept: Columns) => [kept.text, { keys: kept.number, descending: true }],
    },
    {
      name: 'time down',
      compare: byLatest,
      columns: (kept: Columns) => [{ keys: kept.time, descending: true }],
    },
    {
      name: 'text down, time',
      compare: (a: number, b: number) => byText(b, a) || byTime(a, b),
      columns: (kept: Columns) => [{ keys: kept.text, descending: true }, kept.time],
    },
    {
      name: 'time with nulls first, text, number',
      compare: (a: number, b: number) => byLatest(b, a) || byText(a, b) || byNumber(a, b),
      columns: (kept: Columns) => [
        { keys: kept.time, nulls: 'first' as const },
        kept.text,
        kept.number,
      ],
    },
  ].map((order) => ({ ...order, isWhole: orderCheck(length, length, order.compare) }));
  return { length, validity, number, text, time, orders, byNumber, byTime, byLatest };
}

export async function keepTable(sorter: Sorter, table: Table): Promise<Columns> {
  return {
    number: await sorter.keep(table.number.vector),
    text: await sorter.keep(table.text.vector),
    time: await sorter.keep(table.time.vector),
  };
}

function orderClicks(sorter: Sorter, table: Table, kept: Columns, work: Work): Click[] {
  const { limit, anySkip } = work;
  return table.orders.map(({ name, compare, columns, isWhole }, at) => {
    if (!limit) return { name, run: () => sorter.argsortBy(columns(kept)), isRight: isWhole };
    const skip = anySkip ? Math.floor((SKIPS[at] as number) * table.length) : 0;
    return {
      name,
      run: () => sorter.argsortBy(columns(kept), { skip, limit }),
      isRight: orderCheck(limit, table.length, compare, skip),
    };
  });
}

function quantileClicks(sorter: Sorter, table: Table, kept: Columns): Click[] {
  return Object.entries(QUANTILES).flatMap(([name, qs]) =>
    (['number', 'time'] as const).map((column) => ({
      name: `${name} of ${column}`,
      run: () => sorter.quantiles(kept[column], qs),
      isRight: (found: Float64Array) =>
        areQuantiles(found, qs, table[column].keys, column === 'time' ? table.validity : undefined),
    })),
  );
}

function topkClicks(sorter: Sorter, table: Table, kept: Columns, k: number): Click[] {
  const { byNumber, byTime, byLatest } = table;
  const tops: ['number' | 'time', boolean, Compare][] = [
    ['number', true, (a, b) => byNumber(b, a)],
    ['time', true, byLatest],
    ['number', false, byNumber],
    ['time', false, byTime],
  ];
  return tops.map(([column, largest, compare]) => ({
    name: `${largest ? 'largest' : 'smallest'} of ${column}`,
    run: () => sorter.topk(kept[column], k, { largest }),
    isRight: ({ values, indices }: { values: number[]; indices: Uint32Array }) =>
      orderCheck(k, table.length, compare)(indices) &&
      areGathered(values, table[column].keys, indices),
  }));
}

/** Our calls for `work`, each unlike the others. */
export function clicksOf(sorter: Sorter, table: Table, kept: Columns, work: Work): Click[] {
  if (work.op === 'quantiles') return quantileClicks(sorter, table, kept);
  if (work.op === 'topk') return topkClicks(sorter, table, kept, work.k ?? 0);
  return orderClicks(sorter, table, kept, work);
}

const itself = (row: number) => row;

export function heapClicks({ length, orders }: Table, k: number): Click[] {
  return orders.map(({ name, compare }) => {
    const heap = heapFor(compare);
    const run = () => Uint32Array.from(heap(length, k, itself, compare));
    return { name, run, isRight: orderCheck(k, length, compare) };
  });
}
