// `updateOrder` after a tick, or after a filter has narrowed.

import { uniform } from '../../inputs.js';
import type { Work } from '../../measure.js';
import { areEqual } from '../checks.js';
import { importWgsort, SORTERS } from '../library.js';
import type { TableProblem } from './problem.js';
import { compareQuotes, makeQuotes, priceOf, tickRows } from './quotes.js';

/** Ticks take turns, or the rows that one reads would stay in the cache. */
const TICKS = 4;

function makeTable(length: number) {
  const { quotes, codes } = makeQuotes(length);
  const prices = Float64Array.from(quotes, ({ price }) => price);
  const order = Uint32Array.from([...quotes.keys()].sort(compareQuotes(quotes)));
  return { quotes, codes, prices, order };
}

let latest: ReturnType<typeof makeTable>[] = [];

/** The built-in sort takes seconds, so rows share a table, as they do that of their rehearsal. */
function tableOf(length: number) {
  const table = latest.find(({ order }) => order.length === length) ?? makeTable(length);
  latest = [table, ...latest.filter((other) => other !== table)].slice(0, 2);
  return table;
}

/** Every tick ends in the same table, and starts from an order in which its rows had other prices. */
export async function changeProblem(work: Work): Promise<TableProblem<Uint32Array>> {
  const [length] = work.shape;
  const count = work.changed ?? 0;
  const { quotes, codes, prices, order } = tableOf(length);
  const [{ columnOf }, cpu] = [await importWgsort(), await SORTERS.cpu()];
  const typed = (keys: Float64Array) => [codes, { keys, descending: true }];
  const columns =
    work.data === 'quotes as objects'
      ? [columnOf(quotes, 'venue'), { keys: columnOf(quotes, 'price'), descending: true }]
      : typed(prices);

  const expected = work.narrowed ? order.filter((row) => uniform(9, row) < 0.5) : order;
  const options = work.narrowed ? { rows: expected.toSorted() } : {};
  const isRight = (output: Uint32Array) => areEqual(output, expected);

  const rowsOf = tickRows(length, count);
  const ticks: { before: Uint32Array; changed: Uint32Array }[] = [];
  while (ticks.length < TICKS) {
    const [changed, earlier] = [rowsOf(ticks.length), prices.slice()];
    for (const row of changed) earlier[row] = priceOf(row, 1 + ticks.length);
    ticks.push({ before: await cpu.argsortBy(typed(earlier)), changed });
  }
  let turn = 0;
  return {
    ours(sorter) {
      const { before, changed } = ticks[turn++ % TICKS] as (typeof ticks)[number];
      return sorter.updateOrder(before, columns, changed, options);
    },
    prepared: {
      'whole sort': async (sorter) => ({ run: () => sorter.argsortBy(columns, options), isRight }),
      'AG Grid': async () => (await import('./ag-grid.js')).transactions(length, count),
    },
    isRight,
  };
}
