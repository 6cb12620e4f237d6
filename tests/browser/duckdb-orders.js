// Writes DuckDB's orders of the flights in the given folder beside them, for suites/duckdb.js.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC, tableFromJSON, tableToIPC } from 'apache-arrow';
import { duckdbOrders } from '../columns/duckdb.js';

const pathOf = (name) => join(process.argv[2], name);
const read = (name) => readFileSync(pathOf(name));

for (const [name, table, order] of [
  ['objects', tableFromJSON(JSON.parse(read('flights-20k.json'))), 'origin, delay DESC'],
  ['arrow', tableFromIPC(read('flights-200k.arrow')), 'distance, delay DESC'],
]) {
  const [rows] = duckdbOrders(tableToIPC(table, 'stream'), order);
  writeFileSync(pathOf(`${name}.order`), rows);
}
