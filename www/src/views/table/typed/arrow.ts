import {
  CompressionType,
  type DataType,
  Precision,
  setCompressionCodec,
  Type,
  tableFromIPC,
} from '@uwdata/flechette';
import { decompressZstd } from 'hyparquet-compressors';
import { decompress as decompressLz4 } from 'lz4js';
import { MOST_COLUMNS, noteOnWidth, type ReportProgress, type Table } from '../data/table.ts';
import { builderOf, checkSize, type Field, notesOn } from './builder.ts';

type Codec = Parameters<typeof setCompressionCodec>[1];

// pandas and pyarrow compress a Feather file unless they are told not to. The page writes none.
const decoding = (decode: Codec['decode']) => ({ decode }) as Codec;
setCompressionCodec(CompressionType.LZ4_FRAME, decoding(decompressLz4));
// Copied, since the result may start at an offset that a wider array cannot.
setCompressionCodec(
  CompressionType.ZSTD,
  decoding((bytes) => decompressZstd(bytes).slice()),
);

function fieldOf(name: string, type: DataType): Field {
  switch (type.typeId) {
    case Type.Dictionary:
      return fieldOf(name, type.dictionary);
    case Type.Date:
      return { name, kind: 'date' };
    case Type.Timestamp:
      return { name, kind: 'date', hasZone: Boolean(type.timezone) };
    case Type.Time:
      return { name, kind: 'time', perMs: 1000 ** (type.unit - 1) };
    case Type.Decimal:
      return { name, kind: 'number', scale: type.scale };
    case Type.Float:
      return { name, kind: 'number', isFloat32: type.precision === Precision.SINGLE };
    case Type.Int:
    case Type.Duration:
      return { name, kind: 'number' };
    default:
      return { name, kind: 'text' };
  }
}

/** Reads Arrow's file format, which is also Feather's, and its stream format. */
export function readArrow(file: ArrayBuffer, report: ReportProgress): Table {
  const { schema, children, numRows: rowCount } = tableFromIPC(file, { useBigInt: true });
  const fields = schema.fields
    .slice(0, MOST_COLUMNS)
    .map(({ name, type }, i) => fieldOf(name || `Column ${i + 1}`, type));
  checkSize(rowCount, fields.length);
  const columns = fields.map((field, i) => {
    report(i / fields.length);
    const builder = builderOf(field, rowCount);
    builder.add(0, children[i].toArray());
    return builder.finish();
  });
  const notes = columns.flatMap((column, i) => notesOn(fields[i], column));
  return { columns, rowCount, notes: [...notes, ...noteOnWidth(schema.fields.length)] };
}
