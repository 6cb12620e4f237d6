// Reads the rows of an Arrow vector that is no dictionary into keys.

import type { Collator, TypedArray } from '../../options.js';
import { FEW, inStints, type Task } from '../../task.js';
import {
  allocate,
  borrow,
  classLike,
  copyInto,
  positionsWhere,
  type Rows,
  viewAs,
  words,
} from '../arrays.js';
import { type Bytes, checkTextBytes, ranksOf, roomForBytes, sortBytes } from '../bytes.js';
import { rankBytes } from '../repeats.js';
import type { Values } from '../source.js';
import { rankText } from '../text.js';
import { widenHalves } from '../typed.js';
import {
  type ArrowType,
  BINARY_TYPES,
  BOOL,
  bitAt,
  bytesAt,
  type Chunk,
  chunkAt,
  DECIMAL,
  eachPiece,
  hasOffsets,
  isValid,
  listNulls,
  NULL_TYPE,
  TEXT_TYPES,
} from './chunks.js';
import { elementReader, isHalf } from './elements.js';

/** Some rows of a vector. */
export class Selection {
  readonly length: number;

  constructor(
    readonly chunks: Chunk[],
    readonly rows?: Rows,
  ) {
    const last = chunks.at(-1);
    this.length = rows?.length ?? (last ? last.start + last.length : 0);
  }

  /** Visits each that is not null: its chunk, its place there, and its position among these. */
  *each(visit: (chunk: Chunk, at: number, position: number) => void, stint = 4 * FEW): Task {
    const { chunks, rows } = this;
    let chunk = chunks[0] as Chunk;
    const visitSome = (from: number, to: number) => {
      for (let position = from; position < to; position++) {
        const row = rows ? (rows[position] as number) : position;
        if (row < chunk.start || row >= chunk.start + chunk.length) chunk = chunkAt(chunks, row);
        const at = row - chunk.start;
        if (at < chunk.length && isValid(chunk, at)) visit(chunk, at, position);
      }
    };
    yield* inStints(chunk ? this.length : 0, visitSome, stint);
  }

  *nulls(): Task<Uint32Array> {
    const nulls = words(this.length);
    let [count, next] = [0, 0];
    const listUpTo = (position: number) => {
      while (next < position) nulls[count++] = next++;
      next++;
    };
    if (this.rows) {
      yield* this.each((_chunk, _at, position) => listUpTo(position));
      listUpTo(this.length);
    } else {
      yield* eachPiece(this.chunks, (chunk, from, to) => {
        count = listNulls(chunk, from, to, nulls, count);
      });
    }
    return nulls.subarray(0, count);
  }

  /** The values of a type that a typed array holds. */
  *numbers(): Task<TypedArray> {
    const { chunks, rows, length } = this;
    const keys = (rows ? allocate : borrow)(classLike(chunks[0]?.values ?? words(0)), length);
    if (rows) {
      yield* this.each((chunk, at, position) => {
        keys[position] = chunk.values[at] as number;
      });
    } else {
      for (const { values, start, length } of chunks) {
        yield* copyInto(keys, values.subarray(0, length), start);
      }
    }
    return keys;
  }
}

/** Whole chunks are copied as they lie, with whatever is under their nulls. */
function* joinChunks(name: string, { chunks, length }: Selection): Task<Bytes> {
  const texts = chunks.map(({ values, offsets, length }) =>
    (values as Uint8Array).subarray(Number(offsets?.[0]), Number(offsets?.[length])),
  );
  const total = texts.reduce((sum, text) => sum + text.length, 0);
  checkTextBytes(name, total);
  const [bytes, starts] = [roomForBytes(total), words(length + 1)];
  yield* eachPiece(chunks, ({ offsets, start }, from, to) => {
    const shift = (starts[start] as number) - Number(offsets?.[0]);
    for (let at = from + 1; at <= to; at++) starts[start + at] = Number(offsets?.[at]) + shift;
  });
  for (const [at, text] of texts.entries()) {
    yield* copyInto(bytes, text, starts[(chunks[at] as Chunk).start]);
  }
  return { bytes, starts };
}

function* joinRows(name: string, type: ArrowType, selection: Selection): Task<Bytes> {
  const starts = words(selection.length + 1);
  let total = 0;
  yield* selection.each((chunk, at, position) => {
    starts[position + 1] = bytesAt(type, chunk, at).length;
    total += starts[position + 1] as number;
  });
  checkTextBytes(name, total);
  yield* inStints(selection.length, (from, to) => {
    for (let at = from; at < to; at++) (starts[at + 1] as number) += starts[at] as number;
  });
  const bytes = roomForBytes(total);
  yield* selection.each((chunk, at, position) =>
    bytes.set(bytesAt(type, chunk, at), starts[position]),
  );
  return { bytes, starts };
}

/** As 64-bit integers if all fit, as nearly all do, and otherwise ranked by their bytes. */
function* readDecimals({ bitWidth = 128 }: ArrowType, selection: Selection): Task<Partial<Values>> {
  const [count, { length }] = [bitWidth / 32, selection];
  const parts = new Map(selection.chunks.map((chunk) => [chunk, viewAs(Int32Array, chunk.values)]));
  const keys = allocate(BigInt64Array, length);
  const halves = viewAs(Int32Array, keys);
  let fit = true;
  yield* selection.each((chunk, at, position) => {
    const [own, first] = [parts.get(chunk) as Int32Array, at * count];
    const high = count > 1 ? (own[first + 1] as number) : (own[first] as number) >> 31;
    halves[2 * position] = own[first] as number;
    halves[2 * position + 1] = high;
    for (let part = 2; part < count; part++) fit &&= own[first + part] === high >> 31;
  });
  if (fit) return { keys };
  const [bytes, starts] = [roomForBytes(4 * count * length), words(length + 1)];
  const view = new DataView(bytes.buffer);
  yield* selection.each((chunk, at, position) => {
    for (let part = 0; part < count; part++) {
      const word = (parts.get(chunk) as Int32Array)[(at + 1) * count - 1 - part] as number;
      view.setInt32(4 * (position * count + part), part === 0 ? word ^ (1 << 31) : word);
    }
  });
  yield* inStints(starts.length, (from, to) => {
    for (let at = from; at < to; at++) starts[at] = 4 * count * at;
  });
  return yield* ranksOf(yield* sortBytes({ bytes, starts }));
}

function* readKeys(name: string, type: ArrowType, selection: Selection, collator?: Collator) {
  const { typeId } = type;
  if (typeId === DECIMAL) return yield* readDecimals(type, selection);
  if (typeId === BOOL || typeId === NULL_TYPE) {
    const keys = allocate(Uint8Array, selection.length);
    yield* selection.each(({ values, firstBit }, at, position) => {
      keys[position] = 1 + bitAt(values, firstBit + at);
    });
    return { keys, ranks: 2 };
  }
  if (collator && TEXT_TYPES.includes(typeId)) {
    const [strings, read] = [new Array<string>(selection.length).fill(''), elementReader(type)];
    let holdsEmpty = false;
    yield* selection.each((chunk, at, position) => {
      strings[position] = read(chunk, at) as string;
      holdsEmpty ||= strings[position] === '';
    });
    return yield* rankText(name, { strings, holdsEmpty }, collator);
  }
  if (TEXT_TYPES.includes(typeId) || BINARY_TYPES.includes(typeId)) {
    const isWhole = !selection.rows && hasOffsets(type);
    const text = yield* isWhole ? joinChunks(name, selection) : joinRows(name, type, selection);
    return yield* rankBytes(text);
  }
  const keys = yield* selection.numbers();
  return { keys: isHalf(type) ? yield* widenHalves(keys) : keys };
}

export function* readValues(
  name: string,
  type: ArrowType,
  selection: Selection,
  collator?: Collator,
): Task<Values> {
  const values = (yield* readKeys(name, type, selection, collator)) as Values;
  if (type.typeId !== NULL_TYPE) return { ...values, nulls: yield* selection.nulls() };
  return { ...values, nulls: yield* positionsWhere(selection.length, () => true) };
}
