import {
  type ColumnData,
  parquetMetadata,
  parquetRead,
  parquetSchema,
  type SchemaElement,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { MOST_COLUMNS, noteOnWidth, type ReportProgress, type Table } from '../data/table.ts';
import { builderOf, checkSize, type Field, notesOn } from './builder.ts';

const PER_MS = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

/** Old writers give only the converted type, and some new types have only the logical one. */
function fieldOf({
  name,
  type,
  converted_type,
  logical_type,
  scale,
  repetition_type,
}: SchemaElement): Field {
  const meaning = converted_type ?? logical_type?.type ?? '';
  if (repetition_type === 'REPEATED') return { name, kind: 'text' };
  if (type === 'INT96' || /^(DATE|TIMESTAMP)/.test(meaning)) {
    const hasZone = logical_type?.type === 'TIMESTAMP' && logical_type.isAdjustedToUTC;
    return { name, kind: 'date', hasZone };
  }
  if (meaning.startsWith('TIME')) {
    const unit =
      logical_type?.type === 'TIME' ? logical_type.unit : type === 'INT32' ? 'MILLIS' : 'MICROS';
    return { name, kind: 'time', perMs: PER_MS[unit] };
  }
  if (meaning === 'DECIMAL') return { name, kind: 'number', scale: scale ?? 0 };
  const isNumber = /^(INT|FLOAT|DOUBLE)/.test(type ?? '') || meaning === 'FLOAT16';
  return { name, kind: isNumber ? 'number' : 'text', isFloat32: type === 'FLOAT' };
}

/** Milliseconds as numbers: a `Date` is slow to make, and would drop the microseconds. */
const parsers = {
  dateFromDays: (days: number) => days * 86_400_000,
  timestampFromMilliseconds: Number,
  timestampFromMicroseconds: (micros: bigint) => Number(micros) / 1e3,
  timestampFromNanoseconds: (nanos: bigint) => Number(nanos / 1000n) / 1e3,
};

export async function readParquet(file: ArrayBuffer, report: ReportProgress): Promise<Table> {
  const metadata = parquetMetadata(file);
  const rowCount = Number(metadata.num_rows);
  const { children } = parquetSchema(metadata);
  const fields = children.slice(0, MOST_COLUMNS).map(({ element }) => fieldOf(element));
  checkSize(rowCount, fields.length);
  const builders = new Map(fields.map((field) => [field.name, builderOf(field, rowCount)]));
  const columns = [...builders.keys()];

  // A group at a time, so that only one is ever held as JavaScript values.
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    // An error thrown in the callback would be lost, so it only collects.
    const chunks: ColumnData[] = [];
    const onChunk = (chunk: ColumnData) => chunks.push(chunk);
    await parquetRead({ file, metadata, columns, compressors, parsers, rowStart, rowEnd, onChunk });
    for (const chunk of chunks)
      builders.get(chunk.columnName)?.add(chunk.rowStart, chunk.columnData);
    rowStart = rowEnd;
    report(rowEnd / (rowCount + 1));
  }
  const read = [...builders.values()].map((builder) => builder.finish());
  const notes = read.flatMap((column, i) => notesOn(fields[i], column));
  return { columns: read, rowCount, notes: [...notes, ...noteOnWidth(children.length)] };
}
