// The installed package orders real flights as DuckDB does. Staging writes DuckDB's orders.

import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { columnOf } from 'wgsort';
import { assertEqual, assertSame } from '../page/assert.js';
import { onBothBackends } from '../page/columns.js';
import { ownSorter } from '../page/devices.js';
import { records } from '../page/flights.js';

const read = async (name) => (await fetch(`/data/${name}`)).arrayBuffer();

async function assertOrders(name, length, orderOf) {
  const expected = new Uint32Array(await read(`${name}.order`));
  assertEqual(expected.length, length, 'the rows that DuckDB ordered');
  await onBothBackends(orderOf, (order, backend) => assertSame(order, expected, backend));
  return `${length} rows, on ${(await ownSorter()).info.adapter} and on the CPU`;
}

async function assertOrdersArrow(library) {
  const table = library.tableFromIPC(new Uint8Array(await read('flights-200k.arrow')));
  const by = [table.getChild('distance'), { keys: table.getChild('delay'), descending: true }];
  return assertOrders('arrow', 200_000, (sorter, options) => sorter.argsortBy(by, options));
}

export default {
  'flights as objects'() {
    const rowOf = new Map(records.map((flight, row) => [flight, row]));
    const by = ['origin', { key: 'delay', descending: true }];
    return assertOrders('objects', 20_000, async (sorter, options) =>
      Uint32Array.from(await sorter.sortBy(records, by, options), (flight) => rowOf.get(flight)),
    );
  },

  'flights as columns of objects'() {
    const by = [
      columnOf(records, 'origin'),
      { keys: columnOf(records, 'delay'), descending: true },
    ];
    return assertOrders('objects', 20_000, (sorter, options) => sorter.argsortBy(by, options));
  },

  'flights from Arrow JS': () => assertOrdersArrow(arrow),
  'flights from flechette': () => assertOrdersArrow(flechette),
};
