// The ways to hold a column, each with the quickest way for plain JavaScript to get at its values.

import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { fresh } from './compile.js';
import type { Value } from './values.js';

/** A plain or a typed array. */
export interface List extends ArrayLike<Value> {
  slice(start?: number, end?: number): List;
  sort(compare?: (a: Value, b: Value) => number): List;
}

export interface Held {
  /** What wgsort is given. */
  column: unknown;
  /** All values. Plain JavaScript pays for this in each call. */
  read(): List;
  /** One value, where `read` has work to do. */
  at?(row: number): Value;
  kept?: true;
}

export type Form = (values: Value[]) => Held;

export const plain = (column: unknown): Held => ({ column, read: () => column as List });

export function typed(Type: new (values: never) => unknown): Form {
  return (values) => plain(new Type(values as never));
}

/** Plain JavaScript gets as much of a start: it reads its values once, before the timing. */
export function kept(form: Form = plain): Form {
  return (values) => {
    const { column, read } = form(values);
    return { ...plain(read()), column, kept: true };
  };
}

const TYPES = {
  f64: flechette.float64,
  i16: flechette.int16,
  i64: flechette.int64,
  text: flechette.utf8,
  time: () => flechette.timestamp(flechette.TimeUnit.MILLISECOND),
  dictionary: () => flechette.dictionary(flechette.utf8()),
  decimal: () => flechette.decimal(38, 18),
};
type Type = keyof typeof TYPES;

/** Decimals are whole sixteenths, which a number holds exactly. */
const unscaled = (value: Value) => (BigInt(16 * Number(value)) * 10n ** 18n) / 16n;

function columnOf(values: Value[], type: Type, chunks: number) {
  const options = { maxBatchRows: Math.ceil(values.length / chunks), useBigInt: true };
  const stored = type === 'decimal' ? values.map(unscaled) : values;
  return flechette.columnFromArray(stored, TYPES[type](), options);
}

export function inFlechette(type: Type, chunks = 4): Form {
  return (values) => {
    const column = columnOf(values, type, chunks);
    return {
      column,
      read: () => column.toArray() as Value[],
      at: (row) => column.at(row) as Value,
    };
  };
}

/** Arrow JS's own iterator is slow, so this reads the buffers. */
function readVector(vector: arrow.Vector, type: Type): List {
  const hasNulls = vector.nullCount > 0;
  if (type === 'text' || (!hasNulls && /\d/.test(type))) return vector.toArray();
  const texts = vector.data.at(-1)?.dictionary?.toArray();
  const all = texts || hasNulls ? new Array(vector.length) : new Float64Array(vector.length);
  let row = 0;
  for (const chunk of vector.data) {
    const { values, length } = chunk;
    for (let at = 0; at < length; at++, row++) {
      if (hasNulls && !chunk.getValid(at)) all[row] = null;
      else if (texts) all[row] = texts[values[at]];
      else if (type !== 'decimal') all[row] = Number(values[at]);
      else {
        const units = values[4 * at + 2] * 2 ** 64 + values[4 * at + 1] * 2 ** 32;
        all[row] = Math.round(units / 625e14) / 16;
      }
    }
  }
  return all as List;
}

function fromIpc(bytes: Uint8Array, type: Type): Held {
  const column = arrow.tableFromIPC(bytes).getChildAt(0) as arrow.Vector;
  const read = fresh(readVector);
  const at = type === 'decimal' ? undefined : (row: number) => column.get(row);
  return { column, read: () => read(column, type), at };
}

export function inArrow(type: Type, chunks = 4): Form {
  return (values) => {
    const table = flechette.tableFromColumns({ keys: columnOf(values, type, chunks) });
    return fromIpc(flechette.tableToIPC(table, { format: 'stream' }) as Uint8Array, type);
  };
}

/** A dictionary to which each chunk adds its new values, as a stream's does. */
export function withDeltas(chunks: number): Form {
  return (values) => {
    const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32());
    const builder = arrow.makeBuilder({ type });
    const length = Math.ceil(values.length / chunks);
    const data = [];
    for (let start = 0; start < values.length; start += length) {
      for (const value of values.slice(start, start + length)) builder.append(value as string);
      data.push(builder.flush());
    }
    const table = new arrow.Table({ keys: new arrow.Vector(data) });
    return fromIpc(arrow.tableToIPC(table), 'dictionary');
  };
}
