// DuckDB-Wasm, in the build that it picks by default: one thread, in a worker.

import { AsyncDuckDB, VoidLogger } from '@duckdb/duckdb-wasm';
import { lazy } from '../library.js';

const connection = lazy(async () => {
  const worker = new Worker('/duckdb/duckdb-browser-eh.worker.js');
  const database = new AsyncDuckDB(new VoidLogger(), worker);
  await database.instantiate(new URL('/duckdb/duckdb-eh.wasm', location.href).href);
  const connected = await database.connect();
  await connected.query('SET autoinstall_known_extensions = false');
  await connected.query('SET autoload_known_extensions = false');
  return connected;
});

/** Loads an Arrow stream in place of the last, and gives a query for its ids in the order of `keys`. */
export async function loadOrderBy(stream: Uint8Array, keys: string) {
  const connected = await connection();
  await connected.query('DROP TABLE IF EXISTS items');
  await connected.insertArrowFromIPCStream(stream, { name: 'items' });
  return async () => {
    const result = await connected.query(`SELECT id FROM items ORDER BY ${keys}`);
    return result.getChild('id')?.toArray();
  };
}
