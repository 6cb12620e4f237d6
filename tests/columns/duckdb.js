// DuckDB, as a judge that shares no code with the package or with its reference.

import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { createDuckDB, NODE_RUNTIME, VoidLogger } = require('@duckdb/duckdb-wasm/blocking');
const bundle = (name) => ({
  mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`),
});

const bundles = { mvp: bundle('mvp'), eh: bundle('eh') };
const database = await createDuckDB(bundles, new VoidLogger(), NODE_RUNTIME);
await database.instantiate();
const connection = database.connect();
// Extensions would come from the network.
connection.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false');

/** Makes an Arrow IPC stream the table `data`. */
export function duckdbLoad(stream) {
  connection.query('DROP TABLE IF EXISTS data');
  connection.insertArrowFromIPCStream(stream, { name: 'data' });
}

/** Each column of a query's result as numbers, by name. A null is NaN. */
export function duckdbNumbers(query) {
  const table = connection.query(query);
  const numbers = (name) => Array.from(table.getChild(name), (value) => Number(value ?? NaN));
  return Object.fromEntries(table.schema.fields.map(({ name }) => [name, numbers(name)]));
}

/** Loads a stream, and gives its row numbers in each order. Ties keep their rows' order. */
export function duckdbOrders(stream, ...orders) {
  duckdbLoad(stream);
  return orders.map((order) => {
    const rows = connection.query(`SELECT rowid::UINTEGER FROM data ORDER BY ${order}, rowid`);
    return Uint32Array.from(rows.getChildAt(0).toArray());
  });
}

/** The Arrow vector of a query's first column, as DuckDB's own copy of Arrow JS reads it. */
export const duckdbColumn = (query) => connection.query(query).getChildAt(0);
