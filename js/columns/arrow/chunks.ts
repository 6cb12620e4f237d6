// Finds the buffers of an Arrow vector, which Arrow JS and flechette name differently.

import type { TypedArray } from '../../options.js';
import { BATCH, inBatches, type Task } from '../../task.js';
import { allocate, classLike, copy, viewAs, words } from '../arrays.js';
import type { Buffers } from '../reader.js';
import { checkTextBytes } from '../strings.js';
import {
  type ArrowType,
  BOOL,
  DECIMAL,
  fixedWidthOf,
  hasOffsets,
  isScaled,
  isView,
  isWideInstant,
  NULL_TYPE,
} from './types.js';

/** Arrow JS's `Data`, or flechette's `Batch`. */
export interface Piece {
  length: number;
  nullCount: number;
  offset?: number;
  values?: TypedArray;
  dictionary?: Vector;
  nullBitmap?: Uint8Array;
  validity?: Uint8Array;
  valueOffsets?: TypedArray;
  offsets?: TypedArray;
  variadicBuffers?: Uint8Array[];
  data?: Uint8Array[];
}

export interface Vector {
  type: ArrowType;
  data: Piece[];
  length?: number;
}

export interface Chunk {
  /** Its first row in the whole vector. */
  start: number;
  length: number;
  /** How many rows its buffers hold. Arrow JS pads a short column with nulls that have none. */
  stored: number;
  /** Where its first row is in a bitmap. The other buffers start at that row. */
  firstBit: number;
  bitmap: Uint8Array | undefined;
  /** A decimal has several words, and a view four. */
  values: TypedArray;
  /** The same in 32 bits, for a type with a scale. */
  words: Int32Array | undefined;
  offsets: TypedArray | undefined;
  /** The text that views point into. */
  heaps: Uint8Array[];
  dictionary: Vector | undefined;
}

/** Going to another chunk costs about as much as this many rows do. */
const CHUNK_COST = 64;
/** The engine takes longer over a shorter piece than joining it here does. */
const SHORTEST_PASSED = 4096;

export function isVector(value: unknown): value is Vector {
  const { type, data } = Object(value) as Partial<Vector>;
  return typeof type?.typeId === 'number' && Array.isArray(data);
}

export const bitAt = (bits: TypedArray, at: number): number =>
  ((bits[at >> 3] as number) >> (at & 7)) & 1;

export function isValid({ bitmap, firstBit, stored }: Chunk, at: number): boolean {
  return at < stored && (bitmap === undefined || bitAt(bitmap, firstBit + at) === 1);
}

/** How many of a chunk's `values` each row takes, where that is fixed. */
export const strideOf = (type: ArrowType): number =>
  type.typeId === DECIMAL
    ? (type.bitWidth ?? 128) / 32
    : isView(type)
      ? 16
      : (fixedWidthOf(type) ?? 1);

const wordsOf = (type: ArrowType, values: TypedArray) =>
  isScaled(type) ? viewAs(Int32Array, values) : undefined;

function chunkOf(name: string, type: ArrowType, piece: Piece, start: number): Chunk {
  const { length, offset: firstBit = 0, dictionary } = piece;
  const bits = piece.nullBitmap ?? piece.validity;
  const offsets = piece.valueOffsets ?? piece.offsets;
  // `nullCount` comes last, since it is a slow getter in Arrow JS.
  const bitmap = bits?.length && piece.nullCount !== 0 ? bits : undefined;
  let values = piece.values ?? new Uint8Array(0);
  if (type.typeId === DECIMAL) values = viewAs(Int32Array, values);
  // Arrow JS 14 and 15 hold each as two halves.
  if (isWideInstant(type) && values.BYTES_PER_ELEMENT === 4) {
    values = viewAs(BigInt64Array, values.byteOffset % 8 ? values.slice() : values);
  }

  let room = Math.floor(values.length / strideOf(type));
  if (type.typeId === BOOL) room = 8 * values.length - firstBit;
  if (hasOffsets(type)) room = (offsets?.length ?? 0) - 1;
  let stored = room < length ? Math.max(room, 0) : length;
  // The offsets of the nulls that it pads a short column with may be zeros.
  while (
    bitmap &&
    stored > 0 &&
    Number(offsets?.[stored]) === 0 &&
    !bitAt(bitmap, firstBit + stored - 1)
  )
    stored--;
  const heaps = piece.variadicBuffers ?? piece.data ?? [];
  for (let at = stored; at < length && type.typeId !== NULL_TYPE; at++) {
    if (bitmap && !bitAt(bitmap, firstBit + at)) continue;
    throw new TypeError(`${name}[${start + at}] is not null, but its Arrow buffers end before it`);
  }
  const words = wordsOf(type, values);
  return { start, length, stored, firstBit, bitmap, values, words, offsets, heaps, dictionary };
}

export function chunksOf(name: string, { type, data }: Vector): Chunk[] {
  let end = 0;
  return data
    .filter(({ length }) => length > 0)
    .map((piece) => {
      end += piece.length;
      return chunkOf(name, type, piece, end - piece.length);
    });
}

/** The chunk that holds a row. Chunks tend to be of one length, which gives a first guess. */
export function chunkAt(chunks: Chunk[], row: number): Chunk {
  let [low, high] = [0, chunks.length - 1];
  let middle = Math.min(high, Math.floor(row / (chunks[0] as Chunk).length));
  for (; low < high; middle = (low + high) >> 1) {
    const { start, length } = chunks[middle] as Chunk;
    if (row < start) high = middle - 1;
    else if (row >= start + length) low = middle + 1;
    else break;
  }
  return chunks[middle] as Chunk;
}

/** Gives `work` the rows that each chunk stores, a batch at a time. */
export function* eachStored(
  chunks: Chunk[],
  work: (chunk: Chunk, from: number, to: number) => void,
): Task {
  let spent = 0;
  for (const chunk of chunks) {
    for (let from = 0; from < chunk.stored; from += BATCH) {
      const to = Math.min(chunk.stored, from + BATCH);
      work(chunk, from, to);
      spent += CHUNK_COST + to - from;
      if (spent < BATCH) continue;
      spent = 0;
      yield;
    }
  }
}

/** A byte for each row: its bit in each chunk's `bitsOf`, 1 if there are none, and 0 if it is not stored. */
export function* expandBits(
  chunks: Chunk[],
  length: number,
  bitsOf: (chunk: Chunk) => TypedArray | undefined,
): Task<Uint8Array> {
  const bytes = allocate(Uint8Array, length);
  yield* eachStored(chunks, (chunk, from, to) => {
    const [bits, { firstBit, start }] = [bitsOf(chunk), chunk];
    const [first, end] = [firstBit + from, firstBit + to];
    bytes.fill(1, start + from, start + to);
    for (let byte = first >> 3; bits && 8 * byte < end; byte++) {
      for (let unset = ~(bits[byte] as number) & 0xff; unset !== 0; unset &= unset - 1) {
        const bit = 8 * byte + 31 - Math.clz32(unset & -unset);
        if (bit >= first && bit < end) bytes[start + bit - firstBit] = 0;
      }
    }
  });
  return bytes;
}

/** The values of all the rows in one array, with zeros for those that are not stored. */
export function* joinValues<T extends TypedArray>(chunks: Chunk[], joined: T, stride = 1): Task<T> {
  yield* eachStored(chunks, ({ start, values }, from, to) => {
    const part =
      (to - from) * stride < values.length ? values.subarray(from * stride, to * stride) : values;
    (joined as Uint8Array).set(part as Uint8Array, (start + from) * stride);
  });
  return joined;
}

/** The same, but as the chunks' own arrays where those serve. */
export function* piecesOf(chunks: Chunk[], length: number, stride = 1): Task<TypedArray[]> {
  const areLong = (chunks.length - 1) * SHORTEST_PASSED <= length;
  if (areLong && chunks.every((chunk) => chunk.stored === chunk.length))
    return chunks.map(({ values, stored }) => values.subarray(0, stored * stride));
  const { values } = chunks.find(({ stored }) => stored > 0) ?? (chunks[0] as Chunk);
  return [yield* joinValues(chunks, allocate(classLike(values), length * stride), stride)];
}

function refuseOffsets(name: string, row: number): never {
  throw new TypeError(`${name}[${row}] has Arrow offsets that fall, or that pass its bytes`);
}

/** Text or binary values with offsets. Whatever lies under a null comes too. */
export function* joinOffsets(name: string, chunks: Chunk[], length: number): Task<Buffers> {
  const [values, joined] = [[] as TypedArray[], words(length + 1)];
  for (const { start, length, stored, offsets = [], values: bytes } of chunks) {
    const [first, last] = stored > 0 ? [Number(offsets[0]), Number(offsets[stored])] : [0, 0];
    const shift = (joined[start] as number) - first;
    checkTextBytes(name, shift + last);
    values.push(bytes.subarray(first, last));
    yield* inBatches(length, (from, to) => {
      for (let at = from + 1; at <= to; at++) {
        const end = at <= stored ? Number(offsets[at]) : last;
        if (!(end + shift >= (joined[start + at - 1] as number) && end <= bytes.length))
          refuseOffsets(name, start + at - 1);
        joined[start + at] = end + shift;
      }
    });
  }
  return { values, offsets: joined };
}

/** A row of any text or binary type, which is not null. */
export function bytesAt(name: string, type: ArrowType, chunk: Chunk, at: number): Uint8Array {
  const [bytes, { offsets, heaps }] = [chunk.values as Uint8Array, chunk];
  if (offsets && hasOffsets(type)) {
    const [from, to] = [Number(offsets[at]), Number(offsets[at + 1])];
    if (from > to || to > bytes.length) refuseOffsets(name, chunk.start + at);
    return bytes.subarray(from, to);
  }
  const stride = strideOf(type);
  if (!isView(type)) return bytes.subarray(at * stride, (at + 1) * stride);
  const view = new DataView(bytes.buffer, bytes.byteOffset + 16 * at, 16);
  const length = view.getInt32(0, true);
  const [heap, start] =
    length > 12 ? [heaps[view.getInt32(8, true)], view.getInt32(12, true)] : [bytes, 16 * at + 4];
  return (heap as Uint8Array).subarray(start, start + length);
}

/** Chunks over copies of the buffers. What they share is copied once, and of a slice's text only its own. */
export function* copyChunks(name: string, type: ArrowType, chunks: Chunk[]): Task<Chunk[]> {
  const [copies, copied] = [new Map<unknown, unknown>(), [] as Chunk[]];
  function* once<T extends TypedArray | undefined>(part: T): Task<T> {
    if (part && !copies.has(part)) copies.set(part, yield* copy(part));
    return copies.get(part) as T;
  }
  for (const chunk of chunks) {
    const heaps = [];
    for (const heap of chunk.heaps) heaps.push(yield* once(heap));
    const text = hasOffsets(type)
      ? yield* joinOffsets(name, [{ ...chunk, start: 0 }], chunk.length)
      : undefined;
    const values = yield* once(
      text ? ((text.values as TypedArray[])[0] as TypedArray) : chunk.values,
    );
    copied.push({
      ...chunk,
      bitmap: yield* once(chunk.bitmap),
      values,
      words: wordsOf(type, values),
      offsets: text?.offsets,
      heaps,
      dictionary: undefined,
    });
  }
  return copied;
}
