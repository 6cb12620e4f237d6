import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

const FLIGHTS = 200_000;

/**
 * Writes vega-datasets' 3 million flights, and their start as a CSV file and as its delay column
 * alone, and returns their folder. The package's own 200k file has no airports or dates.
 */
export async function writeFlights(): Promise<string> {
  const datasets = createRequire(import.meta.url).resolve('vega-datasets');
  const parquet = join(datasets, '../../data/flights-3m.parquet');
  const file = await asyncBufferFromFile(parquet);
  const flights = await parquetReadObjects({ file, compressors, rowEnd: FLIGHTS });
  const lines = flights.map(({ date, origin, destination, delay, distance }) => {
    const minute = date.toISOString().slice(0, 16).replace('T', ' ');
    return [minute, origin, destination, delay, distance].join();
  });

  const folder = fileURLToPath(new URL('../node_modules/.cache/wgsort-flights', import.meta.url));
  await mkdir(folder, { recursive: true });
  await copyFile(parquet, join(folder, 'flights.parquet'));
  await writeFile(
    join(folder, 'flights.csv'),
    ['date,origin,destination,delay,distance', ...lines, ''].join('\n'),
  );
  await writeFile(
    join(folder, 'delays.i16'),
    Int16Array.from(flights, ({ delay }) => Number(delay)),
  );
  return folder;
}
