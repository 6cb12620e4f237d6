import { type ColumnData, parquetMetadata, parquetRead } from 'hyparquet';
import { decompressZstd } from 'hyparquet-compressors';
import { type Column, packTexts, type ReportProgress, type Table } from './table.ts';

/** Reads vega-datasets' Parquet file of flights, which has no nulls and under 256 airports. */
export async function readFlights(file: ArrayBuffer, report: ReportProgress): Promise<Table> {
  const metadata = parquetMetadata(file);
  const rowCount = Number(metadata.num_rows);
  const arrays = {
    date: new Float64Array(rowCount),
    origin: new Uint8Array(rowCount),
    destination: new Uint8Array(rowCount),
    delay: new Int16Array(rowCount),
    distance: new Int16Array(rowCount),
  };
  const airports = new Map<string, number>();
  const codeOf = (name: string) => airports.get(name) ?? airports.set(name, airports.size).size - 1;

  let cellsRead = 0;
  const onChunk = ({ columnName, columnData, rowStart }: ColumnData) => {
    const array = arrays[columnName as keyof typeof arrays];
    for (let i = 0; i < columnData.length; i++) {
      const cell = columnData[i];
      array[rowStart + i] = typeof cell === 'string' ? codeOf(cell) : Number(cell);
    }
    cellsRead += columnData.length;
    report(cellsRead / (rowCount * Object.keys(arrays).length));
  };
  // A group at a time, so that only one is ever held as JavaScript values.
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    const compressors = { ZSTD: (bytes: Uint8Array) => decompressZstd(bytes) };
    await parquetRead({ file, metadata, compressors, rowStart, rowEnd, onChunk });
    rowStart = rowEnd;
  }

  const airport = (name: 'origin' | 'destination'): Column => {
    const texts = packTexts([...airports.keys()], arrays[name]);
    return { name, kind: 'text', words: { texts }, isCategory: true, width: 3 };
  };
  const amount = (name: 'delay' | 'distance'): Column => {
    return { name, kind: 'number', numbers: { keys: arrays[name] }, isCategory: false, width: 5 };
  };
  const columns: Column[] = [
    { name: 'date', kind: 'date', numbers: { keys: arrays.date }, isCategory: false, width: 16 },
    airport('origin'),
    airport('destination'),
    amount('delay'),
    amount('distance'),
  ];
  return { columns, rowCount, notes: [] };
}
