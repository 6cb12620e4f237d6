// Finds the buffers of an Arrow vector, which Arrow JS and flechette name differently.

import type { TypedArray } from '../../options.js';
import { inStints, type Task } from '../../task.js';
import { copy, viewAs, words } from '../arrays.js';

/** The format's type ids. */
export const DICTIONARY = -1;
export const NULL_TYPE = 1;
export const INT = 2;
export const FLOAT = 3;
export const BOOL = 6;
export const DECIMAL = 7;
export const DATE_TYPE = 8;
export const TIME = 9;
export const TIMESTAMP = 10;
export const DURATION = 18;
export const TEXT_TYPES = [5, 20, 24];
export const BINARY_TYPES = [4, 15, 19, 23];
const VIEW_TYPES = [23, 24];

export interface ArrowType {
  typeId: number;
  bitWidth?: number;
  precision?: number;
  scale?: number;
  unit?: number;
  dictionary?: ArrowType;
  byteWidth?: number;
  stride?: number;
  isOrdered?: boolean;
  ordered?: boolean;
}

/** Arrow JS's `Data`, or flechette's `Batch`. */
export interface Held {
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
  data: Held[];
}

export interface Chunk {
  /** Its first row in the whole vector. */
  start: number;
  length: number;
  /** Where its first row is in a bitmap. The other buffers start at that row. */
  firstBit: number;
  validity: Uint8Array | undefined;
  values: TypedArray;
  offsets: TypedArray | undefined;
  /** The text that views point into. */
  heaps: Uint8Array[];
  dictionary: Vector | undefined;
}

export function isVector(value: unknown): value is Vector {
  const { type, data } = Object(value) as Partial<Vector>;
  return typeof type?.typeId === 'number' && Array.isArray(data);
}

const hasRows = ({ length }: Held): boolean => length > 0;

function chunkOf(held: Held, start: number): Chunk {
  const bitmap = held.nullBitmap ?? held.validity;
  return {
    start,
    length: held.length,
    firstBit: held.offset ?? 0,
    // Arrow JS would count a slice's nulls in one go if it were asked.
    validity: bitmap?.length && (held.offset || held.nullCount !== 0) ? bitmap : undefined,
    values: held.values ?? new Uint8Array(0),
    offsets: held.valueOffsets ?? held.offsets,
    heaps: held.variadicBuffers ?? held.data ?? [],
    dictionary: held.dictionary,
  };
}

export function chunksOf({ data }: Vector): Chunk[] {
  let end = 0;
  return data.filter(hasRows).map((held) => {
    end += held.length;
    return chunkOf(held, end - held.length);
  });
}

/** The chunk that holds a row. */
export function chunkAt(chunks: Chunk[], row: number): Chunk {
  let [low, high] = [0, chunks.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((chunks[middle] as Chunk).start <= row) low = middle;
    else high = middle - 1;
  }
  return chunks[low] as Chunk;
}

export const bitAt = (bits: TypedArray, at: number): number =>
  ((bits[at >> 3] as number) >> (at & 7)) & 1;

export function isValid({ validity, firstBit }: Chunk, at: number): boolean {
  return validity === undefined || bitAt(validity, firstBit + at) === 1;
}

/** Lists the nulls among a chunk's rows from `count` on, and returns the new count. */
export function listNulls(
  chunk: Chunk,
  from: number,
  to: number,
  nulls: Uint32Array,
  count: number,
) {
  const { validity, firstBit, start } = chunk;
  const [first, end] = [firstBit + from, firstBit + to];
  for (let byte = first >> 3; validity && 8 * byte < end; byte++) {
    for (let unset = ~(validity[byte] as number) & 0xff; unset !== 0; unset &= unset - 1) {
      const bit = 8 * byte + 31 - Math.clz32(unset & -unset);
      if (bit >= first && bit < end) nulls[count++] = start + bit - firstBit;
    }
  }
  return count;
}

/** Gives `work` every chunk's rows, a stint at a time. */
export function* eachPiece(
  chunks: Chunk[],
  work: (chunk: Chunk, from: number, to: number) => void,
): Task {
  for (const chunk of chunks) yield* inStints(chunk.length, (from, to) => work(chunk, from, to));
}

/** A row of any text or binary type, which is not null. */
export function bytesAt(
  type: ArrowType,
  { values, offsets, heaps }: Chunk,
  at: number,
): Uint8Array {
  const bytes = values as Uint8Array;
  if (VIEW_TYPES.includes(type.typeId)) {
    const view = new DataView(bytes.buffer, bytes.byteOffset + 16 * at, 16);
    const length = view.getInt32(0, true);
    const [heap, start] =
      length > 12 ? [heaps[view.getInt32(8, true)], view.getInt32(12, true)] : [bytes, 16 * at + 4];
    return (heap as Uint8Array).subarray(start, start + length);
  }
  const width = type.byteWidth ?? type.stride;
  if (width !== undefined) return bytes.subarray(at * width, (at + 1) * width);
  return bytes.subarray(Number(offsets?.[at]), Number(offsets?.[at + 1]));
}

export function hasOffsets({ typeId, byteWidth, stride }: ArrowType): boolean {
  return !VIEW_TYPES.includes(typeId) && (byteWidth ?? stride) === undefined;
}

/** A decimal's unscaled value. */
export function decimalAt({ bitWidth = 128 }: ArrowType, { values }: Chunk, at: number): bigint {
  const [parts, count] = [viewAs(Int32Array, values), bitWidth / 32];
  let value = BigInt(parts[(at + 1) * count - 1] as number);
  for (let part = count - 2; part >= 0; part--) {
    value = (value << 32n) | BigInt((parts[at * count + part] as number) >>> 0);
  }
  return value;
}

/** Only a chunk's own bytes, for those of a slice lie among all of its parent's. */
function* copyText({ values, offsets, length }: Chunk): Task<Partial<Held>> {
  const [first, starts] = [Number(offsets?.[0]), words(length + 1)];
  yield* inStints(length + 1, (from, to) => {
    for (let at = from; at < to; at++) starts[at] = Number(offsets?.[at]) - first;
  });
  return {
    values: yield* copy(values.subarray(first, Number(offsets?.[length]))),
    offsets: starts,
  };
}

/** A vector over copies of the buffers. `copies` keeps what chunks share from being copied twice. */
export function* copyVector(vector: Vector, copies = new Map<unknown, unknown>()): Task<Vector> {
  function* copied<T extends TypedArray | Vector | undefined>(part: T): Task<T> {
    if (part && !copies.has(part)) {
      copies.set(part, isVector(part) ? yield* copyVector(part, copies) : yield* copy(part));
    }
    return copies.get(part) as T;
  }
  function* copyHeld(held: Held): Task<Held> {
    const chunk = chunkOf(held, 0);
    const heaps = [];
    for (const heap of chunk.heaps) heaps.push(yield* copied(heap));
    return {
      length: chunk.length,
      nullCount: -1,
      offset: chunk.firstBit,
      validity: yield* copied(chunk.validity),
      ...(chunk.offsets ? yield* copyText(chunk) : { values: yield* copied(chunk.values) }),
      dictionary: yield* copied(chunk.dictionary),
      data: heaps,
    };
  }
  const data: Held[] = [];
  for (const held of vector.data.filter(hasRows)) {
    if (!copies.has(held)) copies.set(held, yield* copyHeld(held));
    data.push(copies.get(held) as Held);
  }
  return { type: vector.type, data };
}
